"""`Simulator.signals` and `Simulator.model.sig`: copies of what is on the device, which follow it between steps."""

import functools
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import nengo
import numpy as np
from nengo.builder import Signal
from nengo.exceptions import SimulationError

from .convert.conversion import Array
from .convert.members import member_of
from .execution import Execution
from .signal_kinds import Kind, keys_of, kind_of


@dataclass(eq=False)
class _Copy:
    kind: Kind
    known: Array  # the values that the device has
    array: Callable[[], Array | None]  # the script's, for as long as it holds on to that


class Signals(Mapping[Any, Any]):
    """It has those signals that have been looked up in `model.sig`."""

    def __init__(self, execution: Execution, data: Any) -> None:
        self._execution, self._data = execution, data
        self._turns = execution.conversion.turns
        self._kinds: dict[Any, Kind] = {}  # by the signal
        self._signals: dict[tuple[Any, str], Any] = {}
        self._copies: dict[Any, _Copy] = {}
        self._fresh: list[Array] = []  # those that were given out since the last step, and may have been written
        self._lasting: dict[Any, Array] = {}  # what has been written to signals that a reset leaves alone
        self._observed: Counter[tuple[type, str]] = Counter()
        self.step, self.time = Signal(np.array(0), name="step"), Signal(np.array(0.0), name="time")
        self.is_written = False
        self._dtype = nengo.rc.float_dtype
        self._keys = functools.cache(functools.partial(keys_of, execution.conversion))

    def of(self, thing: Any) -> Mapping[str, Any]:
        if self._is_nengos(thing):
            own: Mapping[str, Any] = self._turns.model.sig[thing]  # type: ignore[union-attr]
            return own
        return _SignalsOf(self._keys(thing), lambda key: self._signal(thing, key))

    def _is_nengos(self, thing: Any) -> bool:
        member = member_of(thing)
        is_other = not isinstance(member, nengo.base.NengoObject)
        return self._turns is not None and (
            member in self._turns.members or (is_other and thing in self._turns.model.sig)
        )

    def _signal(self, thing: Any, key: str) -> Any:
        if (thing, key) not in self._signals:
            kind = kind_of(self._execution.conversion, self._data, thing, key)
            if isinstance(kind, tuple):
                signal = self.of(kind[0])[kind[1]]
            else:
                signal = kind and Signal(kind.first, name=f"{thing}.{key}", readonly=kind.is_lasting)
                self._kinds |= {signal: kind} if kind else {}
            self._signals[thing, key] = signal
        return self._signals[thing, key]

    def __iter__(self) -> Iterator[Any]:
        return iter([self.step, self.time, *self._kinds, *(self._turns.signals if self._turns else ())])

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __setitem__(self, signal: Any, values: Any) -> None:
        self[signal][...] = values

    def __getitem__(self, signal: Any) -> Any:
        if signal is self.step or signal is self.time:
            steps = self._execution.run.steps + self._execution.is_running
            time = np.array(steps * self._execution.conversion.document["dt"], self._dtype)
            return np.broadcast_to(np.array(steps, nengo.rc.int_dtype) if signal is self.step else time, ())
        if signal.base not in self._kinds:
            if self._turns is None:
                raise KeyError(signal)
            return self._turns.signals[signal]
        if signal.is_view:
            return np.ndarray(signal.shape, signal.dtype, self[signal.base], signal.offset, signal.strides)
        kind = self._kinds[signal]
        if kind.host_key is not None:
            return self._execution.conversion.host_arrays[kind.host_key]
        if signal.sparse:
            return kind.first.allocate() if hasattr(kind.first, "allocate") else kind.first
        if self._execution.is_running and not kind.is_lasting:
            raise SimulationError(
                f"{signal.name} is on the device, so it can be used only between steps; probe it instead"
            )
        array = self._copies[signal].array() if signal in self._copies else None
        if array is None:
            known = self._read([signal])[0]
            array = np.array(known, dtype=self._dtype)
            array.setflags(write=not kind.is_lasting)
            self._copies[signal] = _Copy(kind, array.copy(), weakref.ref(array))
        self._fresh.append(array)
        return array

    def _observe(self, kind: Kind) -> None:
        """Repeating the run is dear, so whoever asks for the same of a second member gets that of all."""
        probes, conversion = self._execution.openings.probes, self._execution.conversion
        if kind.probe is None or kind.probe_name in probes:
            return
        probes[kind.probe_name] = kind.probe
        self._observed[type(kind.thing), kind.key] += 1
        if self._observed[type(kind.thing), kind.key] == 2:
            things = [
                getattr(each, "neurons", None) if isinstance(kind.thing, nengo.ensemble.Neurons) else each
                for each in conversion.names
            ]
            for thing in (each for each in things if type(each) is type(kind.thing)):
                if kind.key in self._keys(thing):
                    other = kind_of(conversion, self._data, thing, kind.key)
                    probes |= {other.probe_name: other.probe} if isinstance(other, Kind) and other.probe else {}

    def _read(self, signals: list[Any]) -> list[Array]:
        execution, kinds = self._execution, [self._kinds[each] for each in signals]
        paths = [kind.source for kind in kinds if kind.source and execution.run.steps > 0]
        found = execution.run.read(paths) if paths else {}
        if missing := [kind for kind in kinds if kind.source in paths and kind.source not in found]:
            for kind in missing:
                self._observe(kind)
            execution.recompile(f"Reading {missing[0].key} of {missing[0].thing}")
            found = execution.run.read(paths)
        values = [found.get(kind.source or "") for kind in kinds]
        before = [
            self._lasting.get(each, self._copies[each].known if each in self._copies else kind.first)
            for each, kind in zip(signals, kinds, strict=True)
        ]
        return [
            np.asarray(old) if new is None else new.reshape(np.shape(old))
            for new, old in zip(values, before, strict=True)
        ]

    def _written(self) -> dict[Any, Array]:
        held = {signal: (copy.array(), copy.known) for signal, copy in self._copies.items()}
        return {
            signal: np.array(array, float)
            for signal, (array, known) in held.items()
            if array is not None and (array != known).any()
        }

    def before_steps(self) -> None:
        if self._copies:
            if written := self._written():
                self._write(written)
            for signal, values in written.items():
                self._copies[signal].known = values
            self._fresh.clear()

    def _write(self, written: dict[Any, Array]) -> None:
        execution, edits = self._execution, {}
        for signal, values in written.items():
            kind = self._kinds[signal]
            if kind.target is None and not kind.is_overwritten:
                raise SimulationError(f"{signal.name} was changed, but nefsim cannot change that on the device")
            if kind.target is None:
                continue
            edits[kind.target], self.is_written = kind.on_device(values), True
            if kind.is_lasting:
                self._lasting[signal] = values
            if kind.source != kind.target:
                execution.openings.changeable.add(kind.target)
            elif kind.source not in execution.run.read([kind.source]):  # nothing depends on these neurons
                self._observe(kind)
        if edits:
            execution.recompile(f"Changing {next(iter(written)).name}")
            execution.write(edits)

    def after_steps(self) -> None:
        if not self._copies or all(copy.array() is None for copy in self._copies.values()):
            return
        changed = next(iter(self._written()), None)
        self.refresh()
        if changed is not None:
            raise SimulationError(
                f"{changed.name} was changed within a run, but the device takes changes only between runs"
            )

    def refresh(self) -> None:
        held = {signal: array for signal, copy in self._copies.items() if (array := copy.array()) is not None}
        held = {
            signal: array
            for signal, array in held.items()
            if self._kinds[signal].source or self._execution.run.steps == 0
        }
        for (signal, array), values in zip(held.items(), self._read(list(held)), strict=True):
            if not self._kinds[signal].is_lasting:
                array[...] = values
                self._copies[signal].known = array.copy()

    def before_reset(self) -> None:
        self._lasting |= {each: values for each, values in self._written().items() if self._kinds[each].is_lasting}

    def after_reset(self) -> None:
        for signal, copy in self._copies.items():
            copy.known = self._lasting.get(signal, copy.kind.first)
        self._write(dict(self._lasting))
        self.refresh()


class _SignalsOf(Mapping[str, Any]):
    def __init__(self, keys: list[str], signal: Callable[[str], Any]) -> None:
        self._keys, self._signal = keys, signal

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, key: str) -> Any:
        if key not in self._keys:
            raise KeyError(key)
        return self._signal(key)


class SignalIndex:
    """`model.sig`."""

    def __init__(self, signals: Signals) -> None:
        self._signals = signals

    def __getitem__(self, thing: Any) -> Mapping[str, Any]:
        return self._signals.of(thing)

    def __contains__(self, thing: Any) -> bool:
        return len(self[thing]) > 0
