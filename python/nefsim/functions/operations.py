"""Terms for what computes: calls, operators, casts and reductions, with the types that NumPy gives them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .shaping import broadcast, constant, flat, gathered, joined, positions_of, reshaped
from .terms import (
    SHEET,
    UNBOUNDED,
    Binding,
    Doubt,
    Kind,
    Shape,
    Term,
    Untranslatable,
    made_of,
    require_float64,
    without,
)


def call(name: str, terms: Sequence[Term], kind: Kind, shape: Shape | None = None, **more: Any) -> Term:
    """Elementwise, unless `shape` is given."""
    require_float64(terms)
    return made_of(terms, f"{name}({', '.join(term.text for term in terms)})", shape, kind, is_sharp=True, **more)


def choice(condition: Term, yes: Term, no: Term) -> Term:
    require_float64([yes, no])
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
    require_float64([left, right], is_real=True)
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
    require_float64(both, is_real=symbol == "/")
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
    require_float64([term])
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


def scattered(term: Term, positions: NDArray[np.intp], new: Term) -> Term:
    """`term` with `new` at these places of its flattened values."""
    new = broadcast(cast(new, term.kind), positions.shape)
    sources = np.arange(term.size)
    if np.array_equal(positions.ravel(), sources):
        return reshaped(new, term.shape)
    sources[positions.ravel()] = term.size + np.arange(positions.size)
    return gathered(joined([term, new]), sources.reshape(term.shape))
