"""Runs Nengo's operators in as few turns of the host as the paths through the device allow."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import nengo
import numpy as np
from nengo.builder import Operator, optimizer
from nengo.builder.operator import Reset
from nengo.builder.processes import SimProcess
from nengo.builder.signal import SignalDict
from nengo.utils.graphs import toposort
from nengo.utils.simulator import operator_dependency_graph

from .context import Context
from .conversion import Array, Step
from .ensembles import inverse_gain
from .members import member_of
from .operators import Mirror, Operators


class _Crossing(Operator):  # type: ignore[misc]
    """Gives a mirrored signal its place among the operators."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self.end, self.is_input = mirror.end, mirror.is_input
        self.sets, self.reads = ([], [mirror.signal]) if mirror.is_input else ([mirror.signal], [])
        self.incs: list[Any] = []
        self.updates: list[Any] = []


def _add_device_paths(graph: dict[Any, Any], crossings: list[_Crossing], connections: Iterable[Any]) -> None:
    targets = defaultdict(list)
    for each in connections:
        if each.synapse is None:
            targets[member_of(each.pre_obj)].append(member_of(each.post_obj))
    for start in (each for each in crossings if each.is_input):
        reached, waiting = set(), [member_of(start.end)]
        while waiting:
            if (member := waiting.pop()) not in reached:
                reached.add(member)
                waiting += targets[member]
        graph[start].update(each for each in crossings if not each.is_input and member_of(each.end) in reached)


class Turns:
    """The operators, their signals, and the samples of the probes among their members."""

    def __init__(self, built: Operators, connections: Iterable[Any], optimize: bool) -> None:
        """`connections` are those on the device."""
        self.model, self.members, self.signals = built.model, built.reasons, SignalDict()
        crossings = [_Crossing(mirror) for mirror in built.mirrors()]
        resets = [Reset(each.reads[0]) for each in crossings if each.is_input]
        self.model.operators = [*built.operators(), *resets, *crossings]
        self.processes: dict[Any, list[Any]] = defaultdict(list)  # their operators, by the member
        for op in self.model.operators:
            if isinstance(op, SimProcess):
                self.processes[built.owners.get(op)].append(op)
        graph = operator_dependency_graph(self.model.operators)
        _add_device_paths(graph, crossings, connections)
        if optimize:
            optimizer.optimize(self.model, graph)
        depths: dict[Any, int] = defaultdict(int)
        order = toposort(graph)
        for op in order:
            for later in graph[op]:
                through_device = isinstance(op, _Crossing) and isinstance(later, _Crossing)
                depths[later] = max(depths[later], depths[op] + through_device)
            op.init_signals(self.signals)
        self.turns = [[op for op in order if depths[op] == k] for k in range(max(depths.values(), default=0) + 1)]
        self._steps: dict[Any, Callable[[], None]] = {}
        self._samples: dict[Any, list[tuple[int, Array]]] = {}

    def reset(self) -> None:
        for signal in self.signals:
            self.signals.reset(signal)
        self._steps, self._samples = {}, {probe: [] for probe in self.model.probes}

    def start(self, op: Any, stream: np.random.RandomState) -> Callable[[], None]:
        if op not in self._steps:
            self._steps[op] = op.make_step(self.signals, self.model.dt, stream)
        return self._steps[op]

    def take_samples(self, probe: Any, until: int) -> Array:
        """Those that have come since the last call, up to that step."""
        held = self._samples[probe]
        rows = [row for step, row in held if step <= until]
        del held[: len(rows)]
        return np.array(rows).reshape(len(rows), *self.model.sig[probe]["in"].shape)

    def _recorder(self) -> Callable[[], None]:
        steps, dt = self.signals[self.model.step], self.model.dt
        probed = [(probe, self.signals[self.model.sig[probe]["in"]], held) for probe, held in self._samples.items()]

        def record() -> None:
            step = int(steps)
            for probe, signal, held in probed:
                if probe.sample_every is None or step % (probe.sample_every / dt) < 1:
                    held.append((step, signal.copy()))

        return record

    def _start_turn(self, number: int, stream: np.random.RandomState) -> Step:
        ops = self.turns[number]
        calls = [self.start(op, stream) for op in ops if not isinstance(op, _Crossing)]
        calls += [self._recorder()] * (number == len(self.turns) - 1)
        taken = [(self.signals[op.sets[0]], part) for op, part in _laid_out(ops, False)]
        output = np.zeros(_size(ops, True))
        given = [(self.signals[op.reads[0]], output[part]) for op, part in _laid_out(ops, True)]

        def step(t: float, x: Array) -> Array:
            for signal, part in taken:
                signal[...] = x[part]
            with np.errstate(invalid="raise", divide="ignore"):
                for call in calls:
                    call()
            for signal, place in given:
                place[...] = signal
            return output

        return step

    def add_to(self, context: Context) -> None:
        """A node for each turn. Its first output leads to the first input of the next, which keeps them in order."""
        (owner, why), names = next(iter(self.members.items())), []
        more = f", with {len(self.members) - 1} other members" * (len(self.members) > 1)
        for number, ops in enumerate(self.turns):
            entry = {"size_in": _size(ops, False), "size_out": _size(ops, True)}
            names.append(context.add_node("operators", entry))
            start = functools.partial(self._start_turn, number)
            context.part(names[-1], entry, owner, Operator, "operators", start, f"are Nengo's{more}, since {why}")
            for op, part in _laid_out(ops, False):
                context.link(context.reference(op.end, None, owner), f"{names[-1]}[{part.start}:{part.stop}]")
            for op, part in _laid_out(ops, True):
                link = context.link(f"{names[-1]}[{part.start}:{part.stop}]", context.reference(op.end, None, owner))
                if isinstance(op.end, nengo.ensemble.Neurons):
                    link["transform"] = context.objects.array(inverse_gain(context, op.end.ensemble))
        for earlier, later in itertools.pairwise(names):
            context.link(f"{earlier}[0]", f"{later}[0]")


def _laid_out(ops: list[Any], is_input: bool) -> list[tuple[Any, slice]]:
    crossings = [op for op in ops if isinstance(op, _Crossing) and op.is_input == is_input]
    bounds = itertools.accumulate((int(op.all_signals[0].size) for op in crossings), initial=1)
    return [(op, slice(*ends)) for op, ends in zip(crossings, itertools.pairwise(bounds), strict=True)]


def _size(ops: list[Any], is_input: bool) -> int:
    return max((part.stop for _, part in _laid_out(ops, is_input)), default=1)
