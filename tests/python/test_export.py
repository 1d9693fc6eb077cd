"""Exported networks give Nengo's values when the program runs them."""

import json

import numpy as np
import pytest
from command import run_model
from nefsim.exporting import export

nengo = pytest.importorskip("nengo")


class Triangular(nengo.dists.Distribution):
    def sample(self, n, d=None, rng=np.random):
        return rng.triangular(-0.9, 0, 0.9, size=(n,) if d is None else (n, d))


class Jittered(nengo.solvers.Solver):
    def __call__(self, activities, targets, rng=np.random):
        return np.linalg.lstsq(activities + rng.normal(0, 10, activities.shape), targets, rcond=None)[0], {}


class Whole(Jittered):
    compositional = False


class Renamed(nengo.Alpha):
    pass


def untranslatable(x):
    return np.sort(x)


def add_decoding(source):
    a = nengo.Ensemble(30, 2, radius=1.5, label="a.b[0]/{c}")
    own = nengo.Ensemble(20, 2, intercepts=Triangular(), label="a.b[0]/{c}", seed=4)
    own.neuron_type = nengo.LIF(initial_state={"voltage": Triangular()}, min_voltage=-1)
    wide = nengo.Ensemble(20, 30, neuron_type=nengo.RegularSpiking(nengo.Tanh()), label="description")
    for ensemble in (a, own, wide[3:5]):
        nengo.Connection(source, ensemble)
    points = np.random.RandomState(0).uniform(-1, 1, (40, 2))
    noisy = nengo.solvers.LstsqNoise()
    for pre, options in [
        (a, {"function": lambda x: [x[0] * x[1], max(x[0], 0)]}),
        (a[::-1], {"function": untranslatable, "transform": nengo.dists.Gaussian(0, 1), "solver": noisy}),
        (a, {"function": untranslatable, "eval_points": nengo.dists.Uniform(-1, 1), "solver": noisy}),
        (a, {"function": points**2, "eval_points": points, "synapse": Renamed(0.01)}),
        (a, {"eval_points": Triangular(), "transform": Triangular(), "scale_eval_points": False}),
        (own[[1, 1]], {"solver": Jittered(), "transform": [1, 2], "synapse": nengo.synapses.Triangle(0.005)}),
        (own, {"solver": nengo.solvers.LstsqL2(solver=nengo.utils.least_squares_solvers.Conjgrad())}),
        (wide[:2], {"solver": nengo.solvers.LstsqDrop(), "synapse": nengo.LinearFilter([1], [0.01, 1])}),
    ]:
        nengo.Probe(nengo.Connection(pre, nengo.Node(size_in=2), **options), "output")
    nengo.Connection(a, own, solver=Whole(weights=True), transform=0.5)
    nengo.Probe(own[1], solver=Jittered(), synapse=0.01)
    nengo.Probe(own.neurons[np.arange(20) % 3 == 0], "voltage", sample_every=0.004)
    return a


def add_learning(source, a):
    b = nengo.Ensemble(10, 2, gain=nengo.dists.Uniform(1, 2), bias=np.ones(10), neuron_type=nengo.AdaptiveLIF())
    decoded = nengo.Connection(a, b, learning_rule_type={"voja": nengo.Voja(), "pes": nengo.PES(1e-3, None)})
    rules = [nengo.BCM(post_synapse=None), nengo.Oja(pre_synapse=0.01)]
    full = nengo.Connection(a, b, solver=nengo.solvers.LstsqL2(weights=True), learning_rule_type=rules)
    nengo.Connection(source, decoded.learning_rule["pes"])
    nengo.Probe(decoded.learning_rule["voja"], "scaled_encoders")
    nengo.Probe(decoded, "weights")
    nengo.Probe(full.learning_rule[1], "delta")


def add_nodes(source):
    processes = nengo.processes
    image = nengo.Node(processes.PresentInput(np.arange(150).reshape(2, 5, 5, 3), 0.01))
    sparse = nengo.Sparse((2, 75), indices=[[0, 1], [1, 70], [0, 1]], init=nengo.dists.Uniform(0, 1))
    convolutions = [
        nengo.Convolution(2, (5, 5, 3), strides=(2, 2), init=Triangular()),
        nengo.ConvolutionTranspose(1, (3, 5, 5), channels_last=False),
    ]
    for transform in [sparse, *convolutions]:
        nengo.Probe(nengo.Connection(image, nengo.Node(size_in=transform.size_out), transform=transform))
    nengo.Probe(nengo.Node(processes.Piecewise({0.01: [1, 2], 0.03: [3, -1]}, interpolation="linear")))
    direct = nengo.Ensemble(1, 2, neuron_type=nengo.Direct())
    squared = nengo.Connection(source[1], direct[[0]], function=np.square)
    nengo.Connection(nengo.Node([0.5, 2]), direct)
    filtered = nengo.Node(nengo.Lowpass(0.01), size_in=1)
    nengo.Connection(direct, filtered, function=lambda x: x[0] * x[1])
    nengo.Probe(squared, "input")
    nengo.Probe(filtered)


def assert_same_as_nengo(network, path, duration, dt=0.001):
    names = export(network, path, duration=duration, dt=dt)
    found = run_model(path)
    with nengo.Simulator(network, progress_bar=False, optimize=False, model=nengo.builder.Model(dt)) as simulator:
        simulator.run(duration)
    for probe in network.all_probes:
        wanted = simulator.data[probe]
        assert wanted.any(), probe
        np.testing.assert_allclose(found[names[probe]], wanted, atol=1e-7 * np.abs(wanted).max(), err_msg=str(probe))
    return {probe: found[names[probe]] for probe in network.all_probes}


def test_every_kind_of_object(tmp_path):
    with nengo.Network(seed=3) as network:
        source = nengo.Node(nengo.processes.WhiteSignal(1, 20, seed=1), size_out=2)
        with nengo.Network(label="inner") as inner:
            inner.config[nengo.Connection].synapse = 0.002
            a = add_decoding(source)
        add_learning(source, a)
        add_nodes(source)
    assert_same_as_nengo(network, tmp_path / "model.json", 0.06)
    assert any((tmp_path / "model-arrays").glob("*.npy"))


def test_semantic_pointers(tmp_path):
    spa = pytest.importorskip("nengo_spa")
    vocabulary = spa.Vocabulary(16, strict=False, pointer_gen=np.random.RandomState(0))
    vocabulary.populate("A; B; C")
    with spa.Network(seed=1) as network:
        network.config[spa.Bind].neurons_per_dimension = 40
        cue = spa.Transcode(lambda t: "A" if t < 0.12 else "B", output_vocab=vocabulary)
        state, result = spa.State(vocabulary), spa.State(vocabulary)
        cue >> state
        with spa.ActionSelection():
            spa.ifmax(spa.dot(state, spa.sym.A), spa.sym.C >> result)
            spa.ifmax(spa.dot(state, spa.sym.B), state * cue >> result)
        probe = nengo.Probe(result.output, synapse=0.02)
    data = assert_same_as_nengo(network, tmp_path / "spa.json", 0.26, dt=0.002)[probe]
    assert data[59] @ vocabulary["C"].v > 0.6
    assert data[-1] @ vocabulary.parse("B * B").v > 0.6


def test_names_follow_labels(tmp_path):
    with nengo.Network() as network, nengo.Network(label="arm"):
        members = [nengo.Ensemble(5, 1, label=label) for label in ("x", "x", "a.b", None)]
    names = export(network, tmp_path / "model.json")
    assert [names[member] for member in members] == ["arm.x", "arm.x_2", "arm.a_b", "arm.ensemble_1"]
    assert "seed" in json.loads((tmp_path / "model.json").read_text())["networks"]["arm"]["ensembles"]["x"]


def test_python_parts_are_all_named_and_nothing_is_written(tmp_path):
    with nengo.Network() as network:
        nengo.Node(lambda t: np.random.rand(), label="dice")
        nengo.Node(nengo.processes.WhiteNoise(Triangular()), label="hiss")
    with pytest.raises(nengo.exceptions.BuildError, match=r"(?s)dice.*uses np.random.rand.*hiss.*WhiteNoise"):
        export(network, tmp_path / "model.json")
    assert not any(tmp_path.iterdir())


def test_what_cannot_work_is_refused_by_name(tmp_path):
    class Mine(nengo.learning_rules.LearningRuleType):
        modifies = "decoders"

    with nengo.Network() as network:
        a = nengo.Ensemble(5, 1)
        nengo.Connection(a, a, learning_rule_type=Mine(), label="loop")
    with pytest.raises(nengo.exceptions.BuildError, match="loop.*learning rule uses Mine"):
        export(network, tmp_path / "model.json")
    with nengo.Network() as other:
        nengo.Probe(a)
    with pytest.raises(nengo.exceptions.BuildError, match="is not in the model"):
        export(other, tmp_path / "model.json")


@pytest.mark.filterwarnings("ignore:.*already been built")
def test_what_was_added_twice_exists_once_with_nengos_seed(tmp_path):
    with nengo.Network(seed=2) as network:
        with nengo.Network(label="first") as first:
            a = nengo.Ensemble(5, 1, label="a")
            loop = nengo.Connection(a, a)
        with nengo.Network() as second:
            second.add(a)
            second.add(first)
    model = nengo.builder.Model()
    model.build(network)
    export(network, tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    assert document["networks"]["first"]["ensembles"]["a"]["seed"] == model.seeds[a]
    assert [connection["seed"] for connection in document["connections"]] == [model.seeds[loop]]


def test_a_clock_that_would_drift_in_float32_is_warned_of(tmp_path):
    clock = [0.0]

    def tick(t):
        clock[0] += 0.001
        return clock[0] > 0.5

    with nengo.Network() as network:
        nengo.Probe(nengo.Node(tick, size_out=1))
    with pytest.warns(UserWarning, match=r"(?s)--precision float64.*keeps time in clock"):
        export(network, tmp_path / "model.json")
