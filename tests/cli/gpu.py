"""The paths that only a GPU takes, for scripts/test-gpu. That runs them in the device's style and the portable one."""

import json

import numpy as np
import pytest
from long_runs import assert_same_bits, computed
from test_devices import LOOP, kernels
from test_values import MODELS, NENGO, assert_like_nengo

pytestmark = pytest.mark.gpu
KERNELS = "own"


@pytest.fixture(scope="module")
def device(module_nefsim):
    devices = json.loads(module_nefsim("devices", "--json").stdout)["devices"]
    return next(device for device in devices if device["default"])


@pytest.fixture(params=["float32", "float64"])
def precision(request, device):
    if request.param == "float64" and not device["float64"]:
        pytest.skip("the device has no float64")
    return request.param


def tuned(**tuning):
    return {"NEFSIM_TUNING": json.dumps(tuning)}


@pytest.mark.parametrize("which", ["own", "general"])
@pytest.mark.parametrize("model", NENGO)
def test_values_are_those_of_nengo(nefsim, device, model, precision, which):
    result = nefsim.run(MODELS / f"{model}.json", "--precision", precision, env={"NEFSIM_KERNELS": which})
    assert result.attrs["device"] == device["name"]
    assert (result.report["general_steps"] > 0) == (which == "general")
    assert_like_nengo(result, model, 0.01 if precision == "float32" else 1e-7)


def test_a_grid_barrier_gives_the_bits_of_a_launch_for_each_phase(nefsim, device, precision):
    if device["kind"] != "cpu" and not device["ptx"]:
        pytest.skip("such a GPU has no grid barrier")
    options = ("--precision", precision, "--profile", "--prealloc", 20)
    held = nefsim.run(LOOP, *options, env=tuned(barrier_seconds=2e-6))
    timed_out = nefsim.run(LOOP, *options, env=tuned(barrier_seconds=2e-6, barrier_polls=0))
    assert [name for name in kernels(held.process) if name.startswith("loop")] == ["loop"]
    assert "loop" in kernels(timed_out.process)
    assert any(name.startswith("loop, phase") for name in kernels(timed_out.process))
    assert np.abs(held.data("bus")).max() > 0.1
    assert_same_bits(held.path, computed(timed_out.path))


@pytest.mark.parametrize(
    ("which", "form"), [("general", "plain"), ("own", "plain"), ("own", "delayed"), ("own", "procedural")]
)
def test_spikes_that_meet_in_few_rows_are_all_added(nefsim, precision, which, form):
    """Some 100,000 atomic additions a step go to 50 places."""
    steps, rows = 30, 50
    init = {"type": "Uniform", "low": -1, "high": 2}
    link = {"name": "c", "pre": "cells.neurons", "post": "sum", "synapse": None}
    placement = {"fan_in": 4000} if form == "plain" else {"fan_out": 40, "procedural": form == "procedural"}
    link["transform"] = {"type": "Sparse", "init": init, **placement}
    if form != "plain":
        link["delay"] = {"type": "Uniform", "low": 0.001, "high": 0.006}
    cells = {"n_neurons": 5000, "dimensions": 1, "gain": 1, "bias": "linspace(10, 1100, 5000)"}
    model = {
        "nodes": {"sum": {"size_in": rows}},
        "ensembles": {"cells": cells | {"neuron_type": "SpikingRectifiedLinear"}},
        "connections": [link],
        "probes": {"source": {"target": "cells.neurons"}, "sum": {"target": "sum"}},
    }
    options = ("--steps", steps, "--precision", precision, "--save-build")
    result = nefsim.run(model, *options, env={"NEFSIM_KERNELS": which})
    row, column, delay = (
        result.read(f"build/connections/c/synapses/{part}").astype(int) for part in ("row", "column", "delay")
    )
    weight = result.read("build/connections/c/synapses/weight")
    expected = np.zeros((steps + delay.max(), rows))
    for step, spikes in enumerate(result.data("source")):
        np.add.at(expected, (step + delay, row), weight * spikes[column])
    assert expected.max() > 1e5
    tolerance = 1e-5 if precision == "float32" else 1e-8  # a spike is about 5e-4 of the largest sum
    np.testing.assert_allclose(result.data("sum"), expected[:steps], rtol=0, atol=tolerance * expected.max())
