"""The basal ganglia and thalamus choose among five actions whose values rise and fall."""

import nengo
import numpy as np

ACTIONS = 5


def build() -> tuple[nengo.Network, float]:
    phases = np.linspace(0, 2 * np.pi, ACTIONS, endpoint=False)
    with nengo.Network(seed=5) as network:
        values = nengo.Node(lambda t: 0.5 + 0.4 * np.sin(3 * t - phases))
        ganglia = nengo.networks.BasalGanglia(ACTIONS)
        thalamus = nengo.networks.Thalamus(ACTIONS)
        nengo.Connection(values, ganglia.input, synapse=None)
        nengo.Connection(ganglia.output, thalamus.input)
        nengo.Probe(values)
        nengo.Probe(thalamus.output, synapse=0.01)
    return network, 3
