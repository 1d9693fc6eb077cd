"""Three spiking convolutional layers and a dense readout see ten images. The weights are random."""

import nengo
import numpy as np


def build() -> tuple[nengo.Network, float]:
    rng = np.random.RandomState(9)
    shape = 28, 28, 1
    with nengo.Network(seed=9) as network:
        defaults = network.config[nengo.Ensemble]
        defaults.neuron_type = nengo.SpikingRectifiedLinear(amplitude=0.01)
        defaults.gain, defaults.bias = nengo.dists.Choice([100]), nengo.dists.Choice([0])
        below = nengo.Node(nengo.processes.PresentInput(rng.rand(10, 784), 0.1))
        for filters, stride in (16, 1), (32, 2), (64, 2):
            weights = nengo.dists.Gaussian(0, (2 / (9 * shape[2])) ** 0.5)
            convolution = nengo.Convolution(filters, shape, strides=(stride, stride), init=weights)
            layer = nengo.Ensemble(convolution.size_out, 1)
            nengo.Connection(below, layer.neurons, transform=convolution)
            below, shape = layer.neurons, convolution.output_shape.shape
        classes = nengo.Node(size_in=10)
        nengo.Connection(below, classes, transform=rng.normal(0, 0.03, (10, below.size_out)))
        nengo.Probe(classes, synapse=0.01)
    return network, 1
