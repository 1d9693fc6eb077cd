"""The published schema and `nefsim check` agree on which models are valid."""

import json

import jsonschema
import pytest
from conftest import ROOT

SCHEMA = json.loads((ROOT / "schemas" / "model.schema.json").read_text())
CELLS = {"n_neurons": 10, "dimensions": 1}
UNIFORM = {"type": "Uniform", "low": 0, "high": 0.5}


def model(ensemble=(), connection=(), probe=(), **top):
    return {
        "nodes": {"u": {"output": "sin(t)"}},
        "ensembles": {"a": {**CELLS, **dict(ensemble)}},
        "connections": [{"pre": "u", "post": "a", **dict(connection)}],
        "probes": {"p": {"target": "a", **dict(probe)}},
        **top,
    }


WORDS = {"dimensions": 4, "words": ["A", "Ä"], "unitary": ["X"], "define": {"B": "A * X", "C": [1, 0, 0, 0]}}

GOOD = {
    "labels": model(probe={"labels": ["x"], "unit": "m", "reduce": "std"}),
    "pointers": model(
        vocabulary=WORDS,
        networks={"s": {"type": "State"}, "c": {"type": "Cleanup", "mapping": {"A": 1}}, "all": {"type": "Cleanup"}},
        parameters={"shown": {"type": "Pointers", "data": {"0.5": "A", "1": 0}}},
        routes={"s.input": "a * B"},
        rules={"r{i}": {"for": {"i": [0, 1]}, "if": 0.5, "then": {"c": "s"}}},
        probes={"p": {"target": "s.output", "similarity": True}, "q": {"target": "c.output", "similarity": ["~A", 1]}},
    ),
    "empty": {},
    "notes": model({"description": "cells"}, parameters={"description": "none yet"}, **{"$schema": "x.json"}),
    "number_forms": model({"n_neurons": 10.0, "dimensions": "1", "radius": "2 * pi"}),
    "letter_case": model({"neuron_type": {"type": "lifrate", "tau_rc": 0.03}}),
    "samples": model({"intercepts": UNIFORM, "max_rates": 100}, {"transform": [["1 / 2"]], "synapse": None}),
    "parameters": model(parameters={"s": {"type": "Alpha", "tau": 0.1}, "r": {"sample": UNIFORM, "shape": [3]}}),
    "rules": model(connection={"learning_rule_type": ["Voja"]}),
    "metric": model(probe={"start": 0.5, "reduce": "rms", "every": 0.1}, stop={"target": "a", "when": "x > 1"}),
    "piecewise": model(nodes={"u": {"output": {"type": "Piecewise", "data": {"0": 1, "0.5": [2]}}}}),
    "state": model(nodes={"u": {"state": {"p": 0}, "step": ["p += dt"], "output": "p"}}),
    "own_type": model(
        {"neuron_type": {"type": "Ramp", "k": 2}},
        types={"Ramp": {"kind": "neuron", "parameters": {"k": 1}, "output": "k * max(J, 0)"}},
    ),
    "networks": model(
        defaults={"ensemble": CELLS},
        networks={
            "n{i // 1}": {"for": {"i": "range(2)"}, "ensembles": {"b": {}}},
            "array": {"type": "EnsembleArray", "n_neurons": 9, "n_ensembles": 2, "radius": 2, "outputs": {"y": "x"}},
        },
    ),
}

BAD = {
    "small_word": model(vocabulary={"dimensions": 4, "words": ["red"]}),
    "one_dimension": model(vocabulary={"dimensions": 1}),
    "rule_without_if": model(rules={"r": {"then": {"a": 1}}}),
    "route_as_list": model(routes={"a": ["u"]}),
    "pointers_as_list": model(vocabulary=WORDS, parameters={"p": {"type": "Pointers", "data": ["A"]}}),
    "numbers_as_labels": model(probe={"labels": [1]}),
    "top_level_key": model(duraton=1),
    "negative_dt": model(dt=-1),
    "version": model(version=2),
    "member_key": model({"intercpts": 0}),
    "fraction": model({"n_neurons": 2.5}),
    "type_name": model(connection={"synapse": {"type": "Lowpas", "tau": 0.1}}),
    "type_field": model({"neuron_type": {"type": "LIF", "tau": 0.1}}),
    "type_range": model({"neuron_type": {"type": "LIF", "tau_rc": 0}}),
    "type_lacks_field": model({"intercepts": {"type": "Uniform", "low": 0}}),
    "wrong_category": model({"neuron_type": UNIFORM}),
    "negative_synapse": model(connection={"synapse": -1}),
    "word": model(probe={"reduce": "median"}),
    "no_post": model(connections=[{"pre": "u"}]),
    "connections_by_name": model(connections={"c": {"pre": "u", "post": "a"}}),
    "dotted_name": model(networks={"a.b": {}}),
    "default_target": model(defaults={"probe": {"target": "a"}}),
    "prebuilt_field": model(networks={"n": {"type": "Thalamus", "dimensions": 2, "radius": 1}}),
    "equations_without_output": model(types={"T": {"kind": "neuron"}}),
}


def fits_schema(value):
    return jsonschema.Draft7Validator(SCHEMA).is_valid(value)


def test_schema_is_draft_7():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("path", sorted((ROOT / "models").glob("*.json")), ids=lambda path: path.stem)
def test_examples_pass_both(nefsim, path):
    assert fits_schema(json.loads(path.read_text()))
    nefsim("check", path)


@pytest.mark.parametrize("name", GOOD)
def test_good_models_pass_both(nefsim, name):
    assert fits_schema(GOOD[name])
    nefsim("check", nefsim.write(GOOD[name]))


@pytest.mark.parametrize("name", BAD)
def test_bad_models_fail_both(nefsim, name):
    assert not fits_schema(BAD[name])
    nefsim("check", nefsim.write(BAD[name]), code=2)
