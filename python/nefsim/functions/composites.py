"""Functions of NumPy and math that are written in terms of others."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Function = Callable[..., Any]

_MOST_SORTED = 64  # each value is compared with all others


def composites(stand_in: Callable[[Any], Function]) -> Iterator[tuple[Function, Function]]:
    """Each with what to do for traced arguments. That raises TypeError for those that it does not cover."""

    def use(function: Function, *arguments: Any, **keywords: Any) -> Any:
        return stand_in(function)(*arguments, **keywords)

    def numbers(thing: Any, *ranks: int) -> Any:
        array = use(np.array, thing)
        if array.dtype == bool or (ranks and array.ndim not in ranks):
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

    def solve(a: Any, b: Any) -> Any:
        a, b = reals(a, 2), reals(b, 1)
        if isinstance(a, np.ndarray):
            return np.linalg.inv(a) @ b
        if a.shape != (2, 2):
            raise TypeError
        crossed = [a[1, 1] * b[0] - a[0, 1] * b[1], a[0, 0] * b[1] - a[1, 0] * b[0]]
        return use(np.array, crossed) / (a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0])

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
    written += [trunc, fmod, sinc, logaddexp, isclose, select, convolve]
    for each in written:
        yield getattr(np, each.__name__), each
    yield np.linalg.solve, solve
    yield np.argsort, lambda a: (ranks(numbers(a, 1)) * np.arange(len(a))).sum(1)
    yield np.digitize, lambda x, bins: searchsorted(bins, x, "right")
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
    yield np.isfinite, lambda x: abs(reals(x)) < math.inf
    yield np.shape, lambda a: use(np.array, a).shape
    yield np.size, lambda a: use(np.array, a).size
    yield math.fmod, lambda x, y: fmod(reals(x, 0), reals(y, 0))
