"""A random network with every kind of synapse, and a plain simulation of it from the synapses that were built."""

import random

import numpy as np

DT = 0.001
SIZE = 150
TYPES = {
    "Cell": {
        "kind": "neuron",
        "state": {"v": 0},
        "inputs": ["extra"],
        "step": ["v = v if resting else 0.9 * v + dt * (J + extra)"],
        "spike": "v > 1",
        "reset": ["v -= 1"],
        "refractory": 0.003,
    },
    "Pairs": {
        "kind": "learning_rule",
        "parameters": {"up": 0.004, "down": "1.1 * up"},
        "state": {"before": 0},
        "on_pre": ["before = before * exp(-elapsed / 0.01) + 1", "w -= down * w"],
        "on_post": ["before *= exp(-elapsed / 0.01)", "w += up * before"],
    },
    "Decay": {"kind": "learning_rule", "delta": "1e-7 * pre - 0.002 * w"},
}


def random_network(seed):
    """Every seed has the same kernels."""
    draw = random.Random(seed)

    def link(name, placement, delay, post="cells.neurons", **more):
        first = draw.randrange(40)
        init = {"type": "Gaussian", "mean": draw.uniform(-0.01, 0.02), "std": 0.05, "low": -0.08, "high": 0.1}
        transform = {"type": "Sparse", "init": init, **placement}
        pre = f"cells.neurons[{first}:{first + 100}]"
        return {"name": name, "pre": pre, "post": post, "transform": transform, "delay": delay, **more}

    spread = {"type": "Uniform", "low": DT, "high": draw.uniform(0.004, 0.03)}
    rule = {"type": "Pairs", "up": {"type": "Uniform", "low": 0.001, "high": 0.005}}
    return {
        "seed": seed,
        "duration": 0.2,
        "defaults": {"connection": {"synapse": None}},
        "types": TYPES,
        "nodes": {"drive": {"output": {"type": "PoissonSpikes", "rate": 900}, "size_out": SIZE}},
        "ensembles": {"cells": {"n_neurons": SIZE, "dimensions": 1, "gain": 1, "bias": 30, "neuron_type": "Cell"}},
        "connections": [
            {"pre": "drive", "post": "cells.neurons", "transform": 0.1},
            link("stored", {"total": 3000, "self": False}, spread),
            link("drawn", {"fan_out": 40, "repeats": False, "procedural": True}, spread, "cells.neurons[20:]"),
            link("chance", {"probability": 0.2, "procedural": True}, 0.002),
            link("near", {"probability": "exp(-abs(row - column) / 9)"}, "dt * (1 + row % 4)", "cells.neurons[::2]"),
            link("plastic", {"fan_in": 20}, spread, "cells.neurons.extra[9:]", learning_rule_type=rule),
            link("decaying", {"fan_in": 5, "self": False}, spread, learning_rule_type="Decay"),
        ],
        "probes": {
            "drive": {"target": "drive"},
            "v": {"target": "cells.neurons", "attr": "v"},
            "spikes": {"target": "cells.neurons[5:]", "events": True},
            "rates": {"target": "cells.neurons[3:]", "reduce": "mean", "every": 0.07},
            "sent": {"target": "plastic"},
            "entries": {"target": "plastic", "attr": "entries", "sample_every": 0.05},
        },
    }


def indices(reference):
    inside = reference.partition("[")[2].rstrip("]") or ":"
    return np.arange(SIZE)[slice(*(int(part) if part else None for part in inside.split(":")))]


def simulate(model, result):
    """The voltages, given what the synapses with events sent."""
    steps = len(result.t("v"))
    links = []
    for link in model["connections"][1:]:
        built = {
            part: result.read(f"build/connections/{link['name']}/synapses/{part}")
            for part in ("row", "column", "weight", "delay")
        }
        rows = indices(link["post"])[built["row"].astype(int)]
        columns = indices(link["pre"])[built["column"].astype(int)]
        if link["name"] != "plastic":
            links.append((link["name"], rows, columns, built["weight"], built["delay"].astype(int)))
    due = np.zeros((steps + 100, SIZE))
    due[:steps] = 0.1 * result.data("drive")
    due[:steps, 9:] += result.data("sent")
    v, last, voltages = np.zeros(SIZE), np.full(SIZE, -9), []
    for step in range(steps):
        resting = step - last < 3
        v = np.where(resting, v, 0.9 * v + DT * (30 + due[step]))
        spikes = (v > 1) & ~resting
        v, last = v - spikes, np.where(spikes, step, last)
        voltages.append(v)
        for name, rows, columns, weights, delays in links:
            np.add.at(due, (step + delays, rows), weights * spikes[columns] / DT)
            if name == "decaying":
                weights[:] += 1e-7 * spikes[columns] / DT - 0.002 * weights
    return np.array(voltages)
