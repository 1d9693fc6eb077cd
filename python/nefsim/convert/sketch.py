"""Finds the order of Nengo's step by having Nengo build a sketch: the network's operators without their numbers."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import nengo
import numpy as np
from nengo.builder import Builder, Model, Signal, optimizer
from nengo.builder.operator import Reset
from nengo.utils.graphs import toposort
from nengo.utils.simulator import operator_dependency_graph

from .builders import NENGOS
from .kinds import is_direct, type_name
from .members import ends_of

Turn = tuple[Any, type, int]  # a member, a class of operator, and which of the member's operators of that class

_LARGEST_DENSE = 1 << 20


def _build_any_rule(model: Any, _: Any, rule: Any) -> None:
    model.sig[rule].update(dict.fromkeys(["in", *rule.probeable], Signal(shape=max(rule.size_in, 1))))
    model.add_op(Reset(model.sig[rule]["in"]))


class _NengosBuilder(Builder):  # type: ignore[misc]
    builders = NENGOS | {nengo.learning_rules.LearningRuleType: _build_any_rule}


class _Sketch(Model):  # type: ignore[misc]
    """Puts stand-ins where the build would draw, solve or call a user's code."""

    def __init__(self) -> None:
        super().__init__(builder=_NengosBuilder())
        self.seeds: dict[Any, int] = defaultdict(int)
        self.seeded: dict[Any, bool] = defaultdict(bool)
        self._neuron_types: dict[Any, Any] = {}

    def add_op(self, op: Any) -> None:
        self.operators.append(op)  # and never tries it out

    def build(self, thing: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(thing, nengo.Ensemble):
            return self._build_ensemble(thing)
        if isinstance(thing, nengo.solvers.Solver):
            connection = arguments[0]
            is_whole = thing.weights and not thing.compositional
            rows = connection.post_obj.n_neurons if is_whole else connection.size_mid
            return None, np.broadcast_to(0.0, (rows, connection.pre_obj.n_neurons)), None
        if isinstance(thing, nengo.transforms.Transform):
            thing, keywords = self._transform(thing, keywords)
        return super().build(nengo.Process() if isinstance(thing, nengo.Process) else thing, *arguments, **keywords)

    def _transform(self, transform: Any, keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        kind, decoders, encoders = type_name(transform), keywords.get("decoders"), keywords.get("encoders")
        if kind == "NoTransform" and decoders is None:
            return transform, keywords
        rows = transform.size_out if encoders is None else encoders.shape[1]
        shape = rows, transform.size_in if decoders is None else decoders.shape[1]
        if kind == "Dense" and decoders is None and len(transform.init_shape) < 2:
            return transform, keywords
        if kind in ("Dense", "NoTransform") and shape[0] * shape[1] <= _LARGEST_DENSE:
            return nengo.Dense(shape, np.zeros(shape)), {}
        return nengo.Sparse(shape, indices=[[0, 0]]), {}

    def _build_ensemble(self, ensemble: Any) -> None:
        count, dimensions, kind = ensemble.n_neurons, ensemble.dimensions, ensemble.neuron_type
        if kind not in self._neuron_types:  # the optimizer merges equal types, so only those get equal stand-ins
            rates = nengo.Direct() if is_direct(ensemble) else nengo.RectifiedLinear(len(self._neuron_types) + 1)
            is_wrapper = isinstance(kind, nengo.neurons.RatesToSpikesNeuronType)
            self._neuron_types[kind] = nengo.RegularSpiking(rates) if is_wrapper else rates
        twin = nengo.Ensemble(
            count,
            dimensions,
            neuron_type=self._neuron_types[kind],
            noise=ensemble.noise,
            eval_points=np.zeros((1, dimensions)),
            encoders=np.ones((count, dimensions)),
            gain=np.ones(count),
            bias=np.zeros(count),
            add_to_container=False,
        )
        super().build(twin)
        signals = self.sig[twin.neurons]
        self.sig[ensemble.neurons] = dict.fromkeys(kind.probeable, signals["out"]) | signals
        self.sig[ensemble], self.params[ensemble] = self.sig[twin], self.params[twin]


def step_order(members: Iterable[Any], optimize: bool = False) -> list[Turn]:
    """`members` are in the order of the build. If Nengo cannot run them, any order is right, and this gives none."""
    sketch, turns = _Sketch(), {}
    with warnings.catch_warnings(action="ignore"):
        try:
            for member in members:
                first, counts = len(sketch.operators), defaultdict[type, int](int)
                sketch.build(member)
                for op in sketch.operators[first:]:
                    turns[op] = member, type(op), counts[type(op)]
                    counts[type(op)] += 1
            graph = operator_dependency_graph(sketch.operators)
            if optimize:
                optimizer.optimize(sketch, graph)
            return [turns[op] for op in toposort(graph) if op in turns]
        except (nengo.exceptions.NengoException, NotImplementedError, LookupError, ValueError, AttributeError):
            return []


def leading_to(wanted: Collection[Any], members: list[Any]) -> list[Any]:
    """Those of `members` that `wanted` wait for within a step, and what these cannot be built without."""
    attached = defaultdict(list)  # the connections into each node or ensemble, and the probes on each connection
    for member in members:
        for end in ends_of(member)[-1:]:
            if isinstance(member, nengo.Connection) != isinstance(end, nengo.Connection):
                attached[end].append(member)
    followed, waiting, kept = set(), list(wanted), list(wanted)
    while waiting:
        if (member := waiting.pop()) not in followed:
            followed.add(member)
            kept += [member, *attached[member]]
            waiting += ends_of(member)[:1] + [each for each in attached[member] if each.synapse is None]
    needed = set()
    while kept:
        if (member := kept.pop()) not in needed:
            needed.add(member)
            kept += ends_of(member)
    return [member for member in members if member in needed]
