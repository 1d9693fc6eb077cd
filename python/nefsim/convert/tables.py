"""Notices when the arrays of a PresentInput or a Piecewise change. Nengo reads them anew in every step."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..functions import MOST_QUICK_VALUES
from .context import Context
from .conversion import Guard
from .kinds import type_name


def _checksum(values: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)


def _guard_rows(context: Context, message: str, rows: Sequence[Any], row_at: Callable[[int], int]) -> None:
    """A data set may be large, so only the rows that the steps show are compared."""
    checksums = [_checksum(row) for row in rows]

    def objection(steps: range) -> str | None:
        shown = range(row_at(steps.start), row_at(steps.stop - 1) + 1)[: len(rows)]
        return message if any(_checksum(rows[i % len(rows)]) != checksums[i % len(rows)] for i in shown) else None

    context.conversion.guards.append(Guard(objection, np.size(rows[0]) <= MOST_QUICK_VALUES))


def guard_tables(context: Context, process: Any, owner: Any) -> None:
    kind, dt = type_name(process), context.dt
    message = (
        f"The values of the {kind} of {owner} were changed after they had been copied to the device; "
        "make a new Simulator, or let a node's function read them"
    )
    if kind == "PresentInput":
        period = process.presentation_time
        _guard_rows(context, message, process.inputs, lambda step: int((step - 1) * dt / period + 1e-7))
    elif kind == "Piecewise":
        times = sorted(process.data)
        if process.interpolation == "zero":
            rows = [process.data[time] for time in times]
            knots = np.array(times, float)
            _guard_rows(context, message, rows, lambda step: max(int(knots.searchsorted((step + 0.5) * dt)) - 1, 0))

        def contents() -> dict[float, bytes]:
            return {time: np.asarray(value, float).tobytes() for time, value in process.data.items()}

        before = contents()  # the dict is read only at a reset
        context.conversion.reset_guards.append(lambda: None if contents() == before else message)
