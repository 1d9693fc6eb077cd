"""Built-in types written as equations give the built-in's values."""

import numpy as np
import pytest

TYPES = {
    "OwnLIF": {
        "kind": "neuron",
        "parameters": {"tau_rc": 0.02, "tau_ref": 0.002},
        "state": {"voltage": 0, "rest": 0},
        "step": [
            "rest -= dt",
            "v = voltage - (J - voltage) * expm1(-clip(dt - rest, 0, dt) / tau_rc)",
            "spike = v > 1",
            "rest = tau_ref + dt + tau_rc * log1p((1 - v) / (J - 1)) if spike else rest",
            "voltage = 0 if spike else max(v, 0)",
        ],
        "output": "spike / dt",
    },
    "OwnPES": {
        "kind": "learning_rule",
        "parameters": {"rate": 1e-4},
        "traces": {"recent": {"of": "pre", "synapse": 0.005}},
        "size_in": "post",
        "delta": "-rate * dt / n * error * recent",
    },
}


def channel(neuron, rule):
    cells = {"n_neurons": "n", "dimensions": 1, "gain": "linspace(1, 20, n)", "bias": "linspace(8, -8, n)", "seed": 1}
    neuron_type = {"type": neuron, "initial_state": {"voltage": "linspace(0, 0.9, n)"}}
    return {
        "nodes": {"u": {"output": "sin(9 * t)"}, "out": {"size_in": 1}},
        "ensembles": {"cells": {**cells, "neuron_type": neuron_type}},
        "connections": [
            {"pre": "u", "post": "cells", "synapse": None},
            {
                "name": "c",
                "pre": "cells.neurons",
                "post": "out",
                "transform": "zeros(1, n)",
                "learning_rule_type": rule,
            },
            {"pre": "u", "post": "c.learning_rule"},
        ],
        "probes": {"spikes": {"target": "cells.neurons", "events": True}, "out": {"target": "out"}},
    }


@pytest.fixture(scope="module")
def both(module_nefsim):
    networks = {"built_in": channel("LIF", "PES"), "own": channel("OwnLIF", "OwnPES")}
    model = {"duration": 10, "parameters": {"n": 203}, "types": TYPES, "networks": networks}
    return module_nefsim.run(model, "--precision", "float64")


def test_lif_gives_the_same_spikes(both):
    assert len(both.t("own.spikes")) > 100_000
    assert np.array_equal(both.t("own.spikes"), both.t("built_in.spikes"))
    assert np.array_equal(both.probes()["own.spikes"], both.probes()["built_in.spikes"])


def test_pes_learns_the_same(both):
    expected = both.data("built_in.out")
    assert np.abs(expected).max() > 0.1
    assert both.data("own.out") == pytest.approx(expected, abs=1e-10)


def test_an_event_takes_at_most_16_bytes(both):
    assert both.path.stat().st_size <= 16 * (len(both.t("own.spikes")) + len(both.t("built_in.spikes")))
