"""nefsim.Simulator against nengo.Simulator. Each new structure costs a compilation, so the tests share few models."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from types import ModuleType, SimpleNamespace

import nefsim
import nengo
import numpy as np
import pytest
from nengo.exceptions import BuildError, SimulationError, SimulatorClosed, ValidationError

pytestmark = pytest.mark.filterwarnings("ignore:These call Python in every step")


def simulator(network, **options):
    return nefsim.Simulator(network, **{"progress_bar": False, "precision": "float64", **options})


def reference(network, steps):
    with nengo.Simulator(network, progress_bar=False) as sim:
        sim.run_steps(steps)
    return sim


def channel(output=np.sin):
    with nengo.Network(seed=3) as net:
        net.source = nengo.Node(output, size_out=1, label="source")
        net.ensemble = nengo.Ensemble(50, 1, neuron_type=nengo.LIFRate())
        net.sink = nengo.Node(size_in=1)
        nengo.Connection(net.source, net.ensemble)
        net.decoded = nengo.Connection(net.ensemble, net.sink, function=np.square)
        net.probe = nengo.Probe(net.sink)
    return net


def plant():
    """Python drives an ensemble, is driven by it through a synapse, and passes a value to itself within a step."""
    log = []

    def sense(t):
        log.append(("sense", t))
        return np.cos(len(log))

    def double(t, x):
        log.append(("double", t))
        net.disturb(t)
        return [2 * x[0], t]

    def act(t, x):
        log.append(("act", t))
        return x + len(log) / 1000

    net = channel(sense)
    net.log, net.disturb = log, lambda t: None
    with net:
        actor = nengo.Node(act, size_in=1, size_out=1, label="actor")
        doubler = nengo.Node(double, size_in=1, size_out=2)
        nengo.Connection(net.sink, actor)
        nengo.Connection(net.source, doubler, synapse=None)
        nengo.Connection(doubler[0], net.ensemble)
        net.probes_of_hosts = [nengo.Probe(doubler), nengo.Probe(net.source, sample_every=0.003)]
        net.acted = nengo.Probe(actor)
    return net


def test_gives_nengos_samples_and_build():
    net = channel()
    expected = reference(net, 300)
    with simulator(net) as sim:
        sim.run(0.1)
        early = sim.data[net.probe]
        sim.step()
        sim.run_steps(199)
    assert (sim.n_steps, sim.time, len(early)) == (300, expected.time, 100)
    np.testing.assert_array_equal(sim.trange(), expected.trange())
    np.testing.assert_allclose(sim.data[net.probe], expected.data[net.probe], atol=1e-9)
    for ours, theirs in zip(sim.data[net.ensemble], expected.data[net.ensemble], strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)
    ours, theirs = sim.data[net.decoded], expected.data[net.decoded]
    np.testing.assert_allclose(ours.weights, theirs.weights, atol=1e-10)
    np.testing.assert_allclose(ours.solver_info["rmses"], theirs.solver_info["rmses"], rtol=1e-6)
    with pytest.raises(SimulatorClosed):
        sim.step()


def test_reset_and_clear_probes():
    net = channel()
    with simulator(net) as sim:
        sim.run_steps(20)
        first = sim.data[net.probe]
        sim.reset(seed=8)
        assert (sim.n_steps, sim.seed, len(sim.data[net.probe])) == (0, 8, 0)
        sim.run_steps(5)
        sim.clear_probes()
        sim.run_steps(15)
        np.testing.assert_array_equal(sim.data[net.probe], first[5:])


def test_a_subclass_is_called_where_nengo_would_call_it():
    def calls_of(base):
        calls = []

        def noting(name):
            def method(self, *arguments, **keywords):
                calls.append(name)
                getattr(base, name)(self, *arguments, **keywords)

            return method

        methods = {name: noting(name) for name in ("step", "run_steps", "reset", "clear_probes", "_probe")}
        with type("Own", (base,), methods)(channel(), progress_bar=False) as sim:
            sim.run(0.002)
            sim.step()
        return calls, sim.n_steps

    assert calls_of(nefsim.Simulator) == calls_of(nengo.Simulator)


def test_a_subclass_that_is_written_for_the_first_release_still_runs():
    class Logging(nefsim.Simulator):
        def __init__(self, network):
            super().__init__(network, progress_bar=False, precision="float64")
            self.log = []

        def reset(self, seed=None):
            self.log.clear()
            super().reset(seed)

        def step(self):
            self.log.append(self.n_steps)
            self.run_steps(1)

    net = channel()
    with pytest.warns(UserWarning, match="cut short.*log"):
        sim = Logging(net)
    with sim:
        sim.step()
        sim.reset()
        sim.step()
        sim.run_steps(2)
    assert sim.log == [0, 1, 2]
    np.testing.assert_allclose(sim.data[net.probe], reference(net, 3).data[net.probe], rtol=1e-6)


@pytest.mark.parametrize(("slowdown", "count"), [(1, 0), (1e-7, 4)])
def test_only_learning_that_is_too_slow_for_float32_is_warned_of(recwarn, slowdown, count):
    with nengo.Network(seed=3) as net:
        source, pre = nengo.Node(0.5), nengo.Ensemble(20, 1)
        nengo.Connection(source, pre)
        for kind in (nengo.PES, nengo.BCM, nengo.Oja, nengo.Voja):
            post, rule = nengo.Ensemble(20, 1), kind(kind().learning_rate * slowdown)
            solver = nengo.solvers.LstsqL2(weights=kind is not nengo.Voja)
            link = nengo.Connection(pre, post, solver=solver, learning_rule_type=rule)
            if kind is nengo.PES:
                nengo.Connection(post, link.learning_rule)
            nengo.Probe(post)
    with simulator(net, precision="float32") as sim:
        sim.run(1)
        sim.run(1)  # each is named only once
    assert sum("learning is too slow for float32" in str(each.message) for each in recwarn) == count


def test_the_fields_of_a_new_simulator(capsys):
    with nengo.Network(seed=3) as net:
        cells = nengo.Ensemble(20, 1, neuron_type=nengo.LIFRate())
        idle = [nengo.Ensemble(5, d, n_eval_points=0, neuron_type=nengo.LIFRate()) for d in (2, 3, 30)]
        direct = [
            nengo.Ensemble(5, 2, neuron_type=nengo.Direct(), **keys)
            for keys in ({}, {"gain": [1] * 5, "bias": [0] * 5})
        ]
        solvers = (nengo.solvers.LstsqL2(), nengo.solvers.Nnls(), nengo.solvers.LstsqDrop(), nengo.solvers.NoSolver())
        links = [nengo.Connection(cells, cells, solver=solver) for solver in solvers]
        probe = nengo.Probe(cells)
    expected = reference(net, 1)
    with simulator(net) as sim:
        assert (sim.data[probe].shape, len(sim.data.raw[probe]), sim.model.probes) == ((0,), 0, [probe])
        for link in links:
            assert sim.data[link].solver_info.keys() == expected.data[link].solver_info.keys()
        for ensemble in idle + direct:
            for ours, theirs in zip(sim.data[ensemble], expected.data[ensemble], strict=True):
                assert ours is None if theirs is None else np.shape(ours) == theirs.shape and np.allclose(ours, theirs)
        sim.print_plans()
    assert "ensemble_1" in capsys.readouterr().out
    with net:
        nengo.Probe(idle[0])
    with pytest.raises(BuildError) as caught:
        simulator(net)
    assert "ensemble_2, whose n_eval_points is 0" in f"{caught.value} {caught.value.__cause__}"


def test_a_pickled_simulator_goes_on_where_it_was():
    net = channel()
    net.seed = None
    with simulator(net) as sim:
        sim.run_steps(20)
        copied_probe, copy = pickle.loads(pickle.dumps((net.probe, sim)))
        sim.run_steps(10)
    with copy:
        copy.run_steps(10)
    np.testing.assert_array_equal(copy.data[copied_probe], sim.data[net.probe])
    with simulator(plant()) as sim, pytest.raises(pickle.PicklingError, match="source"):
        pickle.dumps(sim)


def test_a_simulator_whose_input_can_change_between_runs_is_not_pickled():
    level = [1.0]
    with simulator(channel(lambda t: level[0])) as sim, pytest.raises(pickle.PicklingError, match="source"):
        pickle.dumps(sim)


def test_a_function_that_is_replaced_during_a_run_is_found_out():
    module = ModuleType("module")
    module.policy = np.sin
    with channel(lambda t: module.policy(t)) as net:
        nengo.Node(lambda t: setattr(module, "policy", np.cos), size_out=0)
    module.policy = np.sin
    with simulator(net) as sim, pytest.raises(SimulationError, match=r"module\.policy was replaced"):
        sim.run_steps(2)


def test_side_effects_that_are_switched_on_between_runs_are_seen_in_their_step():
    state = {"counting": False, "count": 0}

    def count(t):
        if state["counting"]:
            state["count"] += 1
        return 0

    with nengo.Network() as net:
        reader = nengo.Node(lambda t, x: state["count"] + x, size_in=1)
        nengo.Connection(nengo.Node(count), reader, synapse=None)
        probe = nengo.Probe(reader)
    with simulator(net) as sim:
        sim.run_steps(2)
        state["counting"] = True
        sim.run_steps(3)
    assert sim.data[probe][:, 0].tolist() == [0, 0, 1, 2, 3]


def test_synapses_keep_the_keywords_of_a_linear_filter():
    synapses = (
        nengo.Lowpass(0.005, method="euler"),
        nengo.Alpha(0.005, method="bilinear"),
        nengo.Lowpass(5, analog=False),
    )
    with nengo.Network() as net:
        source = nengo.Node(np.sin)
        probes = [nengo.Probe(source, synapse=synapse) for synapse in synapses]
    expected = reference(net, 20)
    with simulator(net) as sim:
        sim.run_steps(20)
    for probe in probes:
        np.testing.assert_allclose(sim.data[probe], expected.data[probe], atol=1e-12)


@pytest.mark.parametrize(("precision", "tolerance"), [("float64", 1e-9), ("float32", 1e-4)])
def test_host_functions_are_called_once_a_step_in_order(precision, tolerance):
    net = plant()
    with simulator(net, precision=precision, n_prealloc_probes=7) as sim:
        sim.run_steps(100)
    assert net.log == [(name, t) for t in sim.trange() for name in ("sense", "act", "double")]
    calls = 3 * np.arange(100)
    np.testing.assert_allclose(sim.data[net.probes_of_hosts[1]][:, 0], np.cos(calls + 1)[2::3], atol=tolerance)
    doubled = np.column_stack([2 * np.cos(calls + 1), sim.trange()])
    np.testing.assert_allclose(sim.data[net.probes_of_hosts[0]], doubled, atol=tolerance)
    filtered = nengo.Lowpass(0.005).filt(sim.data[net.probe], y0=0)[:-1, 0]
    np.testing.assert_allclose(sim.data[net.acted][1:, 0], filtered + (calls[1:] + 2) / 1000, atol=tolerance)


@pytest.fixture
def ctrl_c():
    """A signal that acts as Ctrl-C. SIGINT itself is ignored in a shell's background job, and has no timer."""
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield signal.SIGALRM
    signal.signal(signal.SIGALRM, previous)


def test_ctrl_c_in_a_host_function_keeps_whole_steps_and_the_run_goes_on(ctrl_c):
    whole, net = plant(), plant()
    with simulator(whole) as expected:
        expected.run_steps(60)

    def interrupt(t):
        if sim.n_steps == 40:
            net.disturb = lambda t: None
            net.log.pop()
            signal.raise_signal(ctrl_c)

    with simulator(net) as sim:
        net.disturb = interrupt
        with pytest.raises(KeyboardInterrupt):
            sim.run_steps(60)
        assert sim.n_steps == len(sim.data[net.acted]) == 40
        sim.run_steps(20)
    assert net.log == whole.log
    np.testing.assert_array_equal(sim.data[net.acted], expected.data[whole.acted])


def test_ctrl_c_ends_a_run_on_the_device(ctrl_c):
    net = channel()
    with simulator(net) as sim:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            sim.run_steps(10**9)
        assert len(sim.data[net.probe]) == sim.n_steps < 10**9


def test_ctrl_c_ends_a_build_and_keeps_its_solves(ctrl_c, tmp_path, monkeypatch):
    monkeypatch.setenv("NEFSIM_CACHE", str(tmp_path))
    with nengo.Network(seed=1) as net:
        for _ in range(400):
            nengo.Probe(nengo.Ensemble(1000, 2))

    def interrupt_after_some_solves():
        while len(list(tmp_path.glob("decoders/*"))) < 3:
            time.sleep(0.01)
        os.kill(os.getpid(), ctrl_c)

    threading.Thread(target=interrupt_after_some_solves, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        simulator(net)
    assert 3 <= len(list(tmp_path.glob("decoders/*"))) < 400


def test_a_pure_function_runs_ahead_without_a_warning():
    @nefsim.pure
    def digits(t):
        if t > 0.0505:
            raise LookupError("no more")
        return float(f"{t:.2f}")

    net = channel(digits)
    with simulator(net, if_python_code="error") as sim, pytest.raises(LookupError, match="no more"):
        sim.run_steps(80)
    np.testing.assert_allclose(sim.data[net.probe], reference(net, 50).data[net.probe], atol=1e-9)


def test_one_warning_names_the_slow_nodes():
    with pytest.warns(RuntimeWarning, match="(?s)source.*actor") as caught:
        simulator(plant()).close()
    assert len(caught) == 1
    with pytest.raises(BuildError, match="actor"):
        simulator(plant(), if_python_code="error")
    with pytest.raises(ValidationError, match="'none', 'warn', 'error'"):
        simulator(plant(), if_python_code="maybe")


@pytest.mark.parametrize(
    ("value", "text"), [(np.nan, "non-finite"), ([1, 2], "invalid type or size"), ("a", "invalid")]
)
def test_a_bad_output_names_the_node_and_the_time(value, text):
    values = iter([0, 0, value])
    with simulator(channel(lambda t: next(values))) as sim:
        with pytest.raises(SimulationError, match=f"source.*{text}.*t=0.003"):
            sim.run_steps(5)
        assert sim.n_steps == 2


def test_keywords_of_nengo_ocl(monkeypatch, capsys):
    net = channel()
    monkeypatch.setenv("NENGO_OCL_PROFILING", "1")
    platform, name = nefsim._core.device_names()[0]
    device = SimpleNamespace(name=name, platform=SimpleNamespace(name=platform, get_devices=lambda: [device]))
    with simulator(net, context=SimpleNamespace(devices=[device]), n_prealloc_probes=32) as sim:
        sim.run_steps(100)
    sim.print_profiling(sort=1)
    assert sim.device == name
    assert "ensemble_1" in capsys.readouterr().out
    with pytest.raises(BuildError, match="no device matches 'abacus'"):
        simulator(net, device="abacus")


def test_leaves_the_process_as_it_was():
    script = """
import os, signal, subprocess, nefsim, test_simulator as tests
seen = []
signal.signal(signal.SIGUSR1, lambda *_: seen.append(1))
tests.simulator(tests.channel()).close()
signal.raise_signal(signal.SIGUSR1)
assert seen and not signal.pthread_sigmask(signal.SIG_BLOCK, [])
assert b"POCL_CACHE_DIR" not in subprocess.check_output("env")
"""
    environment = {name: value for name, value in os.environ.items() if name != "POCL_CACHE_DIR"}
    subprocess.run([sys.executable, "-c", script], cwd=os.path.dirname(__file__), env=environment, check=True)
