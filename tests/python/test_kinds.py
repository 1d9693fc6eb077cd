"""What counts as one of Nengo's types, and what becomes of the rest."""

import functools

import nengo
import numpy as np
import pytest
from beside_nengo import assert_like_nengo, ours
from nefsim.convert import convert
from nefsim.convert.kinds import forget_classes, type_name
from nengo.builder import Builder, Model, Signal
from nengo.builder.connection import build_connection
from nengo.builder.operator import Copy
from nengo.builder.processes import build_process
from nengo.exceptions import BuildError
from nengo.processes import BrownNoise, WhiteNoise


def subclass(base, **attributes):
    return type("Own", (base,), attributes)


def patched(thing, **attributes):
    vars(thing).update(attributes)
    return thing


class Weaker(nengo.LIF):
    def step(self, dt, J, output, **state):
        super().step(dt, J / 2, output, **state)


class Amplifying(nengo.Alpha):
    def __init__(self, tau):
        nengo.LinearFilter.__init__(self, [2], [tau, 1])
        self.tau = tau


class Doubled(nengo.LinearFilter):
    def _get_ss(self, dt):
        A, B, C, D = super()._get_ss(dt)
        return A, B, 2 * C, D


class Ones(nengo.solvers.NoSolver):
    def __call__(self, activities, targets, rng=None):
        return np.full((activities.shape[1], targets.shape[1]), len(activities) / 100), {}


@pytest.mark.parametrize(
    ("thing", "name"),
    [
        (subclass(nengo.PES, describe=lambda self: "mine", __repr__=lambda self: "mine")(), "PES"),
        (subclass(nengo.LIF, tau_rc=nengo.params.NumberParam("tau_rc", readonly=True))(), "LIF"),
        (subclass(nengo.Lowpass, filt=None)(0.01), "Lowpass"),
        (subclass(nengo.PES, __reduce__=None, __format__=None)(), "PES"),
        (subclass(nengo.PES, __getattribute__=lambda *given: object.__getattribute__(*given))(), None),
        (patched(nengo.LIF(), note="mine"), "LIF"),
        (nengo.RegularSpiking(nengo.Tanh()), "RegularSpiking"),
        (patched(nengo.PoissonSpiking(nengo.Tanh()), negative=False), None),
        (patched(nengo.LIF(), step=print), None),
        (subclass(nengo.Tanh, negative=False)(), None),
        (subclass(nengo.LIF, tau_rc=0.02)(), None),
        (subclass(nengo.dists.QuasirandomSequence, _phi=None)(), None),
        (subclass(nengo.Lowpass, OneX=None)(0.01), None),
        (subclass(nengo.Oja, modifies="decoders")(), None),
        (type("Mixed", (nengo.AdaptiveLIF, Weaker), {})(), None),
    ],
)
def test_only_what_adds_nothing_that_matters_is_built_in(thing, name):
    forget_classes()
    assert type_name(thing) == name


def test_changed_types_give_nengos_values(monkeypatch):
    monkeypatch.setitem(nengo.LIF.state, "voltage", nengo.dists.Choice([0.5]))
    monkeypatch.setattr(nengo.dists.Gaussian, "sample", lambda self, n, d=None, rng=None: np.full((n, d), 0.1))
    smoother = subclass(
        nengo.solvers.NnlsL2, _solve=lambda *given, sigma: nengo.solvers.NnlsL2._solve(*given, 5 * sigma)
    )

    def fill():
        source, cells = nengo.Node(WhiteNoise(scale=False)), nengo.Ensemble(10, 1)
        stuck = nengo.Ensemble(2, 1, neuron_type=patched(nengo.LIFRate(), step=lambda dt, J, output: output.fill(3)))
        nengo.Connection(source, cells)
        nengo.Probe(stuck.neurons)
        nengo.Probe(cells.neurons, "voltage")
        nengo.Probe(nengo.Node(BrownNoise(nengo.dists.Choice([[1.0]]), scale=False)))
        for solver in (smoother(), Ones()):
            nengo.Probe(cells, solver=solver)
        for synapse in (Amplifying(0.01), Doubled([1], [0.01, 1])):
            nengo.Probe(source, synapse=synapse)

    assert_like_nengo(fill)


def fill_with_every_kind():
    with nengo.Network():
        cells = nengo.Ensemble(5, 1)
        nengo.Connection(nengo.Node(WhiteNoise()), cells, transform=0.02)
        loop = nengo.Connection(cells, cells, learning_rule_type=nengo.PES(pre_synapse=nengo.Alpha(0.01)))
        nengo.Connection(cells, loop.learning_rule)
        nengo.Probe(cells, solver=nengo.solvers.Lstsq())


def every_kind():
    with nengo.Network() as network:
        fill_with_every_kind()
    return network


BUILT_KINDS = [
    *(nengo.Network, nengo.Node, nengo.Ensemble, nengo.Connection, nengo.Probe, nengo.Dense),
    *(nengo.transforms.NoTransform, nengo.PES, nengo.connection.LearningRule, nengo.LIFRate),
    *(nengo.neurons.NeuronType, nengo.Alpha, nengo.synapses.Synapse, nengo.Process, WhiteNoise),
    *(nengo.solvers.Solver, nengo.solvers.Lstsq),
]


@pytest.mark.parametrize("kind", [kind for kind in BUILT_KINDS if not issubclass(kind, nengo.neurons.NeuronType)])
def test_a_registered_build_function_is_run_by_nengo(monkeypatch, kind):
    own, calls = next(Builder.builders[each] for each in kind.__mro__ if each in Builder.builders), []
    monkeypatch.setitem(Builder.builders, kind, lambda *given, **named: calls.append(1) or own(*given, **named))
    assert_like_nengo(fill_with_every_kind, optimize=False)
    calls.clear()
    assert f"registered for {kind.__name__}" in str(convert(every_kind()).turns.members)
    ours_count = len(calls)
    calls.clear()
    Model().build(every_kind())
    assert ours_count == len(calls)


@pytest.mark.parametrize("kind", BUILT_KINDS)
def test_a_wrapper_of_nengos_build_function_is_allowed(monkeypatch, kind):
    own = next(Builder.builders[each] for each in kind.__mro__ if each in Builder.builders)
    monkeypatch.setitem(Builder.builders, kind, lambda *arguments, **keywords: own(*arguments, **keywords))
    network = every_kind()
    assert convert(network).turns is None


def test_build_functions_that_only_delegate_give_nengos_values(monkeypatch):
    cells, link, synapse, dense = map(subclass, (nengo.Ensemble, nengo.Connection, nengo.Lowpass, nengo.Dense))

    def build_cells(model, ensemble):
        Builder.builders[nengo.Ensemble](model, ensemble)

    def build_synapse(model, synapse, sig_in=None, sig_out=None, mode="set"):
        return build_process(model, synapse, sig_in, mode=mode, sig_out=sig_out)

    def build_dense(model, transform, sig_in, decoders=None, encoders=None, rng=np.random):
        return nengo.builder.transforms.build_dense(model, transform, sig_in, decoders, encoders, rng)

    monkeypatch.setitem(Builder.builders, cells, build_cells)
    monkeypatch.setitem(Builder.builders, link, lambda model, link: build_connection(model, conn=link))
    monkeypatch.setitem(Builder.builders, synapse, build_synapse)
    monkeypatch.setitem(Builder.builders, dense, build_dense)

    def fill():
        ensemble = cells(10, 1)
        link(nengo.Node(0.5), ensemble, synapse=synapse(0.01), transform=dense((1, 1), 2))
        nengo.Probe(ensemble)

    assert_like_nengo(fill)


@pytest.mark.parametrize(
    "function",
    [
        lambda *given, **named: None,
        lambda *given, **named: [build_process(*given, **named), build_process(*given, **named)],
        lambda *given, **named: build_process(*given),
        lambda *given, **named: build_connection(*given, **named),
        lambda *given, **named: [build_process(*given, **named), given[0].operators.pop()],
        lambda *given, **named: [np.random.seed(0), build_process(*given, **named)],
        lambda model, process, *given, **named: build_process(model, nengo.Alpha(1), *given, **named),
        lambda model, process, sig_in=None, sig_out=None, mode="set": build_process(model, process, sig_in, sig_out),
        lambda m, p, sig_in=None, sig_out=None, mode="inc": build_process(m, p, sig_in, sig_out, mode),
        lambda m, p, sig_in=None, sig_out=None, mode="set": build_process(m, p, sig_out, sig_in, mode),
    ],
)
def test_a_build_function_that_does_more_or_less_than_delegate_is_left_to_nengo(monkeypatch, function):
    monkeypatch.setitem(Builder.builders, nengo.Alpha, function)
    with pytest.raises(BuildError, match="registered for Alpha"):
        convert(every_kind(), frozen=True)


def build_as_in_old_tutorials(model, neuron_type, neurons):
    model.add_op(nengo.builder.neurons.SimNeurons(neuron_type, model.sig[neurons]["in"], model.sig[neurons]["out"]))


def test_build_functions_that_would_change_nothing_are_allowed(monkeypatch):
    plain = subclass(nengo.Ensemble)
    monkeypatch.setitem(Builder.builders, plain, Builder.builders[nengo.Ensemble])
    monkeypatch.setitem(Builder.builders, nengo.Izhikevich, print)
    monkeypatch.setitem(Builder.builders, nengo.Tanh, build_as_in_old_tutorials)
    with every_kind() as network:
        cells = plain(5, 1, neuron_type=nengo.Tanh())
    assert cells in convert(network).names
    monkeypatch.setitem(Builder.builders, nengo.LIF, build_as_in_old_tutorials)  # which would lack its state
    with pytest.raises(BuildError, match="registered for LIF"):
        convert(network, frozen=True)


def test_a_model_with_its_own_builder_or_operators_is_run_by_nengo():
    def outcome(simulator):
        np.random.seed(1)
        builder = subclass(Builder, build=classmethod(lambda _, *given, **named: Builder.build(*given, **named)))
        counted, network = Model(), every_kind()
        count = Signal(shape=1)
        counted.add_op(Copy(Signal(np.ones(1)), count, inc=True))
        found = []
        for model in (Model(builder=builder()), counted):
            with simulator(network, model=model, optimize=False) as sim:
                sim.run_steps(20)
                found += [sim.data[network.all_probes[0]], sim.signals[count] if model is counted else 0]
        return found

    for found, wanted in zip(
        outcome(ours), outcome(functools.partial(nengo.Simulator, progress_bar=False)), strict=True
    ):
        np.testing.assert_allclose(found, wanted)
