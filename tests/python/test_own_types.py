"""Users' own processes, synapses and neuron types run in Python, and give Nengo's values."""

import nefsim
import numpy as np
import pytest
from beside_nengo import assert_like_nengo

nengo = pytest.importorskip("nengo")


class Walk(nengo.Process):
    def make_state(self, shape_in, shape_out, dt, dtype=None):
        return {"position": np.zeros(shape_out)}

    def make_step(self, shape_in, shape_out, dt, rng, state):
        def step(t):
            state["position"] += rng.normal(0, 0.1, shape_out)
            return state["position"]

        return step


class PeakHold(nengo.synapses.Synapse):
    def make_state(self, shape_in, shape_out, dt, dtype=None, y0=None):
        return {"peak": np.zeros(shape_out)}

    def make_step(self, shape_in, shape_out, dt, rng, state):
        return lambda t, x: np.maximum(0.9 * state["peak"], abs(x), out=state["peak"])


class Tiring(nengo.neurons.NeuronType):
    state = {"fatigue": nengo.dists.Uniform(0, 0.1)}

    def rates(self, x, gain, bias):
        return 50 * np.sqrt(np.maximum(self.current(x, gain, bias), 0))

    def step(self, dt, J, output, fatigue):
        output[:] = 50 * np.sqrt(np.maximum(J - fatigue, 0))
        fatigue += dt * (0.01 * output - fatigue)


def test_own_types_give_nengos_values():
    with nengo.Network(seed=2) as network:
        walk = nengo.Node(Walk(seed=1), size_out=2)
        cells = nengo.Ensemble(20, 2, neuron_type=Tiring(), noise=Walk(seed=2))
        out = nengo.Node(size_in=2)
        nengo.Connection(walk, cells, function=np.sort, synapse=None)
        loop = nengo.Connection(cells, cells, transform=0.5, synapse=PeakHold())
        learned = nengo.Connection(cells[1], out[0], function=np.square, learning_rule_type=nengo.PES())
        nengo.Connection(walk[0], learned.learning_rule)
        nengo.Probe(cells[0], synapse=PeakHold())
        nengo.Probe(cells.neurons[2:9], "fatigue")
        nengo.Probe(cells.neurons, "input")
        nengo.Probe(loop, "output")
        nengo.Probe(out)
    with nengo.Simulator(network, progress_bar=False, model=nengo.builder.Model()) as wanted:
        wanted.run(0.05)
    with nefsim.Simulator(network, progress_bar=False, precision="float64", if_python_code="none") as found:
        found.run(0.01)
        found.reset()
        found.run(0.05)
    for probe in network.probes:
        assert wanted.data[probe].any()
        np.testing.assert_allclose(found.data[probe], wanted.data[probe], atol=1e-8, err_msg=str(probe))
    np.testing.assert_allclose(found.data[cells].gain, wanted.data[cells].gain)


def test_a_faulty_network_raises_nengos_error_with_ours_as_its_cause():
    with nengo.Network() as network:
        nengo.Ensemble(5, 1, max_rates=nengo.dists.Uniform(600, 700), label="hasty")
    with pytest.raises(nengo.exceptions.ValidationError) as caught:
        nefsim.Simulator(network, progress_bar=False)
    assert "hasty.max_rates" in str(caught.value.__cause__)


@pytest.mark.parametrize(("optimize", "sizes"), [(True, [5, 7]), (False, [3, 4, 5])])
def test_equal_neuron_types_share_a_call_unless_one_waits_for_the_other(optimize, sizes):
    seen = []

    class Noting(Tiring):
        def step(self, dt, J, output, fatigue):
            seen.append(len(J))
            super().step(dt, J, output, fatigue)

    def fill():
        cells = [nengo.Ensemble(count, 1, neuron_type=Noting()) for count in (3, 4, 5)]
        nengo.Connection(nengo.Node(np.cos), cells[1])
        nengo.Connection(cells[1], cells[2], synapse=None)
        nengo.Connection(cells[2], cells[0])
        nengo.Probe(cells[1].neurons, "fatigue")
        for each in cells:
            nengo.Probe(each.neurons)

    assert_like_nengo(fill, optimize=optimize)
    assert sorted(seen[-len(sizes) :]) == sizes


class Adapting(nengo.AdaptiveLIF):
    """It calls Nengo's step, and has a number for all neurons and one for each."""

    def __init__(self):
        super().__init__()
        self.drive, self.offsets = 1.5, np.linspace(0, 1, 6)

    def step(self, dt, J, output, **state):
        with np.errstate(over="ignore"):
            super().step(dt, self.drive * J + self.offsets + 1e-3 * output, output, **state)


def test_plain_steps_run_on_the_device_and_follow_their_attributes():
    def outcome(simulator, **options):
        with nengo.Network(seed=2) as network:
            kinds = Adapting(), nengo.RegularSpiking(Tiring())
            cells = [nengo.Ensemble(6, 1, neuron_type=kind) for kind in (*kinds, kinds[0])]
            nengo.Connection(nengo.Node(np.cos), cells[0])
            nengo.Connection(cells[0], cells[1])
            nengo.Connection(
                cells[1].neurons, cells[2].neurons, transform=np.eye(6) / 1e3, learning_rule_type=nengo.Oja()
            )
            nengo.Probe(cells[1].neurons, "rate_out")
            nengo.Probe(cells[2].neurons, "adaptation")
            nengo.Probe(cells[2])
        with simulator(network, progress_bar=False, **options) as sim:
            sim.run_steps(30)
            kinds[0].drive, kinds[0].offsets[0] = 2, 9
            sim.signals[sim.model.sig[cells[1].neurons]["fatigue"]][:] = 0.3
            sim.run_steps(30)
        return np.hstack([sim.data[probe] for probe in network.probes])

    found = outcome(nefsim.Simulator, precision="float64", if_python_code="error")
    np.testing.assert_allclose(found, outcome(nengo.Simulator, optimize=False), atol=1e-8)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (lambda J, left: J - J.mean(), "each neuron by itself"),
        (lambda J, left: np.roll(J, 1), "each neuron by itself"),
        (lambda J, left: (left.__class__, J)[1], "__class__"),
        (
            lambda J, left: np.copyto(left, np.where(left <= 0, 0.034, left - 0.001)) or left <= 0,
            "other rates in float32",
        ),
    ],
)
def test_neurons_that_equations_would_get_wrong_stay_in_python(step, reason):
    class Own(nengo.RectifiedLinear):
        state = {"left": nengo.dists.Choice([0])}

        def step(self, dt, J, output, left):
            output[:] = step(J, left)

    with nengo.Network() as network:
        nengo.Ensemble(4, 1, neuron_type=Own())
    with pytest.raises(nengo.exceptions.BuildError, match=reason):
        nefsim.Simulator(network, precision="float32", if_python_code="error")


@pytest.mark.parametrize(("name", "dtype"), [("v", int), ("v", bool), ("s0_", float), ("last_", float)])
def test_a_neurons_state_keeps_its_type_and_may_have_any_name(name, dtype):
    class Own(nengo.LIF):
        state = {name: nengo.dists.Choice([0])}

        def make_state(self, n_neurons, rng=None, dtype=None, kind=dtype):
            return {name: np.zeros(n_neurons, kind)}

        def step(self, dt, J, output, **state):
            state[name][:] = state[name] * 0.5 + J / 3
            output[:] = state[name] * np.full(len(J), 1e3) + output / 2

    assert_like_nengo(lambda: nengo.Probe(nengo.Ensemble(5, 1, neuron_type=Own()).neurons))
