"""Pieces of an expression, with the shape and type that the same value has in Python."""

import hashlib
import itertools
import math
from collections import deque
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

LONGEST_TEXT = 100_000
LONGEST_UNNAMED = 200
LONGEST_LITERAL = 16  # larger arrays become tables
LARGEST_PICKED_PARAMETER = 256  # a parameter costs its size in every step, however little of it is picked
MOST_DEFINITIONS = 20_000
UNBOUNDED = 1 << 32  # as `Term.choices`
EXACT_INTEGERS = 2.0**53
EXACT_SINGLE_INTEGERS = 2.0**24

Tables = dict[str, NDArray[np.float64]]
Shape = tuple[int, ...]


class Untranslatable(Exception):
    """The message completes "the function ...", as in "uses print"."""


class Kind(IntEnum):
    BOOL = 0
    INT = 1
    FLOAT = 2


_KINDS = {"?": Kind.BOOL, "l": Kind.INT, "q": Kind.INT, "d": Kind.FLOAT}
_NARROW_KINDS = {"f": Kind.FLOAT} | dict.fromkeys("bBhHiI", Kind.INT)


def kind_of(dtype: Any) -> Kind:
    kind = _KINDS.get(np.dtype(dtype).char)
    if kind is None:
        raise Untranslatable(f"computes with values of type {np.dtype(dtype)}")
    return kind


class Doubt(Enum):
    """How a value in Python may differ from the form of its term. What would show the difference is refused."""

    NARROW = "float32 or short integers"
    INTEGER = "an array that may hold integers or real numbers"
    NUMBER = "what may be a number or an array"


Doubts = frozenset[Doubt]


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
    shape: Shape = ()
    kind: Kind = Kind.FLOAT
    binding: Binding = Binding.ATOM
    uses: frozenset[str] = frozenset()  # t, x, parameters and states
    python: bool = False  # surely one of Python's numbers, whose booleans add up unlike NumPy's
    reach: float = 2.0**32  # bounds the size of an integer, since expressions hold them in floats
    choices: int | None = None  # it is known to be at least 0, and less than this
    parts: tuple["Term", ...] = ()  # of a vector that is written in brackets
    mask: str = ""  # it stands for only those of its values where this holds
    doubts: Doubts = frozenset()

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


@dataclass
class Sheet:
    """What the terms of one translation share."""

    has_steps: bool  # the result may come after assignments
    neurons: int = 0  # if not 0, the text is for one of so many, and cannot see the others
    is_single: bool = False  # the run is in float32
    stores_in_literals: bool = False  # so what `np.array` makes of plain numbers is traced too
    tables: Tables = field(default_factory=dict)
    definitions: dict[str, tuple[str, Term]] = field(default_factory=dict)  # by the text: its name, and the term
    parameters: set[str] = field(default_factory=set)
    states: set[str] = field(default_factory=set)
    better_constant: set[str] = field(default_factory=set)  # parameters
    scaled: set[str] = field(default_factory=set)  # integer states that meet real constants, as in `count * dt`

    def is_given(self, term: Term) -> bool:
        """Whether it depends on parameters alone. The host computes those, in float64."""
        return bool(term.uses) and term.uses <= self.parameters

    def named(self, term: Term) -> Term:
        if len(self.definitions) > MOST_DEFINITIONS:
            raise Untranslatable("would become too long an expression")
        name = self.definitions.setdefault(term.text, (f"v{len(self.definitions)}_", term))[0]
        return replace(term, text=name, binding=Binding.ATOM, parts=() if self.is_given(term) else term.parts)


SHEET: ContextVar[Sheet] = ContextVar("sheet")


def require_sure(term: Term, *doubts: Doubt) -> Term:
    for doubt in doubts if term.doubts else ():
        if doubt in term.doubts:
            raise Untranslatable(f"depends on the type of {doubt.value}")
    return term


def without(term: Term, doubt: Doubt) -> Term:
    return replace(term, doubts=term.doubts - {doubt}) if term.doubts else term


def require_whole(term: Term) -> Term:
    if term.mask:
        raise Untranslatable("does more than arithmetic with values that a mask has selected")
    return require_sure(term, Doubt.NUMBER)


def _require_float64(terms: Sequence[Term], is_real: bool = False) -> None:
    """NumPy widens float32 beside an array of float64, and short integers beside any real number or if `is_real`."""
    narrow = [term for term in terms if Doubt.NARROW in term.doubts]
    reals = [term for term in terms if term.kind == Kind.FLOAT and not term.doubts] if narrow else []
    for term in narrow:
        if not (any(each.shape for each in reals) if term.kind == Kind.FLOAT else reals or is_real):
            raise Untranslatable(f"computes in {Doubt.NARROW.value}")


def _doubts_left(terms: Sequence[Term], shape: Shape, kind: Kind) -> Doubts:
    """One operand that is sure can settle the type or the shape of the result."""
    settling = {
        Doubt.NARROW: [term for term in terms if term.kind == kind != Kind.BOOL],
        Doubt.INTEGER: [term for term in terms if term.kind == kind == Kind.FLOAT],
        Doubt.NUMBER: [term for term in terms if term.shape == shape],
    }
    return frozenset(doubt for doubt, own in settling.items() if own and all(doubt in term.doubts for term in own))


def one_of(terms: Sequence[Term], picked: Term) -> Term:
    """`picked` stands for any of these, which Python would not bring to one type."""
    mixed = {Doubt.INTEGER} if len({term.kind for term in terms}) > 1 else set()
    return replace(picked, doubts=picked.doubts.union(mixed, *(term.doubts for term in terms)))


def made_of(
    terms: Sequence[Term], text: str, shape: Shape | None, kind: Kind, *, is_sharp: bool = False, **more: Any
) -> Term:
    """Elementwise if `shape` is None. `is_sharp` if rounding its operands could change it by much more."""
    sheet = SHEET.get()
    masks = {term.mask for term in terms if term.shape}
    if shape is not None or len(masks) > 1:
        terms = [require_whole(term) for term in terms]
    if shape is not None and sheet.neurons:
        raise Untranslatable("does not treat each neuron by itself")
    more.setdefault("reach", max(term.reach for term in terms))
    uses = frozenset[str]().union(*(term.uses for term in terms))
    shape = np.broadcast_shapes(*(term.shape for term in terms)) if shape is None else shape
    if any(term.doubts for term in terms):
        more.setdefault("doubts", _doubts_left(terms, shape, kind))
    term = Term(text, shape, kind, uses=uses, mask=max(masks, default=""), **more)
    if sheet.is_single and is_sharp and uses - sheet.parameters == {"t"}:  # without parameters, it is in float64
        sheet.better_constant |= uses & sheet.parameters
    if sheet.is_single and kind == Kind.INT and term.reach > EXACT_SINGLE_INTEGERS and uses & sheet.states:
        raise Untranslatable("keeps integers that may be too large for float32")
    return sheet.named(term) if sheet.is_given(term) or (sheet.has_steps and len(text) > LONGEST_UNNAMED) else term


def call(name: str, terms: Sequence[Term], kind: Kind, shape: Shape | None = None, **more: Any) -> Term:
    """Elementwise, unless `shape` is given."""
    _require_float64(terms)
    return made_of(terms, f"{name}({', '.join(term.text for term in terms)})", shape, kind, is_sharp=True, **more)


def _number(value: float) -> Term:
    if math.isnan(value):
        raise Untranslatable("uses NaN")
    if math.isinf(value):
        return Term("1 / 0" if value > 0 else "-1 / 0", binding=Binding.PRODUCT)
    text = repr(value).removesuffix(".0")
    return Term(text, binding=Binding.SIGN if text.startswith("-") else Binding.ATOM)


def constant(value: Any) -> Term:
    if not isinstance(value, int | float | np.generic | np.ndarray | list | tuple | deque):
        raise Untranslatable(f"has {'None' if value is None else 'a ' + type(value).__name__} where a number belongs")
    array = np.asarray(value)
    narrow = _NARROW_KINDS.get(array.dtype.char)
    kind, doubts = (kind_of(array.dtype), frozenset[Doubt]()) if narrow is None else (narrow, frozenset([Doubt.NARROW]))
    numbers, sheet = np.array(array, dtype=np.float64, order="C"), SHEET.get()
    if numbers.ndim == 0:
        term = _number(float(numbers))
    elif numbers.size > 0 and (sheet.neurons or numbers.size > LONGEST_LITERAL) and np.ptp(numbers) == 0:
        term = broadcast(_number(float(numbers.flat[0])), numbers.shape)
    elif sheet.neurons and numbers.shape != (sheet.neurons,):
        raise Untranslatable("does not treat each neuron by itself")
    elif 0 < numbers.size <= LONGEST_LITERAL and not sheet.neurons:
        term = reshaped(joined([constant(number) for number in array.flat]), numbers.shape)
    elif np.isfinite(numbers).all():
        term = Term("table_" + hashlib.sha256(repr(numbers.shape).encode() + numbers.tobytes()).hexdigest()[:16])
        term, sheet.tables[term.text] = replace(term, shape=numbers.shape), numbers
    else:
        raise Untranslatable("uses an array that is not finite")
    reach = float(np.abs(numbers).max())
    return replace(term, kind=kind, python=type(value) in (bool, int, float), reach=reach, doubts=doubts)


def joined(terms: Sequence[Term]) -> Term:
    """One vector of all the values. Inner brackets are opened, since they would make it a matrix."""
    parts = tuple(part for term in terms for part in term.parts or [term if len(term.shape) < 2 else flat(term)])
    text = f"[{', '.join(part.text for part in parts)}]"
    size, kind = sum(part.size for part in parts), max(term.kind for term in terms)
    return made_of([*map(require_whole, terms)], text, (size,), kind, parts=parts)


def flat(term: Term) -> Term:
    if len(term.shape) == 2:
        return made_of([term], f"reshape({term.text}, 1, -1)[0]", (term.size,), term.kind)
    return term if term.shape else joined([term])


def reshaped(term: Term, shape: Shape) -> Term:
    if shape == term.shape:
        return term
    if math.prod(shape) != term.size or len(shape) > 2:
        raise Untranslatable(f"gives an array of shape {term.shape} the shape {shape}")
    if len(shape) < 2:
        return flat(term) if shape else element(flat(term), 0)
    return made_of([term], f"reshape({flat(term).text}, {shape[0]}, {shape[1]})", shape, term.kind)


def broadcast(term: Term, shape: Shape) -> Term:
    """As it is stored in an array of that shape."""
    term = require_whole(without(term, Doubt.NUMBER))
    if term.shape == shape:
        return term
    if np.broadcast_shapes(term.shape, shape)[-max(len(shape), 1) :] != (shape or (1,)) or term.size > math.prod(shape):
        raise Untranslatable(f"stores an array of shape {term.shape} in one of shape {shape}")
    if SHEET.get().neurons:
        return replace(term, shape=shape, python=False, choices=None)
    if term.size == math.prod(shape):
        return reshaped(term, shape)
    text = f"{term.within(Binding.PRODUCT)} * ones({', '.join(map(str, shape))})"
    return made_of([term], text, shape, term.kind, binding=Binding.PRODUCT)


def _stretch(vector: Term, first: int, end: int) -> list[Term]:
    """Pieces that together are `vector[first:end]`."""
    if end - first == vector.size:
        return [vector]
    if not vector.parts:
        index, shape = (f"{first}:{end}", (end - first,)) if end - first > 1 else (str(first), ())
        return [made_of([vector], f"{vector.within(Binding.ATOM)}[{index}]", shape, vector.kind)]
    pieces, start = [], 0
    for part in vector.parts:
        if start < end and first < start + part.size:
            pieces += _stretch(part, max(first - start, 0), min(end - start, part.size))
        start += part.size
    return [replace(piece, kind=vector.kind, python=False, doubts=vector.doubts) for piece in pieces]


def element(vector: Term, position: int) -> Term:
    position = range(require_whole(vector).size)[position]
    is_split = bool(vector.parts) and (vector.size > 1 or not vector.parts[0].shape)
    piece = (_stretch(vector, position, position + 1) if vector.size > 1 else vector.parts)[0] if is_split else vector
    if not piece.shape:
        return replace(piece, kind=vector.kind, python=False, doubts=vector.doubts)
    text = f"{piece.within(Binding.ATOM)}[{0 if is_split else position}]"
    return made_of([piece], text, (), vector.kind, doubts=vector.doubts)


def positions_of(term: Term) -> NDArray[np.intp]:
    return np.arange(require_whole(term).size).reshape(term.shape)


def gathered(term: Term, positions: NDArray[np.intp]) -> Term:
    """The values at these places of the flattened term."""
    places = positions.ravel()
    if positions.ndim == 0:
        return element(flat(term), int(positions))
    if np.array_equal(places, np.arange(term.size)):
        return reshaped(term, positions.shape)
    if places.size == 0:
        raise Untranslatable("uses an empty array")
    vector, bounds = flat(term), [0, *(np.flatnonzero(np.diff(places) != 1) + 1).tolist(), places.size]
    if len(bounds) > 5:
        text = f"{vector.within(Binding.ATOM)}[{constant(places).text}]"
        return reshaped(made_of([vector], text, places.shape, term.kind), positions.shape)
    ends = [(int(places[first]), int(places[end - 1]) + 1) for first, end in itertools.pairwise(bounds)]
    pieces = [piece for first, end in ends for piece in _stretch(vector, first, end)]
    return reshaped(pieces[0] if len(pieces) == 1 else joined(pieces), positions.shape)


def scattered(term: Term, positions: NDArray[np.intp], new: Term) -> Term:
    """`term` with `new` at these places of its flattened values."""
    new = broadcast(cast(new, term.kind), positions.shape)
    sources = np.arange(term.size)
    if np.array_equal(positions.ravel(), sources):
        return reshaped(new, term.shape)
    sources[positions.ravel()] = term.size + np.arange(positions.size)
    return gathered(joined([term, new]), sources.reshape(term.shape))


def picks_from(term: Term) -> Term:
    if term.size > LARGEST_PICKED_PARAMETER and SHEET.get().is_given(term):
        SHEET.get().better_constant |= term.uses
    return term


def indexed(term: Term, index: Term) -> Term:
    """`term[index]` for an index that is computed during the run."""
    if index.kind != Kind.INT or not term.shape or (index.shape and len(term.shape) > 1):
        raise Untranslatable("uses an index that is not one integer")
    text = f"{picks_from(term).within(Binding.ATOM)}[{index.text}]"
    return made_of([term, index], text, index.shape + term.shape[1:], term.kind, reach=term.reach, doubts=term.doubts)


def within_length(index: Term, length: int) -> Term:
    """As a position from the start. The run stops if there is none."""
    if index.kind == Kind.INT and index.choices is not None and index.choices <= length:
        return index
    return replace(indexed(constant(np.arange(length)), index), choices=length)


def choice(condition: Term, yes: Term, no: Term) -> Term:
    _require_float64([yes, no])
    terms = [replace(condition, kind=Kind.BOOL) if condition.kind else condition, yes, no]
    text = "{1} if {0} else {2}".format(*(term.within(Binding.COMPARISON) for term in terms))
    reach = max(yes.reach, no.reach)
    return made_of(terms, text, None, max(yes.kind, no.kind), binding=Binding.CHOICE, reach=reach)


def _note_scaling(left: Term, right: Term, divides: bool = False) -> None:
    sheet = SHEET.get()
    for count, factor in ((left, right), (right, left)) if sheet.is_single else ():
        if (
            count.kind == Kind.INT
            and (divides or factor.kind == Kind.FLOAT)
            and factor.uses - sheet.parameters <= {"t"}
        ):
            sheet.scaled |= count.uses


def compared(left: Term, symbol: str, right: Term) -> Term:
    _require_float64([left, right], is_real=True)
    _note_scaling(left, right)
    text = f"{left.within(Binding.SUM)} {symbol} {right.within(Binding.SUM)}"
    python = left.python and right.python
    return made_of(
        [left, right], text, None, Kind.BOOL, is_sharp=True, binding=Binding.COMPARISON, python=python, reach=1
    )


def truth(term: Term) -> Term:
    return term if term.kind == Kind.BOOL else compared(term, "!=", constant(0))


def bound_of(term: Term) -> int | None:
    """Its `choices`, also for a constant."""
    is_number = term.text.replace(".", "", 1).isdigit() and not term.shape
    return int(float(term.text)) + 1 if is_number else term.choices


def _integer_reach(left: Term, symbol: str, right: Term) -> float:
    if symbol == "**":
        if not right.text.isdigit() or right.reach > 16:
            raise Untranslatable("raises an integer to an integer's power")
        return float(left.reach**right.reach)
    return {"*": left.reach * right.reach, "%": right.reach, "//": left.reach}.get(symbol, left.reach + right.reach)


def arithmetic(left: Term, symbol: str, right: Term) -> Term:
    both = [left, right]
    _require_float64(both, is_real=symbol == "/")
    _note_scaling(left, right, divides=symbol == "/")
    python = left.python and right.python
    kind = Kind.FLOAT if symbol == "/" else max(left.kind, right.kind, Kind.INT if python else Kind.BOOL)
    if kind == Kind.BOOL and symbol != "*":
        raise Untranslatable(f"applies {symbol} to NumPy's booleans")
    binding = {"+": Binding.SUM, "-": Binding.SUM, "**": Binding.POWER}.get(symbol, Binding.PRODUCT)
    text = f"{left.within(binding + (symbol == '**'))} {symbol} {right.within(binding + 1)}"
    reach = _integer_reach(left, symbol, right) if kind == Kind.INT else 1
    choices = int(right.text) if symbol == "%" and right.text.isdigit() else None
    if symbol in ("+", "*", "/", "//") and all(bound_of(term) for term in both):
        choices = UNBOUNDED
    is_sharp = symbol not in ("*", "/")
    return made_of(
        both, text, None, kind, is_sharp=is_sharp, binding=binding, python=python, reach=reach, choices=choices
    )


def negated(term: Term) -> Term:
    if term.kind == Kind.BOOL and not term.python:
        raise Untranslatable("negates NumPy's booleans")
    _require_float64([term])
    text = "-" + term.within(Binding.POWER)
    return made_of([term], text, None, max(term.kind, Kind.INT), binding=Binding.SIGN, python=term.python)


def cast(term: Term, kind: Kind) -> Term:
    term = without(without(term, Doubt.NARROW), Doubt.INTEGER)
    if kind == Kind.BOOL:
        return truth(term)
    if kind == Kind.INT and term.kind == Kind.FLOAT:
        whole = call("floor", [call("abs", [term], Kind.FLOAT)], Kind.FLOAT)
        whole = arithmetic(call("sign", [term], Kind.FLOAT), "*", whole)
        return replace(whole, kind=Kind.INT, reach=term.choices or 2.0**32, choices=term.choices)
    return replace(term, kind=kind)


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
        lines = np.moveaxis(positions_of(term), axis, 1)
        return joined([reduced(name, gathered(term, line)) for line in lines])
    return call(name, [term, constant(axis % 2)], kind, (term.shape[1 - axis % 2],), reach=reach)
