"""Stand-ins for the vocabularies and semantic pointers of nengo_spa and nengo.spa."""

import functools
import operator
import re
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from . import operations, terms
from .memory import Store
from .terms import Untranslatable
from .values import Table, Value, is_traced, refusal, term_of

Note = Callable[[str, Any], None]  # gets each word that is not yet in its vocabulary

_PACKAGES = ("nengo_spa.", "nengo.spa.")


def _is(thing: Any, name: str) -> bool:
    return type(thing).__name__ == name and type(thing).__module__.startswith(_PACKAGES)


def _bind(vector: Any, other: Any) -> Any:
    both = [term_of(vector), term_of(other)]
    return Value(operations.call("cconv", both, terms.Kind.FLOAT, both[0].shape)) if both[1].shape else vector * other


class Pointer:
    """`original` is a real one. With `vector`, which is known only during the run, it gives just its kind."""

    # Here and in Vocabulary, the slots have names that `bytecode` forbids a function to use.
    __slots__ = ("_original", "_memory", "_stands_for")

    def __init__(self, original: Any, note_new: Note, vector: Value | None = None) -> None:
        self._original, self._stands_for, self._memory = original, note_new, None if vector is None else vector._term

    @property
    def v(self) -> Any:
        if self._memory is not None:
            return Value(Store(self._memory, is_locked=True))
        vector = np.array(self._original.v).view(Table)
        vector.setflags(write=False)
        return vector

    @property
    def vocab(self) -> "Vocabulary":
        return Vocabulary(self._original.vocab, self._stands_for)

    def _with(self, combine: Callable[..., Any], on_vectors: Callable[..., Any], *others: Any) -> "Pointer":
        """Even where vectors are combined, the real pointers say whether that is allowed."""
        others = tuple(self.vocab.parse(each.expr) if _is(each, "PointerSymbol") else each for each in others)
        if not all(
            isinstance(each, Pointer | int | float) or (isinstance(each, Value) and not each.shape) for each in others
        ):
            raise Untranslatable("combines a semantic pointer with something else")
        real = [
            each._original if isinstance(each, Pointer) else 1.0 if isinstance(each, Value) else each for each in others
        ]
        result, vectors = combine(self._original, *real), [getattr(each, "v", each) for each in (self, *others)]
        if not is_traced(vectors):
            return Pointer(result, self._stands_for)
        if type(getattr(result, "algebra", None)).__name__ != "HrrAlgebra":
            raise Untranslatable("computes with semantic pointers of another algebra than HRR")
        return Pointer(result, self._stands_for, on_vectors(*vectors))

    def dot(self, other: Any) -> Any:
        return self.v.dot(getattr(other, "v", other))

    __add__ = functools.partialmethod(_with, operator.add, operator.add)
    __sub__ = functools.partialmethod(_with, operator.sub, operator.sub)
    __neg__ = functools.partialmethod(_with, operator.neg, operator.neg)
    __mul__ = functools.partialmethod(_with, operator.mul, _bind)
    __rmul__ = functools.partialmethod(_with, lambda pointer, factor: factor * pointer, _bind)
    __invert__ = functools.partialmethod(_with, operator.invert, lambda vector: vector[-np.arange(len(vector))])
    __matmul__ = dot
    __eq__: Any = refusal("compares semantic pointers")
    __bool__ = __hash__ = __repr__ = refusal("uses a semantic pointer for more than its vector")


class Vocabulary:
    """It never changes a pointer that it has. One that it lacks depends on the order in which a run asks for such."""

    __slots__ = ("_original", "_stands_for")

    def __init__(self, original: Any, note_new: Note) -> None:
        self._original, self._stands_for = original, note_new

    @property
    def dimensions(self) -> int:
        return int(self._original.dimensions)

    def parse(self, text: str) -> Pointer:
        vocabulary = self._original
        if not re.fullmatch(r"([A-Z]\w*|[-+*~(). \d])*", text) or re.search(r"\w\s*\(|[A-Za-z_)]\w*\s*\.", text):
            raise Untranslatable(f"has a vocabulary parse {text!r}, which is more than arithmetic")
        known = getattr(vocabulary, "pointers", vocabulary)
        new = [word for word in re.findall(r"\b[A-Z]\w*", text) if word not in known]
        for word in new:
            self._stands_for(word, vocabulary)
        return Pointer(vocabulary.parse("0" if new else text), self._stands_for)

    __getitem__ = parse
    __iter__ = __bool__ = __repr__ = refusal("uses a vocabulary for more than its pointers")


def pointer_stand_in(thing: Any, note_new: Note) -> Any | None:
    if isinstance(thing, type) and (thing.__module__, thing.__name__) == (
        "nengo_spa.semantic_pointer",
        "SemanticPointer",
    ):

        def make(data: Any, vocab: Vocabulary) -> Pointer:
            return Pointer(thing(np.ones(len(data)), vocab._original), note_new, Value(term_of(data)))

        return make
    if _is(thing, "Vocabulary"):
        return Vocabulary(thing, note_new)
    if not type(thing).__module__.startswith("nengo_spa."):
        return None
    if _is(thing, "SemanticPointer"):
        return Pointer(thing, note_new)
    if _is(thing, "PointerSymbol") or _is(thing, "PointerSymbolFactory"):  # they hold only text
        return thing
    if not _is(thing, "SpArrayExtractor"):
        return None

    def extract(result: Any) -> Any:
        result = result.expr if _is(result, "PointerSymbol") else result
        result = Vocabulary(thing.vocab, note_new).parse(result) if isinstance(result, str) else result
        return result.v if isinstance(result, Pointer) else result

    return extract


def transcoded(function: Any) -> tuple[Any, Any] | None:
    """For the function of a Transcode's node: the user's own, and what turns its result into a vector."""
    if not isinstance(function, FunctionType) or not str(function.__module__).startswith(_PACKAGES):
        return None
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    return (
        (cells["fn"].cell_contents, cells["extractor"].cell_contents) if cells.keys() == {"extractor", "fn"} else None
    )


def remembering_texts(function: Any) -> Any:
    """A Transcode's function that parses each text only once. Any other as it is."""
    if (parts := transcoded(function)) is None:
        return function
    own, extract = parts

    @functools.lru_cache(maxsize=1024)
    def parsed(text: str) -> Any:
        return None if re.search(r"\w\s*\(", text) else extract(text)  # a call may give another vector each time

    def call(*arguments: Any) -> Any:
        result = own(*arguments)
        vector = parsed(result) if type(result) is str else None
        return extract(result) if vector is None else vector

    return call
