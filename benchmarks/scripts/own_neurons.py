"""32 ensembles of a neuron type written in Python carry a vector."""

from typing import Any

import nengo
import numpy as np


class CoarseLIF(nengo.LIF):  # type: ignore[misc]
    """As on a digital chip, the voltage has 256 levels and spikes fall on whole steps."""

    def step(self, dt: float, J: Any, output: Any, voltage: Any, refractory_time: Any) -> None:
        refractory_time -= dt
        moved = voltage + (J - voltage) * dt / self.tau_rc
        voltage[:] = np.where(refractory_time > 0, 0, np.round(256 * np.maximum(moved, 0)) / 256)
        fired = voltage > 1
        output[:] = fired / dt
        voltage[fired] = 0
        refractory_time[fired] = self.tau_ref + dt / 2


def build() -> tuple[nengo.Network, float]:
    with nengo.Network(seed=8) as network:
        waves = nengo.Node(lambda t: np.sin(t * np.arange(1, 33)))
        array = nengo.networks.EnsembleArray(80, 32, neuron_type=CoarseLIF())
        nengo.Connection(waves, array.input)
        nengo.Probe(array.output, synapse=0.01)
    return network, 2
