"""What a function reads and changes outside itself, as found on all its paths."""

import operator
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import operations, shaping, terms
from .branches import decide
from .memory import Store
from .stand_ins import sequence_like
from .terms import Doubt, Kind, Term, Untranslatable
from .values import Table, Value, term_of
from .variables import MUTABLES, NONE, Form, Place, Variable, form_of, overlap

LARGEST_PARAMETER = 1 << 14
LARGEST_STATE = 1 << 16
LARGEST_COUNT = 2.0**23  # an integer state is taken to be no larger, and an integer parameter must be smaller
CONSTANT = object()


class Retry(BaseException):
    """Something has turned out to be a state, or a wider one."""


def _traced_form(thing: Any) -> Form | None:
    if isinstance(thing, Value | Table):
        term = terms.require_sure(term_of(thing), Doubt.NARROW)
        return Form(terms.require_whole(terms.without(term, Doubt.NUMBER)).shape, term.kind, doubts=term.doubts)
    return None


def _is_none(state: Term) -> Term:
    first = shaping.element(shaping.flat(replace(state, kind=Kind.FLOAT)), 0)
    return operations.compared(first, "==", shaping.constant(NONE))


def _kept(state: Variable, new: Term) -> Term:
    if not new.uses and re.search(r"\b1 / 0(?![.\d])", new.text):
        raise Untranslatable(f"can make {state.place.name} infinite")
    if new.kind == Kind.INT and state.name in new.uses and new.reach >= 2 * LARGEST_COUNT:
        raise Untranslatable(f"can make {state.place.name} an integer that is too large for floats")
    return new


@dataclass(eq=False)
class Slot:
    """A place in the copy of a function."""

    place: Place
    first: Any
    look: Callable[[], Any]
    items: list[Any] | None = None  # that `first` had, if it is a sequence

    def is_changed(self) -> bool:
        return self.look() is not self.first or self.is_changed_in_place()

    def is_changed_in_place(self) -> bool:
        if self.items is not None:
            return len(self.first) != len(self.items) or not all(map(operator.is_, self.first, self.items))
        return isinstance(self.first, Value) and self.first._memory.store.is_written


@dataclass
class Findings:
    forms: dict[Hashable, Form]  # of the states, by their places. Later attempts go on with these
    parameter_kinds: Collection[Kind] = ()
    constants: Collection[Hashable] = ()  # places that are not to become parameters
    private: Collection[int] = ()  # the ids of lists, dicts and arrays that nothing else can reach

    parameters: dict[Hashable, Variable] = field(default_factory=dict)
    states: dict[Hashable, Variable] = field(default_factory=dict)
    # Whether each constant is still the same, by its place and its name.
    watches: dict[tuple[Hashable, str], Callable[[], bool]] = field(default_factory=dict)
    largest_watched: int = 0  # the most values that one of those compares
    places: set[Hashable] = field(default_factory=set)  # all that it uses
    mutables: dict[Hashable, Any] = field(default_factory=dict)  # the lists and arrays at those
    changed_in_place: set[Hashable] = field(default_factory=set)  # among those
    changeable: str | None = None  # the first thing that something else could see or change, as a reason
    obstacle: str | None = None  # why it must stay in Python, though all it does is known
    new_words: list[tuple[str, Any]] = field(default_factory=list)  # each with the vocabulary to which it adds that
    is_aliased: bool = False  # a state may be left as an array that is or was something else
    twin: str | None = None  # a state that may be left with an array or a list that another variable has too

    def variable(self, place: Place, thing: Any, is_changeable: bool) -> Any:
        """The stand-in for `thing` if it is a state or a parameter, and otherwise CONSTANT."""
        form = self.forms.get(place.key)
        if form is None and id(thing) in self.private and isinstance(thing, np.ndarray) and (form := form_of(thing)):
            self.forms[place.key] = form
        if form is not None:
            known, names = self.states, terms.SHEET.get().states
        elif is_changeable and not isinstance(thing, list | tuple) and (form := self._parameter_form(place, thing)):
            known, names = self.parameters, terms.SHEET.get().parameters
        else:
            return CONSTANT
        name = f"{'s' if known is self.states else 'p'}{len(known)}_"
        name = known.setdefault(place.key, Variable(name, place, form)).name
        names.add(name)
        python = known is self.parameters and type(thing) in (bool, int, float)
        if known is self.parameters and form == Form((), Kind.BOOL):  # Python's truths add up, and NumPy's do not
            self.watches[place.key, place.name] = lambda: type(place.get()) is type(thing)
        if type(thing) is deque:
            self.watches[place.key, place.name] = lambda: getattr(place.get(), "maxlen", None) == thing.maxlen
        reach = 1 if form.kind == Kind.BOOL else LARGEST_COUNT
        term = Term(name, form.shape, form.kind, uses=frozenset([name]), python=python, reach=reach)
        if form.item and form.sequence is None:  # also while a number or None is in the array's place
            self.mutables[place.key] = thing
        if form.is_optional and decide(_is_none(term)):
            return None
        if form.sequence is None:
            is_locked = isinstance(thing, np.ndarray) and not thing.flags.carray
            return Value(Store(replace(term, doubts=form.doubts), is_locked))
        self.mutables.update({(place.key, k): item for k, item in enumerate(thing) if isinstance(item, np.ndarray)})
        items = [
            replace(shaping.gathered(term, np.asarray(row)), doubts=form.doubts) for row in shaping.positions_of(term)
        ]
        return sequence_like(thing, [Value(Store(item, is_locked=True)) for item in items])

    def _parameter_form(self, place: Place, thing: Any) -> Form | None:
        form = form_of(thing) if self.parameter_kinds and place.key not in self.constants else None
        if form is None or form.sequence or form.kind not in self.parameter_kinds or np.size(thing) > LARGEST_PARAMETER:
            return None
        limit = LARGEST_COUNT if form.kind == Kind.INT else np.inf
        return form if np.all(np.abs(thing) < limit) else None

    def new_states(self, slots: list[Slot]) -> dict[str, Term]:
        """At the end of a path. Raises Retry if it has changed more than was known."""
        changed = [slot for slot in slots if slot.is_changed()]
        forms = {slot.place.key: self._widened(slot) for slot in changed}
        if not forms.items() <= self.forms.items():
            self.forms |= forms
            raise Retry
        ways = Counter(slot.place.key for slot in slots)
        for slot in changed:
            if ways[slot.place.key] > 1:
                raise Untranslatable(f"changes {slot.place.name}, and also reaches it through a dict")
            self.states[slot.place.key].is_rebound |= slot.first is not None and slot.look() is not slot.first
            if slot.is_changed_in_place():
                self.changed_in_place.add(slot.place.key)
        self._note_aliases(slots, changed)
        return {self.states[slot.place.key].name: self._packed(slot) for slot in changed}

    def _widened(self, slot: Slot) -> Form:
        place, now = slot.place, slot.look()
        first, new = form_of(place.get()), form_of(now, _traced_form)
        if slot.items is not None and isinstance(now, type(slot.first)) and len(now) != len(slot.items):
            raise Untranslatable(f"changes the length of {place.name}")
        if first is None or new is None:
            raise Untranslatable(f"changes {place.name}, which does not always hold numbers")
        form = self.forms.get(place.key, first).joined(new)
        if form is None:
            raise Untranslatable(f"changes the shape or the type of {place.name}")
        if getattr(now, "maxlen", None) != getattr(slot.first, "maxlen", None):
            raise Untranslatable(f"changes the length of {place.name}")
        if np.prod(form.shape) > LARGEST_STATE and not terms.SHEET.get().neurons:
            raise Untranslatable(f"changes {place.name}, which is too large")
        return form

    def _packed(self, slot: Slot) -> Term:
        state, now = self.states[slot.place.key], slot.look()
        form = state.form
        if now is None:
            return shaping.broadcast(shaping.constant(NONE), form.shape)
        if form.sequence is None:
            return shaping.broadcast(_kept(state, operations.cast(term_of(now), form.kind)), form.shape)
        # Most items of a delay line only move.
        old = Term(state.name, form.shape, form.kind, uses=frozenset([state.name]), reach=LARGEST_COUNT)
        rows = {id(item): row for row, item in enumerate(slot.items or ())}
        new = [item for item in now if id(item) not in rows]
        rows |= {id(item): form.shape[0] + k for k, item in enumerate(new)}
        whole = shaping.joined([old, *(shaping.broadcast(_kept(state, term_of(item)), form.item) for item in new)])
        places = shaping.positions_of(whole).reshape(-1, *form.item)[[rows[id(item)] for item in now]]
        return replace(shaping.gathered(whole, places), kind=form.kind)

    def _note_aliases(self, slots: list[Slot], changed: list[Slot]) -> None:
        def arrays(slot: Slot) -> list[Any]:
            held = slot.look() if slot.items is not None and slot in changed else [slot.look()]
            return [each for each in held if isinstance(each, Table) or (isinstance(each, Value) and each._term.shape)]

        def owner(array: Any) -> int:
            return id(array._memory.store if isinstance(array, Value) else array)

        owners = [owner(array) for slot in slots for array in arrays(slot)]
        held_alone = {owner(array) for slot in slots if slot.items is None for array in arrays(slot)}
        firsts = {owner(slot.first): slot for slot in slots if isinstance(slot.first, Value | Table)}
        for slot in changed:
            if isinstance(now := slot.look(), list | deque) and sum(other.look() is now for other in slots) > 1:
                self.twin = slot.place.name
            for array in arrays(slot):
                is_borrowed = array._memory.store.is_locked if isinstance(array, Value) else True
                is_twin = owners.count(owner(array)) > 1
                self.is_aliased |= is_twin or is_borrowed or firsts.get(owner(array), slot) is not slot
                is_held = is_twin if slot.items is None else owner(array) in held_alone
                if is_held and id(slot.place.get()) not in self.private:
                    self.twin = slot.place.name

    def require_no_aliases(self) -> None:
        """Each state has values of its own on the device, and only those come back, not the array that held them."""
        if self.twin:
            raise Untranslatable(f"can leave one array or list both in {self.twin} and in another variable")
        for key in self.changed_in_place:
            own = self.mutables.get(key)
            is_replaced = self.states[key].is_rebound and (type(own) in MUTABLES or self.forms[key].is_optional)
            if is_replaced and id(own) not in self.private:
                raise Untranslatable(f"both changes {self.states[key].place.name} in place and replaces it")
            is_shared = any(other != key and overlap(own, thing) for other, thing in self.mutables.items())
            if is_shared or (self.is_aliased and self.forms[key].sequence is None):
                raise Untranslatable(
                    f"changes {self.states[key].place.name} in place, and has arrays that share memory"
                )

    def disturbs(self, other: "Findings") -> bool:
        """Whether this function changes something that the other uses."""
        changed = [self.mutables[key] for key in self.changed_in_place if key in self.mutables]
        is_shared = any(overlap(own, thing) for own in changed for thing in other.mutables.values())
        return is_shared or not other.places.isdisjoint(self.states)
