"""Networks that are wired neuron by neuron. The conformance cases have the meaning of each part."""

import copy
import shutil

import h5py
import numpy as np
import pytest
from spiking_networks import DT, TYPES, random_network, simulate

GPU = {"NEFSIM_KERNEL_STYLE": "gpu"}
EXACT = ("--precision", "float64")
PLASTIC = "learned/connections/plastic/"


def computed(path):
    found = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset) and name.startswith(("probes/", "learned/")):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(add)
    return found


def assert_alike(result, expected, tolerance=0):
    found = computed(result.path)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=tolerance, atol=tolerance, err_msg=name)


@pytest.fixture(scope="module")
def first(module_nefsim):
    return module_nefsim.run(random_network(0), *EXACT, "--save-build")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.gpu
def test_random_networks_follow_their_synapses_with_and_without_passes(nefsim, seed):
    model = random_network(seed)
    result = nefsim.run(model, *EXACT, "--save-build")
    assert 1000 < len(result.t("spikes")) < 12000
    np.testing.assert_allclose(result.data("v"), simulate(model, result), atol=1e-9)
    assert_alike(nefsim.run(model, *EXACT, "--no-optimize"), computed(result.path), 1e-9)


@pytest.mark.gpu
def test_rates_count_the_events(first):
    steps = np.round(first.t("spikes") / DT).astype(int) - 1
    counts = np.zeros((3, 145))
    np.add.at(counts, (steps // 70, first.read("probes/spikes/neuron")), 1)
    np.testing.assert_allclose(first.data("rates")[:, 2:], counts / [[0.07], [0.07], [0.06]])


def test_placement_keeps_its_promises(first):
    def pairs(name):
        return np.stack([first.read(f"build/connections/{name}/synapses/{part}") for part in ("row", "column")], 1)

    start = int(random_network(0)["connections"][1]["pre"].split("[")[1].split(":")[0])
    assert len(pairs("stored")) == 3000
    assert (pairs("stored")[:, 0] != pairs("stored")[:, 1] + start).all()
    assert len(np.unique(pairs("drawn"), axis=0)) == 4000
    assert np.bincount(pairs("drawn")[:, 1].astype(int)).tolist() == [40] * 100
    assert len(np.unique(pairs("chance"), axis=0)) == len(pairs("chance")) == pytest.approx(3000, abs=250)
    weights = first.read("build/connections/stored/synapses/weight")
    assert -0.08 < weights.min() < -0.079 < 0.099 < weights.max() < 0.1


@pytest.mark.gpu
def test_learned_synapses_are_listed_as_they_were_built(first):
    for part in ("row", "column", "delay"):
        assert np.array_equal(first.read(PLASTIC + part), first.read(f"build/connections/plastic/synapses/{part}"))
    start = first.read("build/connections/plastic/synapses/weight")
    learned = first.read(PLASTIC + "weight")
    assert np.abs(learned - start).mean() > 10 * np.abs(learned - first.data("entries")[-1]).mean()
    assert first.read(PLASTIC + "before").max() > 1


@pytest.mark.gpu
def test_a_checkpoint_holds_spikes_in_flight_and_moves_between_devices(nefsim, first):
    model, whole = nefsim.write(random_network(0)), computed(first.path)

    def in_parts(name, *environments):
        for steps, env in zip((61, 133, 200), environments, strict=True):
            nefsim("run", model, *EXACT, "-o", name, "--resume", "--keep-checkpoint", "--steps", steps, env=env)
        return nefsim.result(name)

    assert_alike(in_parts("cpu.h5", {}, {"POCL_MAX_PTHREAD_COUNT": 1}, {}), whole)
    assert_alike(in_parts("both.h5", {}, GPU, {}), whole, 1e-9)
    on_gpu = nefsim.run(model, *EXACT, "--prealloc", 7, env=GPU)
    assert_alike(in_parts("gpu.h5", GPU, GPU, GPU), computed(on_gpu.path))


@pytest.mark.gpu
def test_load_takes_weights_and_states_and_no_learning_keeps_the_weights(nefsim, first):
    loaded = nefsim.run(random_network(0), *EXACT, "--load", first.path, "--steps", 1)
    assert np.array_equal(loaded.read(PLASTIC + "before"), first.read(PLASTIC + "before"))
    frozen = nefsim.run(random_network(0), *EXACT, "--load", first.path, "--no-learning")
    for name in ("plastic", "decaying"):
        path = f"learned/connections/{name}/weight"
        assert np.array_equal(frozen.read(path), first.read(path))
    assert not np.array_equal(frozen.read(PLASTIC + "before"), first.read(PLASTIC + "before"))
    refusal = nefsim.run(random_network(0), "--load", first.path, "--seed", 5, code=2).process.stderr
    assert "'plastic'" in refusal
    assert "other pairs of neurons" in refusal


@pytest.mark.gpu
def test_a_sweep_gives_the_runs_one_by_one(nefsim, first):
    model = nefsim.write(random_network(0))
    nefsim("sweep", model, *EXACT, "--vary", "seed=[4, 0]", "-o", "sweep.h5")
    sweep = nefsim.result("sweep.h5")
    for name in ("probes/v/data", "probes/rates/data", PLASTIC + "weight", PLASTIC + "row"):
        np.testing.assert_allclose(sweep.read(name)[1], first.read(name), atol=1e-9)
    loaded = nefsim.run(model, *EXACT, "--load", "sweep.h5", "--load-run", 1, "--steps", 1)
    assert np.array_equal(loaded.read(PLASTIC + "before"), sweep.read(PLASTIC + "before")[1])


@pytest.mark.parametrize("env", [{}, GPU], ids=["cpu", "gpu"])
@pytest.mark.gpu
def test_a_burst_loses_no_spike_and_growing_weights_do_not_overflow(nefsim, env):
    size = 3000
    model = {
        "defaults": {"connection": {"synapse": None}},
        "types": {
            "Eager": {"kind": "neuron", "output": "(J > 0) / dt"},
            "Growing": {"kind": "learning_rule", "on_pre": ["w *= 1000"]},
        },
        "nodes": {"fixed": {"size_in": 4}, "grown": {"size_in": 1}},
        "ensembles": {"cells": {"n_neurons": size, "dimensions": 1, "gain": 1, "bias": 1, "neuron_type": "Eager"}},
        "connections": [
            {"pre": "cells.neurons", "post": "fixed", "transform": {"type": "Sparse", "fan_out": 50}, "delay": DT},
            {"name": "runaway", "pre": "cells.neurons[:2]", "post": "grown", "transform": [[1e-15, 2e-15]]},
        ],
        "probes": {name: {"target": name} for name in ("fixed", "grown")},
    }
    model["connections"][1]["learning_rule_type"] = "Growing"
    model["probes"]["spikes"] = {"target": "cells.neurons", "events": True}
    result = nefsim.run(model, "--steps", 10, env=env)
    assert len(result.t("spikes")) == 10 * size
    assert result.data("fixed").sum(axis=1) * DT == pytest.approx([0] + [50 * size] * 9, rel=1e-3)
    assert result.data("grown")[:, 0] == pytest.approx(3e-12 * 1000.0 ** np.arange(10), rel=1e-5)
    assert "in connection runaway" in nefsim.run(model, "--steps", 30, env=env, code=4).process.stderr


SMALL = {
    "defaults": {"connection": {"synapse": None}},
    "types": TYPES,
    "nodes": {"wave": {"output": "sin(t) * ones(4)"}, "sum": {"size_in": 4}},
    "ensembles": {"cells": {"n_neurons": 4, "dimensions": 1, "gain": 1, "bias": 0, "neuron_type": "Cell"}},
    "probes": {"sum": {"target": "sum"}},
}


def with_link(transform, **fields):
    transform = {"type": "Sparse", **transform} if isinstance(transform, dict) else transform
    return SMALL | {"connections": [{"pre": "cells.neurons", "post": "sum", "transform": transform, **fields}]}


def with_cell(**fields):
    model = copy.deepcopy(SMALL)
    model["types"]["Cell"] |= fields
    return model


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (with_cell(output="1"), 'types.Cell has both "spike" and "output"'),
        (with_cell(refractory=-1), "types.Cell.refractory must be at least 0"),
        (with_cell(state={"resting": 0}), 'cannot use the name "resting"'),
        (with_link({"fan_out": 5, "repeats": False}), "from cells.neurons to sum: fan_out is 5"),
        (with_link({"fan_in": 4, "repeats": False, "self": False}, post="cells.neurons", delay=1), "number 3"),
        (with_link({"fan_in": 1, "procedural": True}), "procedural cannot go with fan_in"),
        (with_link({"fan_in": 1, "init": "1 / row"}), "init is inf at row 0"),
        (with_link({"fan_in": 1}, delay=[0.001, 0.002]), "delay has 2 values, but there are 4 entries"),
        (with_link(1, delay="dt * row"), "delay differs between synapses, which needs a Sparse transform"),
        (with_link({"fan_in": 1}, post="cells.neurons", delay="dt * row"), "make every delay at least one step"),
        (with_link({"fan_in": 1}, learning_rule_type="Pairs"), "needs a post that spikes"),
        (with_link({"fan_in": 1}, learning_rule_type="RLS"), "RLS, which cannot go with a Sparse transform"),
        (with_link({"total": 1, "init": {"type": "Gaussian", "mean": 0, "std": 1, "low": 99}}), "leaves nothing"),
        (with_link(1, pre="cells.neurons.w"), 'has no "w"'),
    ],
)
def test_mistakes_are_named(nefsim, model, words):
    assert words in nefsim("check", nefsim.write(model), code=2).stderr


def test_a_spike_train_with_its_index_first_needs_columns(nefsim):
    nefsim.write("i;t\n0;0,002\n1;0,001\n", "spikes.csv")
    events = {"file": "spikes.csv"}
    model = {
        "nodes": {"train": {"output": {"type": "SpikeTrain", "events": events}, "size_out": 2}},
        "probes": {"train": {"target": "train"}},
    }
    assert '"columns" beside "file"' in nefsim.run(model, code=2).process.stderr
    events["columns"] = ["t", "i"]
    assert (nefsim.run(model, "--steps", 3).data("train") * DT).tolist() == [[0, 1], [1, 0], [0, 0]]


def test_what_cannot_be_procedural_is_stored_with_a_warning(nefsim):
    model = with_link({"fan_out": 2, "procedural": True}, pre="wave")
    assert "its synapses are stored" in nefsim("check", nefsim.write(model)).stderr


@pytest.mark.parametrize("placement", [{"total": 1e13}, {"probability": 1}])
def test_too_many_synapses_are_refused_with_advice(nefsim, placement):
    model = with_link(placement, post="cells.neurons", delay=DT)
    model["ensembles"] = {"cells": SMALL["ensembles"]["cells"] | {"n_neurons": 1_000_000}}
    model["probes"] = {"spikes": {"target": "cells.neurons", "events": True}}
    assert '"procedural": true' in nefsim.run(model, code=3, timeout=20).process.stderr
    assert '"procedural": true' in nefsim("check", nefsim.write(model), code=3, timeout=20).stderr


def test_a_reset_of_something_that_is_no_state_is_warned_of(nefsim):
    assert "assigns V, which is no state" in nefsim("check", nefsim.write(with_cell(reset=["V = 0"]))).stderr


def from_a_source(*connections):
    return {
        "duration": 0.05,
        "types": {"Count": {"kind": "learning_rule", "state": {"n": 0}, "on_pre": ["n += 1", "w = n"]}},
        "nodes": {"source": {"output": {"type": "PoissonSpikes", "rate": 300}, "size_out": 40}, "sum": {"size_in": 2}},
        "connections": [{"pre": "source", "synapse": None, "delay": 0.002, **each} for each in connections],
        "probes": {"sum": {"target": "sum"}},
    }


def test_tiny_weights_are_not_lost_beside_large_ones(nefsim):
    model = from_a_source(
        {"post": "sum[0]", "transform": {"type": "Sparse", "total": 1000, "init": 1}},
        {"post": "sum[1]", "transform": {"type": "Sparse", "total": 10, "init": 1e-12}},
    )
    expected = nefsim.run(model).data("sum")
    assert expected[:, 1].max() > 0
    np.testing.assert_allclose(nefsim.run(model, env=GPU).data("sum"), expected, rtol=1e-5)


@pytest.mark.gpu
def test_a_later_run_of_a_sweep_may_have_more_synapses(nefsim):
    link = {"name": "c", "post": "sum", "transform": {"type": "Sparse", "total": "n"}, "learning_rule_type": "Count"}
    model = nefsim.write(from_a_source(link) | {"parameters": {"n": 9}})
    nefsim("sweep", model, "--vary", "n=5,9", "-o", "sweep.h5")
    weights = nefsim.result("sweep.h5").read("learned/connections/c/weight")
    assert np.isfinite(weights).sum(axis=1).tolist() == [5, 9]
    assert weights[1].tolist() == nefsim.run(model).read("learned/connections/c/weight").tolist()


def test_a_sweep_that_has_saved_its_synapses_opens_and_merges(nefsim):
    link = {"name": "c", "post": "sum", "transform": {"type": "Sparse", "total": "n"}, "learning_rule_type": "Count"}
    model = nefsim.write(from_a_source(link) | {"parameters": {"n": 9}})
    for shard in 0, 1:
        nefsim("sweep", model, "--vary", "n=5,9", "--save-build", "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    nefsim("merge", "0.h5", "1.h5", "-o", "all.h5")
    assert "2 of 2 runs complete" in nefsim("show", "all.h5").stdout
    delays = nefsim.result("all.h5").read("build/connections/c/synapses/delay")
    np.testing.assert_array_equal(delays, [[2] * 5 + [np.nan] * 4, [2] * 9])


def test_negative_spikes_into_a_rule_are_explained(nefsim):
    link = {"pre": "cells.neurons", "post": "sum", "transform": {"type": "Sparse", "total": 9}}
    model = from_a_source(link | {"learning_rule_type": "Count"})
    signed = {"type": "RegularSpiking", "base_type": "Tanh"}
    model["ensembles"] = {"cells": {"n_neurons": 4, "dimensions": 1, "gain": 1, "bias": -2, "neuron_type": signed}}
    assert "cannot take negative spikes" in nefsim.run(model, code=4).process.stderr


def test_load_warns_that_a_matrix_has_kept_no_state(nefsim):
    model = from_a_source({"post": "sum", "transform": np.ones((2, 40)).tolist(), "learning_rule_type": "Count"})
    assert "first state" in nefsim.run(model, "--load", nefsim.run(model).path).process.stderr


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")
@pytest.mark.parametrize("style", ["cpu", "gpu"])
def test_oclgrind_finds_no_race_or_bad_access(nefsim, first, style):
    log = nefsim.folder / "oclgrind.log"
    oclgrind = ["oclgrind", "--data-races", "--uniform-writes", "--max-errors", 5, "--log", log]
    env = {"NEFSIM_KERNEL_STYLE": style, "NEFSIM_DEVICE": None}
    result = nefsim.run(random_network(0), *EXACT, "--steps", 15, under=oclgrind, env=env)
    assert log.read_text() == ""
    assert len(result.t("spikes")) > 50
    np.testing.assert_allclose(result.data("v"), first.data("v")[:15], atol=1e-9)
