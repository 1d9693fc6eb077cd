"""Decides whether a function can be an expression, and which of the numbers that it reads stay open to change."""

import warnings
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any

import numpy as np

from .bytecode import Rebinding
from .checking import check
from .terms import Kind, Tables, Untranslatable
from .trace import Premises, Signature, Trace
from .variables import Form

_LARGEST_COPIED = 4096  # a larger state is quicker in Python


@dataclass
class Translation:
    text: str | None = None  # None if the function must stay in Python
    tables: Tables = field(default_factory=dict)  # the parameters that `text` needs
    reason: str = ""  # why it must, completing "the function ..."
    trace: Trace | None = None  # if all that it does is known

    def require_trace(self) -> Trace:
        if self.trace is None:
            raise Untranslatable(self.reason)
        return self.trace


def _identity(function: Any, trusted: bool) -> Hashable:
    """Equal for functions that must translate alike, such as the lambdas that a loop makes over equal constants."""
    if not trusted or type(function) is not FunctionType or function.__kwdefaults__:
        return id(function)
    try:
        captured = [*(function.__defaults__ or ()), *(cell.cell_contents for cell in function.__closure__ or ())]
    except ValueError:  # a variable without a value
        return id(function)
    values = (repr(value) if type(value) in (int, float, np.float64) else id(value) for value in captured)
    return id(function.__code__), id(function.__globals__), *values


def _trace(function: Callable[..., Any], signature: Signature, on: Premises) -> Trace:
    """With as many parameters as it allows. An array shows that it is written only while it is one."""
    forms: dict[Hashable, Form] = {}
    for kinds in (list(Kind), [Kind.FLOAT]) if on.has_steps else ():
        try:
            trace = Trace(function, signature, on, forms, kinds)
        except Exception:  # it needs a plain number, or the last attempt fails too
            continue
        if not (on.trusted and trace.parameters):
            return trace
        break
    try:
        return Trace(function, signature, on, forms)
    except (TypeError, ValueError) as error:
        if on.stores_in_literals or not any(
            word in str(error) for word in ("array element", "does not support ufuncs")
        ):
            raise
    return _trace(function, signature, replace(on, stores_in_literals=True))


class Translator:
    """Serves one network at one moment, since it remembers what it found."""

    def __init__(self, frozen: bool = False, is_single: bool = False) -> None:
        """With `frozen`, what functions read is taken as it is now. `is_single` is for a run in float32."""
        self._known: dict[tuple[Hashable, Signature, bool], tuple[Any, Translation]] = {}
        self._checked: set[tuple[Any, Signature, Hashable]] = set()
        self._premises = Premises(Rebinding(), trusted=frozen, is_single=is_single)

    def translate(
        self, function: Callable[..., Any], signature: Signature, trusted: bool = False, private: Collection[int] = ()
    ) -> Translation:
        """With `trusted` it is for the build: one expression, of the globals and arrays as they are now."""
        key = _identity(function, trusted), signature, trusted
        if key not in self._known:
            on = Premises(self._premises.rebinding, trusted=True, has_steps=False) if trusted else self._premises
            # A function is tried at points that its run may never reach.
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                self._known[key] = function, self._translate(function, signature, replace(on, private=private))
        return self._known[key][1]

    def _translate(self, function: Callable[..., Any], signature: Signature, on: Premises) -> Translation:
        try:
            trace = _trace(function, signature, on)
            if trace.states and not on.has_steps:
                return Translation(reason=f"changes {trace.states[0].place.name}")
            if trace.found.obstacle:
                return Translation(reason=trace.found.obstacle, trace=trace)
            checked = getattr(function, "__code__", id(function)), signature, trace.makings
            if checked not in self._checked or trace.states:
                check(function, trace)
                self._checked.add(checked)
        except Untranslatable as why:
            return Translation(reason=str(why))
        except Exception as error:  # the function's own, on some path, or what a stand-in lacks
            if isinstance(error, ValueError) and "read-only" in str(error):
                return Translation(reason="changes an array that is too large, or of another type than a state can be")
            return Translation(reason=f"is more than arithmetic ({type(error).__name__}: {error})")
        size = trace.state_size
        if size > _LARGEST_COPIED and not (on.trusted or signature.per_neuron):
            return Translation(reason=f"keeps {size} values, which the device would copy in every step", trace=trace)
        if on.is_single and not signature.per_neuron and (clock := trace.clock()):
            return Translation(reason=f"keeps time in {clock}, which would drift in float32", trace=trace)
        return Translation(trace.text, trace.tables, trace=trace)
