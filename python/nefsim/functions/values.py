"""Stand-ins for numbers and arrays, which record what a function does with them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from . import terms
from .branches import Untranslatable, decide
from .terms import Binding, Kind, Term

Method = Callable[..., "Value"]


def is_traced(thing: Any) -> bool:
    return isinstance(thing, Value) or (isinstance(thing, list | tuple) and any(map(is_traced, thing)))


def term_of(thing: Any) -> Term:
    """What `numpy.asarray(thing)` holds."""
    if isinstance(thing, Value):
        return thing._term
    if not is_traced(thing):
        return terms.constant(thing)
    items = [term_of(item) for item in thing]
    if any(item.shape != items[0].shape for item in items):
        raise Untranslatable("makes a list of items with different shapes")
    return terms.reshaped(terms.joined(items), (len(items), *items[0].shape))


def refusal(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Untranslatable(what)

    return refuse


def _operator(combine: Callable[[Term, str, Term], Term], symbol: str, swapped: bool = False) -> Method:
    def apply(self: "Value", other: Any) -> "Value":
        if isinstance(other, list | tuple) and not self.shape:  # Python might repeat or compare it as a list
            raise Untranslatable(f"applies {symbol} to a number and a list")
        left, right = self._term, term_of(other)
        return Value(combine(right, symbol, left) if swapped else combine(left, symbol, right))

    return apply


def _in_place(operator: Method) -> Method:
    def apply(self: "Value", other: Any) -> "Value":
        result = operator(self, other)
        return self._become(result._term) if self.shape else result

    return apply


def _operators(symbol: str, combine: Callable[[Term, str, Term], Term] = terms.arithmetic) -> tuple[Method, ...]:
    forward = _operator(combine, symbol)
    return forward, _operator(combine, symbol, swapped=True), _in_place(forward)


def logical(left: Term, symbol: str, right: Term) -> Term:
    if left.kind != Kind.BOOL or right.kind != Kind.BOOL:
        raise Untranslatable(f"applies {symbol} to the bits of numbers")
    if symbol == "^":
        return terms.compared(left, "!=", right)
    return terms.call("min" if symbol == "&" else "max", [left, right], Kind.BOOL, python=left.python and right.python)


def _reduction(name: str) -> Method:
    return lambda self, axis=None: Value(terms.reduced(name, self._term, axis))


def _rearrangement(name: str) -> Method:
    return lambda self, *arguments: self._view(getattr(terms.positions_of(self._term), name)(*arguments))


class Value:
    """A number or array that depends on t or x. Whatever it does not offer ends the translation."""

    __array_ufunc__ = None  # NumPy's arrays then leave their operators to this class

    def __init__(self, term: Term, shared: bool = False) -> None:
        self._term = term
        self._shared = shared  # its memory might be another array's too, so it must not change

    def _become(self, term: Term) -> "Value":
        if self._shared or (term.shape, term.kind) != (self.shape, self._term.kind):
            raise Untranslatable("changes its input, or a part of another array, in place")
        self._term = term
        return self

    def _view(self, positions: Any) -> "Value":
        is_array = isinstance(positions, np.ndarray)
        self._shared = self._shared or is_array
        return Value(replace(terms.gathered(self._term, np.asarray(positions)), python=False), shared=is_array)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._term.shape

    @property
    def size(self) -> int:
        return self._term.size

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
        if isinstance(index, Value):
            self._shared = self._shared or self.ndim > 1
            return Value(terms.indexed(self._term, index._term), shared=True)
        return self._view(terms.positions_of(self._term)[index])

    def __setitem__(self, index: Any, new: Any) -> None:
        places = np.asarray(terms.positions_of(self._term)[index])
        given = terms.cast(term_of(new), self._term.kind)
        sources = np.broadcast_to(terms.positions_of(given) if given.size > 1 else np.intp(0), places.shape)
        old, values = terms.flat(self._term), terms.flat(given)
        items = [terms.element(old, i) for i in range(self.size)]
        for place, source in zip(places.flat, sources.flat, strict=True):
            items[place] = terms.element(values, int(source))
        self._become(terms.reshaped(terms.joined(items), self.shape))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise Untranslatable("uses an array as a condition")
        condition = terms.reshaped(self._term, ())
        return decide(condition.within(Binding.COMPARISON))

    def __index__(self) -> int:
        count = self._term.choices
        if count is None or self.shape:
            raise Untranslatable("needs an integer that depends on its arguments as a count or a list's index")
        return next((k for k in range(count - 1) if self == k), count - 1)

    def __neg__(self) -> "Value":
        return Value(terms.negated(self._term))

    def __pos__(self) -> "Value":
        return Value(terms.cast(self._term, max(self._term.kind, Kind.INT)))

    def __abs__(self) -> "Value":
        term = self._term
        kind = max(term.kind, Kind.INT) if term.python else term.kind
        return Value(terms.call("abs", [term], kind, python=term.python))

    def __invert__(self) -> "Value":
        if self._term.kind != Kind.BOOL or not self.shape:  # Python's ~True is -2
            raise Untranslatable("applies ~ to something other than an array of booleans")
        return Value(terms.compared(self._term, "==", terms.constant(0)))

    def __round__(self) -> "Value":
        return Value(terms.call("round", [terms.reshaped(self._term, ())], Kind.INT, reach=2.0**32))

    def dot(self, other: Any) -> "Value":
        return Value(terms.dot(self._term, term_of(other)))

    def __rmatmul__(self, other: Any) -> "Value":
        return Value(terms.dot(term_of(other), self._term))

    def copy(self) -> "Value":
        return Value(self._term)

    def flatten(self) -> "Value":
        return Value(terms.flat(self._term))

    def item(self, position: int = 0) -> "Value":
        return Value(replace(terms.element(terms.flat(self._term), position), python=True))

    def tolist(self) -> Any:
        return [row.tolist() for row in self] if self.shape else self.item()

    def astype(self, dtype: Any) -> "Value":
        return Value(replace(terms.cast(self._term, kind_of(dtype)), python=False))

    def clip(self, low: Any = None, high: Any = None) -> "Value":
        term = self._term
        for name, bound in (("max", low), ("min", high)):
            if bound is not None:
                term = terms.call(name, [term, term_of(bound)], max(term.kind, term_of(bound).kind))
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
    __lt__, __le__, __gt__, __ge__ = (_operator(terms.compared, symbol) for symbol in ("<", "<=", ">", ">="))
    __eq__: Any = _operator(terms.compared, "==")
    __ne__: Any = _operator(terms.compared, "!=")
    sum, mean, prod, min, max = map(_reduction, ("sum", "mean", "prod", "min", "max"))
    argmin, argmax, any, all = map(_reduction, ("argmin", "argmax", "any", "all"))
    reshape, ravel, squeeze, transpose = map(_rearrangement, ("reshape", "ravel", "squeeze", "transpose"))
    __array__ = __float__ = __int__ = refusal("puts its arguments where only plain numbers can go")
    __hash__ = refusal("looks its arguments up in a dict or a set")
    __str__ = __repr__ = __format__ = refusal("turns its arguments into text")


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
        if self._original in (int, float):
            return Value(replace(terms.cast(terms.reshaped(thing._term, ()), self._kind), python=True))
        return Value(term_of(thing)).astype(self)


def kind_of(dtype: Any) -> Kind:
    return terms.constant(np.zeros((), dtype)).kind


class Table(np.ndarray[Any, Any]):
    """An array of plain numbers, which a Value can index or multiply."""

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, Value):
            return Value(terms.indexed(terms.constant(self), index._term), shared=True)
        return super().__getitem__(index)

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return other.__rmatmul__(self) if isinstance(other, Value) else super().dot(other)
