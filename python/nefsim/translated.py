"""Keeps a translated function on the device in step with the variables that it uses."""

import itertools
import math
import warnings
from typing import Any

import numpy as np

from . import _core
from .convert import Part
from .convert.conversion import Array
from .convert.placement import is_sampled, node_of
from .functions import Trace
from .functions.findings import LARGEST_COUNT
from .functions.terms import Kind
from .functions.variables import NONE

_VERSIONS = 1 << 20


class Unfit(Exception):
    """The variables have values that the device cannot take."""


class Exchange:
    """For a part with parameters or states, or a neuron type with parameters."""

    def __init__(self, trace: Trace, node: str, probe: str | None = None) -> None:
        self.trace, self.path, self.probe = trace, f"nodes/{node}", probe
        self.is_sampled = is_sampled(trace)
        self._parameters: list[Any] | None = None  # their contents, like those of the states below
        self._given: list[Any] = []
        self._states: list[Any] = []  # as they were when they last agreed with the device
        self._kept: Array = np.zeros(0)  # on the device
        self._load: list[Any] = []
        self._version = 0
        ends = itertools.accumulate((math.prod(each.form.shape) for each in trace.states), initial=0)
        self._stretches = [slice(*each) for each in itertools.pairwise(ends)]

    def follow(self, trace: Trace) -> None:
        """One with the same makings."""
        self.trace, self._parameters, self._states = trace, None, []

    def new_values(self) -> Array | None:
        """For the node with its parameters, if any has changed."""
        trace, is_new = self.trace, False
        if (contents := [each.contents() for each in trace.parameters]) != self._parameters:
            counts = [each.place.get() for each in trace.parameters if each.form.kind == Kind.INT]
            if any(np.abs(each).max() >= LARGEST_COUNT for each in counts):
                raise Unfit
            try:
                given = trace.given_values([each.place.get() for each in trace.parameters])
            except _core.Error:
                raise Unfit from None
            count = trace.signature.size_in * trace.signature.per_neuron
            self._given = [np.broadcast_to(each, count) if count else each.ravel() for each in given]
            self._parameters, is_new = contents, True
        if self.probe and (contents := [each.contents() for each in trace.states]) != self._states:
            states: list[Any] = [each.read() for each in trace.states]
            if any(each is None for each in states):
                raise Unfit
            self._version, self._states, is_new = self._version % _VERSIONS + 1, contents, True
            self._kept = np.concatenate(states, axis=None)
            self._load = [[self._version], self._kept]
        return np.concatenate(self._given + self._load, dtype=float) if is_new else None

    def take_state(self, kept: Array, is_single: bool) -> None:
        """Brings the objects up to date, but for what another thread has changed meanwhile."""
        for k, (each, stretch) in enumerate(zip(self.trace.states, self._stretches, strict=True)):
            own = kept[stretch]
            if own.tobytes() == self._kept[stretch].tobytes() or each.contents() != self._states[k]:
                continue
            each.write(own)
            self.trace.note_written(each)
            self._states[k] = each.contents()
            if is_single and each.form.kind == Kind.INT and own[0] != NONE and np.abs(own).max() > LARGEST_COUNT:
                warnings.warn(f"{each.place.name} is too large for float32: use the precision float64", stacklevel=2)
        self._kept = kept


class Understudy:
    """Computes on the host what a part's node has computed on the device, for steps that are repeated."""

    def __init__(self, part: Part, trace: Trace) -> None:
        entry = node_of(part, trace)
        self.state = [np.zeros(trace.state_size), np.zeros(())] if trace.states else []
        names = ["kept", "version"][: len(self.state)]
        variables = [("x", (entry["size_in"] or 1,)), *zip(names, map(np.shape, self.state), strict=True)]
        self._program = _core.Program(variables, entry.get("step", []), [entry["output"], *names], trace.tables)
        self.parameters: Any = [] if entry["size_in"] else [0.0]

    def __call__(self, t: float, x: Any = ()) -> Array:
        output, *self.state = self._program(t, [np.concatenate([x, self.parameters]), *self.state])
        return output
