"""Pieces of an expression, with the shape and type that the same value has in Python."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .branches import Untranslatable

LONGEST_TEXT = 100_000
LONGEST_LITERAL = 16  # larger arrays become tables
EXACT_INTEGERS = 2.0**53

Tables = dict[str, NDArray[np.float64]]


class Kind(IntEnum):
    BOOL = 0
    INT = 1
    FLOAT = 2


class Binding(IntEnum):
    """How tightly a text holds together."""

    CHOICE = 0
    COMPARISON = 1
    SUM = 2
    PRODUCT = 3
    SIGN = 4
    POWER = 5
    ATOM = 6


@dataclass(frozen=True)
class Term:
    text: str
    shape: tuple[int, ...] = ()
    kind: Kind = Kind.FLOAT
    binding: Binding = Binding.ATOM
    tables: Tables = field(default_factory=dict)  # the named arrays in `text`
    python: bool = False  # surely one of Python's numbers, whose booleans add up unlike NumPy's
    reach: float = 2.0**32  # bounds the size of an integer, since expressions hold them in floats
    choices: int | None = None  # an integer that is known to lie in range(choices)
    parts: tuple["Term", ...] = ()  # of a vector that is written in brackets

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST_TEXT:
            raise Untranslatable("would become too long an expression")
        if len(self.shape) > 2 or 0 in self.shape:
            raise Untranslatable(f"uses an array of shape {self.shape}")
        if self.kind == Kind.INT and self.reach > EXACT_INTEGERS:
            raise Untranslatable("computes with integers that may be too large for floats")

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def made_of(terms: Sequence[Term], text: str, shape: tuple[int, ...], kind: Kind, **more: Any) -> Term:
    tables = {name: table for term in terms for name, table in term.tables.items()}
    more.setdefault("reach", max(term.reach for term in terms))
    return Term(text, shape, kind, tables=tables, **more)


def common_shape(terms: Sequence[Term]) -> tuple[int, ...]:
    return np.broadcast_shapes(*(term.shape for term in terms))


def call(name: str, terms: Sequence[Term], kind: Kind, shape: tuple[int, ...] | None = None, **more: Any) -> Term:
    """Elementwise, unless `shape` is given."""
    text = f"{name}({', '.join(term.text for term in terms)})"
    return made_of(terms, text, common_shape(terms) if shape is None else shape, kind, **more)


def _number(value: float) -> Term:
    if math.isnan(value):
        raise Untranslatable("uses NaN")
    if math.isinf(value):
        return Term("1 / 0" if value > 0 else "-1 / 0", binding=Binding.PRODUCT)
    text = repr(value).removesuffix(".0")
    return Term(text, binding=Binding.SIGN if text.startswith("-") else Binding.ATOM)


def constant(value: Any) -> Term:
    if not isinstance(value, int | float | np.generic | np.ndarray | list | tuple):
        raise Untranslatable(f"has {'None' if value is None else 'a ' + type(value).__name__} where a number belongs")
    array = np.asarray(value)
    kind = {"bool": Kind.BOOL, "int64": Kind.INT, "float64": Kind.FLOAT}.get(array.dtype.name)
    if kind is None:
        raise Untranslatable(f"computes with values of type {array.dtype}")
    numbers = np.array(array, dtype=np.float64, order="C")
    if numbers.ndim == 0:
        term = _number(float(numbers))
    elif 0 < numbers.size <= LONGEST_LITERAL:
        term = reshaped(joined([constant(number) for number in array.flat]), numbers.shape)
    elif np.isfinite(numbers).all():
        name = "table_" + hashlib.sha256(repr(numbers.shape).encode() + numbers.tobytes()).hexdigest()[:16]
        term = Term(name, numbers.shape, tables={name: numbers})
    else:
        raise Untranslatable("uses an array that is not finite")
    return replace(term, kind=kind, python=type(value) in (bool, int, float), reach=float(np.abs(numbers).max()))


def joined(terms: Sequence[Term]) -> Term:
    """One vector of all the values. Inner brackets are opened, since they would make it a matrix."""
    parts = tuple(part for term in terms for part in term.parts or [term if len(term.shape) < 2 else flat(term)])
    text = f"[{', '.join(part.text for part in parts)}]"
    return made_of(parts, text, (sum(part.size for part in parts),), max(term.kind for term in terms), parts=parts)


def flat(term: Term) -> Term:
    if len(term.shape) == 2:
        return made_of([term], f"reshape({term.text}, 1, -1)[0]", (term.size,), term.kind)
    return term if term.shape else joined([term])


def reshaped(term: Term, shape: tuple[int, ...]) -> Term:
    if shape == term.shape:
        return term
    if len(shape) < 2:
        return flat(term) if shape else element(flat(term), 0)
    return made_of([term], f"reshape({flat(term).text}, {shape[0]}, {shape[1]})", shape, term.kind)


def element(vector: Term, position: int) -> Term:
    if len(vector.parts) == vector.size and not vector.parts[position].shape:
        return replace(vector.parts[position], kind=vector.kind, python=False)
    return made_of([vector], f"{vector.within(Binding.ATOM)}[{position}]", (), vector.kind)


def positions_of(term: Term) -> NDArray[np.intp]:
    return np.arange(term.size).reshape(term.shape)


def gathered(term: Term, positions: NDArray[np.intp]) -> Term:
    """The values at these places of the flattened term."""
    vector = flat(term)
    if positions.ndim == 0:
        return element(vector, int(positions))
    places = positions.ravel().tolist()
    if places != list(range(term.size)):
        is_range = places and places == list(range(places[0], places[-1] + 1))
        index = f"{places[0]}:{places[-1] + 1}" if is_range else str(places)
        vector = made_of([vector], f"{vector.within(Binding.ATOM)}[{index}]", (len(places),), term.kind)
    return reshaped(vector, positions.shape)


def indexed(term: Term, index: Term) -> Term:
    """`term[index]` for an index that is computed during the run."""
    if index.kind != Kind.INT or index.shape or not term.shape:
        raise Untranslatable("uses an index that is not one integer")
    text = f"{term.within(Binding.ATOM)}[{index.text}]"
    return made_of([term, index], text, term.shape[1:], term.kind, reach=term.reach)


def choice(condition: Term, yes: Term, no: Term) -> Term:
    terms = [condition, yes, no]
    text = "{1} if {0} else {2}".format(*(term.within(Binding.COMPARISON) for term in terms))
    return made_of(terms, text, common_shape(terms), max(yes.kind, no.kind), binding=Binding.CHOICE)


def compared(left: Term, symbol: str, right: Term) -> Term:
    both = [left, right]
    text = f"{left.within(Binding.SUM)} {symbol} {right.within(Binding.SUM)}"
    python = left.python and right.python
    return made_of(both, text, common_shape(both), Kind.BOOL, binding=Binding.COMPARISON, python=python, reach=1)


def truth(term: Term) -> Term:
    return term if term.kind == Kind.BOOL else compared(term, "!=", constant(0))


def _integer_reach(left: Term, symbol: str, right: Term) -> float:
    if symbol == "**":
        if not right.text.isdigit() or right.reach > 16:
            raise Untranslatable("raises an integer to an integer's power")
        return float(left.reach**right.reach)
    return {"*": left.reach * right.reach, "%": right.reach, "//": left.reach}.get(symbol, left.reach + right.reach)


def arithmetic(left: Term, symbol: str, right: Term) -> Term:
    both = [left, right]
    python = left.python and right.python
    kind = Kind.FLOAT if symbol == "/" else max(left.kind, right.kind, Kind.INT if python else Kind.BOOL)
    if kind == Kind.BOOL and symbol != "*":
        raise Untranslatable(f"applies {symbol} to NumPy's booleans")
    binding = {"+": Binding.SUM, "-": Binding.SUM, "**": Binding.POWER}.get(symbol, Binding.PRODUCT)
    text = f"{left.within(binding + (symbol == '**'))} {symbol} {right.within(binding + 1)}"
    reach = _integer_reach(left, symbol, right) if kind == Kind.INT else 1
    choices = int(right.text) if symbol == "%" and kind == Kind.INT and right.text.isdigit() else None
    return made_of(both, text, common_shape(both), kind, binding=binding, python=python, reach=reach, choices=choices)


def negated(term: Term) -> Term:
    if term.kind == Kind.BOOL and not term.python:
        raise Untranslatable("negates NumPy's booleans")
    text = "-" + term.within(Binding.POWER)
    return made_of([term], text, term.shape, max(term.kind, Kind.INT), binding=Binding.SIGN, python=term.python)


def cast(term: Term, kind: Kind) -> Term:
    if kind == Kind.BOOL:
        return truth(term)
    if kind == Kind.INT and term.kind == Kind.FLOAT:
        whole = call("floor", [call("abs", [term], Kind.FLOAT)], Kind.FLOAT)
        return replace(arithmetic(call("sign", [term], Kind.FLOAT), "*", whole), kind=Kind.INT, reach=2.0**32)
    return replace(term, kind=kind, choices=term.choices if kind == Kind.INT else None)


def dot(left: Term, right: Term) -> Term:
    if not left.shape or not right.shape:
        return replace(arithmetic(left, "*", right), python=False)
    if left.shape[-1] != right.shape[0] or left.kind == right.kind == Kind.BOOL:
        raise Untranslatable("multiplies arrays that do not fit, or that both hold booleans")
    reach = left.reach * right.reach * right.shape[0]
    return call("dot", [left, right], max(left.kind, right.kind), left.shape[:-1] + right.shape[1:], reach=reach)


def reduced(name: str, term: Term, axis: int | None = None) -> Term:
    """NumPy's sum, mean, prod, min, max, argmin, argmax, any, all, or norm."""
    if name in ("any", "all"):
        return reduced("max" if name == "any" else "min", truth(term), axis)
    kinds = {"mean": Kind.FLOAT, "norm": Kind.FLOAT, "min": term.kind, "max": term.kind}
    kind = Kind.INT if name.startswith("arg") else kinds.get(name, max(term.kind, Kind.INT))
    reach = math.inf if name == "prod" and term.reach > 1 else term.reach * term.size
    if name.startswith("arg") and (axis is None or len(term.shape) == 1):
        return call(name, [flat(term)], kind, (), reach=term.size, choices=term.size)
    if axis is None or len(term.shape) == 1:
        return call(name, [flat(term)], kind, (), reach=reach)
    if name not in ("sum", "mean", "prod"):
        raise Untranslatable(f"takes {name} along an axis")
    return call(name, [term, constant(axis % 2)], kind, (term.shape[1 - axis % 2],), reach=reach)
