"""Calls the functions that are marked as monitors, with the samples of their nodes' inputs."""

import time
from collections import deque
from typing import Any

from . import _core
from .convert.conversion import Array
from .interrupts import Uninterrupted


class Monitors:
    """For one run. `probes` has the name of each node's probe."""

    def __init__(self, probes: dict[Any, str], dt: float) -> None:
        self.seconds = dict.fromkeys(probes, 0.0)
        self._probes, self._dt = probes, dt
        self._steps = dict.fromkeys(probes, 0)
        self._unseen: dict[Any, deque[Array]] = {node: deque() for node in probes}

    def catch_up(self, run: _core.Run) -> None:
        """Step by step. If one raises an exception, the next call goes on from there."""
        if not self._probes:
            return
        with Uninterrupted() as ctrl_c:
            for node, unseen in self._unseen.items():
                unseen.extend(run.take_samples(self._probes[node]))
            while not ctrl_c.is_pending and (waiting := [node for node, unseen in self._unseen.items() if unseen]):
                node = min(waiting, key=self._steps.__getitem__)
                self._steps[node] += 1
                began, x = time.perf_counter(), self._unseen[node].popleft()
                node.output(self._steps[node] * self._dt, *[x] * (node.size_in > 0))
                self.seconds[node] += time.perf_counter() - began
