"""The places outside a function where it finds or leaves numbers."""

import math
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .terms import Doubt, Doubts, Kind, Shape

_NUMBERS = {bool: Kind.BOOL, int: Kind.INT, float: Kind.FLOAT}
_NUMBERS |= {np.bool_: Kind.BOOL, np.int64: Kind.INT, np.float64: Kind.FLOAT}
SEQUENCES, MUTABLES = (list, tuple, deque), (list, deque, np.ndarray)
NONE = float.fromhex("-0x1.9e377ap+100")  # fills a state that is None. It is exact in float32


@dataclass(frozen=True)
class Place:
    """A global, an outer variable, an attribute or an item."""

    key: Hashable  # the same whichever way leads there
    name: str
    get: Callable[[], Any]
    put: Callable[[Any], None] | None = None


class Form(NamedTuple):
    """Of a number, an array, or a sequence of equal numbers or vectors, which makes the first axis."""

    shape: Shape
    kind: Kind
    sequence: type | None = None
    doubts: Doubts = frozenset()  # since it also holds narrower forms
    is_optional: bool = False  # it also holds None

    @property
    def item(self) -> Shape:
        return self.shape[self.sequence is not None :]

    def holds(self, other: "Form | None") -> bool:
        return other is not None and self.joined(other) == self

    def joined(self, other: "Form") -> "Form | None":
        """One that holds both. A number can stand for an array that is full of it."""
        if self == other:
            return self
        if _NOTHING in (self, other):
            form = self if other == _NOTHING else other
            return None if form.sequence else form._replace(is_optional=True)
        wide, narrow = (self, other) if len(self.shape) >= len(other.shape) else (other, self)
        fits = wide.shape == narrow.shape or (not narrow.item and wide.shape[: len(narrow.shape)] == narrow.shape)
        if not fits or self.sequence is not other.sequence:
            return None
        doubts = {Doubt.NUMBER} if wide.shape != narrow.shape and math.prod(wide.item) > 1 else set()
        doubts |= {Doubt.INTEGER} if self.kind != other.kind else set()
        kind, is_optional = max(self.kind, other.kind), self.is_optional or other.is_optional
        return Form(wide.shape, kind, self.sequence, self.doubts | other.doubts | doubts, is_optional)


_NOTHING, _ALL_DOUBTS = Form((), Kind.BOOL, type(None), is_optional=True), frozenset(Doubt)
_NUMBER_FORMS = {each: Form((), kind) for each, kind in _NUMBERS.items()} | {type(None): _NOTHING}


def form_of(thing: Any, of_item: Callable[[Any], Form | None] = lambda _: None) -> Form | None:
    """`of_item` is asked about anything else."""
    kind = type(thing)
    if kind in _NUMBER_FORMS:
        return _NUMBER_FORMS[kind]
    if kind is np.ndarray:
        is_plain = thing.dtype.type in _NUMBERS and thing.ndim in (1, 2) and thing.size > 0
        return Form(thing.shape, _NUMBERS[thing.dtype.type]) if is_plain else None
    sequence = next((each for each in SEQUENCES if kind is each or getattr(kind, "copies", None) is each), None)
    if sequence is None or len(thing) == 0:
        return of_item(thing)
    first, *others = {form_of(item, of_item) for item in thing}
    for other in others:
        first = first and other and first.joined(other)
    if first is None or first.sequence is not None or first.is_optional or len(first.shape) > 1:
        return None
    return Form((len(thing), *first.shape), first.kind, sequence, first.doubts)


def _like(old: Any, new: Any) -> Any:
    """A count stays whole beside real numbers, and an array that has not changed stays the same one."""
    if type(old) is int and type(new) is float and new.is_integer():
        return int(new)
    return old if type(old) is np.ndarray and old.dtype == new.dtype and np.array_equal(old, new) else new


@dataclass
class Variable:
    name: str  # in expressions
    place: Place
    form: Form
    is_rebound: bool = False  # the function puts other objects there, and does not only change that one

    def contents(self) -> Any:
        """Cheap to compare, and equal for equal values."""
        thing = self.place.get()
        if self.form.sequence is not None:
            return [item.tobytes() if type(item) is np.ndarray else item for item in thing]
        return thing.tobytes() if type(thing) is np.ndarray else thing

    def read(self, finite: bool = True) -> NDArray[np.float64] | None:
        """None if what is there now has another form, or is not finite."""
        thing = self.place.get()
        if not self.form._replace(doubts=_ALL_DOUBTS).holds(form_of(thing)):
            return None
        values = np.empty(self.form.shape)
        if self.form.sequence is None:
            values[...] = NONE if thing is None else thing
        else:
            for k, item in enumerate(thing):
                values[k] = item
        return values if not finite or np.isfinite(values).all() else None

    def write(self, values: NDArray[np.float64]) -> None:
        """`values` are flattened."""
        kind, old, sequence = (bool, int, float)[self.form.kind], self.place.get(), self.form.sequence
        if self.form.is_optional and values[0] == NONE and self.place.put is not None:
            return self.place.put(None)
        if not self.form.shape and self.place.put is not None:
            return self.place.put(_like(old, (np.dtype(kind).type if isinstance(old, np.generic) else kind)(values[0])))
        typed = values.reshape(self.form.shape).astype(kind)
        new = typed.tolist() if not self.form.item else typed if sequence is None else [row.copy() for row in typed]
        if sequence is not None and len(old) == len(new):
            new = list(map(_like, old, new))
        if (self.is_rebound or type(old) in _NUMBER_FORMS) and self.place.put is not None:
            self.place.put(deque(new, old.maxlen) if sequence is deque else sequence(new) if sequence else new)
        elif sequence is None:
            old[...] = typed
        else:
            old.clear()
            old.extend(new)


def overlap(one: Any, other: Any) -> bool:
    """Whether changing one list or array in place could change the other."""
    if type(one) is type(other) is np.ndarray:
        return bool(np.may_share_memory(one, other))
    return one is other and type(one) in MUTABLES
