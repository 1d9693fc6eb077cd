"""A hundred neurons add up two pulses."""

import nengo


def build() -> tuple[nengo.Network, float]:
    tau = 0.1
    with nengo.Network(seed=1) as network:
        pulses = nengo.Node(nengo.processes.Piecewise({0: 0, 0.3: 0.8, 1.1: 0, 1.8: -1.2, 2.6: 0}))
        memory = nengo.Ensemble(100, 1)
        nengo.Connection(pulses, memory, transform=tau, synapse=tau)
        nengo.Connection(memory, memory, synapse=tau)
        nengo.Probe(pulses)
        nengo.Probe(memory, synapse=0.01)
    return network, 4
