"""The places outside a function where it finds or leaves numbers."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .terms import Kind, Shape

_NUMBERS = {bool: Kind.BOOL, int: Kind.INT, float: Kind.FLOAT}
_NUMBERS |= {np.bool_: Kind.BOOL, np.int64: Kind.INT, np.float64: Kind.FLOAT}
SEQUENCES = (list, tuple, deque)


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

    @property
    def item(self) -> Shape:
        return self.shape[self.sequence is not None :]

    def joined(self, other: "Form") -> "Form | None":
        """One that holds both. A number can stand for an array that is full of it."""
        wide, narrow = (self, other) if len(self.shape) >= len(other.shape) else (other, self)
        fits = wide.shape == narrow.shape or (not narrow.item and wide.shape[: len(narrow.shape)] == narrow.shape)
        return wide._replace(kind=max(self.kind, other.kind)) if fits and self.sequence is other.sequence else None


_NUMBER_FORMS = {each: Form((), kind) for each, kind in _NUMBERS.items()}


def form_of(thing: Any, of_item: Callable[[Any], Form | None] = lambda _: None) -> Form | None:
    """`of_item` is asked about anything else."""
    kind = type(thing)
    if kind in _NUMBERS:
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
    if first is None or first.sequence is not None or len(first.shape) > 1:
        return None
    return Form((len(thing), *first.shape), first.kind, sequence)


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
    first_form: Form  # of what was there when the function was translated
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
        form = form_of(thing)
        if form is None or form.joined(self.form) != self.form:
            return None
        values = np.empty(self.form.shape)
        if self.form.sequence is None:
            values[...] = thing
        else:
            for k, item in enumerate(thing):
                values[k] = item
        return values if not finite or np.isfinite(values).all() else None

    def write(self, values: NDArray[np.float64]) -> None:
        """`values` are flattened."""
        kind, old, sequence = (bool, int, float)[self.form.kind], self.place.get(), self.form.sequence
        if not self.form.shape and self.place.put is not None:
            return self.place.put((np.dtype(kind).type if isinstance(old, np.generic) else kind)(values[0]))
        typed = values.reshape(self.form.shape).astype(kind)
        new = typed.tolist() if not self.form.item else typed if sequence is None else [row.copy() for row in typed]
        if sequence in (list, tuple) and len(old) == len(new):
            new = list(map(_like, old, new))
        if (self.is_rebound or type(old) in _NUMBERS) and self.place.put is not None:
            self.place.put(deque(new, old.maxlen) if sequence is deque else sequence(new) if sequence else new)
        elif sequence is None:
            old[...] = typed
        else:
            old.clear()
            old.extend(new)


def overlap(one: Any, other: Any) -> bool:
    """Whether changing one list or array in place could change the other."""
    return one is other or (type(one) is type(other) is np.ndarray and bool(np.may_share_memory(one, other)))
