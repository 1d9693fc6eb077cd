"""The product of two signals, beside the exact answer."""

import nengo
import numpy as np


def build() -> tuple[nengo.Network, float]:
    with nengo.Network(seed=3) as network:
        factors = nengo.Node(lambda t: [np.sin(3 * t), np.cos(7 * t)])
        left, right, product = (nengo.Ensemble(120, 1) for _ in range(3))
        pair = nengo.Ensemble(300, 2, radius=1.5)
        exact = nengo.Node(lambda t, x: x[0] * x[1], size_in=2)
        for i, factor in enumerate((left, right)):
            nengo.Connection(factors[i], factor)
            nengo.Connection(factor, pair[i])
        nengo.Connection(pair, product, function=np.prod)
        nengo.Connection(factors, exact)
        nengo.Probe(product, synapse=0.02)
        nengo.Probe(exact, synapse=0.02)
    return network, 3
