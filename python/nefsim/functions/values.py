"""Stand-ins for numbers and arrays, which record what a function does with them."""

import builtins
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from . import operations, shaping, terms
from .branches import decide, imply
from .memory import Memory, Row, Store, Window
from .terms import Doubt, Kind, Term, Untranslatable, kind_of

Method = Callable[..., "Value"]


def is_traced(thing: Any) -> bool:
    return isinstance(thing, Value) or (isinstance(thing, list | tuple | deque) and any(map(is_traced, thing)))


def term_of(thing: Any) -> Term:
    """What `numpy.asarray(thing)` holds."""
    if isinstance(thing, Value):
        return thing._term
    if not is_traced(thing):
        return shaping.constant(thing)
    items = [term_of(item) for item in thing]
    if any(item.shape != items[0].shape for item in items):
        raise Untranslatable("makes a list of items with different shapes")
    return shaping.reshaped(shaping.joined(items), (len(items), *items[0].shape))


def refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Untranslatable(what)

    return refuse


def _operator(combine: Callable[[Term, str, Term], Term], symbol: str, swapped: bool = False) -> Method:
    def apply(self: "Value", other: Any) -> "Value":
        if hasattr(type(other), "vocab"):  # a semantic pointer
            return NotImplemented  # type: ignore[no-any-return]
        # Python might repeat or compare it as a list.
        if isinstance(other, list | tuple | deque) and not self._term.shape:
            raise Untranslatable(f"applies {symbol} to a number and a list")
        left, right = self._term, term_of(other)
        return Value(combine(right, symbol, left) if swapped else combine(left, symbol, right))

    return apply


def _in_place(operator: Method) -> Method:
    def apply(self: "Value", other: Any) -> "Value":
        result = operator(self, other)
        if not self._term.shape and isinstance(self._memory, Store):
            return result
        if (result._term.shape, result._term.kind) != (self._term.shape, self._term.kind):
            raise Untranslatable("changes an array in place to another shape or type")
        self._memory.put(result._term)
        return self

    return apply


def _operators(symbol: str, combine: Callable[[Term, str, Term], Term] = operations.arithmetic) -> tuple[Method, ...]:
    forward = _operator(combine, symbol)
    return forward, _operator(combine, symbol, swapped=True), _in_place(forward)


def logical(left: Term, symbol: str, right: Term) -> Term:
    if left.kind != Kind.BOOL or right.kind != Kind.BOOL:
        raise Untranslatable(f"applies {symbol} to the bits of numbers")
    if symbol == "^":
        return operations.compared(left, "!=", right)
    return operations.call(
        "min" if symbol == "&" else "max", [left, right], Kind.BOOL, python=left.python and right.python
    )


def _reduction(name: str) -> Method:
    def reduce(self: "Value", axis: int | None = None, *, keepdims: bool = False) -> "Value":
        shape = np.zeros(self.shape).sum(axis, keepdims=keepdims).shape
        return Value(shaping.reshaped(operations.reduced(name, self._term, axis), shape))

    return reduce


def _rearrangement(name: str) -> Method:
    return lambda self, *given, **named: rearranged(self, lambda places: getattr(places, name)(*given, **named))


def rearranged(value: "Value", arrange: Callable[[Any], Any]) -> "Value":
    """`arrange` moves values about. It gives a view or a copy just where NumPy would."""
    memory = value._memory
    base, own = (
        (memory.base, memory.positions) if isinstance(memory, Window) else (memory, shaping.positions_of(value._term))
    )
    positions = arrange(own)
    if isinstance(positions, np.ndarray) and np.may_share_memory(positions, own):
        return Value(Window(base, positions))
    return Value(replace(shaping.gathered(base.get(), np.asarray(positions)), python=False))


class Selection:
    """The indices at which a mask holds, as from `np.nonzero`. They serve only as an index."""

    __slots__ = ("_term",)

    def __init__(self, mask: Term) -> None:
        self._term = operations.truth(mask)

    __bool__ = __eq__ = __ne__ = __repr__ = refusal("does more than index with the places of a mask")


def _mask_in(index: Any, term: Term) -> Term | None:
    index = index[0] if type(index) is tuple and len(index) == 1 else index
    index = Value(index._term) if isinstance(index, Selection) else index
    if not isinstance(index, Value) or index._term.kind != Kind.BOOL:
        return None
    if index.shape != terms.require_whole(term).shape or not term.shape:
        raise Untranslatable("uses a mask of another shape than its array")
    return index._term


def picked(array: Any, index: Any) -> "Value":
    """`array[index]`, where some part of the index is computed during the run."""
    index = index if isinstance(index, tuple) else (index,)
    is_plain = all(isinstance(each, int | np.integer | slice) or is_traced(each) for each in index)
    if not is_plain or (len(index) > 1 and any(term_of(each).shape for each in index if is_traced(each))):
        raise Untranslatable("uses an index that is not one integer")
    first = next(k for k, each in enumerate(index) if is_traced(each))
    kept = [each for each in index if is_traced(each) or isinstance(each, slice)]  # one for each axis that is left
    axis = sum(isinstance(each, slice) for each in index[:first])

    def in_front(whole: Any) -> Any:
        return np.moveaxis(whole[tuple(slice(None) if is_traced(each) else each for each in index)], axis, 0)

    position = term_of(index[first])
    if isinstance(array, Value):
        rows = rearranged(array, in_front)
        is_view = rows.ndim > 1
        result = Value(Row(rows._memory, position) if is_view else shaping.indexed(rows._term, position))
    else:
        table = in_front(np.asarray(array))
        flattened = table.reshape(len(table), -1) if table.ndim > 2 else table
        row = shaping.indexed(shaping.constant(flattened), position)
        result = Value(Store(shaping.reshaped(row, position.shape + table.shape[1:]), is_locked=table.ndim > 1))
    rest = tuple(each if is_traced(each) else slice(None) for k, each in enumerate(kept) if k != axis)
    return picked(result, rest) if is_traced(rest) else result


def taken(array: Any, indices: Any, axis: int | None = None, *, mode: str = "raise") -> "Value":
    """As `np.take`."""
    array = Value(term_of(array)) if is_traced(array) else np.asarray(array)
    array, axis = (array.ravel(), 0) if axis is None else (array, range(array.ndim)[axis])
    index, length = Value(term_of(indices)) if is_traced(indices) else np.asarray(indices), array.shape[axis]
    if term_of(index).kind != Kind.INT or mode not in ("raise", "wrap", "clip"):
        raise TypeError
    index = index % length if mode == "wrap" else index.clip(0, length - 1) if mode == "clip" else index
    place = (*[slice(None)] * axis, index)
    return (picked(array, place) if is_traced(index) else array[place]).copy()


class Value:
    """A number or array that is known only during the run. Whatever it does not offer ends the translation."""

    __slots__ = ("_memory",)
    __array_ufunc__ = None  # NumPy's arrays then leave their operators to this class

    def __init__(self, held: Term | Memory) -> None:
        self._memory = Store(held) if isinstance(held, Term) else held

    @property
    def _term(self) -> Term:
        return self._memory.get()

    @property
    def shape(self) -> tuple[int, ...]:
        return terms.require_whole(self._term).shape

    @property
    def size(self) -> int:
        return terms.require_whole(self._term).size

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype((bool, int, float)[terms.require_sure(self._term, Doubt.NARROW, Doubt.INTEGER).kind])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def T(self) -> "Value":
        return self.transpose()

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator["Value"]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> "Value":
        if mask := _mask_in(index, self._term):
            return Value(replace(self._term, mask=mask.text, parts=()))
        return picked(self, index) if is_traced(index) else rearranged(self, lambda positions: positions[index])

    def __setitem__(self, index: Any, new: Any) -> None:
        old = terms.require_sure(self._term, Doubt.INTEGER)
        given = operations.cast(term_of(new), old.kind)
        if mask := _mask_in(index, old):
            if given.shape and given.mask != mask.text:
                raise Untranslatable("stores values under a mask that has not selected them")
            self._memory.put(operations.choice(mask, replace(given, mask=""), old))
        elif is_traced(index):
            places = picked(shaping.positions_of(old), index)._term
            if isinstance(index, Value) and not index.shape:
                Row(self._memory, index._term).put(given)
            elif places.shape:
                raise Untranslatable("stores several values at places that are computed")
            else:
                Row(Window(self._memory, np.arange(old.size)), places).put(given)
        else:
            self._memory.put(operations.scattered(old, np.asarray(shaping.positions_of(old)[index]), given))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise Untranslatable("uses an array as a condition")
        return decide(shaping.reshaped(self._term, ()))

    def __index__(self) -> int:
        count = self._term.choices
        if count is None or count == terms.UNBOUNDED or self.shape or self._term.kind != Kind.INT:
            raise Untranslatable("needs an integer that depends on its arguments as a count or a list's index")
        found = next((k for k in range(count - 1) if self == k), count - 1)
        imply((self == found)._term)
        return found

    def __hash__(self) -> int:
        if self._term.choices in (None, terms.UNBOUNDED) or self._term.kind != Kind.INT:
            raise Untranslatable("looks its arguments up in a dict or a set")
        return hash(self.__index__())

    def __format__(self, specification: str) -> str:
        if self._term.choices is None or self._term.kind != Kind.INT:
            raise Untranslatable("turns its arguments into text")
        return format(self.__index__(), specification)

    def __int__(self) -> int:
        if self._term.choices is None:
            raise Untranslatable("puts its arguments where only plain numbers can go, or into text")
        return Value(operations.cast(self._term, Kind.INT)).__index__()

    def __neg__(self) -> "Value":
        return Value(operations.negated(self._term))

    def __pos__(self) -> "Value":
        return Value(replace(self._term, kind=max(self._term.kind, Kind.INT)))

    def __abs__(self) -> "Value":
        term = self._term
        kind = max(term.kind, Kind.INT) if term.python else term.kind
        return Value(operations.call("abs", [term], kind, python=term.python))

    def __invert__(self) -> "Value":
        if self._term.kind != Kind.BOOL or not self._term.shape:  # Python's ~True is -2
            raise Untranslatable("applies ~ to something other than an array of booleans")
        return Value(operations.compared(self._term, "==", shaping.constant(0)))

    def __round__(self, decimals: int | None = None) -> "Value":
        term = shaping.reshaped(self._term, ())
        if decimals is None:
            return Value(operations.call("round", [term], Kind.INT, reach=2.0**32))
        if "x" in term.uses and not term.python:
            return self.round(decimals)
        if not term.python or term.kind != Kind.FLOAT or decimals not in range(8):
            raise Untranslatable("rounds in a way that expressions lack")
        # Unlike NumPy, Python goes by the exact product. Where rounding has made that a tie, its error decides.
        scale, spread = 10.0**decimals, self * (2.0**27 + 1)
        product, high = self * scale, spread - (spread - self)
        error = (high * scale - product) + (self - high) * scale
        nudge = (product % 1 == 0.5) * (1 * (error > 0) - (error < 0)) / 2
        return Value(replace(((product + nudge).round() / scale)._term, python=True))

    def dot(self, other: Any) -> "Value":
        return Value(operations.dot(self._term, term_of(other)))

    def __rmatmul__(self, other: Any) -> "Value":
        return Value(operations.dot(term_of(other), self._term))

    def copy(self) -> "Value":
        return Value(self._term)

    def take(self, indices: Any, axis: int | None = None, *, mode: str = "raise") -> "Value":
        return taken(self, indices, axis, mode=mode)

    def fill(self, number: Any) -> None:
        self[...] = Value(shaping.reshaped(term_of(number), ()))

    def round(self, decimals: int = 0) -> "Value":
        if self._term.kind != Kind.FLOAT or not 0 <= decimals <= 15:
            raise Untranslatable("rounds in a way that expressions lack")
        scale = 10.0**decimals
        whole = Value(operations.call("round", [(self * scale if decimals else self)._term], Kind.FLOAT))
        return whole / scale if decimals else whole

    def cumsum(self) -> "Value":
        term = shaping.flat(self._term)
        return Value(
            operations.call("cumsum", [term], max(term.kind, Kind.INT), term.shape, reach=term.reach * term.size)
        )

    def var(self, axis: int | None = None) -> "Value":
        return ((self - self.mean(axis, keepdims=True)) ** 2).mean(axis)

    def std(self, axis: int | None = None) -> "Value":
        return Value(operations.call("sqrt", [self.var(axis)._term], Kind.FLOAT))

    def flatten(self) -> "Value":
        return Value(shaping.flat(self._term))

    def item(self, position: int = 0) -> "Value":
        return Value(replace(shaping.element(shaping.flat(self._term), position), python=True))

    def tolist(self) -> Any:
        return [row.tolist() for row in self] if self.shape else self.item()

    def astype(self, dtype: Any) -> "Value":
        return Value(replace(operations.cast(self._term, kind_of(dtype)), python=False))

    def clip(self, min: Any = None, max: Any = None) -> "Value":
        term = self._term
        for name, bound in (("max", min), ("min", max)):
            if bound is not None:
                term = operations.call(name, [term, term_of(bound)], builtins.max(term.kind, term_of(bound).kind))
        return Value(term)

    __add__, __radd__, __iadd__ = _operators("+")
    __sub__, __rsub__, __isub__ = _operators("-")
    __mul__, __rmul__, __imul__ = _operators("*")
    __truediv__, __rtruediv__, __itruediv__ = _operators("/")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("//")
    __mod__, __rmod__, __imod__ = _operators("%")
    __pow__, __rpow__, __ipow__ = _operators("**")
    __and__, __rand__, __iand__ = _operators("&", logical)
    __or__, __ror__, __ior__ = _operators("|", logical)
    __xor__, __rxor__, __ixor__ = _operators("^", logical)
    __matmul__, __imatmul__ = dot, _in_place(dot)
    __lt__, __le__, __gt__, __ge__ = (_operator(operations.compared, symbol) for symbol in ("<", "<=", ">", ">="))
    __eq__: Any = _operator(operations.compared, "==")
    __ne__: Any = _operator(operations.compared, "!=")
    sum, mean, prod, min, max = map(_reduction, ("sum", "mean", "prod", "min", "max"))
    argmin, argmax, any, all = map(_reduction, ("argmin", "argmax", "any", "all"))
    reshape, ravel, squeeze, transpose = map(_rearrangement, ("reshape", "ravel", "squeeze", "transpose"))
    __array__ = __float__ = refusal("puts its arguments where only plain numbers can go")
    __str__ = __repr__ = refusal("turns its arguments into text")


class Cast:
    """Stands in for float, int or bool, both as a function and as a dtype."""

    def __init__(self, original: type, kind: Kind) -> None:
        self.dtype = np.dtype(original)
        self._original = original
        self._kind = kind

    def __call__(self, thing: Any) -> Any:
        if not is_traced(thing):
            return self._original(thing)
        if self._original is bool:
            return bool(thing)
        if self._original is float and thing._term.kind == Kind.INT:
            terms.SHEET.get().scaled |= thing._term.uses
        if self._original in (int, float):
            return Value(replace(operations.cast(shaping.reshaped(thing._term, ()), self._kind), python=True))
        return Value(term_of(thing)).astype(self)


class Table(np.ndarray[Any, Any]):
    """An array of plain numbers, which a Value can index or multiply."""

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, Value) and index._term.kind == Kind.BOOL:
            return Value(shaping.constant(self))[index]
        return picked(self, index) if is_traced(index) else super().__getitem__(index)

    __setattr__ = refusal("sets an attribute of an array")

    def take(self, indices: Any, *given: Any, **named: Any) -> Any:
        return taken(self, indices, *given, **named) if is_traced(indices) else super().take(indices, *given, **named)

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return other.__rmatmul__(self) if isinstance(other, Value) else super().dot(other)
