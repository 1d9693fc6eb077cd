"""What the stand-in of an array holds. Views share their memory as NumPy's do."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from . import operations, shaping, terms
from .terms import Doubt, Term, Untranslatable


@dataclass(eq=False)
class Store:
    term: Term
    is_locked: bool = False  # it is a copy of what Python would share
    is_written: bool = False

    @property
    def store(self) -> "Store":
        return self

    def get(self) -> Term:
        return self.term

    def put(self, term: Term) -> None:
        if self.is_locked:
            raise Untranslatable("changes a part of a table or a list in place")
        terms.require_sure(self.term, Doubt.NARROW)
        self.term, self.is_written = replace(term, python=False), True


@dataclass(eq=False)
class Window:
    """The values at these positions of another."""

    base: "Memory"
    positions: NDArray[np.intp]

    @property
    def store(self) -> Store:
        return self.base.store

    def get(self) -> Term:
        return replace(shaping.gathered(self.base.get(), self.positions), python=False)

    def put(self, term: Term) -> None:
        self.base.put(operations.scattered(self.base.get(), self.positions, term))


@dataclass(eq=False)
class Row:
    """The row or element of another at an index that is computed during the run."""

    base: "Memory"
    index: Term

    @property
    def store(self) -> Store:
        return self.base.store

    def get(self) -> Term:
        return shaping.indexed(self.base.get(), self.index)

    def put(self, term: Term) -> None:
        whole = self.base.get()
        numbers = shaping.constant(np.arange(whole.shape[0]).reshape(-1, *[1] * (len(whole.shape) - 1)))
        is_chosen = operations.compared(numbers, "==", shaping.within_length(self.index, whole.shape[0]))
        self.base.put(operations.choice(is_chosen, shaping.broadcast(term, whole.shape[1:]), whole))


Memory = Store | Window | Row
