"""Neurons steer a cart in gusts of wind. The cart is a Python object that draws random numbers."""

from typing import Any

import nengo
import numpy as np


class Cart:
    def __init__(self) -> None:
        self.rng = np.random.RandomState(7)
        self.place = self.speed = 0.0

    def step(self, t: float, force: Any) -> tuple[float, float]:
        self.speed += 0.001 * (force[0] - self.speed + self.rng.normal(scale=5))
        self.place += 0.001 * self.speed
        return self.place, self.speed


def build() -> tuple[nengo.Network, float]:
    with nengo.Network(seed=7) as network:
        cart = nengo.Node(Cart().step, size_in=1, size_out=2)
        goal = nengo.Node(lambda t: 0.5 if t % 4 < 2 else -0.5)
        sense = nengo.Ensemble(200, 2, radius=1.5)
        nengo.Connection(cart, sense, synapse=None)
        nengo.Connection(goal, sense[0], transform=-1)
        nengo.Connection(sense, cart, transform=[[-12, -5]], synapse=0.01)
        nengo.Probe(cart)
    return network, 8
