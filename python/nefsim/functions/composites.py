"""Functions of NumPy and math that are written in terms of others."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .terms import Doubt, Kind
from .values import Value, term_of

Function = Callable[..., Any]

_MOST_SORTED = 64  # each value is compared with all others
_MOST_ROWS_INVERTED = 8
_MOST_PRODUCTS = 4096  # of an einsum
_LARGEST = float(np.finfo(float).max)


def composites(stand_in: Callable[[Any], Function]) -> Iterator[tuple[Function, Function]]:
    """Each with what to do for traced arguments. That raises TypeError for those that it does not cover."""

    def use(function: Function, *arguments: Any, **keywords: Any) -> Any:
        return stand_in(function)(*arguments, **keywords)

    def numbers(thing: Any, *ranks: int) -> Any:
        array = use(np.array, thing)
        term = term_of(array if isinstance(array, Value) else array.flat[0])
        if term.kind == Kind.BOOL or Doubt.NARROW in term.doubts or (ranks and array.ndim not in ranks):
            raise TypeError
        return array

    def reals(thing: Any, *ranks: int) -> Any:
        return numbers(thing, *ranks).astype(float)

    def ranks(vector: Any) -> Any:
        """Row k has a 1 at the k-th smallest value."""
        count = len(vector)
        if count > _MOST_SORTED:
            raise TypeError
        column = vector.reshape(count, 1)
        before = (vector < column) | ((vector == column) & np.tri(count, k=-1, dtype=bool))
        return before.sum(1) == np.arange(count).reshape(count, 1)

    def sort(a: Any) -> Any:
        return use(np.where, ranks(numbers(a, 1)), numbers(a), 0).sum(1)

    def median(a: Any) -> Any:
        ordered = sort(reals(a).ravel())
        return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2

    def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
        bounds, values = numbers(a, 1), numbers(v, 0, 1)
        column = values.reshape(-1, 1) if values.ndim else values
        return {"left": bounds < column, "right": bounds <= column}[side].sum(-1)

    def polyval(p: Any, x: Any) -> Any:
        total = 0 * reals(x)
        for coefficient in reals(p, 1):
            total = total * x + coefficient
        return total

    def cross(a: Any, b: Any) -> Any:
        a, b = numbers(a, 1), numbers(b, 1)
        if len(a) != 3 or len(b) != 3:
            raise TypeError
        return a[[1, 2, 0]] * b[[2, 0, 1]] - a[[2, 0, 1]] * b[[1, 2, 0]]

    def diag(v: Any) -> Any:
        v = numbers(v, 1, 2)
        if v.ndim == 1:
            return use(np.where, np.eye(len(v), dtype=bool), v, 0)
        return v[range(min(v.shape)), range(min(v.shape))]

    def linspace(start: Any, stop: Any, num: int = 50) -> Any:
        if num < 2:
            raise TypeError
        return use(np.append, np.arange(num - 1) * ((reals(stop, 0) - start) / (num - 1)) + start, stop)

    def eliminated(a: Any) -> tuple[Any, Any, Any]:
        """By Gauss and Jordan: the pivots, what has become of the identity, and the sign of the exchanges."""
        count = len(reals(a, 2))
        if reals(a).shape != (count, count) or count > _MOST_ROWS_INVERTED:
            raise TypeError
        both, rows, sign = use(np.hstack, [reals(a), np.eye(count)]), np.arange(count).reshape(count, 1), 1.0
        for k in range(count):
            best = k + abs(both[k:, k]).argmax()
            row, both = both[best].copy(), use(np.where, rows == best, both[k], both)
            factors = both[:, k : k + 1] / use(np.where, row[k] == 0, 1.0, row[k])
            both, sign = use(np.where, rows == k, row, both - factors * row), use(np.where, best == k, sign, -sign)
        return diag(both), both[:, count:], sign

    def inv(a: Any) -> Any:
        pivots, rest, _ = eliminated(a)
        return rest / pivots.reshape(-1, 1)

    def det(a: Any) -> Any:
        pivots, _, sign = eliminated(a)
        return sign * pivots.prod()

    def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
        if not isinstance(subscripts, str) or "." in subscripts:
            raise TypeError
        inputs, arrow, kept = subscripts.replace(" ", "").partition("->")
        letters = sorted(set(inputs) - {","})
        kept = kept if arrow else "".join(each for each in letters if inputs.count(each) == 1)
        order = [*kept, *(each for each in letters if each not in kept)]
        factors = list(zip(inputs.split(","), map(numbers, operands), strict=True))
        pairs = {pair for axes, array in factors for pair in zip(axes, array.shape, strict=True)}
        lengths = [dict(pairs)[each] for each in order]
        is_view = len(factors) == 1 and len(order) == len(kept)
        if is_view or len(pairs) > len(letters) or math.prod(lengths) > _MOST_PRODUCTS:
            raise TypeError
        shape = lengths[: len(kept)]
        places = dict(zip(order, np.indices(lengths).reshape(len(order), math.prod(shape), -1), strict=True))
        products: Any = math.prod(array[tuple(places[each] for each in axes)] for axes, array in factors)
        return products.sum(1).reshape(shape) if shape else products.sum()

    def nan_to_num(x: Any, *, nan: float = 0.0, posinf: float = _LARGEST, neginf: float = -_LARGEST) -> Any:
        if term_of(x := numbers(x)).kind != Kind.FLOAT:
            return x
        return select([x != x, x == math.inf, x == -math.inf], [nan, posinf, neginf], x)

    def split(ary: Any, indices_or_sections: Any) -> Any:
        if not isinstance(ary, Value):
            raise TypeError
        lengths = map(len, np.split(np.arange(len(ary)), indices_or_sections))
        return [ary[first:end] for first, end in itertools.pairwise(itertools.accumulate(lengths, initial=0))]

    def argsort(a: Any, *, kind: str) -> Any:
        """Any other kind orders equal values as it suits the processor."""
        return (ranks(numbers(a, 1)) * np.arange(len(a))).sum(1) if kind in ("stable", "mergesort") else None

    def digitize(x: Any, bins: Any) -> Any:
        count = searchsorted(numbers(bins, 1), x, "right")
        return use(np.where, bins[0] <= bins[-1], count, len(bins) - count)

    def select(conditions: Any, choices: Any, default: Any = 0) -> Any:
        for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
            default = use(np.where, condition, choice, default)
        return default

    def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
        if not isinstance(kernel := reals(v, 1), np.ndarray):
            raise TypeError
        return reals(a, 1) @ np.array([np.convolve(row, kernel, mode) for row in np.eye(len(a))])

    def trunc(x: Any) -> Any:
        return use(np.sign, reals(x)) * use(np.floor, abs(reals(x)))

    def fmod(x: Any, y: Any) -> Any:
        return use(np.sign, numbers(x)) * (abs(numbers(x)) % abs(numbers(y)))

    def sinc(x: Any) -> Any:
        return use(np.where, reals(x) == 0, 1.0, use(np.sin, np.pi * reals(x)) / (np.pi * reals(x)))

    def logaddexp(a: Any, b: Any) -> Any:
        return use(np.maximum, reals(a), b) + use(np.log1p, use(np.exp, -abs(reals(a) - b)))

    def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
        return abs(reals(a) - b) <= atol + rtol * abs(reals(b))

    written: list[Function] = [sort, median, searchsorted, polyval, cross, diag, linspace]
    written += [trunc, fmod, sinc, logaddexp, isclose, select, convolve, einsum, nan_to_num, split, argsort, digitize]
    for each in written:
        yield getattr(np, each.__name__), each
    yield np.linalg.inv, inv
    yield np.linalg.det, det
    yield np.linalg.solve, lambda a, b: use(np.linalg.inv, reals(a, 2)) @ reals(b, 1, 2)
    yield bisect.bisect_left, lambda a, x: searchsorted(a, x)
    yield bisect.bisect_right, lambda a, x: searchsorted(a, x, "right")
    yield np.diff, lambda a: numbers(a, 1, 2)[..., 1:] - numbers(a)[..., :-1]
    yield np.ptp, lambda a: numbers(a).max() - numbers(a).min()
    yield np.trace, lambda a: diag(numbers(a, 2)).sum()
    yield np.average, lambda a, *, weights=1: (reals(a, 1) * weights).sum() / (np.ones(len(a)) * weights).sum()
    yield np.inner, lambda a, b: use(np.dot, numbers(a, 1), numbers(b, 1))
    yield np.count_nonzero, lambda a: (use(np.array, a) != 0).sum()
    yield np.heaviside, lambda x, at_0: use(np.where, reals(x) == 0, reals(at_0), (reals(x) > 0) * 1.0)
    yield np.exp2, lambda x: 2.0 ** reals(x)
    yield np.cbrt, lambda x: use(np.sign, reals(x)) * abs(reals(x)) ** (1 / 3)
    yield np.arctanh, lambda x: (use(np.log1p, reals(x)) - use(np.log1p, -reals(x))) / 2
    yield np.isnan, lambda x: reals(x) != reals(x)
    yield np.isinf, lambda x: abs(reals(x)) == math.inf
    yield np.allclose, lambda *both, **limits: bool(isclose(*both, **limits).all())
    yield np.isfinite, lambda x: abs(reals(x)) < math.inf
    yield np.shape, lambda a: use(np.array, a).shape
    yield np.size, lambda a: use(np.array, a).size
    yield math.fmod, lambda x, y: fmod(reals(x, 0), reals(y, 0))
