"""The ways in which a device waits for Python, within a step or between steps, give the same values."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import nefsim
import nengo
import numpy as np
import pytest
from beside_nengo import ours, theirs
from test_simulator import plant


def mixed():
    """Stages before, between and after two loops, with most kinds of operator."""
    with nengo.Network(seed=5) as net:
        net.cells, memory = nengo.Ensemble(60, 2), nengo.Ensemble(40, 2, noise=nengo.processes.WhiteNoise())
        image, error = nengo.Ensemble(18, 1), nengo.Node(size_in=2)
        nengo.Connection(nengo.Node(lambda t: np.sin([30 * t, 70 * t])), net.cells)
        nengo.Connection(nengo.Node(nefsim.pure(lambda t: float(f"{t:.2f}"))), net.cells[0])
        nengo.Connection(net.cells, memory, function=np.square)
        nengo.Connection(memory, memory, synapse=nengo.Alpha(0.02))
        learned = nengo.Connection(memory, error, learning_rule_type=nengo.PES())
        nengo.Connection(error, learned.learning_rule)
        folded = nengo.Convolution(2, nengo.transforms.ChannelShape((4, 4, 1)), kernel_size=(2, 2))
        nengo.Connection(net.cells.neurons[:16], image.neurons, transform=folded)
        sparse = nengo.Sparse((18, 40), indices=[[k % 18, k] for k in range(40)], init=1e-3)
        nengo.Connection(memory.neurons, image.neurons, transform=sparse)
        nengo.Probe(image.neurons, "voltage")
        nengo.Probe(error, synapse=0.01, sample_every=0.003)
        nengo.Probe(learned, "weights", sample_every=0.007)
    return net


@pytest.mark.parametrize("kernels", ["general", "own"])
def test_single_steps_have_the_bits_of_a_run(kernels, monkeypatch):
    monkeypatch.setenv("NEFSIM_KERNELS", kernels)
    net = mixed()
    with ours(net) as whole:
        whole.run_steps(300)
    with ours(net) as sim:
        voltage = sim.model.sig[net.cells.neurons]["voltage"]
        for steps in [1] * 40 + [3, 4, 50, 2] + [1] * 41:
            sim.run_steps(steps)
            assert np.any(sim.signals[voltage])
        for _ in range(160):  # long enough to be taken ahead
            sim.step()
    for probe in net.probes:
        assert np.any(whole.data[probe])
        np.testing.assert_array_equal(sim.data[probe], whole.data[probe])


def check_a_plant_that_is_slow_or_fails_at_times():
    net, twin = plant(), plant()
    with theirs(twin, optimize=False) as expected:
        twin.log.clear()
        expected.run_steps(400)

    def disturb(t):
        step = round(t * 1000)
        time.sleep(0.02 * (step in (30, 31, 150)))
        if step == 200:
            net.disturb = lambda t: None
            net.log.pop()
            raise KeyError

    with ours(net) as sim:
        net.disturb = disturb
        with pytest.raises(KeyError):
            sim.run_steps(400)
        assert sim.n_steps == 199
        sim.step()
        sim.run_steps(200)
    assert net.log == twin.log
    for probe, other in zip(net.all_probes, twin.all_probes, strict=True):
        np.testing.assert_allclose(sim.data[probe], expected.data[other], atol=1e-9)


@pytest.mark.parametrize(
    "tuning",
    [{"launch_seconds": 1e-12}, {"host_polls": 1 << 21}, {"host_polls": 1}],
    ids=["starts_early", "stays", "always_leaves"],
)
def test_a_gpu_waits_for_python(tuning):
    script = "import test_waiting; test_waiting.check_a_plant_that_is_slow_or_fails_at_times()"
    variables = {"NEFSIM_KERNEL_STYLE": "gpu", "NEFSIM_KERNELS": "own", "NEFSIM_TUNING": json.dumps(tuning)}
    subprocess.run(
        [sys.executable, "-c", script], cwd=os.path.dirname(__file__), env=os.environ | variables, check=True
    )


def test_the_present_device_waits_for_python(monkeypatch):
    monkeypatch.setenv("NEFSIM_KERNELS", "own")
    check_a_plant_that_is_slow_or_fails_at_times()


@pytest.mark.parametrize("has_monitor", [False, True])
def test_ctrl_c_in_a_loop_over_step_leaves_a_plant_and_a_monitor_up_to_date(has_monitor):
    cart, times = SimpleNamespace(place=0.0, steps=0), []

    def move(t, x):
        cart.place += 0.01 * (x[0] - cart.place)
        cart.steps += 1
        return cart.place

    with nengo.Network(seed=1) as net:
        node = nengo.Node(move, size_in=1, size_out=1)
        nengo.Connection(nengo.Node(nengo.processes.WhiteNoise()), node)
        if has_monitor:
            nengo.Connection(node, nengo.Node(nefsim.monitor(lambda t, x: times.append(t)), size_in=1, size_out=0))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ours(net) as sim:
            for k in range(20):
                timer = threading.Timer(0.002 + k / 7000, os.kill, (os.getpid(), signal.SIGINT))
                with pytest.raises(KeyboardInterrupt):
                    timer.start()
                    while True:
                        sim.step()
                timer.join()
                assert cart.steps == sim.n_steps
            sim.step()
            np.testing.assert_allclose(times, sim.trange() if has_monitor else [])
    finally:
        signal.signal(signal.SIGINT, previous)
