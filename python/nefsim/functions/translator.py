"""Translates a function by running a copy of it on stand-ins, and checks the result against the function."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np

from . import terms
from .branches import Untranslatable, explore
from .bytecode import Rebinding
from .evaluate import evaluate, parse
from .sandbox import Sandbox
from .terms import Tables, Term
from .values import Value, term_of

_TRIAL_TIMES = (0.001, 0.002, 0.037, 0.1, 0.25, 0.333, 0.5, 0.731, 1.0, 1.618, 2.5, 7.003)


@dataclass(frozen=True)
class Signature:
    has_time: bool  # f(t) or f(t, x), rather than f(x)
    size_in: int
    size_out: int

    def arguments(self, t: Any, x: Any) -> list[Any]:
        return [t] * self.has_time + [x] * (self.size_in > 0)


@dataclass
class Translation:
    text: str | None = None  # None if the function must stay in Python
    tables: Tables = field(default_factory=dict)  # the parameters that `text` needs
    reason: str = ""  # why it must, completing "the function ..."
    # If it is proven to have no side effects, says whether that still holds with the present values of what it reads.
    harmless: Callable[[], bool] | None = None
    bindings: list[tuple[str, Callable[[], Any], Any]] = field(default_factory=list)

    def rebound(self) -> str | None:
        """The name of a global function or module that is no longer the one that was translated."""
        return next((name for name, look_up, thing in self.bindings if look_up() is not thing), None)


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


class _StillHarmless:
    """A variable that changes between runs may lead a function down a path that was never traced."""

    def __init__(self, function: Callable[..., Any], signature: Signature, sandbox: Sandbox) -> None:
        self._function = function
        self._signature = signature
        self._watches = sandbox.watches

    def __call__(self) -> bool:
        if all(is_same() for is_same in self._watches):
            return True
        sandbox = Sandbox(True, Rebinding())
        try:
            with np.errstate(all="ignore"):
                copy = sandbox.admit(self._function, "function")
                explore(lambda: _trace(copy, self._signature, {}))
        except Exception:  # Untranslatable, or the function's own
            return False
        self._watches = sandbox.watches
        return True


def _check(function: Callable[..., Any], signature: Signature, text: str, tables: Tables) -> None:
    tree = parse(text)
    stream = np.random.RandomState(0)
    is_defined = False
    for trial, t in enumerate(_TRIAL_TIMES):
        x = stream.uniform(-1 if trial % 3 else 0, 1, signature.size_in) * (1 + trial % 4)
        try:
            wanted = np.asarray(function(*signature.arguments(t, x.copy()))).ravel()
        except (ArithmeticError, LookupError, ValueError):
            continue  # outside of its domain, where the run stops too
        found = np.ravel(evaluate(tree, {"t": np.float64(t), "x": x, **tables}))
        if not np.allclose(found, wanted, rtol=1e-9, atol=1e-12, equal_nan=True):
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
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                self._known[key] = function, self._translate(function, signature, trusted)
        return self._known[key][1]

    def _translate(self, function: Callable[..., Any], signature: Signature, trusted: bool) -> Translation:
        sandbox = Sandbox(trusted, self._rebinding)
        tables: Tables = {}
        try:
            copy = sandbox.admit(function, getattr(function, "__name__", type(function).__name__))
            text = explore(lambda: _trace(copy, signature, tables))
            harmless = _StillHarmless(function, signature, sandbox)
            if sandbox.changeable:
                return Translation(reason=sandbox.changeable, harmless=harmless)
            checked = getattr(function, "__code__", id(function)), signature, text
            if checked not in self._checked:
                _check(function, signature, text, tables)
                self._checked.add(checked)
        except Untranslatable as why:
            return Translation(reason=str(why))
        except Exception as error:  # the function's own, on some path, or what a stand-in lacks
            return Translation(reason=f"is more than arithmetic ({type(error).__name__}: {error})")
        return Translation(text, tables, harmless=harmless, bindings=sandbox.bindings)
