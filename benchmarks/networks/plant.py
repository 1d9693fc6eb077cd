"""1,000 neurons steer a plant. With `gusts` it draws random numbers, and so stays in Python."""

from typing import Any

import nengo
import numpy as np


def build(gusts: bool = False) -> tuple[nengo.Network, float]:
    position = [0.0]
    wind: Any = np.random.RandomState(0).normal if gusts else lambda: 1.0

    def move(t: float, x: Any) -> float:
        position[0] += 0.001 * (x[0] + wind())
        return 0.5 - position[0]

    with nengo.Network(seed=2) as network:
        node, control = nengo.Node(move, size_in=1), nengo.Ensemble(1000, 1)
        nengo.Connection(node, control)
        nengo.Connection(control, node)
        nengo.Probe(control, synapse=0.01)
    return network, 10
