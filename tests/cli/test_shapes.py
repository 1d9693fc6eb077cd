"""Each kernel that is chosen by a model's shape, against NumPy or against the kernel that it stands in for."""

import itertools
import json
import shutil

import numpy as np
import pytest
from long_runs import assert_close, assert_same_bits, computed

pytestmark = pytest.mark.gpu
KERNELS = "own"
STYLES = pytest.mark.parametrize("style", [None, "gpu"])
EXACT = ("--precision", "float64")
STEPS = 7
T = np.arange(1, STEPS + 1)[:, None] * 0.001


def tuned(style=None, **tuning):
    return {"NEFSIM_KERNEL_STYLE": style, "NEFSIM_TUNING": json.dumps(tuning)}


def gaussian(std):
    return {"type": "Gaussian", "mean": 0, "std": std}


def cconv(a, b):
    return np.fft.irfft(np.fft.rfft(a) * np.fft.rfft(b), len(a))


ITEMS = np.sin(np.outer(np.arange(50), np.arange(70)))
ALGEBRA = {
    "direct": (45, "cconv(x, x * x)", lambda x: cconv(x, x * x)),
    "by_fourier": (256, "cconv(x, cos(x))", lambda x: cconv(x, np.cos(x))),
    "padded": (200, "cconv(arange(200), x)", lambda x: cconv(np.arange(200), x)),
    "matrices": (70, "dot(max(dot(items, x), 0), items)", lambda x: np.maximum(ITEMS @ x, 0) @ ITEMS),
    "folds": (1013, "x / norm(x) + max(x)", lambda x: x / np.linalg.norm(x) + x.max()),
    "wide": (4200, "tanh(x) * x", lambda x: np.tanh(x) * x),
}


def algebra_model():
    model = {"parameters": {"items": ITEMS.tolist()}, "nodes": {}, "connections": [], "probes": {}}
    for name, (size, output, _) in ALGEBRA.items():
        model["nodes"] |= {
            f"u_{name}": {"output": f"sin(arange({size}) + 99 * t)"},
            name: {"size_in": size, "output": output},
        }
        model["connections"].append({"pre": f"u_{name}", "post": name, "synapse": None, "transform": 0.5})
        model["probes"][name] = {"target": name}
    return model


@STYLES
def test_large_expressions(nefsim, style):
    result = nefsim.run(algebra_model(), "--steps", STEPS, *EXACT, env=tuned(style, largest_direct_convolution=64))
    for name, (size, _, function) in ALGEBRA.items():
        expected = [function(x) for x in 0.5 * np.sin(np.arange(size) + 99 * T)]
        np.testing.assert_allclose(result.data(name), expected, rtol=1e-9, atol=1e-10, err_msg=name)


def test_large_expressions_keep_the_rules_of_small_ones(nefsim):
    """A NaN in the branch not taken does no harm, and terms of t alone are computed in float64."""
    phases = ["phase = linspace(1, 2, 42) * (t + 1e4)", "bound = cconv(x[:42], phase)"]
    model = {
        "nodes": {
            "u": {"output": "arange(300) - 1000 * t"},
            "branch": {
                "size_in": 300,
                "output": "cconv(x, sqrt(x)) + cconv(x[:64], sqrt(x[:64]))[0] if min(x) >= 0 else x",
            },
            "exact": {"size_in": 300, "state": {"unused": 0}, "step": phases, "output": ["sin(phase)", "bound"]},
            "joined": {"output": "[t, arange(20) / 4]"},
        },
        "connections": [{"pre": "u", "post": name, "synapse": None} for name in ("branch", "exact")],
        "probes": {name: {"target": name} for name in ("u", "branch", "exact", "joined")},
    }
    result = nefsim.run(model, "--steps", STEPS)
    assert np.array_equal(result.data("branch"), result.data("u"))
    np.testing.assert_allclose(result.data("exact")[:, :42], np.sin(np.linspace(1, 2, 42) * (T + 1e4)), atol=2e-7)
    np.testing.assert_allclose(result.data("joined")[-1], [STEPS / 1000, *np.arange(20) / 4], rtol=1e-7)


def test_a_fault_within_a_large_expression_names_its_node(nefsim):
    model = {
        "nodes": {"u": {"output": "arange(64) - 1000 * t"}, "bad": {"size_in": 64, "output": "cconv(sqrt(x), x)"}},
        "connections": [{"pre": "u", "post": "bad", "synapse": None}],
        "probes": {"bad": {"target": "bad"}},
    }
    assert "bad" in nefsim.run(model, code=4).process.stderr


# Channels, filters, groups, whether the channels are last, stride, and whether the input is spikes.
CONVOLUTIONS = [
    (2, 1, 1, False, 1, False),
    (2, 2, 2, True, 1, False),
    (3, 1, 1, True, 1, False),
    (3, 37, 1, False, 2, False),
    (9, 20, 1, True, 2, True),
    (12, 12, 12, True, 1, False),
    (4, 22, 2, True, 1, False),
]
SIDES = 5, 7


def kernel_for(channels, filters, groups):
    return np.random.default_rng(filters).normal(size=(3, 3, channels // groups, filters))


def convolved(image, kernel, groups, stride):
    rows, columns = ((side - 3) // stride + 1 for side in SIDES)
    out = np.zeros((rows, columns, groups, kernel.shape[3] // groups))
    for y, x in itertools.product(range(rows), range(columns)):
        patch = image[y * stride :, x * stride :][:3, :3].reshape(3, 3, groups, -1)
        out[y, x] = np.einsum("ijgc,ijcgf->gf", patch, kernel.reshape(*kernel.shape[:3], groups, -1))
    return out.reshape(rows, columns, -1)


def convolution_model():
    model = {"nodes": {}, "ensembles": {}, "connections": [], "probes": {}}
    for i, (channels, filters, groups, last, stride, spikes) in enumerate(CONVOLUTIONS):
        kernel, size = kernel_for(channels, filters, groups), np.prod(SIDES).item() * channels
        neurons = "SpikingRectifiedLinear" if spikes else "RectifiedLinear"
        model["ensembles"][f"in{i}"] = {
            "n_neurons": size,
            "dimensions": 1,
            "neuron_type": neurons,
            "gain": 1,
            "bias": f"200 + 190 * sin(arange({size}))",
        }
        model["nodes"][f"out{i}"] = {"size_in": convolved(np.zeros((*SIDES, channels)), kernel, groups, stride).size}
        shape = [*SIDES, channels] if last else [channels, *SIDES]
        transform = {
            "type": "Convolution",
            "n_filters": filters,
            "input_shape": shape,
            "init": kernel.tolist(),
            "groups": groups,
            "channels_last": last,
            "strides": [stride, stride],
        }
        model["connections"].append(
            {"pre": f"in{i}.neurons", "post": f"out{i}", "synapse": None, "transform": transform}
        )
        model["probes"] |= {f"in{i}": {"target": f"in{i}.neurons"}, f"out{i}": {"target": f"out{i}"}}
    return model


@STYLES
def test_convolutions(nefsim, style):
    result = nefsim.run(convolution_model(), "--steps", STEPS, *EXACT, env=tuned(style))
    for i, (channels, filters, groups, last, stride, _) in enumerate(CONVOLUTIONS):
        assert result.data(f"in{i}").any()
        for values, found in zip(result.data(f"in{i}"), result.data(f"out{i}"), strict=True):
            image = values.reshape(*SIDES, -1) if last else values.reshape(-1, *SIDES).transpose(1, 2, 0)
            expected = convolved(image, kernel_for(channels, filters, groups), groups, stride)
            np.testing.assert_allclose(found, (expected if last else expected.transpose(2, 0, 1)).ravel(), atol=1e-9)


def test_a_long_filter_needs_no_table_of_all_its_products(nefsim):
    size, taps = 20_000, 500
    kernel = np.cos(np.arange(taps))
    transform = {
        "type": "Convolution",
        "n_filters": 1,
        "input_shape": [size, 1],
        "kernel_size": [taps],
        "strides": [1],
        "init": kernel.reshape(-1, 1, 1).tolist(),
    }
    model = {
        "nodes": {"u": {"output": f"arange({size}) % 7 * t"}, "out": {"size_in": size - taps + 1}},
        "connections": [{"pre": "u", "post": "out", "synapse": None, "transform": transform}],
        "probes": {"out": {"target": "out"}},
    }
    result = nefsim.run(model, "--steps", 1, *EXACT)
    np.testing.assert_allclose(result.data("out")[0], np.correlate(np.arange(size) % 7 * 0.001, kernel), atol=1e-12)
    assert result.report["device_bytes"] < size * taps / 2


# Small equal ensembles, some of them inhibited, and matrices on rates and on spikes, all in one loop.
LOOP = {
    "duration": 0.02,
    "parameters": {"drive": 1},
    "defaults": {"ensemble": {"n_eval_points": 40}},
    "nodes": {"u": {"output": "drive * sin(arange(30) + 50 * t)"}},
    "networks": {"array": {"type": "EnsembleArray", "n_neurons": 27, "n_ensembles": 30}},
    "ensembles": {
        "rates": {"n_neurons": 150, "dimensions": 1, "neuron_type": "Tanh", "gain": 1, "bias": 0.1},
        "spikes": {"n_neurons": 70, "dimensions": 3, "noise": {"type": "WhiteNoise", "dist": gaussian(0.01)}},
    },
    "connections": [
        {"pre": "u", "post": "array.input"},
        {"for": {"i": "range(30)"}, "pre": "spikes[0]", "post": "array.{i}.neurons", "transform": [[-1]] * 27},
        {"pre": "array.output", "post": "rates.neurons", "transform": gaussian(0.1)},
        {"pre": "rates.neurons", "post": "rates.neurons", "transform": gaussian(1e-4)},
        {"pre": "rates.neurons", "post": "spikes", "transform": gaussian(1e-4)},
        {"pre": "spikes.neurons", "post": "rates.neurons", "transform": gaussian(1e-4), "synapse": 0.002},
        {"pre": "spikes", "post": "array.input[:3]"},
    ],
    "probes": {"array": {"target": "array.output"}, "rates": {"target": "rates.neurons"}},
}
BUNDLING = {"bundling_cost": 0, "fewest_bundled": 0, "local_phase_seconds": 1}


@pytest.fixture(scope="module")
def plain_loop(module_nefsim):
    return computed(module_nefsim.run(LOOP, *EXACT, "--no-optimize", env=tuned(largest_bundled=0)).path)


@STYLES
def test_bundled_ensembles_are_right_and_resume(nefsim, plain_loop, style):
    model, env = nefsim.write(LOOP), tuned(style, **BUNDLING)
    nefsim("plan", model, *EXACT, "--kernels", "kernels", env=env)
    assert any("bundled neurons" in file.read_text() for file in (nefsim.folder / "kernels").iterdir())
    whole = nefsim.run(model, *EXACT, env=env).path
    assert_close(whole, plain_loop)
    for words in ("--steps", 9, "--prealloc", 4), ():
        nefsim("run", model, *EXACT, "-o", "r.h5", "--resume", "--keep-checkpoint", *words, env=env)
    assert_same_bits(nefsim.folder / "r.h5", computed(whole))


def test_teams_without_shuffles_share_a_work_group(nefsim, plain_loop):
    model, env = nefsim.write(LOOP), tuned("gpu", launch_seconds=1, barrier_seconds=0)
    assert "in one work-group" in nefsim("plan", model, *EXACT, env=env).stdout
    assert_close(nefsim.run(model, *EXACT, env=env).path, plain_loop)


BATCHING = {"batch_gain": 1e3, "launch_seconds": 0, "launch_seconds_per_unit": 0, "group_cache_bytes": 0}


@STYLES
def test_runs_that_share_weights_get_their_own_values(nefsim, plain_loop, style):
    """The runs end one by one, and one has other weights than its neighbours."""
    rows = [(0.5, 0.003, 0), (1, 0.02, 0), (2, 0.011, 0), *[(3, 0.02, 0)] * 17, (1, 0.02, 5), (1, 0.02, 0)]
    table = "drive,duration,seed,noise_seed\n" + "".join(f"{drive},{end},{seed},1\n" for drive, end, seed in rows)
    sweep = ("sweep", nefsim.write(LOOP), "--table", nefsim.write(table, "t.csv"), *EXACT, "-o", "s.h5")
    report = json.loads(nefsim(*sweep, "--profile", "--json", env=tuned(style, **BATCHING)).stdout)
    assert "loop" not in [kernel["name"] for kernel in report["kernels"]]
    rates = nefsim.result("s.h5").data("rates")
    for run in 1, -1:
        np.testing.assert_allclose(rates[run], plain_loop["probes/rates/data"], rtol=1e-7, atol=1e-9)
    for run in 0, 2, -2:
        assert np.abs(rates[run, :3] - rates[1, :3]).max() > 1e-3
    assert all(np.array_equal(rates[3], other) for other in rates[4:20])


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")
@pytest.mark.parametrize(
    "model, words, tuning, kernels",
    [
        (algebra_model(), ["run"], {"largest_direct_convolution": 64}, "own"),
        (convolution_model(), ["run"], {}, "own"),
        (LOOP, ["run"], BUNDLING, "own"),
        (LOOP, ["run"], {"launch_seconds": 1}, "own"),
        (LOOP, ["sweep", "--vary", "drive=1,2,3"], BATCHING, "own"),
        (LOOP, ["run"], {}, "general"),
    ],
    ids=["algebra", "convolutions", "bundles", "teams", "batch", "general"],
)
def test_oclgrind_finds_no_race_or_bad_access(nefsim, model, words, tuning, kernels):
    log = nefsim.folder / "oclgrind.log"
    oclgrind = ["oclgrind", "--data-races", "--uniform-writes", "--max-errors", 5, "--log", log]
    env = tuned("gpu", **tuning) | {"NEFSIM_DEVICE": None, "NEFSIM_KERNELS": kernels}
    nefsim(*words, nefsim.write(model | {"duration": 0.002}), "-o", "r.h5", under=oclgrind, env=env)
    assert log.read_text() == ""
    assert "Oclgrind" in nefsim.result("r.h5").attrs["device"]
