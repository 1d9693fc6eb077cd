"""Reads a benchmark's or a generated model's file into a Nengo network with the same seeds.

It knows only the part of the format that those use. Expressions go to Python's `eval`, so the file must be trusted.
"""

import collections
import functools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import nengo
import numpy as np
import scipy.sparse

Json = dict[str, Any]

MODULES = "neurons", "synapses", "solvers", "dists", "processes", "learning_rules", "transforms", "networks"
TYPES = {
    name: kind for module in MODULES for name, kind in vars(getattr(nengo, module)).items() if isinstance(kind, type)
}
NUMPY_NAMES = "pi sin cos tanh exp sqrt clip dot sum mean arange linspace ones zeros"
FUNCTIONS = {name: getattr(np, name) for name in NUMPY_NAMES.split()} | {
    "min": np.minimum,
    "max": np.maximum,
    "norm": np.linalg.norm,
    "range": range,
    "cconv": lambda a, b: np.fft.irfft(np.fft.rfft(a) * np.fft.rfft(b), len(a)),
    "__builtins__": {},
}
SECTIONS = {"description", "dt", "seed", "duration", "parameters", "defaults"}
SECTIONS |= {"nodes", "ensembles", "networks", "connections", "probes"}
NOTES = {"description", "for", "name", "type"}
WHOLE = {"n_neurons", "dimensions", "n_ensembles", "size_in", "size_out", "n_filters"}
SHAPES = {"input_shape", "strides", "shape"}
PER_NEURON = "gain", "bias", "intercepts"
PARTS = "product", "sq1", "sq2", "strD1", "strD2", "stn", "gpe", "gpi", "actions"  # of Nengo's prebuilt networks


def derived_seed(parent: int, name: object) -> int:
    text = f"{parent}/{name}".encode()
    return functools.reduce(lambda value, byte: (value ^ byte) * 16777619 % 2**32, text, 2166136261) % (2**31 - 1)


@dataclass(frozen=True)
class Scope:
    names: Json

    def eval(self, text: str) -> Any:
        return eval(text, self.names)

    def fill(self, text: str) -> str:
        return re.sub(r"\{([^}]*)\}", lambda found: str(self.eval(found[1])), text)

    def function(self, arguments: str, spec: str | list[str]) -> Any:
        """Compiled once, so that Nengo pays what it would for a function in a script."""
        return self.eval(f"lambda {arguments}: " + (spec if isinstance(spec, str) else f"[{', '.join(spec)}]"))

    def value(self, spec: Any, key: str = "") -> Any:
        if key in WHOLE:
            return round(self.value(spec))
        if key in SHAPES:
            return tuple(round(self.value(side)) for side in spec)
        if isinstance(spec, str) and key != "padding":
            return TYPES[spec]() if spec in TYPES else self.eval(spec)
        if isinstance(spec, list):
            return np.array([self.value(item) for item in spec], dtype=float)
        if isinstance(spec, dict):
            return TYPES[spec["type"]](**self.keywords(spec)) if "type" in spec else self.keywords(spec)
        return spec

    def keywords(self, spec: Json, *without: str) -> Json:
        return {key: self.value(value, key) for key, value in spec.items() if key not in NOTES and key not in without}

    def each(self, entries: Json | list[Json]) -> Iterator[tuple[str, Json, "Scope"]]:
        """Every entry with its name, once for each turn of its "for"."""
        named = entries.items() if isinstance(entries, dict) else [(each.get("name", ""), each) for each in entries]
        for name, spec in named:
            ((variable, values),) = spec.get("for", {"_": "[0]"}).items()
            for value in self.eval(values):
                scope = replace(self, names=self.names | {variable: value})
                yield scope.fill(name), spec, scope

    def find(self, members: Json, reference: str) -> Any:
        path, _, index = self.fill(reference).partition("[")
        name, *parts = path.split(".")
        found = functools.reduce(getattr, parts, members[name])
        return eval(f"_found[{index}", self.names, {"_found": found}) if index else found


def add_node(spec: Json, scope: Scope, seed: int) -> Any:
    output, sizes = spec.get("output"), scope.keywords(spec, "output")
    if isinstance(output, dict) and output["type"] == "WhiteSignal":
        output = {"seed": seed} | output
    if output is None or isinstance(output, dict):
        return nengo.Node(scope.value(output), **sizes)
    if sizes.get("size_in"):
        return nengo.Node(scope.function("t, x", output), **sizes)
    function = scope.function("t", output)
    return nengo.Node(function if re.search(r"\bt\b", str(output)) else function(0), **sizes)


def seed_parts(network: Any, seed: int) -> None:
    for index, ensemble in enumerate(network.ensembles):
        ensemble.seed = derived_seed(seed, index)
    for name in PARTS:
        if isinstance(getattr(network, name, None), nengo.Network):
            seed_parts(getattr(network, name), derived_seed(seed, name))


def sparse_transform(fields: Json, shape: tuple[int, int], seed: int) -> Any:
    """It has the statistics of nefsim's, but other draws."""
    rng, rows = np.random.RandomState(seed), np.repeat(np.arange(shape[0]), fields["fan_in"])
    weights = fields["init"].sample(rows.size, rng=rng)
    columns = rng.randint(shape[1], size=rows.size)
    return nengo.Sparse(shape, init=scipy.sparse.csr_matrix((weights, (rows, columns)), shape=shape))


def add_connection(spec: Json, scope: Scope, members: Json, seed: int) -> Any:
    pre, post = (scope.find(members, spec[end]) for end in ("pre", "post"))
    fields, transform = scope.keywords(spec, "pre", "post", "function", "transform"), spec.get("transform")
    if "function" in spec:
        fields["function"] = scope.function("x", spec["function"])
    if isinstance(transform, dict) and transform["type"] == "Sparse":
        fields["transform"] = sparse_transform(scope.keywords(transform), (post.size_in, pre.size_out), seed)
    elif transform is not None:
        fields["transform"] = scope.value(transform)
    return nengo.Connection(pre, post, seed=seed, **fields)


def add_members(spec: Json, outer: Scope, seed: int) -> None:
    members: Json = {}
    for name, entry, scope in outer.each(spec.get("nodes", {})):
        members[name] = add_node(entry, scope, derived_seed(seed + 1, name))
    for name, entry, scope in outer.each(spec.get("ensembles", {})):
        fields = scope.keywords(spec.get("defaults", {}).get("ensemble", {}) | entry)
        fields |= {key: np.full(fields["n_neurons"], fields[key], dtype=float) for key in PER_NEURON if key in fields}
        members[name] = nengo.Ensemble(seed=derived_seed(seed, name), **fields)
    for name, entry, scope in outer.each(spec.get("networks", {})):
        members[name] = scope.value(entry)
        seed_parts(members[name], derived_seed(seed, name))
    seen = collections.Counter[str]()
    for name, entry, scope in outer.each(spec.get("connections", [])):
        label = name or scope.fill(f"{entry['pre']}->{entry['post']}").replace(" ", "")
        seen[label] += 1
        label += f"#{seen[label]}" if seen[label] > 1 else ""
        members[name] = add_connection(entry, scope, members, derived_seed(seed, label))
    for name, entry, scope in outer.each(spec.get("probes", {})):
        target = scope.find(members, entry["target"])
        nengo.Probe(target, label=name, seed=derived_seed(seed, name), **scope.keywords(entry, "target"))


def load(path: Path, settings: Json) -> tuple[Any, float, Json]:
    """The network, its duration, and the keywords for its simulator. A parameter sees those before it."""
    spec = json.loads(path.read_text())
    parameters, seed = spec.get("parameters", {}), spec.get("seed", 0)
    unknown = spec.keys() - SECTIONS | spec.get("defaults", {}).keys() - {"ensemble"} | settings.keys() - parameters
    if unknown:
        raise ValueError(f"{path}: this reader does not know {', '.join(sorted(unknown))}")
    scope = Scope(dict(FUNCTIONS))
    for name, given in (parameters | settings).items():
        value = scope.value(given)
        if isinstance(value, dict):
            value = value["sample"].sample(*value["shape"], rng=np.random.RandomState(derived_seed(seed, name)))
        scope.names[name] = value
    with nengo.Network(seed=seed) as network:
        add_members(spec, scope, seed)
    return network, spec.get("duration", 1), {"dt": spec.get("dt", 0.001), "seed": seed + 1}
