"""Every model in models/ does what its description says."""

import numpy as np
import pytest
from conftest import ROOT

pytestmark = pytest.mark.gpu


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def mean_between(result, probe, start, end):
    t = result.t(probe)
    return result.data(probe)[(t > start) & (t <= end)].mean(axis=0)


def intervals(result, probe, neuron):
    return np.diff(result.t(probe)[result.read(f"probes/{probe}/neuron") == neuron])


@pytest.fixture
def example(nefsim):
    return lambda name, *arguments: nefsim.run(nefsim.examples / f"{name}.json", *arguments)


def test_every_example_is_tested_and_documented():
    manual = (ROOT / "docs/start/examples.md").read_text()
    for model in (ROOT / "models").glob("*.json"):
        assert f"test_{model.stem}" in globals()
        assert model.name in manual


def test_communication_channel(example):
    result = example("communication_channel")
    lag = 22  # steps: three synapses, and a step for each connection
    assert rms(result.data("received")[lag:] - result.data("sent")[:-lag]) < 0.04


def test_product(example):
    result = example("product")
    assert rms(result.data("exact")) > 0.4
    assert rms(result.data("product")[6:] - result.data("exact")[:-6]) < 0.05


def test_integrator(example):
    result = example("integrator")
    for start, value in [(0.1, 0), (0.7, 0.8), (1.5, 0.8), (2.1, -0.4), (2.9, -0.4)]:
        assert mean_between(result, "position", start, start + 0.1) == pytest.approx([value], abs=0.1)


@pytest.mark.parametrize("frequency", [2, 4])
def test_oscillator(example, frequency):
    x, y = example("oscillator", "--set", f"frequency={frequency}").data("state")[1000:].T
    angle = np.unwrap(np.arctan2(y, x))
    assert (angle[-1] - angle[0]) / (2 * np.pi) / 2 == pytest.approx(frequency, rel=0.1)
    assert np.hypot(x, y).mean() == pytest.approx(0.8, abs=0.15)


def test_lorenz(example):
    x, y, z = example("lorenz").data("state")[2000:].T
    assert np.count_nonzero(np.diff(np.sign(x[np.abs(x) > 5]))) >= 3, "it changes wings"
    # The exact equations give 7.9, 9.0 and 23.5.
    assert (x.std(), y.std(), z.mean() + 28) == pytest.approx((7.9, 9.0, 23.5), rel=0.3)


def test_circular_convolution(example):
    similarity = example("circular_convolution").data("similarity")[0]
    assert similarity[1] > 0.7
    assert np.delete(similarity, 1).max() < similarity[1] / 2


def test_action_selection(example):
    result = example("action_selection")
    for action in range(3):
        choice = mean_between(result, "choice", 0.5 * action + 0.2, 0.5 * action + 0.5)
        assert choice == pytest.approx(np.eye(3)[action], abs=0.2)


def test_learned_channel(example):
    trained = example("learned_channel")
    error = trained.data("error").mean(axis=1)
    assert len(error) == 6
    assert error[-1] < error[0] / 3
    tested = example("learned_channel", "--load", trained.path, "--no-learning", "-t", 1)
    assert tested.data("error").mean() < error[0] / 3
    assert np.array_equal(tested.read("learned/connections/channel"), trained.read("learned/connections/channel"))


def test_flowers(example):
    trained = example("flowers")
    tested = example("flowers", "--set", "testing=1", "--load", trained.path, "--no-learning")
    seen, held_out = (result.read("parameters/items").astype(int) for result in (trained, tested))
    assert (len(held_out), sorted([*seen, *held_out])) == (50, list(range(150)))
    is_right = tested.data("guess").argmax(axis=1) == held_out // 50
    assert tested.report["metrics"]["correct"] == pytest.approx(is_right.mean())
    assert is_right.mean() > 0.85


def test_associative_memory(example):
    result = example("associative_memory")
    for item in range(4):
        recalled = mean_between(result, "recalled", 0.25 * item + 0.1, 0.25 * item + 0.25)
        assert recalled == pytest.approx(np.eye(4)[item], abs=0.15)


@pytest.mark.parametrize(("cue", "answer"), [("BLUE", 3), ("CIRCLE", 0)])
def test_question(example, cue, answer):
    result = example("question", "--set", f"cue={cue}")
    assert result.report["neurons"] == 41130
    assert mean_between(result, "reply", 0, 0.9) == pytest.approx(np.zeros(4), abs=0.05)
    assert mean_between(result, "reply", 1.1, 1.5) == pytest.approx(np.eye(4)[answer], abs=0.35)
    assert mean_between(result, "held", 1.3, 1.5).min() > 0.25
    idle, reply, store = range(3)
    for start, rule in [(0.2, store), (0.55, store), (0.8, idle), (1.2, reply)]:
        assert mean_between(result, "chosen", start, start + 0.1) == pytest.approx(np.eye(3)[rule], abs=0.35)


def test_adaptive_exponential(example):
    result = example("adaptive_exponential")
    steady, mild, strong = (intervals(result, "spikes", cell) for cell in range(3))
    assert steady[-1] < 1.2 * steady[0]
    assert mild[-1] > 1.5 * mild[0]
    assert strong[-1] > 3 * strong[0]
    assert 0.1 < result.t("spikes").min() < result.t("spikes").max() < 0.61


def test_stdp(example):
    result = example("stdp")
    lags = np.array([-0.04, -0.02, -0.01, -0.005, 0.005, 0.01, 0.02, 0.04])
    pairings, rate, window = 10, 2e-7, 0.02
    expected = -np.sign(lags) * pairings * rate / window * np.exp(-np.abs(lags) / window)
    assert len(result.t("cell_spikes")) == pairings
    assert result.data("weights")[-1, 0] == pytest.approx(expected, rel=0.05)


def test_pendulum(example):
    miss = example("pendulum").data("miss")[:, 0]
    assert len(miss) == 4
    assert miss[-1] < miss[0] / 4


def test_decision(example):
    result = example("decision")
    evidence = np.abs(result.data("evidence")[:, 0])
    assert result.attrs["stopped"] == 1
    assert evidence[-1] >= 0.8 > evidence[:-1].max()
    assert result.data("choice").tolist() == [[1]]
    assert result.data("reaction_time")[0, 0] == pytest.approx(result.attrs["steps"] * 0.001)
    assert 0.2 < result.t("evidence")[-1] < 3


def test_balanced_network(example):
    result = example("balanced_network")
    rate = len(result.t("spikes")) / 2000 / 2
    assert 5 < rate < 20
    gaps = [intervals(result, "spikes", neuron) for neuron in range(200)]
    assert np.mean([gap.std() / gap.mean() for gap in gaps if len(gap) > 5]) > 0.6


def test_microcircuit(example):
    result = example("microcircuit", "-t", 0.5)
    sizes = np.round(0.1 * np.array([20683, 5834, 21915, 5479, 4850, 1065, 14395, 2948]))
    rates = [len(result.t(f"spikes_{i}")) / size / 0.4 for i, size in enumerate(sizes)]
    assert rates == pytest.approx([0.95, 3.0, 4.4, 5.9, 7.5, 8.6, 1.1, 7.8], rel=0.7)


def test_competitive_stdp(example):
    result = example("competitive_stdp")
    rate = result.data("rate")[:, 0]
    assert rate[0] > 100 > 50 > rate[-10:].mean() > 5
    counts = np.histogram(result.read("learned/connections/plastic/weight"), 10, (0, 0.01501))[0]
    assert min(counts[0], counts[-1]) > counts[3:-1].mean()
