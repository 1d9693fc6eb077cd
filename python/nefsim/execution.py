"""A converted network on a device, from one reset to the next.

What Python changes between steps is written to the device. A change that the compiled model has no room for makes a
new one, which repeats the steps so far with what Python has given in them.
"""

import json
import threading
import time
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from nengo.exceptions import SimulationError

from . import _core
from .convert import Conversion, Part
from .convert.conversion import Array, Guard, Json, Step
from .convert.placement import Layout, lay_out
from .hosts import HostFunction, guarded
from .interrupts import Uninterrupted
from .monitors import Monitors
from .parts import describe, report_cost, start
from .profile import PythonCall
from .translated import Exchange, Understudy, Unfit
from .whereabouts import Whereabouts

_MOST_EDITED_VALUES = 1 << 23
_VALUES_AN_EDIT = 64  # what Python's objects take
_SECONDS_BETWEEN_LOOKS = 0.05  # for changes by other threads

Edits = dict[str, Array]


class _Pause(Exception):
    pass


@dataclass(frozen=True)
class Options:
    optimize: bool
    is_single: bool
    block_steps: int
    profiling: bool
    tells: bool
    if_python_code: str


@dataclass
class Openings:
    """What `Simulator.signals` needs of the compiled model."""

    changeable: set[str] = field(default_factory=set)  # paths
    probes: dict[str, Json] = field(default_factory=dict)  # by name; each with "gathered" has a node's input

    def key(self) -> Hashable:
        return frozenset(self.changeable), frozenset(self.probes)


def _heed(guards: list[Guard], steps: range) -> None:
    for guard in guards:
        if objection := guard.objection(steps):
            raise SimulationError(objection)


class Execution:
    run: _core.Run

    def __init__(self, conversion: Conversion, device: _core.Device, options: Options) -> None:
        self.conversion, self._device, self._options = conversion, device, options
        self.network = _core.Network(options.optimize, device)
        self.where = Whereabouts(conversion, options.is_single)
        self.openings = Openings()
        self.hosts: list[Part] = []  # in the order of their calls
        self.build_seconds = 0.0
        self.show_build: Callable[[str], None] = lambda doing: None
        # Gives what takes the samples of all probes, before a run is replaced. A reference would keep that alive.
        self.sample_taker: Callable[[], Any] = lambda: None
        self.is_running = False
        self.is_edited = False  # since the first step
        self._described: Hashable = None
        self._built_seeds: tuple[int, dict[str, int]] | None = None  # if what was described has been built
        self._ahead: set[Part] = set()  # as it was compiled
        self._told: set[Part] = set()

    def start(self, seed: int) -> np.random.RandomState:
        rng = np.random.RandomState(seed)
        steps, seeds = start(self.conversion, rng)
        self._seeds = seed, seeds
        self.where.start(steps)
        self._is_broken = False  # while steps are being repeated
        self._change: str | None = None  # that the compiled model has yet to follow
        self._edits: list[tuple[int, Edits]] | None = []
        self._edited_values, self.is_edited = 0, False
        self._monitors = Monitors(self.conversion.monitors, self.conversion.document["dt"])
        self._compile()
        self._load({}, {})
        return rng

    @property
    def is_whole(self) -> bool:
        """Whether the device has the values of the present step."""
        return not (self._is_broken or self.run.has_failed)

    def _key(self) -> Hashable:
        return self.where.key(), self.openings.key()

    def _compile(self) -> None:
        placement, conversion = self.where.placement, self.conversion
        if (key := self._key()) != self._described or not self._ahead <= placement.ahead:
            new = [part for part in placement.waited_for if part not in self._told]
            report_cost(placement.reasons, new, self._options.if_python_code, 7)
            self._told.update(new)
            if placement.reasons.keys() != set(self.hosts):
                self.hosts = conversion.in_order(list(placement.reasons))
            self._ahead = placement.ahead
            self._describe()
            self._described, self._built_seeds = key, None
        if self._seeds != self._built_seeds:
            began, is_first = time.perf_counter(), self.build_seconds == 0
            found = self.network.build(*self._seeds, self.show_build)
            self.build_seconds = self.build_seconds or time.perf_counter() - began
            self._built_seeds = self._seeds
            for warning in found if is_first else ():
                warnings.warn(warning, stacklevel=7)

    def _describe(self) -> None:
        conversion, probes = self.conversion, self.openings.probes
        gathered = {entry["gathered"] for entry in probes.values() if "gathered" in entry}
        self._layout: Layout = lay_out(conversion, self.where.placement, gathered)
        for name, entry in probes.items():
            target = {"target": self._layout.inputs[entry["gathered"]]} if "gathered" in entry else entry
            self._layout.document["probes"][name] = target | {"reduce": "last"}
        nodes = [*self._layout.parameters.values(), *(each.node for each in conversion.equations if each.node)]
        changeable = self.openings.changeable | {f"nodes/{node}" for node in nodes}
        hosts = [(part.name, part in self._ahead) for part in self.hosts]
        self.network.describe(json.dumps(self._layout.document), conversion.arrays, hosts, changeable)
        conversion.arrays.clear()  # the library has its own copy

    def _load(self, past: dict[Part, Array], stand_ins: dict[Part, Step], keeps_exchanges: bool = False) -> None:
        options, where, layout = self._options, self.where, self._layout
        steps = where.steps
        hosts = [HostFunction(part, steps[part], part in self._ahead, past.get(part)) for part in self.hosts]
        for part, host in zip(self.hosts, hosts, strict=True):
            if part in stand_ins:
                host.function = self._after_replay(stand_ins[part], host.function)
        self._guards: list[Guard] = self.conversion.guards + where.guards()
        first = next((each for each in hosts if not each.ahead), None)
        quick = [each for each in self._guards if each.is_quick]
        if first is not None and quick:
            first.function = guarded(first.function, quick, self.conversion.document["dt"])
        settings = not options.is_single, options.block_steps, options.profiling, options.tells
        self.run = _core.Run(self.network, self._device, hosts, *settings)
        kept = self._exchanges if keeps_exchanges else {}
        traces = self._traces = where.placement.traces
        self._exchanges: dict[Any, Exchange] = {
            part: kept.get(part) or Exchange(traces[part], node, layout.states.get(part))
            for part, node in layout.parameters.items()
        }
        self._exchanges |= {each: Exchange(each.trace, each.node) for each in self.conversion.equations if each.node}
        self._stateful = [each for each in self._exchanges.values() if each.probe]
        is_known = where.placement.is_known and not any(trace.found.changed_in_place for trace in where.traces())
        self._may_change = not is_known  # within a run, what the guards watch
        is_watched = (
            not all(each.is_sampled for each in self._stateful) or self.conversion.monitors or options.profiling
        )
        self._can_lead = not is_watched and all(part.is_noise for part in self.hosts)

    def _after_replay(self, before: Step, after: Step) -> Step:
        last = (self.run.steps + 0.5) * self.conversion.document["dt"]
        return lambda t, *x: before(t, *x) if t < last else after(t, *x)

    def recompile(self, why: str) -> None:
        """Unless the compiled model has all that is now asked of it. `why` begins the message of a failure."""
        if self._key() == self._described:
            return
        steps, log = self.run.steps, self.run.log()
        if log is None or self._edits is None:
            raise SimulationError(
                f"{why} needs the model compiled anew and its steps repeated, but Python has given too many values in "
                "them; do that once before the first step, or after a reset"
            )
        self.sample_taker()()
        past = dict(zip(self.hosts, log, strict=True))
        leaving = {part: trace for part, trace in self._traces.items() if part not in self.where.placement.traces}
        understudies = {part: Understudy(part, trace) for part, trace in leaving.items()} if steps else {}
        left = {each.path: part for part, each in self._exchanges.items() if part in leaving}
        self._compile()
        self._is_broken = True
        self._load(past, dict(understudies), keeps_exchanges=steps > 0)
        edits, self._edits = self._edits, []
        for step, values in [*edits, (steps, {})]:
            self.run.advance(step - self.run.steps, self._drop_samples)
            for path in values.keys() & left.keys() if steps else ():
                understudies[left[path]].parameters = values[path]
            self.write({path: each for path, each in values.items() if path not in left and (steps or "#" not in path)})
        self._drop_samples()
        self._is_broken = False

    def _drop_samples(self) -> None:
        for name in self._layout.document["probes"]:
            self.run.take_samples(name)

    def write(self, values: Edits) -> None:
        if not values:
            return
        self.run.write(values)
        self.is_edited |= self.run.steps > 0
        self._edited_values += sum(each.size + _VALUES_AN_EDIT for each in values.values())
        if self._edits is not None and self._edited_values <= _MOST_EDITED_VALUES:
            self._edits.append((self.run.steps, values))
        else:
            self._edits = None

    def _follow_changes(self, steps: int) -> None:
        if changed := self.where.look_again(self.run.steps, is_one_step=steps == 1):
            self._change = f"The change of {changed}"
        if self._change:
            self.recompile(self._change)
            self._change = None
            for owner, exchange in self._exchanges.items():
                exchange.follow(self.where.placement.traces[owner] if isinstance(owner, Part) else owner.trace)
        for owner, exchange in self._exchanges.items():
            try:
                values = exchange.new_values()
            except Unfit:
                self.where.keep_in_python(owner, "uses values that are not finite, or an index that is out of range")
                self._change = f"A change of what {getattr(owner, 'owner', owner)} uses"
                return self._follow_changes(steps)
            if values is not None:
                self.write({exchange.path: values})

    def advance(self, steps: int, show: Callable[[int], None]) -> None:
        if self._is_broken:
            raise SimulationError("The simulator was interrupted while it repeated its steps; reset it")
        first = self.run.steps
        span = range(first + 1, first + steps + 1)
        _heed(self.conversion.guards, span)
        if steps == 1:
            self._follow_changes(steps)
            self._step()
        while steps > 1 and (left := first + steps - self.run.steps) > 0:
            self._follow_changes(steps)
            # One function might see another's side effects too early.
            self._go(left if self._ahead <= self.where.placement.ahead else 1, first, show)
        if self._may_change:
            _heed(self._guards, span)

    def _step(self) -> None:
        try:
            if self._stateful or (self._can_lead and self.hosts):
                with Uninterrupted():
                    self.run.step(self._can_lead)
                    self._take_states()
            else:
                self.run.step(self._can_lead)
        finally:
            self._monitors.catch_up(self.run)

    def _go(self, steps: int, first: int, show: Callable[[int], None]) -> None:
        run, before = self.run, self.run.steps
        is_shared = self.where.is_changeable and threading.active_count() > 1
        deadline = time.monotonic() + _SECONDS_BETWEEN_LOOKS if is_shared else None

        def between_blocks() -> None:
            show(run.steps - first)
            with Uninterrupted():
                self._take_sampled_states()
            self._monitors.catch_up(run)
            if deadline is not None and time.monotonic() > deadline and run.steps > before:
                raise _Pause

        try:
            run.advance(steps, between_blocks)
        except _Pause:
            pass
        except _core.Error:  # the states are those of some later step
            before = run.steps
            self._monitors.catch_up(run)
            raise
        finally:
            if run.steps > before:
                with Uninterrupted():
                    self._take_states()
        self._monitors.catch_up(run)

    def _take_sampled_states(self) -> None:
        for each in self._stateful:
            if each.is_sampled and len(rows := self.run.take_samples(str(each.probe))):
                each.take_state(rows[-1], self._options.is_single)

    def _take_states(self) -> None:
        self._take_sampled_states()
        if fetched := {f"probes/{each.probe}": each for each in self._stateful if not each.is_sampled}:
            for path, kept in self.run.read(list(fetched)).items():
                fetched[path].take_state(kept, self._options.is_single)

    def python_calls(self) -> list[PythonCall]:
        reasons, calls = self.where.placement.reasons, []
        for part, seconds in zip(self.hosts, self.run.host_seconds(), strict=True):
            calls.append((seconds, "ahead" if part in self._ahead else "in a step", describe(part, reasons[part])))
        return calls + [(seconds, "after", f"{node}: a monitor") for node, seconds in self._monitors.seconds.items()]
