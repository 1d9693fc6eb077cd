"""Models that grow in one respect, to show how the set-up scales."""

import random
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def formula(number: int, x: str) -> str:
    """Few of these have the same shape."""
    draw = random.Random(number)
    for _ in range(4):
        x = f"{draw.choice(['sin', 'cos', 'tanh', 'abs', 'atan'])}({x} {draw.choice('+-*')} {draw.random():.3f})"
    return x


def ensembles(count: int) -> Json:
    return {
        "networks": {"all": {"type": "EnsembleArray", "n_neurons": 30, "n_ensembles": count}},
        "probes": {"all": {"target": "all.output"}},
    }


def connections(count: int) -> Json:
    draw = random.Random(1)
    pairs = [(draw.randrange(50), draw.randrange(50)) for _ in range(count)]
    return {
        "ensembles": {f"e{i}": {"n_neurons": 30, "dimensions": 1} for i in range(50)},
        "connections": [
            {"name": f"c{i}", "pre": f"e{a}", "post": f"e{b}", "transform": 0.01, "synapse": 0.005 + 1e-6 * i}
            for i, (a, b) in enumerate(pairs)
        ],
        "probes": {"e0": {"target": "e0"}},
    }


def functions(count: int) -> Json:
    return {
        "nodes": {
            "time": {"output": "t"},
            "all": {"size_in": count},
            **{f"f{i}": {"size_in": 1, "output": formula(i, "x")} for i in range(count)},
        },
        "connections": [
            {"pre": pre, "post": post, "synapse": None}
            for i in range(count)
            for pre, post in (("time", f"f{i}"), (f"f{i}", f"all[{i}]"))
        ],
        "probes": {"all": {"target": "all"}},
    }


def items(count: int) -> Json:
    output = "[" + ", ".join(formula(i, "t") for i in range(count)) + "]"
    return {"nodes": {"all": {"output": output}}, "probes": {"all": {"target": "all"}}}


def probes(count: int) -> Json:
    return {
        "nodes": {"all": {"output": f"t * range({count})"}},
        "probes": {f"p{i}": {"target": f"all[{i}]", "synapse": 0.01} for i in range(count)},
    }


def delays(count: int) -> Json:
    return {
        "nodes": {"time": {"output": "t"}, "all": {"size_in": count}},
        "connections": [
            {"pre": "time", "post": f"all[{i}]", "synapse": None, "delay": 0.001 * (1 + i)} for i in range(count)
        ],
        "probes": {"all": {"target": "all"}},
    }


def neurons(count: int) -> Json:
    return {
        "ensembles": {"all": {"n_neurons": count, "dimensions": 16}},
        "probes": {"all": {"target": "all"}},
    }


COUNTS: dict[Callable[[int], Json], int] = {
    ensembles: 2000,
    connections: 5000,
    functions: 200,
    items: 300,
    probes: 1000,
    delays: 300,
    neurons: 1280,
}
