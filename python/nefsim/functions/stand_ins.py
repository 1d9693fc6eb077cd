"""Stand-ins for objects and sequences."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, SupportsIndex

import numpy as np

from . import operations, shaping, terms
from .memory import Store
from .terms import Kind, Untranslatable
from .values import Value, term_of

_MOST_STORED_IN = 256  # each item of the list is written out


@dataclass
class Access:
    name: str
    read: Callable[[str], Any] | None = None  # an attribute
    write: Callable[[str, Any], None] | None = None
    thing: Any = None


class Opaque:
    """Stands in for anything that has no stand-in of its own. It can be passed on, and may let attributes be used."""

    __slots__ = ("_stands_for",)
    _stands_for: Access

    def __init__(self, access: Access) -> None:
        object.__setattr__(self, "_stands_for", access)

    def __refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Untranslatable(f"uses {self._stands_for.name}")

    def __getattr__(self, name: str) -> Any:
        read = self._stands_for.read
        return read(name) if read and not name.startswith("__") else self.__refuse()

    def __setattr__(self, name: str, value: Any) -> None:
        if self._stands_for.write is None:
            raise Untranslatable(f"sets {self._stands_for.name}.{name}")
        self._stands_for.write(name, value)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        read = self._stands_for.read
        return read("__call__")(*arguments, **keywords) if read else self.__refuse()

    __bool__ = __eq__ = __ne__ = __hash__ = __repr__ = __len__ = __iter__ = __getitem__ = __setitem__ = __refuse


def _item(items: Any, index: Value) -> Any:
    """Many numbers are looked up in a table. Otherwise each item has a path of its own."""
    are_numbers = all(
        isinstance(each, int | float | np.ndarray | Value) and not isinstance(each, bool) for each in items
    )
    if not are_numbers or len({(term_of(each).shape, term_of(each).kind) for each in items}) > 1 and len(items) <= 16:
        return list(items)[Value(shaping.within_length(index._term, len(items)))]
    if index.shape or any(isinstance(each, Value) and each._term.shape and _is_kept(each) for each in items):
        raise Untranslatable("picks from a list of arrays that it changes")
    found = terms.one_of([*map(term_of, items)], shaping.indexed(term_of(list(items)), index._term))
    return Value(Store(found, is_locked=True))


def _is_number(thing: Any) -> bool:
    return isinstance(thing, int | float | Value) and not term_of(thing).shape


def _is_kept(array: Value) -> bool:
    return not array._memory.store.is_locked and bool(array._term.uses & terms.SHEET.get().states)


class List(list[Any]):
    __slots__ = ()
    copies = list

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        return _item(self, index) if isinstance(index, Value) else super().__getitem__(index)

    def __setitem__(self, index: Any, new: Any) -> None:
        """A number goes to a computed place as in an array. For anything else each place has a path of its own."""
        if not isinstance(index, Value):
            return super().__setitem__(index, new)
        position = Value(shaping.within_length(index._term, len(self)))
        if position.shape or len(self) > _MOST_STORED_IN or not all(map(_is_number, [*self, new])):
            return super().__setitem__(position, new)
        whole = operations.choice((position == np.arange(len(self)))._term, term_of(new), term_of(list(self)))
        super().__setitem__(slice(None), Value(terms.one_of([*map(term_of, [*self, new])], whole)))


class Tuple(tuple[Any, ...]):
    __slots__ = ()
    copies = tuple

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        return _item(self, index) if isinstance(index, Value) else super().__getitem__(index)


class Dict(dict[Any, Any]):
    __slots__ = ()

    def _matches(self, key: Value) -> tuple[list[Any], Value]:
        """The values that have numbers as keys, and which of those is `key`."""
        numbered = {each: value for each, value in self.items() if isinstance(each, int | float | np.number)}
        if key._term.kind == Kind.FLOAT or key.shape or not numbered:
            raise Untranslatable("looks something other than an integer up in a dict")
        return [*numbered.values()], key == np.array([*numbered])

    def __contains__(self, key: Any) -> bool:
        return bool(self._matches(key)[1].any()) if isinstance(key, Value) else super().__contains__(key)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, Value):
            return super().__getitem__(key)
        values, is_key = self._matches(key)
        # Without a match this is out of range, which stops the run as a KeyError would.
        return _item(values, len(values) - (is_key * np.arange(len(values), 0, -1)).sum())

    def get(self, key: Any, default: Any = None, /) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


def sequence_like(original: Any, items: list[Any]) -> Any:
    if type(original) is deque:
        return deque(items, original.maxlen)
    return List(items) if type(original) is list else Tuple(items)
