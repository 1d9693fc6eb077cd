"""The result file, as h5py sees it: after a run, during one and after a kill."""

import json
import os
import resource
import signal
import time

import h5py
import numpy as np
import pytest

DT = 0.001
WIDTH = 50

# One structure serves every test here. The values of "ramp" and the spike times follow from the step alone.
MODEL = {
    "seed": 3,
    "duration": 0.1,
    "parameters": {"slope": 2, "offsets": f"arange({WIDTH})"},
    "nodes": {"ramp": {"output": "slope * t + offsets"}, "sink": {"size_in": 1}},
    "ensembles": {
        "cells": {
            "n_neurons": 2,
            "dimensions": 1,
            "gain": 1,
            "bias": [0, 250],
            "neuron_type": {"type": "SpikingRectifiedLinear", "initial_state": {"voltage": [0.1, 0.1]}},
        }
    },
    "connections": [
        {"name": "fixed", "pre": "cells.neurons", "post": "sink", "transform": [[1, 2]]},
        {"pre": "cells.neurons[0:4 // 2]", "post": "sink", "transform": [[3, 4]], "learning_rule_type": "PES"},
    ],
    "probes": {
        "ramp": {"target": "ramp"},
        "größe 1": {"target": "ramp[:2]", "sample_every": 0.01},
        "never": {"target": "ramp", "start": 1e9},
        "spikes": {"target": "cells.neurons", "events": True},
    },
}


@pytest.fixture(scope="module")
def finished(module_nefsim):
    return module_nefsim.run(MODEL, "--set", "slope=3", "--save-build")


def assert_counted_rows_are_right(path):
    with h5py.File(path) as file:
        t = file["probes/ramp/t"][()]
        count = np.count_nonzero(t > 0)
        assert np.array_equal(t[:count], DT * np.arange(1, count + 1))
        np.testing.assert_allclose(file["probes/ramp/data"][:count], 2 * t[:count, None] + np.arange(WIDTH), rtol=1e-6)
        spike_times = file["probes/spikes/t"][()]
        spikes = np.count_nonzero(spike_times > 0)
        assert np.array_equal(spike_times[:spikes], DT * (4 * np.arange(1, spikes + 1)))
        assert np.all(file["probes/spikes/neuron"][:spikes] == 1)
    return count


def wait_for_steps(path, process, steps):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline and process.poll() is None:
        if path.exists():
            with h5py.File(path) as file:
                if file.attrs["steps"] >= steps:
                    return
        time.sleep(0.002)
    pytest.fail(f"the run did not get going, or ended too soon: exit code {process.poll()}")


@pytest.fixture
def long_run(nefsim):
    """A run that is under way, slowed down by its short blocks."""
    with nefsim.start("run", nefsim.write(MODEL), "-o", "long.h5", "--steps", 500_000, "--prealloc", 3) as process:
        try:
            wait_for_steps(nefsim.folder / "long.h5", process, 100)
            yield process
        finally:
            process.kill()


def test_attributes(finished):
    expected = {"format_version": 1, "status": "complete", "stopped": 0, "steps": 100, "dt": DT, "seed": 3}
    expected |= {"noise_seed": 4, "precision": "float32", "device": finished.report["device"]}
    assert {key: finished.attrs[key] for key in expected} == expected
    assert "slope=3" in finished.attrs["command"]
    assert finished.attrs["nefsim_version"]


def test_the_file_says_what_was_run(finished):
    assert json.loads(finished.read("model"))["parameters"]["slope"] == 3
    assert finished.read("parameters/slope") == 3
    assert finished.read("parameters/offsets").tolist() == list(range(WIDTH))
    assert finished.read("build/ensembles/cells/bias").tolist() == [0, 250]
    assert finished.read("build/connections/fixed/weights").tolist() == [[1, 2]]
    assert finished.read("learned/connections/cells.neurons[0:4%2F%2F2]->sink").tolist() == [[3, 4]]


def test_probes_have_a_scale_on_every_axis(finished):
    with h5py.File(finished.path) as file:
        assert set(file["probes"]) == set(MODEL["probes"])
        data = file["probes/größe 1/data"]
        t, index = (axis[0] for axis in data.dims)
        assert (data.shape, data.dtype, t.dtype) == ((10, 2), np.float32, np.float64)
        assert t[()] == pytest.approx(0.01 * np.arange(1, 11), abs=1e-12)
        assert index[()].tolist() == [0, 1]
        assert data[-1] == pytest.approx([0.3, 1.3])
        assert file["probes/never/data"].shape == (0, WIDTH)
        assert {name: item.shape for name, item in file["probes/spikes"].items()} == {"t": (25,), "neuron": (25,)}


def test_results_get_free_names_and_are_not_overwritten(nefsim):
    model = nefsim.write(MODEL, "m.json")
    for _ in range(2):
        nefsim("run", model, "-q")
    assert "--force" in nefsim("run", model, "-o", "m.h5", "--steps", 5, code=2).stderr
    with h5py.File(nefsim.folder / "m.h5") as old:
        nefsim("run", model, "-o", "m.h5", "--steps", 5, "--force")
        assert len(old["probes/ramp/t"][()]) == 100
    assert nefsim.result("m.h5").attrs["steps"] == 5
    assert sorted(os.listdir(nefsim.folder)) == ["m-2.h5", "m.h5", "m.json"]


def test_a_file_size_limit_is_met_before_the_run(nefsim):
    def set_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50 << 20, 50 << 20))

    refused = nefsim.run(MODEL, "--steps", 1_000_000, code=5, preexec_fn=set_limit)
    assert "ulimit -f" in refused.process.stderr
    assert list(nefsim.folder.glob("*.h5*")) == []


def test_a_running_result_can_be_read_but_not_taken(nefsim, long_run):
    assert assert_counted_rows_are_right(nefsim.folder / "long.h5") >= 100
    assert "another run" in nefsim("run", nefsim.write(MODEL), "-o", "long.h5", "--force", code=5).stderr


@pytest.mark.parametrize("delay", [0, 0.013, 0.11])
def test_a_killed_run_keeps_its_rows(nefsim, long_run, delay):
    time.sleep(delay)
    long_run.kill()
    long_run.wait()
    result = nefsim.result("long.h5")
    assert result.attrs["status"] == "running"
    assert assert_counted_rows_are_right(result.path) >= result.attrs["steps"] >= 100
    nefsim("run", nefsim.write(MODEL), "-o", "long.h5", "--force")  # the lock died with the process


def test_a_terminated_run_says_so(nefsim, long_run):
    long_run.terminate()
    assert long_run.wait(60) == 128 + signal.SIGTERM
    result = nefsim.result("long.h5")
    assert result.attrs["status"] == "interrupted"
    assert assert_counted_rows_are_right(result.path) == result.attrs["steps"]
    assert not (nefsim.folder / "long.h5.lock").exists()


def test_memory_does_not_grow_with_the_duration(nefsim):
    def peak_kib(steps, *words):
        arguments = ["-o", "flat.h5", "--force", "-q", "--steps", steps, "--prealloc", 5000, *words]
        # A child's peak starts at its parent's size, so ask the kernel about the process while it lives.
        with nefsim.start("run", nefsim.write(MODEL), *arguments) as process:
            peak = 0
            while process.poll() is None:
                with open(f"/proc/{process.pid}/status") as status:
                    peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
                time.sleep(0.001)
        assert process.returncode == 0
        return peak

    peak_kib(1)  # compiling takes more memory than running
    short, long = peak_kib(120_000), peak_kib(1_200_000)
    assert long - short < 20_000, "the long run writes 220 MB more"
    assert assert_counted_rows_are_right(nefsim.folder / "flat.h5") == 1_200_000

    words = ("--probe", "größe 1", "--probe", "spikes", "--checkpoint-every", 0.1)
    peak_kib(1, *words)
    assert peak_kib(10_000_000, *words) < 1.1 * peak_kib(1_000_000, *words)
    (nefsim.folder / "flat.h5").unlink()
