"""Pieces of an expression, with the shape and type that the same value has in Python."""

import math
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

LONGEST_TEXT = 100_000
LONGEST_UNNAMED = 200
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


def require_float64(terms: Sequence[Term], is_real: bool = False) -> None:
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
