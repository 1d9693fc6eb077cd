"""Terms for constants, and for values that are only moved: joined, reshaped, broadcast or picked."""

import hashlib
import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .terms import SHEET, Binding, Doubt, Kind, Shape, Term, Untranslatable, kind_of, made_of, require_whole, without

LONGEST_LITERAL = 16  # larger arrays become tables
LARGEST_PICKED_PARAMETER = 256  # a parameter costs its size in every step, however little of it is picked
_NARROW_KINDS = {"f": Kind.FLOAT} | dict.fromkeys("bBhHiI", Kind.INT)


def _number(value: float) -> Term:
    if math.isnan(value):
        raise Untranslatable("uses NaN")
    if math.isinf(value):
        return Term("1 / 0" if value > 0 else "-1 / 0", binding=Binding.PRODUCT)
    text = repr(value).removesuffix(".0")
    return Term(text, binding=Binding.SIGN if text.startswith("-") else Binding.ATOM)


def constant(value: Any) -> Term:
    if not isinstance(value, int | float | np.generic | np.ndarray | list | tuple | deque):
        raise Untranslatable(f"has {'None' if value is None else 'a ' + type(value).__name__} where a number belongs")
    array = np.asarray(value)
    narrow = _NARROW_KINDS.get(array.dtype.char)
    kind, doubts = (kind_of(array.dtype), frozenset[Doubt]()) if narrow is None else (narrow, frozenset([Doubt.NARROW]))
    numbers, sheet = np.array(array, dtype=np.float64, order="C"), SHEET.get()
    if numbers.ndim == 0:
        term = _number(float(numbers))
    elif numbers.size > 0 and (sheet.neurons or numbers.size > LONGEST_LITERAL) and np.ptp(numbers) == 0:
        term = broadcast(_number(float(numbers.flat[0])), numbers.shape)
    elif sheet.neurons and numbers.shape != (sheet.neurons,):
        raise Untranslatable("does not treat each neuron by itself")
    elif 0 < numbers.size <= LONGEST_LITERAL and not sheet.neurons:
        term = reshaped(joined([constant(number) for number in array.flat]), numbers.shape)
    elif np.isfinite(numbers).all():
        term = Term("table_" + hashlib.sha256(repr(numbers.shape).encode() + numbers.tobytes()).hexdigest()[:16])
        term, sheet.tables[term.text] = replace(term, shape=numbers.shape), numbers
    else:
        raise Untranslatable("uses an array that is not finite")
    reach = float(np.abs(numbers).max())
    return replace(term, kind=kind, python=type(value) in (bool, int, float), reach=reach, doubts=doubts)


def joined(terms: Sequence[Term]) -> Term:
    """One vector of all the values. Inner brackets are opened, since they would make it a matrix."""
    parts = tuple(part for term in terms for part in term.parts or [term if len(term.shape) < 2 else flat(term)])
    text = f"[{', '.join(part.text for part in parts)}]"
    size, kind = sum(part.size for part in parts), max(term.kind for term in terms)
    return made_of([*map(require_whole, terms)], text, (size,), kind, parts=parts)


def flat(term: Term) -> Term:
    if len(term.shape) == 2:
        return made_of([term], f"reshape({term.text}, 1, -1)[0]", (term.size,), term.kind)
    return term if term.shape else joined([term])


def reshaped(term: Term, shape: Shape) -> Term:
    if shape == term.shape:
        return term
    if math.prod(shape) != term.size or len(shape) > 2:
        raise Untranslatable(f"gives an array of shape {term.shape} the shape {shape}")
    if len(shape) < 2:
        return flat(term) if shape else element(flat(term), 0)
    return made_of([term], f"reshape({flat(term).text}, {shape[0]}, {shape[1]})", shape, term.kind)


def broadcast(term: Term, shape: Shape) -> Term:
    """As it is stored in an array of that shape."""
    term = require_whole(without(term, Doubt.NUMBER))
    if term.shape == shape:
        return term
    if np.broadcast_shapes(term.shape, shape)[-max(len(shape), 1) :] != (shape or (1,)) or term.size > math.prod(shape):
        raise Untranslatable(f"stores an array of shape {term.shape} in one of shape {shape}")
    if SHEET.get().neurons:
        return replace(term, shape=shape, python=False, choices=None)
    if term.size == math.prod(shape):
        return reshaped(term, shape)
    text = f"{term.within(Binding.PRODUCT)} * ones({', '.join(map(str, shape))})"
    return made_of([term], text, shape, term.kind, binding=Binding.PRODUCT)


def _stretch(vector: Term, first: int, end: int) -> list[Term]:
    """Pieces that together are `vector[first:end]`."""
    if end - first == vector.size:
        return [vector]
    if not vector.parts:
        index, shape = (f"{first}:{end}", (end - first,)) if end - first > 1 else (str(first), ())
        return [made_of([vector], f"{vector.within(Binding.ATOM)}[{index}]", shape, vector.kind)]
    pieces, start = [], 0
    for part in vector.parts:
        if start < end and first < start + part.size:
            pieces += _stretch(part, max(first - start, 0), min(end - start, part.size))
        start += part.size
    return [replace(piece, kind=vector.kind, python=False, doubts=vector.doubts) for piece in pieces]


def element(vector: Term, position: int) -> Term:
    position = range(require_whole(vector).size)[position]
    is_split = bool(vector.parts) and (vector.size > 1 or not vector.parts[0].shape)
    piece = (_stretch(vector, position, position + 1) if vector.size > 1 else vector.parts)[0] if is_split else vector
    if not piece.shape:
        return replace(piece, kind=vector.kind, python=False, doubts=vector.doubts)
    text = f"{piece.within(Binding.ATOM)}[{0 if is_split else position}]"
    return made_of([piece], text, (), vector.kind, doubts=vector.doubts)


def positions_of(term: Term) -> NDArray[np.intp]:
    return np.arange(require_whole(term).size).reshape(term.shape)


def gathered(term: Term, positions: NDArray[np.intp]) -> Term:
    """The values at these places of the flattened term."""
    places = positions.ravel()
    if positions.ndim == 0:
        return element(flat(term), int(positions))
    if np.array_equal(places, np.arange(term.size)):
        return reshaped(term, positions.shape)
    if places.size == 0:
        raise Untranslatable("uses an empty array")
    vector, bounds = flat(term), [0, *(np.flatnonzero(np.diff(places) != 1) + 1).tolist(), places.size]
    if len(bounds) > 5:
        text = f"{vector.within(Binding.ATOM)}[{constant(places).text}]"
        return reshaped(made_of([vector], text, places.shape, term.kind), positions.shape)
    ends = [(int(places[first]), int(places[end - 1]) + 1) for first, end in itertools.pairwise(bounds)]
    pieces = [piece for first, end in ends for piece in _stretch(vector, first, end)]
    return reshaped(pieces[0] if len(pieces) == 1 else joined(pieces), positions.shape)


def picks_from(term: Term) -> Term:
    if term.size > LARGEST_PICKED_PARAMETER and SHEET.get().is_given(term):
        SHEET.get().better_constant |= term.uses
    return term


def indexed(term: Term, index: Term) -> Term:
    """`term[index]` for an index that is computed during the run."""
    if index.kind != Kind.INT or not term.shape or (index.shape and len(term.shape) > 1):
        raise Untranslatable("uses an index that is not one integer")
    text = f"{picks_from(term).within(Binding.ATOM)}[{index.text}]"
    return made_of([term, index], text, index.shape + term.shape[1:], term.kind, reach=term.reach, doubts=term.doubts)


def within_length(index: Term, length: int) -> Term:
    """As a position from the start. The run stops if there is none."""
    if index.kind == Kind.INT and index.choices is not None and index.choices <= length:
        return index
    return replace(indexed(constant(np.arange(length)), index), choices=length)
