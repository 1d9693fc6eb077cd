"""A limit cycle at 2 Hz, with its spikes recorded."""

from typing import Any

import nengo
import numpy as np

TAU = 0.1
SPEED = 2 * np.pi * 2


def feedback(x: Any) -> Any:
    pull = 3 * (1 - x @ x)
    return x + TAU * np.array([pull * x[0] - SPEED * x[1], pull * x[1] + SPEED * x[0]])


def build() -> tuple[nengo.Network, float]:
    with nengo.Network(seed=2) as network:
        kick = nengo.Node(lambda t: [1, 0] if t < 0.05 else [0, 0])
        cycle = nengo.Ensemble(300, 2, radius=1.3)
        nengo.Connection(kick, cycle)
        nengo.Connection(cycle, cycle, function=feedback, synapse=TAU)
        nengo.Probe(cycle, synapse=0.02)
        nengo.Probe(cycle.neurons[:50])
    return network, 5
