"""Notices changes to the processes, neuron types and probes that run on the device, where Nengo would follow them."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..functions import MOST_QUICK_VALUES
from .context import Context
from .conversion import Conversion, Guard
from .kinds import forget_classes, type_name
from .objects import Foreign, Objects

_MOST_QUICK_TYPES = 16
_ADVICE = "make a new Simulator"


def _checksum(values: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)


def _guard_rows(context: Context, message: str, rows: Sequence[Any], row_at: Callable[[int], int]) -> None:
    """A data set may be large, so only the rows that the steps show are compared."""
    checksums = [_checksum(row) for row in rows]

    def objection(steps: range) -> str | None:
        shown = range(row_at(steps.start), row_at(steps.stop - 1) + 1)[: len(rows)]
        return message if any(_checksum(rows[i % len(rows)]) != checksums[i % len(rows)] for i in shown) else None

    context.conversion.guards.append(Guard(objection, np.size(rows[0]) <= MOST_QUICK_VALUES))


def guard_process(context: Context, process: Any, owner: Any) -> None:
    """Nengo reads these arrays anew in every step."""
    kind, dt = type_name(process), context.dt
    message = f"The values of the {kind} of {owner} were changed after they had been copied to the device; {_ADVICE}"
    if kind == "PresentInput":
        period = process.presentation_time
        _guard_rows(context, message, process.inputs, lambda step: int((step - 1) * dt / period + 1e-7))
    elif kind == "Piecewise" and process.interpolation == "zero":
        times = np.array(sorted(process.data), float)
        rows = [process.data[time] for time in sorted(process.data)]
        _guard_rows(context, message, rows, lambda step: max(int(times.searchsorted((step + 0.5) * dt)) - 1, 0))
    for name in ("options", "samples", "x"):  # of a Choice, Samples or a PDF
        if isinstance(values := getattr(getattr(process, "dist", None), name, None), np.ndarray):
            _guard_rows(context, message, [values], lambda step: 0)


def guard_reset(context: Context) -> None:
    """At a reset, Nengo reads all fields of its processes and synapses again."""
    processes = context.objects.processes

    def objection() -> str | None:
        forget_classes()
        scratch = Objects(Conversion({"parameters": {}}))
        for process, replaced, written in processes:
            with suppress(Foreign):
                if scratch.typed(process, **replaced) == written:
                    continue
            return f"A {type(process).__name__} was changed after it had been copied to the device; {_ADVICE}"
        return None

    context.conversion.reset_objection = objection


def _has_equations(context: Context, ensemble: Any) -> bool:
    return (id(ensemble.neuron_type), ensemble.n_neurons) in context.equations


def guard_neuron_types(context: Context, ensembles: list[Any]) -> None:
    """Nengo looks their `step` up in every step."""
    on_device = [
        each.neuron_type for each in ensembles if each not in context.activities and not _has_equations(context, each)
    ]
    on_device += [each.base_type for each in on_device if hasattr(each, "base_type")]
    steps = {id(each): (each, each.step) for each in on_device}.values()

    def objection(_: range) -> str | None:
        for each, step in steps:
            if each.step != step:
                return f"The step of {each} was replaced after it had been compiled; {_ADVICE}"
        return None

    if steps:
        context.conversion.guards.append(Guard(objection, len(steps) < _MOST_QUICK_TYPES))


def guard_probes(context: Context, probes: list[Any]) -> None:
    """Nengo reads their `sample_every` in every step."""
    periods = [(probe, probe.sample_every) for probe in probes]

    def objection(_: range) -> str | None:
        for probe, period in periods:
            if probe.sample_every != period:
                return f"The sample_every of {probe} was changed after the build; {_ADVICE}"
        return None

    context.conversion.guards.append(Guard(objection, is_quick=False))
