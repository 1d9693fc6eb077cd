"""Has Nengo's builder build the members that only it can. Their operators then run in Python.

They reach other members through twins, which are built too. If all that they do is to read a twin's output or to add
to its input, its member stays on the device and the signal is mirrored. Otherwise the member joins them.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import nengo
import numpy as np

from .kinds import is_direct
from .members import build_order, ends_of, member_of


class _OnDemand(dict[Any, Any]):
    def __init__(self, fill: Callable[[Any], None], default: Callable[[], Any] | None) -> None:
        self._fill, self._default = fill, default

    def __missing__(self, key: Any) -> Any:
        self._fill(key)
        if key not in self and self._default is None:
            raise KeyError(key)
        return self[key] if key in self else self.setdefault(key, self._default and self._default())


@dataclass(frozen=True)
class Mirror:
    signal: Any
    end: Any  # a node, an ensemble or neurons on the device
    is_input: bool


class Operators:
    def __init__(self, network: Any, model: Any, seeds: dict[Any, int], is_native: Callable[[Any], bool]) -> None:
        """`is_native` tells whether a member can be built twice without running any of the user's code."""
        self.model = model
        self.reasons: dict[Any, str] = {}  # by the members that are built here in earnest
        self.owners: dict[Any, Any] = {}  # the member of each operator
        self._is_native = is_native
        self._configs = {each: None for each in build_order(network) if not isinstance(each, nengo.Network)}
        for inner in (network, *network.all_networks):
            self._configs |= dict.fromkeys(_own(inner), inner.config)
        self._built: set[Any] = set()
        self._signals: dict[Any, set[Any]] = defaultdict(set)  # that each one's operators use
        self._dependents = defaultdict(list)
        for member in self._configs:
            for end in ends_of(member):
                self._dependents[end].append(member)
        self._network, self._seeds = network, seeds

    def build_whole(self, reason: str) -> None:
        self.model.build(self._network)
        self._seeds.update(self.model.seeds)
        self.reasons = dict.fromkeys([self._network, *self._configs], reason)

    def build(self, reasons: dict[Any, str]) -> None:
        """These members, and all that must then join them."""
        if not self._built:
            self._start()
        while reasons := {member: why for member, why in reasons.items() if member not in self.reasons}:
            self.reasons |= reasons
            for member in sorted(reasons, key=lambda each: bool(ends_of(each))):
                self._build(member)
            reasons = {each: f"it is attached to {end}" for end in self.reasons for each in self._dependents[end]}
            reasons |= dict.fromkeys(self._joining(), "operators in Python use more than its input or output")

    def _start(self) -> None:
        model = self.model
        model.toplevel, model.seeded = self._network, defaultdict(bool)
        model.seeds.update(self._seeds)
        common, model.sig = model.sig, _OnDemand(self._build, dict)
        model.sig.update(common)
        model.params = _OnDemand(self._build, None)

    def _build(self, thing: Any) -> None:
        member, model = member_of(thing), self.model
        if member in self._built or member not in self._configs:
            return
        self._built.add(member)
        for end in ends_of(member):
            self._build(end)
        first, outer, model.config = len(model.operators), model.config, self._configs[member]
        model.build(member)
        model.config = outer
        for op in model.operators[first:]:
            if self.owners.setdefault(op, member) is member:
                self._signals[member].update(signal.base for signal in op.all_signals)

    def operators(self) -> list[Any]:
        places = {member: place for place, member in enumerate(self._configs)}
        own = [op for op in self.model.operators if op not in self.owners or self.owners[op] in self.reasons]
        return sorted(own, key=lambda op: places.get(self.owners.get(op), -1))

    def _ports(self, twin: Any) -> dict[Any, list[Mirror]]:
        """By their signals. A node without a function has one signal for two."""
        ports, signals = defaultdict(list), self.model.sig
        ends = [(twin, True), (twin, False)]
        if isinstance(twin, nengo.Ensemble) and not is_direct(twin):
            ends[1:] = [(twin.neurons, False), (twin.neurons, True)][: 1 + bool(np.all(self.model.params[twin].gain))]
        for end, is_input in ends:
            if (signal := signals[end]["in" if is_input else "out"]) is not None:
                ports[signal].append(Mirror(signal, end, is_input))
        return ports

    def _uses(self) -> dict[Any, set[str]]:
        uses = defaultdict(set)
        for op in self.operators():
            for role in ("reads", "incs", "sets", "updates"):
                for signal in getattr(op, role):
                    uses[signal.base].add(role)
        return uses

    def _mirrors_of(self, twin: Any, uses: dict[Any, set[str]]) -> list[Mirror] | None:
        """None if it cannot stay on the device."""
        if ends_of(twin) or not self._is_native(twin):
            return None
        ports, mirrors = self._ports(twin), []
        for signal in {*self._signals[twin], *ports} - {self.model.time, self.model.step}:
            if signal in uses:
                fitting = [
                    port for port in ports.get(signal, ()) if uses[signal] == {"incs" if port.is_input else "reads"}
                ]
                if not fitting:
                    return None
                mirrors.append(fitting[0])
        return sorted(mirrors, key=lambda each: (each.is_input, each.end is twin))

    def _twins(self) -> list[Any]:
        return [member for member in self._configs if member in self._built and member not in self.reasons]

    def _joining(self) -> list[Any]:
        uses = self._uses()
        return [twin for twin in self._twins() if self._mirrors_of(twin, uses) is None]

    def mirrors(self) -> list[Mirror]:
        uses = self._uses()
        return [mirror for twin in self._twins() for mirror in self._mirrors_of(twin, uses) or ()]


def _own(network: Any) -> list[Any]:
    return [*network.ensembles, *network.nodes, *network.connections, *network.probes]
