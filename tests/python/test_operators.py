"""What only Nengo's builder can build runs in Python, beside the device, with Nengo's values."""

import nengo
import numpy as np
import pytest
from beside_nengo import assert_like_nengo, ours
from nefsim.convert import convert
from nengo.builder import Builder, Signal
from nengo.builder.operator import ElementwiseInc, Reset


class Delta(nengo.learning_rules.LearningRuleType):
    modifies, probeable = "decoders", ("error", "delta")

    def __init__(self, source):
        super().__init__(size_in="post")
        self.source = source


def build_delta(model, delta, rule):
    error = model.sig[rule]["in"] = model.sig[rule]["error"] = Signal(shape=rule.size_in)
    pre = model.build(nengo.Lowpass(0.01), model.sig[rule.connection.pre_obj.neurons][delta.source])
    model.add_op(Reset(error))
    model.add_op(Reset(model.sig[rule]["delta"]))
    model.add_op(ElementwiseInc(error.reshape((-1, 1)), pre.reshape((1, -1)), model.sig[rule]["delta"]))


class Fading(nengo.synapses.Synapse):
    def make_state(self, shape_in, shape_out, dt, dtype=None, y0=None):
        return {}

    def make_step(self, shape_in, shape_out, dt, rng, state):
        return lambda t, x: x * rng.uniform(0.5, 1, shape_out)


class Rivals(nengo.RectifiedLinear):
    def step(self, dt, J, output):
        output[:] = np.maximum(J - 0.1 * J.mean(), 0)


def chain(source):
    """Two learning connections with neurons on the device between them, and no synapse."""
    layers = [nengo.Ensemble(8, 1) for _ in range(3)]
    nengo.Connection(nengo.Node(nengo.processes.WhiteSignal(0.1, 50)), layers[0])
    for pre, post in zip(layers, layers[1:], strict=False):
        link = nengo.Connection(pre, post, synapse=None, learning_rule_type=Delta(source))
        nengo.Connection(post, link.learning_rule, transform=-1e-8)
        nengo.Probe(link, "weights", sample_every=0.004)
        nengo.Probe(link.learning_rule, "error", synapse=0.003)
    nengo.Probe(layers[2].neurons, "input")
    return layers


@pytest.mark.parametrize("source", ["out", "voltage"])
def test_a_rule_with_its_own_operators(monkeypatch, source):
    def script(sim):
        sim.run_steps(5)
        sim.reset(seed=2)
        sim.run_steps(10)
        link = sim.model.toplevel.connections[1]
        sim.signals[sim.model.sig[link]["weights"]][:] *= 2
        sim.run_steps(20)
        assert sim.data[link].weights.shape == (1, 8)

    monkeypatch.setitem(Builder.builders, Delta, build_delta)
    assert_like_nengo(lambda: chain(source), script)
    with nengo.Network() as network:
        layers = chain(source)
    assert [each in convert(network).names for each in layers] == [source == "out"] * 2 + [True]


def test_own_synapses_and_neurons_go_with_anything():
    def fill():
        a, b, own = nengo.Ensemble(6, 1), nengo.Ensemble(5, 1), nengo.Ensemble(4, 1, neuron_type=Rivals())
        nengo.Connection(nengo.Node(nengo.processes.WhiteNoise()), a, transform=0.02)
        full = nengo.solvers.LstsqL2(weights=True)
        nengo.Probe(nengo.Connection(a, b, solver=full, synapse=Fading(seed=1)), "output", synapse=Fading(seed=2))
        for rule in (nengo.Oja(), nengo.BCM(1e-10, pre_synapse=Fading(seed=3), post_synapse=0.01)):
            nengo.Probe(nengo.Connection(b, own, solver=full, learning_rule_type=rule), "weights")
        nengo.Connection(a, own, learning_rule_type=nengo.Voja())
        nengo.Probe(own, "scaled_encoders")
        nengo.Probe(b.neurons, "voltage", synapse=Fading(seed=4))

    assert_like_nengo(fill)


def test_a_type_without_a_build_function_raises_nengos_error():
    with nengo.Network() as network:
        chain("out")
    with pytest.raises(nengo.exceptions.BuildError, match="Cannot build object of type 'Delta'"):
        ours(network)
