"""The nodes whose output Python computes."""

import itertools
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from nengo.exceptions import BuildError, SimulationError

from .convert import Conversion, HostNode
from .convert.seeds import SEED_LIMIT

MOST_NAMED = 10


class HostFunctionWarning(RuntimeWarning):
    """Python is called in every step, which costs speed."""


class HostFunctionError(BuildError, RuntimeError):  # type: ignore[misc]
    """Python would be called in every step, and `if_python_code` is "error"."""


class HostFunction:
    """A host node, started for one run."""

    def __init__(self, node: HostNode, rng: np.random.RandomState) -> None:
        self.function = node.start(rng)
        self.ahead = node.ahead
        self.has_output = node.size_out > 0
        self.is_logged = False
        self._node = node

    def rows(self, step: int) -> None:
        """The outputs from this step on, if they are known."""

    def refuse(self, t: float, value: Any) -> NoReturn:
        """Says why `value` is no output."""
        who, size = f"The function of {self._node.owner}", self._node.size_out
        try:
            values = np.asarray(value, dtype=float)
        except (TypeError, ValueError):
            values = None
        if values is None or values.size not in (1, size):
            raise SimulationError(
                f"{who} returned a value {value!r} of invalid type or size at t={t:g}; its size is {size}"
            )
        raise SimulationError(f"{who} returned non-finite value {value!r} at t={t:g}")


def start(conversion: Conversion, rng: np.random.RandomState) -> tuple[list[HostFunction], dict[str, int]]:
    """The host functions for a run, and the values of the parameters that hold seeds."""
    started, seeds = {}, {}
    for taker in conversion.stream_takers:
        if isinstance(taker, int):
            rng.randint(SEED_LIMIT, size=taker)
        elif isinstance(taker, str):
            seeds[taker] = int(rng.randint(SEED_LIMIT))
        else:
            started[taker] = HostFunction(taker, rng)
    functions = [started.get(node) or HostFunction(node, rng) for node in conversion.hosts]
    first = next((each for each in functions if not each.ahead), None)
    if first is not None and any(guard.is_quick for guard in conversion.guards):
        first.function = _guarded(first.function, conversion)
    return functions, seeds


def _guarded(function: Callable[..., Any], conversion: Conversion) -> Callable[..., Any]:
    """A node may change something and undo that before the run ends, so each step asks one of the guards."""
    guards, dt = itertools.cycle([guard for guard in conversion.guards if guard.is_quick]), conversion.document["dt"]

    def call(t: float, *x: Any) -> Any:
        step = round(t / dt)
        if objection := next(guards).objection(range(step, step + 1)):
            raise SimulationError(objection)
        return function(t, *x)

    return call


def write_stand_in(node: HostNode) -> None:
    """Gives the document an entry that the model format accepts. The builder replaces its output."""
    written, node.entry = node.entry, dict(node.entry)
    size = max(node.size_out, 1)
    written.update(output=f"zeros({size})", size_out=size)


def report_cost(nodes: Sequence[HostNode], if_python_code: str) -> None:
    slow = [node for node in nodes if not node.ahead]
    if not slow or if_python_code == "none":
        return
    lines = ["These call Python in every step, which is much slower than staying on the device:"]
    lines += [f"  {node.owner}: {node.reason}" for node in slow[:MOST_NAMED]]
    if len(slow) > MOST_NAMED:
        lines.append(f"  and {len(slow) - MOST_NAMED} more")
    lines.append("Mark a function with @nefsim.pure if its result depends on its arguments alone.")
    if if_python_code == "error":
        raise HostFunctionError("\n".join(lines))
    warnings.warn("\n".join(lines), HostFunctionWarning, stacklevel=4)
