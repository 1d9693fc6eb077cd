"""What the library calls for the parts that stay in Python."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from nengo.exceptions import BuildError, SimulationError

from .convert import Part
from .convert.conversion import Array, Guard, Step
from .functions.pointers import remembering_texts


class HostFunctionWarning(RuntimeWarning):
    """Python is called in every step, which costs speed."""


class HostFunctionError(BuildError, RuntimeError):  # type: ignore[misc]
    """Python would be called in every step, and `if_python_code` is "error"."""


class HostFunction:
    """A part, for one run. `past` has its outputs of the first steps, if the run is to repeat those."""

    def __init__(self, part: Part, step: Step, ahead: bool, past: Array | None = None) -> None:
        self.function: Step = remembering_texts(step) if part.has_time else lambda _, x: step(x)
        self.ahead, self.has_output, self.is_logged = ahead, part.size_out > 0, not part.is_noise
        self._part, self._past = part, past

    def rows(self, step: int) -> Array | None:
        """The outputs of some steps from this one on, if they are known."""
        if self._part.is_noise:
            rows: Array = self.function(step)
            return rows
        past, self._past = self._past, None
        return None if past is None or past.size == 0 else past.reshape(-1, max(self._part.size_out, 1))

    def refuse(self, t: float, value: Any) -> NoReturn:
        """Says why `value` is no output."""
        who, size = f"The function of {self._part.owner}", self._part.size_out
        try:
            values = np.asarray(value, dtype=float)
        except (TypeError, ValueError):
            values = None
        if values is None or values.size not in (1, size):
            raise SimulationError(
                f"{who} returned a value {value!r} of invalid type or size at t={t:g}; its size is {size}"
            )
        raise SimulationError(f"{who} returned non-finite value {value!r} at t={t:g}")


def guarded(function: Step, guards: Sequence[Guard], dt: float) -> Callable[..., Any]:
    """A node may change something and undo that before the run ends, so each step asks one of the guards."""
    in_turn = itertools.cycle(guards)

    def call(t: float, *x: Any) -> Any:
        step = round(t / dt)
        if objection := next(in_turn).objection(range(step, step + 1)):
            raise SimulationError(objection)
        return function(t, *x)

    return call
