"""Values against closed forms and against Nengo, and the generated kernels under Oclgrind."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.gpu
MODELS = Path(__file__).parent / "models"

# Recorded from Nengo 4.1 in float64: each probe's mean over time, or for events the number of spikes of each neuron.
NENGO = {
    "feedforward": {
        "decoded": [0.4478917259, 0.1233135567],
        "mixed": [0.7349269668, 0.5159601619],
        "peak": [0.6974208201, 0.3254541843, 0.5138602487],
        "voltage": [0.04873099698, 0.3318370717, 0.2635536492, 0.3596923354],
    },
    "loops": {
        "current": [3.963151967, 4.686054128, 7.954556096],
        "plant": [0.01017064592],
        "ring": [0.597229318, -0.06276846913],
        "spikes": [5, 6, 8, 7, 9, 9],
    },
    "learning": {
        "b": [0.5300092857, 0.3193121514],
        "current": [-8.965554087, -1.249755221, 6.315351813],
        "out": [0.2165356724, 0.1075278396],
    },
    "tiles": {
        "current": [-13.28460651, 2.313845683, -5.804011117],
        "out": [0.01778118195, 0.4484691728, -0.1203858223],
        "total": [-0.4842129621, 0.1422066093],
        "wide": [-1.85353742, 6.36177268, 5.277529108, -0.220457685],
    },
}
SMALL = ["feedforward", "loops", "learning"]

DT = 0.001
CURRENTS = np.array([0.9, 1.05, 1.5, 3, 10, 60])
CLOSED_FORMS = {
    "duration": 5,
    "nodes": {"step": {"output": 2}},
    "ensembles": {"cells": {"n_neurons": 6, "dimensions": 1, "gain": 1, "bias": CURRENTS.tolist()}},
    "probes": {
        "lowpass": {"target": "step", "synapse": 0.05},
        "alpha": {"target": "step", "synapse": {"type": "Alpha", "tau": 0.05}},
        "spikes": {"target": "cells.neurons"},
    },
}


@pytest.fixture(scope="module")
def closed_forms(module_nefsim):
    return module_nefsim.run(CLOSED_FORMS)


def assert_like_nengo(result, model, tolerance):
    found = result.probes()
    assert found.keys() == NENGO[model].keys()
    for name, expected in NENGO[model].items():
        summary = np.bincount(found[name]) if found[name].ndim == 1 else found[name].mean(axis=0)
        assert summary == pytest.approx(expected, abs=tolerance * np.abs(expected).max()), name


def test_step_responses(closed_forms):
    age = (closed_forms.t("lowpass") - DT) / 0.05  # a synapse delays by one step
    assert closed_forms.data("lowpass")[:, 0] == pytest.approx(2 * (1 - np.exp(-age)), abs=1e-4)
    assert closed_forms.data("alpha")[:, 0] == pytest.approx(2 * (1 - (1 + age) * np.exp(-age)), abs=1e-4)


def test_lif_spikes_as_often_as_its_rate_curve_says(closed_forms):
    rates = np.concatenate([[0], 1 / (0.002 - 0.02 * np.log(1 - 1 / CURRENTS[1:]))])
    spikes = closed_forms.data("spikes")
    assert np.unique(spikes) == pytest.approx([0, 1 / DT])
    assert np.count_nonzero(spikes, axis=0) == pytest.approx(5 * rates, abs=1.1)


@pytest.mark.parametrize("model", SMALL)
@pytest.mark.parametrize("options", [[], ["--no-optimize"]], ids=["optimized", "plain"])
def test_values_are_those_of_nengo(nefsim, model, options):
    assert_like_nengo(nefsim.run(MODELS / f"{model}.json", "--precision", "float64", *options), model, 1e-7)


@pytest.mark.parametrize("model", SMALL)
def test_block_length_changes_no_bit(nefsim, model):
    usual, *others = (
        nefsim.run(MODELS / f"{model}.json", "--precision", "float64", *options).probes()
        for options in ([], ["--prealloc", 1], ["--prealloc", 7])
    )
    for other in others:
        assert all(np.array_equal(other[name], usual[name]) for name in usual)


needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")


def run_under_oclgrind(nefsim, model, style, *options):
    """The result and Oclgrind's complaints; its exit code says nothing. Its --uninitialized cannot read our kernels."""
    log = nefsim.folder / "oclgrind.log"
    oclgrind = ["oclgrind", "--data-races", "--uniform-writes", "--max-errors", 5, "--log", log, *options]
    variables = {"NEFSIM_KERNEL_STYLE": style, "NEFSIM_DEVICE": None}
    result = nefsim.run(MODELS / f"{model}.json", "--prealloc", 16, under=oclgrind, env=variables, code=None)
    return result, log.read_text()


@needs_oclgrind
@pytest.mark.parametrize(
    "model, style", [*itertools.product(SMALL, ["cpu", "gpu"]), ("tiles", "gpu"), ("feedforward", "portable")]
)
def test_oclgrind_finds_no_race_or_bad_access(nefsim, model, style):
    result, complaints = run_under_oclgrind(nefsim, model, style)
    assert complaints == ""
    assert result.process.returncode == 0, result.process.stderr
    assert "Oclgrind" in result.attrs["device"]
    assert_like_nengo(result, model, 0.01)


@needs_oclgrind
def test_oclgrind_would_find_a_missing_barrier(nefsim):
    header = nefsim.write("#undef barrier\n#define barrier(flags)\n", "no_barriers.h")
    _, complaints = run_under_oclgrind(nefsim, "feedforward", "gpu", "--build-options", f"-include {header}")
    assert "data race" in complaints
