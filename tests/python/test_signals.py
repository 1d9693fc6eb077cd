"""`sim.signals` can be read and written between steps, as in Nengo."""

import contextlib
import itertools

import nengo
import numpy as np
import pytest
from beside_nengo import ours, theirs
from nengo.exceptions import SimulationError


class Mixing(nengo.LIF):
    def step(self, dt, J, output, voltage, refractory_time):
        super().step(dt, J + 0.1 * J.mean(), output, voltage, refractory_time)


def network():
    with nengo.Network(seed=4) as net:
        calls = itertools.count()
        net.level, net.python = nengo.Node([0.3]), nengo.Node(lambda t, x: x + next(calls) / 90, size_in=1, size_out=1)
        net.a, net.b, net.idle = nengo.Ensemble(12, 1), nengo.Ensemble(9, 2), nengo.Ensemble(4, 1)
        net.own, net.sink = nengo.Ensemble(5, 1, neuron_type=Mixing()), nengo.Node(size_in=2)
        net.scaled = nengo.Connection(net.level, net.python, transform=2)
        nengo.Connection(net.python, net.a)
        net.decoded = nengo.Connection(net.a, net.b[0], function=np.square, transform=-2)
        net.full = nengo.Connection(net.own, net.b[1], solver=nengo.solvers.LstsqL2(weights=True))
        net.learned = nengo.Connection(net.b, net.sink, learning_rule_type=nengo.PES(1e-3))
        nengo.Connection(net.sink, net.learned.learning_rule)
        net.probe = nengo.Probe(net.sink, synapse=0.01)
        nengo.Probe(net.a.neurons, "voltage")
    return net


def compare(script):
    found = []
    for simulator in (theirs, ours):
        with simulator(net := network(), optimize=simulator is ours) as sim:
            seen = script(sim, net, lambda thing, key, sim=sim: sim.signals[sim.model.sig[thing][key]])
        found.append([*seen, *(sim.data[probe] for probe in net.probes)])
    for k, (wanted, values) in enumerate(zip(*found, strict=True)):
        np.testing.assert_allclose(values, wanted, rtol=1e-6, atol=1e-9, strict=True, err_msg=f"outcome {k}")


def test_arrays_have_nengos_values_and_follow_the_run():
    def script(sim, net, signal):
        keys = [(each, key) for each in (net.python, net.a, net.b.neurons, net.sink) for key in ("in", "out")]
        keys += [(each.neurons, "voltage") for each in (net.a, net.idle, net.own)] + [(net.a.neurons, "bias")]
        keys += [(each, key) for each in (net.decoded, net.learned, net.full) for key in ("weights", "weighted")]
        keys += [(net.learned.learning_rule, key) for key in ("delta", "error", "activities")]
        keys += [(net.b, "encoders"), (net.probe, "in"), (net.scaled, "weights")]
        held = [signal(net.b.neurons, "voltage")]
        seen = [held[0].copy()]
        sim.run_steps(15)
        held += [signal(*key) for key in keys]
        seen += [each.copy() for each in held]
        sim.run_steps(10)
        seen += [each.copy() for each in held] + [sim.signals[sim.model.time].copy()]
        sim.reset()
        return seen + [each.copy() for each in held]

    compare(script)


def test_changes_act_on_the_next_step_and_a_lesion_outlasts_a_reset():
    def script(sim, net, signal):
        signal(net.a.neurons, "voltage")[:] = 0.5
        sim.run_steps(12)
        for thing, key in (
            (net.a, "encoders"),
            (net.b.neurons, "bias"),
            (net.decoded, "weights"),
            (net.full, "weights"),
        ):
            array = signal(thing, key)
            array.setflags(write=True)
            array[..., ::2] *= 0.5
        sim.run_steps(12)
        signal(net.learned, "weights")[0] = 1e-3
        signal(net.level, "out")[:] = -0.4
        signal(net.own.neurons, "voltage")[:] = 0.9
        sim.signals[sim.model.sig[net.idle.neurons]["refractory_time"]] = 0.1
        sim.run_steps(12)
        seen = [sim.data[net.probe], signal(net.idle.neurons, "refractory_time").copy()]
        sim.reset()
        sim.run_steps(20)
        return seen

    compare(script)


def test_what_the_device_cannot_take_is_refused():
    net = network()
    with net:
        nengo.Node(lambda t: t > 0.0035 and sim.signals[sim.model.sig[net.a.neurons]["voltage"]], size_out=0)
    with ours(net) as sim:
        sim.run_steps(2)
        with pytest.raises(SimulationError, match="only between steps"):
            sim.run_steps(2)
        sim.reset()
        sim.signals[sim.model.sig[net.decoded]["weighted"]][:] = 1
        with pytest.raises(SimulationError, match="weighted was changed"):
            sim.step()


def test_arrays_follow_a_run_that_a_node_breaks_off():
    def fail_once(t, x):
        if t > 0.0295 and not failed:
            failed.append(t)
            raise KeyError

    found = []
    for failed in [0], []:
        with network() as net:
            nengo.Connection(net.level, nengo.Node(fail_once, size_in=1, size_out=0))
        with ours(net) as sim:
            weights = sim.signals[sim.model.sig[net.learned]["weights"]]
            with contextlib.suppress(KeyError):
                sim.run_steps(29 if failed else 50)
            weights[0, 0] = 0
            sim.run_steps(5)
            found.append((sim.n_steps, weights.copy()))
    assert found[0][0] == found[1][0] == 34
    np.testing.assert_allclose(found[1][1], found[0][1], rtol=0.02)
