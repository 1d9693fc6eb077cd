"""Runs a copy of a function on stand-ins, and writes down what it computes."""

import functools
import math
import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import shaping, terms
from .branches import explore
from .bytecode import Rebinding
from .findings import Findings, Retry
from .memory import Store
from .sandbox import Sandbox
from .terms import Doubt, Kind, Shape, Sheet, Term, Untranslatable
from .values import Value, term_of
from .variables import Form, Variable, form_of, overlap

MOST_QUICK_VALUES = 1024  # that can be compared in every step
_MOST_ATTEMPTS = 64
_NAME = re.compile(r"\b(?:[vp]\d+_|table_\w+)")
_OUTPUT = "output"

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Signature:
    has_time: bool  # f(t) or f(t, x), rather than f(x)
    size_in: int
    size_out: int
    per_neuron: bool = False  # it must treat each value of x by itself, and change none

    def arguments(self, t: Any, x: Any) -> list[Any]:
        return [t] * self.has_time + [x] * (self.size_in > 0)


@dataclass(frozen=True)
class Premises:
    """On which a function is translated."""

    rebinding: Rebinding
    trusted: bool = False  # what it reads is taken as it is now
    has_steps: bool = True  # it may have temporaries and states
    is_single: bool = False  # the run is in float32
    stores_in_literals: bool = False  # as in `Sheet`
    private: Collection[int] = ()  # as in `Findings`


def _result(returned: Any, signature: Signature) -> Term:
    if signature.size_out == 0:
        return shaping.constant(0)
    result = terms.without(terms.without(term_of(returned), Doubt.NARROW), Doubt.NUMBER)
    if result.size not in (1, signature.size_out) or (len(result.shape) == 2 and result.shape[0] > 1):
        raise Untranslatable(f"can return an array of shape {result.shape}")
    if result.size == signature.size_out == 1:
        return terms.require_whole(result if len(result.shape) < 2 else shaping.flat(result))
    return shaping.broadcast(result, (signature.size_out,))


class Trace:
    """What a function does: `steps`, and then `text` and `new_states`, from t, x, the `given` and the states."""

    def __init__(
        self,
        function: Callable[..., Any],
        signature: Signature,
        on: Premises,
        forms: dict[Hashable, Form],
        parameter_kinds: Collection[Kind] = (),
    ) -> None:
        self.signature = signature
        self.has_other_arrays = False  # since somebody last looked whether another function changes them
        constants: set[Hashable] = set()
        for _ in range(_MOST_ATTEMPTS):
            self.found = Findings(forms, parameter_kinds, constants, on.private)
            sheet = Sheet(on.has_steps, signature.size_in * signature.per_neuron, on.is_single, on.stores_in_literals)
            token = terms.SHEET.set(sheet)
            try:
                results = self._follow(function, on)
            except Retry:
                continue
            finally:
                terms.SHEET.reset(token)
            better = {key for key, each in self.found.parameters.items() if each.name in sheet.better_constant}
            if not better:
                break
            constants |= better
        else:
            raise Untranslatable("changes too many variables")
        self.found.require_no_aliases()
        self.parameters, self.states = list(self.found.parameters.values()), list(self.found.states.values())
        self.text = results[_OUTPUT].text
        self.new_states = [results[each.name].text if each.name in results else each.name for each in self.states]
        self._scaled = sheet.scaled
        self._write_out(sheet)

    def _follow(self, function: Callable[..., Any], on: Premises) -> dict[str, Term]:
        signature, found = self.signature, self.found
        self._uses: dict[str, set[str]] = {}  # by state: what goes into its values, unless they stay as they are

        def copy() -> tuple[Sandbox, Any]:
            sandbox = Sandbox(on.trusted, on.rebinding, found)
            return sandbox, sandbox.admit(function, getattr(function, "__name__", type(function).__name__))

        unchanging = None if found.forms or on.private else copy()

        def run() -> dict[str, Term]:
            sandbox, own = unchanging or copy()
            t = Value(Term("t", uses=frozenset("t"), python=True, choices=terms.UNBOUNDED))
            x = Value(Store(Term("x", (signature.size_in or 1,), uses=frozenset("x")), is_locked=signature.per_neuron))
            returned = own(*signature.arguments(t, x))
            states = sandbox.new_states()
            for name, term in states.items():
                self._uses.setdefault(name, set()).update(terms.require_whole(term).uses if term.text != name else ())
            return {_OUTPUT: _result(returned, signature), **states}

        return explore(run)

    def _write_out(self, sheet: Sheet) -> None:
        definitions = dict(sheet.definitions.values())
        shapes = {each.name: each.form.shape for each in self.parameters}
        shapes |= {name: term.shape for name, term in definitions.items() if sheet.is_given(term)}

        def needs(texts: list[str], ends: Collection[str]) -> tuple[set[str], list[str]]:
            names = {name for text in texts for name in _NAME.findall(text)}
            steps = []
            for name, term in reversed(definitions.items()):
                if name in names and name not in ends:
                    names.update(_NAME.findall(term.text))
                    steps.append(f"{name} = {term.text}")
            return names, steps[::-1]

        self.names, self.steps = needs([self.text, *self.new_states], shapes)
        self.given: dict[str, Shape] = {name: shape for name, shape in shapes.items() if name in self.names}
        names, self._derivation = needs(list(self.given), ())
        self.tables = {name: table for name, table in sheet.tables.items() if name in self.names}
        self._derivation_tables = {name: table for name, table in sheet.tables.items() if name in names}

    @property
    def makings(self) -> Hashable:
        """Equal for traces that the same node computes."""
        return self.text, *self.steps, *self.new_states, *self.given.items(), *(each.form.shape for each in self.states)

    @property
    def state_size(self) -> int:
        return sum(math.prod(each.form.shape) for each in self.states)

    @property
    def is_quick(self) -> bool:
        return self.found.largest_watched <= MOST_QUICK_VALUES

    def clock(self) -> str | None:
        """Names a state that runs on without the input. In float32, such a one would drift."""
        driven = {"x"}
        while more := {name for name, uses in self._uses.items() if uses & driven} - driven:
            driven |= more
        running = {"t", *self._uses}
        reals = [each for each in self.states if each.form.kind == Kind.FLOAT or each.name in self._scaled]
        reals = [each for each in reals if each.name not in driven]
        return next((each.place.name for each in reals if self._uses.get(each.name, set()) & running), None)

    def changed(self) -> str | None:
        """Names something that is no longer as the trace needs it."""
        for (_, name), is_same in self.found.watches.items():
            if not is_same():
                return name
        mutables, in_place = self.found.mutables, self.found.changed_in_place
        for each in self.states + self.parameters:
            thing = each.place.get()
            if (form := form_of(thing)) != each.form and not (
                each.place.key in self.found.states and each.form.holds(form)
            ):
                return each.place.name
            if mutables.get(each.place.key, thing) is not thing:
                mutables[each.place.key], self.has_other_arrays = thing, True
                if each.place.key in in_place or any(overlap(thing, mutables.get(key)) for key in in_place):
                    return each.place.name
        return None

    def note_written(self, state: Variable) -> None:
        """Its place may now have another object."""
        if state.place.key in self.found.mutables or state.form.shape:
            self.found.mutables[state.place.key] = state.place.get()

    @functools.cached_property
    def _derive(self) -> Callable[[float, list[Any]], list[Array]]:
        from .. import _core  # here, since marking functions and reading results need no OpenCL

        variables = [(each.name, each.form.shape) for each in self.parameters]
        return _core.Program(variables, self._derivation, list(self.given), self._derivation_tables)

    def given_values(self, parameters: list[Any]) -> list[Array]:
        if not self._derivation:
            named = zip(self.parameters, parameters, strict=True)
            return [np.array(value, float) for each, value in named if each.name in self.given]
        values = self._derive(0, parameters)
        return [
            each if each.shape == shape else np.broadcast_to(each, shape)
            for each, shape in zip(values, self.given.values(), strict=True)
        ]
