"""PES learns to swap two signals, and is switched off for a test."""

import nengo
import numpy as np


def build() -> tuple[nengo.Network, float]:
    with nengo.Network(seed=4) as network:
        signal = nengo.Node(nengo.processes.WhiteSignal(20, high=4, rms=0.4, seed=1), size_out=2)
        source, guess, error = (nengo.Ensemble(150, 2) for _ in range(3))
        nengo.Connection(signal, source)
        learned = nengo.Connection(source, guess, function=lambda x: [0, 0], learning_rule_type=nengo.PES(2e-4))
        nengo.Connection(guess, error)
        nengo.Connection(source, error, transform=[[0, -1], [-1, 0]])
        nengo.Connection(error, learned.learning_rule)
        testing = nengo.Node(lambda t: float(t > 8))
        nengo.Connection(testing, error.neurons, transform=np.full((150, 1), -10))
        nengo.Probe(guess, synapse=0.02)
        nengo.Probe(learned, "weights", sample_every=0.5)
    return network, 10
