"""Keeps a translated function on the device in step with the variables that it uses."""

import math
import warnings
from typing import Any

import numpy as np

from . import _core
from .convert import Part
from .convert.conversion import Array
from .convert.placement import node_of, state_size
from .functions import Trace
from .functions.findings import LARGEST_COUNT
from .functions.terms import Kind

_VERSIONS = 1 << 20


class Unfit(Exception):
    """The variables have values that the device cannot take."""


class Exchange:
    """For a part with parameters or states, or a neuron type with parameters."""

    def __init__(self, trace: Trace, node: str, probe: str | None = None) -> None:
        self.trace, self.path, self.state_path = trace, f"nodes/{node}", probe and f"probes/{probe}"
        self._parameters: list[bytes] | None = None
        self._given: list[Any] = []
        self._states: list[Any] = []  # as they are in Python, and on the device
        self._load: list[Any] = []
        self._version = 0

    def follow(self, trace: Trace) -> None:
        """One with the same makings."""
        self.trace, self._parameters = trace, None

    def new_values(self) -> Array | None:
        """For the node with its parameters, if any has changed."""
        trace, is_new = self.trace, False
        parameters = [each.place.get() for each in trace.parameters]
        if (contents := [np.asarray(each).tobytes() for each in parameters]) != self._parameters:
            try:
                given = trace.given_values(parameters)
            except _core.Error:
                raise Unfit from None
            count = trace.signature.size_in * trace.signature.per_neuron
            self._given = [np.broadcast_to(each, count) if count else each.ravel() for each in given]
            self._parameters, is_new = contents, True
        if self.state_path:
            states: list[Any] = [each.read() for each in trace.states]
            if any(each is None for each in states):
                raise Unfit
            if not self._states or not all(map(np.array_equal, states, self._states)):
                self._version, self._states, is_new = self._version % _VERSIONS + 1, states, True
                self._load = [[self._version], *map(np.ravel, self._states)]
        return np.concatenate(self._given + self._load, dtype=float) if is_new else None

    def take_state(self, values: Array, is_single: bool) -> None:
        """Brings the objects up to date, but for what another thread has changed meanwhile."""
        start = 0
        for k, each in enumerate(self.trace.states):
            own = values[start : (start := start + math.prod(each.form.shape))].reshape(each.form.shape)
            if not np.array_equal(own, self._states[k]) and np.array_equal(each.read(), self._states[k]):  # type: ignore[arg-type]
                each.write(own)
                self.trace.note_written(each)
            self._states[k] = own
            if is_single and each.form.kind == Kind.INT and np.abs(own).max() > LARGEST_COUNT:
                warnings.warn(f"{each.place.name} is too large for float32: use the precision float64", stacklevel=2)


class Understudy:
    """Computes on the host what a part's node has computed on the device, for steps that are repeated."""

    def __init__(self, part: Part, trace: Trace) -> None:
        entry = node_of(part, trace)
        self.state = [np.zeros(state_size(trace)), np.zeros(())] if trace.states else []
        names = ["kept", "version"][: len(self.state)]
        variables = [("x", (entry["size_in"] or 1,)), *zip(names, map(np.shape, self.state), strict=True)]
        self._program = _core.Program(variables, entry.get("step", []), [entry["output"], *names], trace.tables)
        self.parameters: Any = [] if entry["size_in"] else [0.0]

    def __call__(self, t: float, x: Any = ()) -> Array:
        output, *self.state = self._program(t, [np.concatenate([x, self.parameters]), *self.state])
        return output
