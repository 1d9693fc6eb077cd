"""What the tests of checkpoints and faults share."""

import signal
import time

import h5py
import numpy as np

# Noise, learning, a delay, events and metrics, in a program that compiles quickly.
LEARNER = {
    "parameters": {"rate": 2e-4},
    "nodes": {"noise": {"output": {"type": "WhiteNoise"}, "size_out": 1}, "error": {"size_in": 1}},
    "ensembles": {"a": {"n_neurons": 40, "dimensions": 1}},
    "connections": [
        {"pre": "noise", "post": "a", "transform": 0.05, "synapse": 0.01},
        {"name": "c", "pre": "a", "post": "error", "learning_rule_type": {"type": "PES", "learning_rate": "rate"}},
        {"pre": "noise", "post": "error", "transform": 0.05, "synapse": 0.01, "delay": 0.004},
        {"pre": "error", "post": "c.learning_rule"},
    ],
    "probes": {
        "error": {"target": "error"},
        "spikes": {"target": "a.neurons[:30]", "events": True},
        "trials": {"target": "error", "reduce": "rms", "every": 0.7},
        "mean": {"target": "error", "reduce": "mean"},
    },
}


def computed(path):
    """Path -> values, for all probes, learned matrices and the build."""
    found = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset) and name.startswith(("probes/", "learned/", "build/")):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(add)
    return found


def assert_same_bits(path, expected):
    found = computed(path)
    assert found.keys() == expected.keys()
    assert [name for name in found if found[name].tobytes() != expected[name].tobytes()] == []


def assert_close(path, expected):
    found = computed(path)
    assert found.keys() == expected.keys()
    for name, values in found.items():
        np.testing.assert_allclose(values, expected[name], rtol=1e-7, atol=1e-9, err_msg=name)


def assert_counted_rows_match(path, expected):
    """Returns how many rows count in the probe that has the most."""
    found = computed(path)
    counts = [0]
    for name in (name for name in found if name.endswith("/t")):
        counts.append(count := np.count_nonzero(found[name] > 0))
        for column in {name, name[:-1] + "data", name[:-1] + "neuron"} & found.keys():
            assert found[column][:count].tobytes() == expected[column][:count].tobytes(), column
    return max(counts)


def steps_in(path):
    if not path.exists():
        return 0
    with h5py.File(path) as file:
        return int(file.attrs["steps"])


def checkpoint_step(result):
    with h5py.File(f"{result}.ckpt") as file:
        return int(file["step"][0])


def leave_nohup():
    """A `preexec_fn`, in case the tests themselves run under nohup."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, f"the run ended too soon\n{process.stderr.read()}"
        assert time.monotonic() < deadline
        time.sleep(0.001)
