"""A chain of four ensembles, whose end a Python node watches and logs."""

from typing import Any

import nengo
import numpy as np


def build() -> tuple[nengo.Network, float]:
    log = []

    def watch(t: float, x: Any) -> None:
        if np.linalg.norm(x) > 0.5:
            log.append((t, x.copy()))

    with nengo.Network(seed=10) as network:
        below = nengo.Node(lambda t: 0.5 * np.sin([2 * t, 5 * t, 11 * t]))
        for _ in range(4):
            layer = nengo.Ensemble(200, 3)
            nengo.Connection(below, layer)
            below = layer
        nengo.Connection(below, nengo.Node(watch, size_in=3, size_out=0), synapse=0.02)
    return network, 5
