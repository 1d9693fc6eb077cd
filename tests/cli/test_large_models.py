"""Models large enough to be cut into tiles and partial sums, with ragged edges, against closed forms."""

import numpy as np
import pytest

pytestmark = pytest.mark.gpu
DT = 0.001
STEPS = 30


def wave(size):
    return f"sin(60 * t + arange({size}))"


def wave_values(size):
    return np.sin(60 * DT * np.arange(1, STEPS + 1)[:, None] + np.arange(size))


def later(values, steps=1):
    return np.concatenate([np.zeros_like(values[:steps]), values[:-steps]])


def gaussian(deviation):
    return {"type": "Gaussian", "mean": 0, "std": deviation}


def sparse(deviation):
    return {"type": "Sparse", "fan_in": 7, "init": gaussian(deviation)}


def cells(count, neuron_type, low, high):
    bias = f"linspace({low}, {high}, {count})"
    return {"n_neurons": count, "dimensions": 1, "gain": 1, "bias": bias, "neuron_type": neuron_type}


def link(name, pre, post, transform, **fields):
    return {"name": name, "pre": pre, "post": post, "transform": transform, "synapse": None, **fields}


def model(closed):
    """If `closed`, weak connections back to the start put the same operators inside a loop."""
    back = [link(f"from_{pre}", f"{pre}[0]", "wide[0]", 1e-30, synapse=0) for pre in ("out", "learned", "total")]
    return {
        "duration": STEPS * DT,
        "nodes": {
            "wave": {"output": wave(1031)},
            "wide": {"size_in": 1031},
            "tall": {"size_in": 517},
            "few": {"size_in": 3},
            "mixed": {"size_in": 1203},
            "out": {"size_in": 301},
            "learned": {"size_in": 37},
            "total": {"size_in": 1},
        },
        "ensembles": {
            "rates": {"n_neurons": 2003, "dimensions": 70, "neuron_type": "RectifiedLinear", "n_eval_points": 100},
            "signed": cells(1203, {"type": "RegularSpiking", "base_type": "Tanh"}, -2, 2),
            "bursts": cells(1203, {"type": "SpikingRectifiedLinear", "amplitude": 0.3}, 0, 3500),
        },
        "connections": [
            link("copy", "wave", "wide", None),
            link("to_tall", "wide", "tall", gaussian(0.1)),
            link("to_few", "wide", "few", gaussian(0.1)),
            link("encode", "tall[:70]", "rates", 0.1),
            link("drive", "wide", "signed.neurons[100:1131]", 1),
            link("mix_signed", "signed.neurons", "mixed", 1),
            link("mix_bursts", "bursts.neurons", "mixed", -1),
            link("dense_spikes", "signed.neurons", "out", gaussian(1e-3), delay=3 * DT),
            link("sparse_spikes", "signed.neurons", "out", sparse(1e-3)),
            link("sparse_bursts", "bursts.neurons", "out", sparse(1e-3), synapse=0),
            link("sparse_mixed", "mixed", "out", sparse(1e-3)),
            link(
                "pes",
                "rates.neurons",
                "learned",
                gaussian(1e-5),
                learning_rule_type={"type": "PES", "pre_synapse": None},
            ),
            link("error", "tall[100:137]", "pes.learning_rule", 1),
            {"for": {"i": "range(1000)"}, "pre": "wide[i]", "post": "total", "transform": "i / 1000", "synapse": None},
            *back * closed,
        ],
        "probes": {
            **{name: {"target": name} for name in ("tall", "few", "out", "learned", "total")},
            **{name: {"target": f"{name}.neurons"} for name in ("rates", "signed", "bursts")},
            "events": {"target": "bursts.neurons[5:]", "events": True},
            "rms": {"target": "rates.neurons", "reduce": "rms"},
        },
    }


@pytest.fixture(scope="module", params=[False, True], ids=["stages", "loop"])
def result(request, module_nefsim):
    return module_nefsim.run(model(request.param), "--precision", "float64", "--save-build", "--prealloc", 13)


def weights(result, name, shape=None):
    values = result.read(f"build/connections/{name}/weights")
    if shape is None:
        return values
    dense = np.zeros(shape)
    np.add.at(dense, tuple(result.read(f"build/connections/{name}/indices").astype(int).T), values)
    return dense


def assert_close(found, expected):
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10 * np.abs(expected).max())


def test_wide_matrices_and_long_sums(result):
    wide = wave_values(1031)
    assert_close(result.data("tall"), wide @ weights(result, "to_tall").T)
    assert_close(result.data("few"), wide @ weights(result, "to_few").T)
    assert_close(result.data("total")[:, 0], wide[:, :1000] @ np.arange(1000) / 1000)


def test_an_ensemble_of_many_neurons_and_dimensions(result):
    encoders, gain, bias = (result.read(f"build/ensembles/rates/{name}") for name in ("encoders", "gain", "bias"))
    rates = np.maximum(gain * (0.1 * result.data("tall")[:, :70] @ encoders.T) + bias, 0)
    assert_close(result.data("rates"), rates)
    assert_close(result.data("rms")[0], np.sqrt(np.mean(rates**2, axis=0)))


def test_negative_and_multiple_spikes_reach_their_targets(result):
    signed, bursts = result.data("signed"), result.data("bursts")
    assert signed.min() == -1 / DT and bursts.max() == pytest.approx(4 * 0.3 / DT)
    shape = (301, 1203)
    expected = later(signed @ weights(result, "dense_spikes").T, 3) + signed @ weights(result, "sparse_spikes", shape).T
    expected += later(bursts @ weights(result, "sparse_bursts", shape).T)
    expected += (signed - bursts) @ weights(result, "sparse_mixed", shape).T
    assert_close(result.data("out"), expected)
    counts = np.round(bursts[:, 5:] * DT / 0.3).astype(int)
    assert np.array_equal(result.read("probes/events/neuron"), np.repeat(np.indices(counts.shape)[1], counts.ravel()))


def test_a_large_matrix_learns(result):
    rates, errors = result.data("rates"), result.data("tall")[:, 100:137]
    matrix, outputs = weights(result, "pes"), []
    for step in range(STEPS):
        if step > 0:
            matrix = matrix - 1e-4 * DT / 2003 * np.outer(errors[step - 1], rates[step - 1])
        outputs.append(matrix @ rates[step])
    assert_close(result.data("learned"), np.array(outputs))
    assert_close(result.read("learned/connections/pes"), matrix)
