"""Built-in types written as equations give the built-in's values."""

import numpy as np
import pytest

pytestmark = pytest.mark.gpu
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


@pytest.mark.parametrize("height, code", [(2, 0), (0.6, 4), (1.5, 4), (1e-5, 4)])
def test_events_need_whole_spikes(nefsim, height, code):
    pulse = {"kind": "neuron", "state": {"n": 0}, "step": ["n += 1"], "output": f"(n == 3) * {height} / dt"}
    model = {
        "duration": 0.01,
        "types": {"Pulse": pulse},
        "ensembles": {"cells": {"n_neurons": 2, "dimensions": 1, "gain": 1, "bias": 0, "neuron_type": "Pulse"}},
        "probes": {"raster": {"target": "cells.neurons", "events": True}},
    }
    result = nefsim.run(model, code=code)
    assert result.read("probes/raster/neuron").tolist() == ([] if code else [0, 0, 1, 1])
    message = "in probe raster, a neuron's output is no whole number of spikes at t = 0.003 s"
    assert (message in result.process.stderr) == bool(code)


@pytest.mark.parametrize("shape", [(2, 40), (40, 2)], ids=["wide", "tall"])
def test_learning_that_float32_rounds_away_is_warned_of(nefsim, shape):
    def warns(change, *options):
        rows, columns = shape
        cells = {"dimensions": 1, "gain": 1, "bias": 0}
        model = {
            "duration": 0.05,
            "types": {"Drift": {"kind": "learning_rule", "delta": change}},
            "ensembles": {"a": cells | {"n_neurons": columns}, "b": cells | {"n_neurons": rows}},
            "connections": [
                {
                    "name": "slow",
                    "pre": "a.neurons",
                    "post": "b.neurons",
                    "transform": f"ones({rows}, {columns})",
                    "learning_rule_type": "Drift",
                }
            ],
        }
        result = nefsim.run(model, *options)
        moved = result.read("learned/connections/slow") - 1.0
        has_warned = "in connection slow" in result.process.stderr and "float64" in result.process.stderr
        assert has_warned or moved == pytest.approx(49 * change, rel=0.03)
        return has_warned

    assert warns(1e-8)
    assert warns(1.7e-7)
    assert not warns(1e-5)
    assert not warns(1e-8, "--precision", "float64")
