"""The functions of Python, math and NumPy that a translated function may call, with their stand-ins."""

import builtins
import contextlib
import functools
import importlib
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from . import operations, shaping, terms
from .composites import composites
from .terms import Doubt, Kind, Term, Untranslatable, kind_of
from .values import Cast, Selection, Table, Value, is_traced, logical, rearranged, taken, term_of

Function = Callable[..., Any]
Pairs = Iterator[tuple[Any, Any]]

_SMOOTH = ["sin", "cos", "tan", "sinh", "cosh", "tanh", "sqrt", "hypot"]
_SMOOTH += ["exp", "expm1", "log", "log1p", "log2", "log10"]
_INVERSE = ["sin", "cos", "tan", "tan2"]
_LONGEST_ZEROS = 4096
_LITERALS = (np.array, np.eye, np.identity, np.arange, np.linspace)
_NEVER_NAN = re.compile(r"t|x(\[\d+\])?|-?[\d.]+")


def _either(original: Function, traced: Function | None) -> tuple[Function, Function]:
    """Plain numbers go to the original. Without `traced`, it takes nothing else."""

    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        if isinstance(original, np.ufunc) and len(arguments) == original.nin + 1:
            arguments, keywords = arguments[:-1], keywords | {"out": arguments[-1]}
        if isinstance(out := keywords.get("out"), Value):
            del keywords["out"]
            result = stand_in(*arguments, **keywords)
            if term_of(result).kind > out._term.kind:
                raise Untranslatable(f"calls {original.__name__} with an `out` of too narrow a type")
            out[...] = result
            return out
        if not is_traced([*arguments, *keywords.values()]):
            result = original(*arguments, **keywords)
            if original in _LITERALS and result.dtype == float and terms.SHEET.get().stores_in_literals:
                return Value(shaping.constant(result))
            return result.view(Table) if type(result) is np.ndarray else result
        try:
            result = traced(*arguments, **keywords) if traced else None
        except TypeError:
            result = None
        if result is None:
            raise Untranslatable(f"calls {original.__name__} in a way that expressions lack")
        return Value(result) if isinstance(result, Term) else result

    return original, stand_in


def _array(thing: Any, dtype: Any = None) -> Value:
    value = Value(replace(term_of(thing), python=False))
    return value if dtype is None else value.astype(dtype)


def _as_array(thing: Any, dtype: Any = None) -> Value:
    if not isinstance(thing, Value) or not thing._term.shape:
        return _array(thing, dtype)
    is_one = dtype is None or (kind_of(dtype) == thing._term.kind and Doubt.NARROW not in thing._term.doubts)
    return thing if is_one else _array(thing, dtype)


def _numbers(things: tuple[Any, ...], count: int) -> list[Term]:
    found = [term_of(thing) for thing in things]
    if len(found) != count or all(term.kind == Kind.BOOL for term in found):  # NumPy would compute in float16
        raise TypeError
    return found


def _arity(name: str) -> int:
    return 2 if name in ("hypot", "atan2", "min", "max") else 1


def _ufunc(name: str, keeps_kind: bool = False) -> Function:
    def apply(*things: Any) -> Term:
        found = _numbers(things, _arity(name))
        return operations.call(name, found, max(term.kind for term in found) if keeps_kind else Kind.FLOAT)

    return apply


def _scaled(factor: np.float64) -> Function:
    return lambda *things: Value(_numbers(things, 1)[0]) * factor


def _scalar(thing: Any) -> Term:
    term = term_of(thing)
    if term.size != 1:
        raise TypeError
    return operations.cast(shaping.reshaped(term, ()), Kind.FLOAT)


def _of_scalars(name: str, kind: Kind = Kind.FLOAT) -> Function:
    def apply(*things: Any) -> Term | None:
        found = [_scalar(thing) for thing in things]
        return operations.call(name, found, kind, python=True, reach=2.0**32) if len(found) == _arity(name) else None

    return apply


def _extreme(symbol: str) -> Function:
    """Python's min or max, which keeps the earlier value unless a later one beats it. A NaN beats none."""
    name, worst = ("min", math.inf) if symbol == "<" else ("max", -math.inf)

    def better(best: Term, new: Term) -> Term:
        return operations.choice(operations.compared(new, symbol, best), new, best)

    def apply(*things: Any) -> Term | None:
        found = [term_of(thing) for thing in (things[0] if len(things) == 1 else things)]
        if any(term.size != 1 for term in found) or len({term.kind == Kind.BOOL for term in found}) > 1:
            return None
        if len(found) <= 2:
            bounds = [operations.bound_of(term) or 0 for term in found]
            return replace(
                terms.one_of(found, functools.reduce(better, found)),
                choices=(min if symbol == "<" else max)(bounds) if all(bounds) else None,
            )
        # That form doubles in length with every value. The call lets any NaN win, so only the first may be one.
        later = [
            each
            if each.kind != Kind.FLOAT or _NEVER_NAN.fullmatch(each.text)
            else better(shaping.constant(worst), each)
            for each in found[1:]
        ]
        return terms.one_of(found, operations.call(name, [found[0], *later], max(term.kind for term in found)))

    return apply


def _filled(original: Function, number: int | None, like: bool) -> tuple[Function, Function]:
    """The array is traced from the start, since the function may store traced values in it."""

    def stand_in(first: Any, *given: Any, **keywords: Any) -> Any:
        return fill(first, *given, **keywords) if number is None else fill(first, number, *given, **keywords)

    def fill(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
        if like:
            shape, dtype = _array(shape).shape, dtype or _array(shape).dtype
        array = np.zeros(shape, dtype or (float if number is not None else _array(fill_value).dtype))
        if not 0 < array.size <= _LONGEST_ZEROS and not terms.SHEET.get().neurons:
            return np.full_like(array, fill_value).view(Table)
        if not is_traced(fill_value):
            return Value(shaping.constant(np.full_like(array, fill_value)))
        return Value(shaping.broadcast(operations.cast(term_of(fill_value), kind_of(array.dtype)), array.shape))

    return original, stand_in


def _quietly(**treatments: str) -> contextlib.AbstractContextManager[None]:
    if set(treatments.values()) - {"ignore", "warn"}:
        raise Untranslatable("has NumPy raise errors")
    return contextlib.nullcontext()


def _nonzero(mask: Any) -> tuple[Selection] | None:
    return (Selection(term_of(mask)),) if len(_array(mask).shape) == 1 else None


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Term:
    at, *points = (operations.cast(term_of(each), Kind.FLOAT) for each in (x, xp, fp))
    points = [*map(shaping.picks_from, points)]
    result = operations.call("interp", [at, *points], Kind.FLOAT, at.shape)
    for beyond, symbol, end in ((left, "<", 0), (right, ">", -1)):
        if beyond is not None:
            result = operations.choice(
                operations.compared(at, symbol, shaping.element(points[0], end)), term_of(beyond), result
            )
    return result


def _gathered(original: Function) -> Function:
    """For functions that put several arrays together."""

    def apply(things: Any, *arguments: Any, **keywords: Any) -> Term:
        found = [term_of(thing) for thing in things]
        starts = np.cumsum([0, *(term.size for term in found)])
        places = [start + shaping.positions_of(term) for start, term in zip(starts, found, strict=False)]
        return shaping.gathered(shaping.joined(found), original(places, *arguments, **keywords))

    return apply


def _clip(a: Any, *bounds: Any, **named: Any) -> Value:
    return _array(a).clip(*bounds, **{name.removeprefix("a_"): bound for name, bound in named.items()})


def _append(arr: Any, values: Any, axis: int | None = None) -> Any:
    if axis is None:
        return shaping.joined([term_of(arr), term_of(values)])
    return _gathered(np.concatenate)([arr, values], axis)


def _norm(x: Any, ord: float | None = None, axis: int | None = None) -> Any:
    if ord is not None and axis is None and _array(x).ndim != 1:  # the norms of matrices are others
        return None
    if ord in (1, math.inf):
        return (Value.sum if ord == 1 else Value.max)(abs(1.0 * _array(x)), axis)
    return operations.reduced("norm", term_of(x), axis) if ord in (None, 2) else None


def _rearranged(original: Function) -> Function:
    return lambda thing, *given, **named: rearranged(_as_array(thing), lambda places: original(places, *given, **named))


def _outer(left: Any, right: Any) -> Term:
    column, row = term_of(left), term_of(right)
    return operations.arithmetic(shaping.reshaped(column, (column.size, 1)), "*", shaping.flat(row))


def _method(name: str) -> Function:
    return lambda thing, *arguments, **keywords: getattr(_array(thing), name)(*arguments, **keywords)


def _on_arrays(function: Function, count: int) -> Function:
    return lambda *things: function(*map(_array, things)) if len(things) == count else None


def _logical(symbol: str) -> Function:
    return _on_arrays(lambda a, b: logical(operations.truth(a._term), symbol, operations.truth(b._term)), 2)


def _python() -> Pairs:
    # These only iterate, or use operators, so they work on stand-ins as they are.
    for name in ("abs", "all", "any", "enumerate", "len", "list", "map", "pow", "range", "reversed", "round", "sum"):
        yield getattr(builtins, name), getattr(builtins, name)
    for same in (tuple, zip, slice, dict, sorted):
        yield same, same
    for original, kind in ((bool, Kind.BOOL), (int, Kind.INT), (float, Kind.FLOAT)):
        yield original, Cast(original, kind)
    for extreme, symbol in ((min, "<"), (max, ">")):
        either = _either(extreme, _extreme(symbol))[1]
        yield extreme, lambda *things, either=either: either(*(things if len(things) > 1 else [list(things[0])]))
    yield _either(divmod, lambda a, b: (a // b, a % b))


def _math() -> Pairs:
    for name in {*_SMOOTH, *("a" + name for name in _INVERSE)} - {"log"}:
        yield _either(getattr(math, name), _of_scalars(name))
    log = _of_scalars("log")
    yield _either(
        math.log, lambda a, base=None: log(a) if base is None else operations.arithmetic(log(a), "/", log(base))
    )
    yield _either(math.fabs, _of_scalars("abs"))
    yield _either(math.floor, _of_scalars("floor", Kind.INT))
    yield _either(math.ceil, _of_scalars("ceil", Kind.INT))
    yield _either(math.trunc, lambda a: operations.cast(_scalar(a), Kind.INT))
    yield _either(math.pow, lambda a, b: operations.arithmetic(_scalar(a), "**", _scalar(b)))
    yield _either(math.radians, lambda a: Value(_scalar(a)) * (math.pi / 180))
    yield _either(math.degrees, lambda a: Value(_scalar(a)) * (180 / math.pi))


def _numpy_elementwise() -> Pairs:
    for name in _SMOOTH:
        yield _either(getattr(np, name), _ufunc(name))
    for name in _INVERSE:
        yield _either(getattr(np, "arc" + name), _ufunc("a" + name))
    for name in ("abs", "sign", "floor", "ceil"):
        yield _either(getattr(np, name), _ufunc(name, keeps_kind=True))
    for name in ("min", "max"):
        yield _either(getattr(np, name + "imum"), _ufunc(name, keeps_kind=True))
    yield _either(
        np.round,
        lambda a, decimals=0: _array(a) if term_of(a).kind == Kind.INT and not decimals else _array(a).round(decimals),
    )
    yield _either(np.around, _method("round"))
    yield _either(np.fabs, _ufunc("abs"))
    yield _either(np.rint, _ufunc("round"))
    binary = {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv", "floor_divide": "floordiv"}
    binary |= {"mod": "mod", "power": "pow", "matmul": "matmul", "less": "lt", "less_equal": "le", "greater": "gt"}
    binary |= {"greater_equal": "ge", "equal": "eq", "not_equal": "ne"}
    for name, same in binary.items():
        yield _either(getattr(np, name), _on_arrays(getattr(operator, same), 2))
    for name, symbol in (("and", "&"), ("or", "|"), ("xor", "^")):
        yield _either(getattr(np, "logical_" + name), _logical(symbol))
    yield _either(np.logical_not, _on_arrays(lambda a: a == 0, 1))
    yield _either(np.negative, _on_arrays(operator.neg, 1))
    yield _either(np.square, _on_arrays(lambda a: a**2, 1))
    choose = _on_arrays(lambda *values: operations.choice(*map(term_of, values)), 3)
    yield _either(np.where, lambda *things: choose(*things) if len(things) > 1 else _nonzero(*things))
    yield _either(np.nonzero, _nonzero)
    for name in ("radians", "deg2rad", "degrees", "rad2deg"):
        yield _either(getattr(np, name), _scaled(getattr(np, name)(1.0)))


def _numpy_arrays() -> Pairs:
    for name in ("sum", "mean", "prod", "min", "max", "argmin", "argmax", "any", "all", "dot", "copy"):
        yield _either(getattr(np, name), _method(name))
    for name in ("cumsum", "std", "var"):
        yield _either(getattr(np, name), _method(name))
    moves = ["reshape", "ravel", "squeeze", "transpose", "roll", "flip", "flipud", "fliplr", "tile", "repeat"]
    for name in (*moves, "atleast_1d", "atleast_2d", "expand_dims", "delete"):
        yield _either(getattr(np, name), _rearranged(getattr(np, name)))
    for name in ("concatenate", "hstack", "vstack", "stack", "column_stack"):
        yield _either(getattr(np, name), _gathered(getattr(np, name)))
    for plain in (np.arange, np.eye, np.identity, np.logspace, np.linalg.pinv, np.linalg.matrix_power):
        yield _either(plain, None)
    for name, number in (("zeros", 0), ("ones", 1), ("empty", 0), ("full", None)):
        yield _filled(getattr(np, name), number, like=False)
        yield _filled(getattr(np, name + "_like"), number, like=True)
    for original, composite in composites(lambda function: _STAND_INS[id(function)][1]):
        yield _either(original, composite)
    yield _either(np.interp, _interp)
    yield _either(np.copyto, lambda to, new: to.__setitem__(..., new) or ())
    yield _either(
        importlib.import_module("numpy._core.umath" if hasattr(np, "_core") else "numpy.core.umath").clip,
        _method("clip"),
    )
    yield np.errstate, _quietly
    yield _either(np.amin, _method("min"))
    yield _either(np.amax, _method("max"))
    yield _either(np.array, _array)
    yield _either(np.asarray, _as_array)
    yield _either(np.append, _append)
    yield _either(np.take, taken)
    yield _either(np.clip, _clip)
    yield _either(np.outer, _outer)
    yield _either(np.linalg.norm, _norm)
    yield np.float64, Cast(np.float64, Kind.FLOAT)
    yield np.int64, Cast(np.int64, Kind.INT)


# By the id of the original, which is kept so that the id stays its own.
_STAND_INS = {id(pair[0]): pair for group in (_python, _math, _numpy_elementwise, _numpy_arrays) for pair in group()}


def stand_in_for(function: Any) -> Any | None:
    if isinstance(function, np.ufunc) and function.__name__ == "expit":  # SciPy's, which need not be installed
        return _either(function, lambda x: 1 / (1 + Value(_ufunc("exp")(-1.0 * _array(x)))))[1]
    return _STAND_INS.get(id(function), (None, None))[1]
