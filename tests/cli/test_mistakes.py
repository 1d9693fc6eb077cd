"""Warnings of likely mistakes, and `run --diagnose`."""

import numpy as np
import pytest
from conftest import ROOT

CELLS = {"n_neurons": 100, "dimensions": 1}


def model(connection=(), probe=(), ensemble=(), **top):
    return {
        "parameters": {"unused": 1},
        "nodes": {"u": {"output": 5}, "via": {"size_in": 1}},
        "ensembles": {"a": CELLS | dict(ensemble)},
        "connections": [{"pre": "u", "post": "via"}, {"pre": "via", "post": "a", "transform": 0.1, **dict(connection)}],
        "probes": {"p": {"target": "a", **dict(probe)}},
        **top,
    }


@pytest.mark.parametrize(
    ("mistaken", "words"),
    [
        (model(probes={}), "has no probes"),
        (model(probe={"start": 1}), "the probe p has a window that starts at 1 s, but the run ends at 1 s"),
        (model({"synapse": 5}), "from via to a has a synapse with a time constant of 5 s"),
        (model(defaults={"connection": {"synapse": {"type": "Alpha", "tau": 20}}}), "write 0.02"),
        (model({"delay": 10}), "has a delay of 10 s"),
        (model(ensemble={"neuron_type": {"type": "LIF", "tau_rc": 20}}), "a time constant tau_rc of 20 s"),
        (model({"transform": [[-3]]}), "the ensemble a gets a constant of length 15, far beyond its radius of 1"),
    ],
)
def test_warnings(nefsim, mistaken, words):
    warnings = nefsim("check", nefsim.write(mistaken)).stderr
    assert words in warnings
    assert warnings.count("warning:") == 1


@pytest.mark.parametrize(
    "sound",
    [
        model(),
        model({"learning_rule_type": "Voja"}, probes={}),
        model({"synapse": 0.5}, {"start": 0.001, "end": 9}, {"neuron_type": "AdaptiveLIF"}, duration=0.01),
        model({"transform": 1}, ensemble={"radius": 5}),
        model({"transform": 1}, ensemble={"neuron_type": "Direct"}),
        model(connections=[{"pre": "u", "post": "a"}, {"pre": "u", "post": "a", "function": "0.5 - x"}]),
        *sorted((ROOT / "models").glob("*.json")),
    ],
)
def test_sound_models_get_none(nefsim, sound):
    assert nefsim("check", nefsim.write(sound) if isinstance(sound, dict) else sound).stderr == ""


def test_a_sweep_warns_once(nefsim):
    path = nefsim.write(model({"synapse": 5}, duration=0.002))
    warnings = nefsim("sweep", path, "--vary", "unused=1,2,3", "-q").stderr
    assert warnings.count("--vary unused: warning: parameters.unused is not used") == 1
    assert warnings.count("warning:") == 2


def test_diagnosis(nefsim):
    fed = ["sound", "narrow", "wavy", "half", "fast"]
    troubled = {
        "nodes": {"wave": {"output": "sin(2 * pi * t)"}, "on": {"output": 1}, "out": {"size_in": 1}},
        "ensembles": dict.fromkeys([*fed, "steady", "off"], CELLS) | {"narrow": CELLS | {"radius": 0.5}},
        "connections": [
            *({"pre": "wave", "post": name} for name in fed),
            {"pre": "on", "post": "steady", "transform": 0.3},
            {"pre": "on", "post": "off.neurons", "transform": "-5 * ones(100, 1)", "synapse": None},
            {"pre": "on", "post": "half.neurons[:50]", "transform": "-5 * ones(50, 1)", "synapse": None},
            {"pre": "on", "post": "fast.neurons[:30]", "transform": "100 * ones(30, 1)"},
            {"pre": "sound", "post": "out", "function": "x ** 2"},
            {"pre": "wavy", "post": "out", "function": "sin(30 * x)", "name": "ripple"},
        ],
        "probes": {"out": {"target": "out"}, "spikes": {"target": "sound.neurons", "events": True}},
    }
    result = nefsim.run(troubled, "--diagnose", "--save-build")
    found = {(entry["member"], entry["finding"]): entry["value"] for entry in result.report["diagnosis"]}
    found.pop(("narrow", "saturated"), None)

    built = {name: result.read(f"build/ensembles/wavy/{name}") for name in ("eval_points", "encoders", "gain", "bias")}
    currents = built["eval_points"] @ built["encoders"].T * built["gain"] + built["bias"]
    rates = (currents > 1) / (0.002 + 0.02 * np.log1p(1 / np.maximum(currents - 1, 1e-12)))
    wanted = np.sin(30 * built["eval_points"])
    error = np.linalg.norm(rates @ result.read("build/connections/ripple/weights").T - wanted) / np.linalg.norm(wanted)
    expected = {("narrow", "radius"): 2 / 3, ("off", "silent"): 1, ("half", "silent"): 0.5, ("fast", "saturated"): 0.3}
    assert found == pytest.approx(expected | {("wavy", "decoding"): error}, abs=0.005)

    plain = nefsim.run(troubled).probes()
    assert {name: data.tolist() for name, data in result.probes().items()} == {k: v.tolist() for k, v in plain.items()}
    text = nefsim("run", nefsim.write(troubled), "--diagnose", "-q").stdout
    assert "decoding for the connection ripple, from wavy to out has an rms error" in text
