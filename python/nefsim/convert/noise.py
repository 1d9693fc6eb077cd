"""Noise that Python draws many steps at a time so that it has Nengo's samples."""

import os
from collections import deque
from typing import Any

import numpy as np
from nengo.builder.processes import SimProcess
from nengo.exceptions import BuildError

from .context import Context
from .conversion import Array, Json
from .kinds import type_name

_VALUES_AT_ONCE, _MOST_ROWS = 1 << 16, 1024
_MOST_MARKS = 256


class Draws:
    """The samples of a white noise. Any step can be asked for again."""

    def __init__(self, process: Any, size: int, dt: float, stream: np.random.RandomState) -> None:
        self._dist, self._size, self._stream = process.dist, size, process.get_rng(stream)
        self._scale = 1.0 / np.sqrt(dt) if process.scale else 1.0
        self._count = min(max(_VALUES_AT_ONCE // size, 1), _MOST_ROWS)
        self._next = 1
        self._start = self._next, self._stream.get_state()
        self._marks = deque([self._start], _MOST_MARKS)

    def _draw(self) -> Array:
        self._marks.append((self._next, self._stream.get_state()))
        self._next += self._count
        if type_name(self._dist) == "Gaussian" or (type_name(self._dist) == "Uniform" and not self._dist.integer):
            return np.asarray(self._dist.sample(self._count, self._size, rng=self._stream))  # as if row by row
        return np.array([self._dist.sample(1, self._size, rng=self._stream)[0] for _ in range(self._count)])

    def __call__(self, step: int) -> Array:
        """Those of some steps from this one on."""
        while step < self._next:
            self._next, state = self._marks.pop() if self._marks else self._start
            self._stream.set_state(state)
        while self._next <= step:
            rows = self._draw()
        return self._scale * rows[step - self._next :]


def is_noise(process: Any) -> bool:
    return type_name(process) in ("WhiteNoise", "FilteredNoise", "BrownNoise")


def is_drawn_for_ensembles() -> bool:
    """Only on request, since a device draws their many samples much faster."""
    choice = os.environ.get("NEFSIM_NOISE") or "device"
    if choice not in ("device", "nengo"):
        raise BuildError(f"NEFSIM_NOISE must be 'device' or 'nengo' (got {choice!r})")
    return choice == "nengo"


def add_noise(context: Context, name: str, entry: Json, owner: Any, process: Any) -> None:
    size, dt = entry["size_out"], context.dt
    if hasattr(process, "synapse"):
        entry.update(size_in=size, output=context.objects.typed(process.synapse))
        filtered, entry = name, {"size_in": 0, "size_out": size}
        name = context.add_node(f"{name} noise", entry)
        context.link(name, filtered)
    part = context.part(name, entry, owner, SimProcess, "noise", lambda stream: Draws(process, size, dt, stream))
    part.is_noise = True
    context.stream_users[owner] = part
