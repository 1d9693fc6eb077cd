"""Translates a function by running a copy of it on stand-ins, and checks the result against the function."""

import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np

from . import terms
from .branches import Untranslatable, explore
from .bytecode import Rebinding
from .sandbox import Sandbox
from .terms import Tables, Term
from .values import Value, term_of

MOST_QUICK_VALUES = 1024  # that can be compared in every step
_TRIAL_TIMES = (0.001, 0.002, 0.037, 0.1, 0.25, 0.333, 0.5, 0.731, 1.0, 1.618, 2.5, 7.003)


@dataclass(frozen=True)
class Signature:
    has_time: bool  # f(t) or f(t, x), rather than f(x)
    size_in: int
    size_out: int

    def arguments(self, t: Any, x: Any) -> list[Any]:
        return [t] * self.has_time + [x] * (self.size_in > 0)


@contextmanager
def _quiet() -> Iterator[None]:
    """A function is tried at points that its run may never reach."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def _trace(copy: Callable[..., Any], signature: Signature, tables: Tables) -> str:
    t = Value(Term("t", python=True))
    x = Value(Term("x", (signature.size_in or 1,)), shared=True)
    result = term_of(copy(*signature.arguments(t, x)))
    if result.size not in (1, signature.size_out) or (len(result.shape) == 2 and result.shape[0] > 1):
        raise Untranslatable(f"can return an array of shape {result.shape}")
    if len(result.shape) == 2:
        result = terms.flat(result)
    if result.size < signature.size_out:
        result = terms.arithmetic(result, "*", Term(f"ones({signature.size_out})", (signature.size_out,)))
    tables.update(result.tables)
    return result.text


class Trace:
    """A function that has no side effects, and what it computed with the values that it read then."""

    def __init__(self, function: Callable[..., Any], signature: Signature, trusted: bool, rebinding: Rebinding) -> None:
        self._arguments = function, signature, trusted
        self.tables: Tables = {}
        sandbox = Sandbox(trusted, rebinding)
        copy = sandbox.admit(function, getattr(function, "__name__", type(function).__name__))
        self.text = explore(lambda: _trace(copy, signature, self.tables))
        self.changeable = sandbox.changeable
        self._watches = sandbox.watches
        self.is_quick = sandbox.largest_watched <= MOST_QUICK_VALUES

    def spoiled_by(self) -> str | None:
        """Names something that has changed, so that the function may have side effects, or its text no longer holds."""
        changed = next((name for (_, name), is_same in self._watches.items() if not is_same()), None)
        if changed is None:
            return None
        function, signature, trusted = self._arguments
        is_python = self.changeable is not None  # then its text is not used
        try:
            with _quiet():
                again = Trace(function, signature, trusted or is_python, Rebinding())
        except Exception:  # Untranslatable, or the function's own
            return changed
        if not is_python and (again.text != self.text or again.changeable):
            return changed
        self._watches = again._watches
        return None


@dataclass
class Translation:
    text: str | None = None  # None if the function must stay in Python
    tables: Tables = field(default_factory=dict)  # the parameters that `text` needs
    reason: str = ""  # why it must, completing "the function ..."
    trace: Trace | None = None  # if it is proven to have no side effects

    def rebound(self) -> str | None:
        return self.trace.spoiled_by() if self.trace else None


def _check(function: Callable[..., Any], signature: Signature, text: str, tables: Tables) -> None:
    from .. import _core  # here, since marking functions and reading results need no OpenCL

    try:
        expression = _core.Program([("x", (signature.size_in or 1,))], [], [text], tables)
    except _core.Error as error:
        raise Untranslatable(f"would become an expression that is refused: {str(error).splitlines()[0]}") from None
    stream = np.random.RandomState(0)
    is_defined = False
    for trial, t in enumerate(_TRIAL_TIMES):
        x = stream.uniform(-1 if trial % 3 else 0, 1, signature.size_in) * (1 + trial % 4)
        try:
            wanted = np.asarray(function(*signature.arguments(t, x.copy()))).ravel()
        except (ArithmeticError, LookupError, ValueError):
            continue  # outside of its domain, where the run stops too
        if not np.allclose(
            expression(t, [x if x.size else np.zeros(1)])[0], wanted, rtol=1e-9, atol=1e-12, equal_nan=True
        ):
            raise Untranslatable("gives other values than its translation would")
        is_defined = is_defined or bool(np.isfinite(wanted).all())
    if not is_defined:
        raise Untranslatable("has no finite value at any point where its translation was to be checked")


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


class Translator:
    """Serves one network at one moment, since it remembers what it found."""

    def __init__(self) -> None:
        self._known: dict[tuple[Hashable, Signature, bool], tuple[Any, Translation]] = {}
        self._checked: set[tuple[Any, Signature, str]] = set()
        self._rebinding = Rebinding()

    def translate(self, function: Callable[..., Any], signature: Signature, trusted: bool = False) -> Translation:
        """With `trusted`, the globals and arrays that the function reads are taken as they are now."""
        key = _identity(function, trusted), signature, trusted
        if key not in self._known:
            with _quiet():
                self._known[key] = function, self._translate(function, signature, trusted)
        return self._known[key][1]

    def _translate(self, function: Callable[..., Any], signature: Signature, trusted: bool) -> Translation:
        try:
            trace = Trace(function, signature, trusted, self._rebinding)
            if trace.changeable:
                return Translation(reason=trace.changeable, trace=trace)
            checked = getattr(function, "__code__", id(function)), signature, trace.text
            if checked not in self._checked:
                _check(function, signature, trace.text, trace.tables)
                self._checked.add(checked)
        except Untranslatable as why:
            return Translation(reason=str(why))
        except Exception as error:  # the function's own, on some path, or what a stand-in lacks
            return Translation(reason=f"is more than arithmetic ({type(error).__name__}: {error})")
        return Translation(trace.text, trace.tables, trace=trace)
