"""`nefsim run`: its reports, and what blocks of steps must not change."""

import os
import pty
import signal
import time

import h5py
import numpy as np
import pytest

DT = 0.001
BLOCKS = [(), ("--prealloc", 1), ("--prealloc", 7)]

CLOCK = {
    "duration": 0.1,
    "nodes": {"clock": {"output": ["t", "-t"]}},
    "probes": {
        "all": {"target": "clock"},
        "sparse": {"target": "clock[0]", "sample_every": 0.0025, "start": 0.004, "end": 0.02},
        "peak": {"target": "clock", "reduce": "max"},
        "trials": {"target": "clock[0]", "reduce": "mean", "every": 0.03},
        "never": {"target": "clock[0]", "reduce": "sum", "start": 1e6},
    },
}

LEARNER = {
    "duration": 0.2,
    "parameters": {"until": 9},
    "nodes": {"u": {"output": 0.5}, "error": {"size_in": 1}, "y": {"size_in": 1}},
    "ensembles": {"a": {"n_neurons": 30, "dimensions": 1}},
    "connections": [
        {"pre": "u", "post": "a"},
        {
            "name": "c",
            "pre": "a",
            "post": "y",
            "function": "0 * x",
            "learning_rule_type": {"type": "PES", "learning_rate": 0.001},
        },
        {"pre": "y", "post": "error"},
        {"pre": "u", "post": "error", "transform": -1},
        {"pre": "error", "post": "c.learning_rule"},
    ],
    "probes": {
        "y": {"target": "y"},
        "mean": {"target": "y", "reduce": "mean"},
        "raster": {"target": "a.neurons"},
        "spikes": {"target": "a.neurons", "events": True},
    },
    "stop": {"target": "y", "when": "t > until"},
}


def assert_same_probes(one, other):
    ones, others = one.probes(), other.probes()
    assert ones.keys() == others.keys()
    for name in ones:
        np.testing.assert_array_equal(ones[name], others[name], err_msg=name)
        np.testing.assert_array_equal(one.t(name), other.t(name), err_msg=name)


@pytest.mark.parametrize("blocks", BLOCKS)
@pytest.mark.gpu
def test_samples_and_metrics_have_their_times(nefsim, blocks):
    result = nefsim.run(CLOCK, *blocks)
    steps = {"all": range(1, 101), "sparse": [5, 8, 10, 13, 15, 18, 20], "peak": [100], "trials": [30, 60, 90, 100]}
    for name, kept in {**steps, "never": []}.items():
        assert result.t(name).tolist() == [step * DT for step in kept]
    np.testing.assert_allclose(result.data("all"), np.outer(result.t("all"), [1, -1]), rtol=1e-6)
    np.testing.assert_allclose(result.data("sparse")[:, 0], result.t("sparse"), rtol=1e-6)
    assert result.report["metrics"] == {
        "peak": pytest.approx([0.1, -0.001]),
        "trials": pytest.approx([0.0155, 0.0455, 0.0755, 0.0955], rel=1e-5),
        "never": None,
    }


def test_report(nefsim):
    result = nefsim.run(CLOCK, "--steps", "2e1", "--seed", 7)
    report = result.report
    assert (report["status"], report["steps"], report["precision"]) == ("complete", 20, "float32")
    assert report["output"] == str(result.path) and report["device"] == result.attrs["device"]
    assert report["us_per_step"] == pytest.approx(report["run_s"] / 20 * 1e6) and report["setup_s"] > 0
    assert (result.attrs["seed"], result.attrs["noise_seed"]) == (7, 8)
    assert result.attrs["command"].endswith("--steps 2e1 --seed 7")
    assert result.process.stderr.count("warning:") == 1  # of the probe that records nothing


def test_output_names(nefsim):
    model = nefsim.write(CLOCK, "clock.json")
    summary = nefsim("run", model).stdout
    assert "clock.h5: complete after 100 steps (0.1 s)" in summary and "[0.1, -0.001]" in summary
    assert nefsim("run", model, "-q").stdout == ""
    assert "--force" in nefsim("run", model, "-o", "clock.h5", "--steps", 3, code=2).stderr
    assert nefsim.result("clock.h5").attrs["steps"] == 100
    nefsim("run", model, "-o", "clock.h5", "--steps", 3, "--force")
    assert nefsim.result("clock.h5").attrs["steps"] == 3
    assert "absent" in nefsim("run", model, "-o", "absent/clock.h5", code=5).stderr
    assert sorted(path.name for path in nefsim.folder.iterdir()) == ["clock-2.h5", "clock.h5", "clock.json"]


def test_choosing_probes(nefsim):
    assert nefsim.run(CLOCK, "--probe", "all", "--probe", "peak").probes().keys() == {"all", "peak"}
    assert nefsim.run(CLOCK, "--metrics-only").probes().keys() == {"peak", "trials", "never"}


def test_profile(nefsim):
    fused = nefsim.run(LEARNER, "--profile")
    report = fused.report
    assert sum(report["phases"].values()) == pytest.approx(report["setup_s"] + report["run_s"])
    assert all(kernel["launches"] > 0 and kernel["seconds"] > 0 for kernel in report["kernels"])
    assert sum(kernel["flops"] for kernel in report["kernels"]) > 30 * 200
    assert_same_probes(fused, nefsim.run(LEARNER, "--profile=split"))
    text = nefsim("run", "--profile", nefsim.write(LEARNER)).stdout
    members = report["kernels"][0]["members"].split(", ")  # their order follows the times
    assert all(word in text for word in ("compile", "launches", "GFLOP/s", "GB/s", *members))


def test_profile_by_member(nefsim):
    inner = {
        "ensembles": {"big": {"n_neurons": 600, "dimensions": 1}, "small": {"n_neurons": 20, "dimensions": 1}},
        "nodes": {"out": {"size_in": 1}},
        "connections": [{"pre": "small", "post": "big"}, {"name": "link", "pre": "big", "post": "out"}],
    }
    model = {
        "duration": 0.1,
        "nodes": {"out": {"size_in": 1}},
        "networks": {"inner": inner, "array": {"type": "EnsembleArray", "n_neurons": 10, "n_ensembles": 3}},
        "connections": [{"pre": "inner.big", "post": "out"}, {"pre": "array.output", "post": "array.input"}],
        "probes": {"p": {"target": "out"}, "q": {"target": "array.output"}},
    }
    report = nefsim.run(model, "--profile=members").report
    lines = {line["name"]: line for line in report["members"]}
    top, below = ([line for line in lines.values() if line["depth"] == depth] for depth in (0, 1))
    assert list(lines)[:2] == ["inner", "inner.big"]
    assert {line["name"] for line in top} == {
        "inner",
        "array",
        "out",
        "p",
        "q",
        "inner.big->out",
        "array.output->array.input",
    }
    assert {line["name"] for line in below} == {
        f"inner.{name}" for name in ("big", "small", "out", "link", "small->big")
    }
    assert sum(line["step_share"] for line in top) == pytest.approx(1)
    for figure in ("step_share", "build_s", "device_bytes"):
        assert lines["inner"][figure] == pytest.approx(sum(line[figure] for line in below))
        assert lines["inner.big"][figure] > lines["inner.small"][figure] > 0
    assert (lines["p"]["probe_bytes"], lines["q"]["probe_bytes"]) == (400, 1200)
    assert any(kernel["members"].startswith("inner.big") for kernel in report["kernels"])
    assert "\n    inner.big " in nefsim("run", nefsim.write(model), "--profile=members").stdout
    assert "single run" in nefsim("sweep", nefsim.write(model), "--trials", 2, "--profile=members", code=2).stderr


def test_plain_mode_launches_at_every_step(nefsim):
    report = nefsim.run(CLOCK, "--no-optimize", "--profile").report
    kernels = report["kernels"]
    assert sum(kernel["seconds"] for kernel in kernels) <= report["run_s"], "though only some steps are timed"
    assert all(kernel["launches"] % 100 == 0 and kernel["seconds"] > 0 for kernel in kernels)


@pytest.mark.parametrize("blocks", BLOCKS)
@pytest.mark.parametrize("style", ["cpu", "gpu"])
@pytest.mark.gpu
def test_stop_equals_a_run_of_that_length(nefsim, blocks, style):
    env = {"NEFSIM_KERNEL_STYLE": style}
    stopped = nefsim.run(LEARNER, "--set", "until=0.1235", *blocks, env=env)
    short = nefsim.run(LEARNER, "--steps", 124, env=env)
    assert [stopped.attrs[key] for key in ("status", "stopped", "steps")] == ["complete", 1, 124]
    assert stopped.report["stopped"] and not short.report["stopped"]
    assert_same_probes(stopped, short)
    np.testing.assert_array_equal(stopped.read("learned/connections/c"), short.read("learned/connections/c"))


@pytest.mark.gpu
def test_events_are_the_raster_in_order(nefsim):
    result = nefsim.run(LEARNER)
    steps, neurons = np.nonzero(result.data("raster"))
    assert len(steps) > 100
    np.testing.assert_array_equal(result.read("probes/spikes/neuron"), neurons)
    np.testing.assert_array_equal(result.t("spikes"), (steps + 1) * DT)


@pytest.mark.gpu
def test_no_event_is_lost_in_a_burst(nefsim):
    cells = {"n_neurons": 3000, "dimensions": 1, "neuron_type": "SpikingRectifiedLinear", "gain": 1, "bias": 0}
    model = {
        "duration": 0.3,
        "nodes": {"drive": {"output": "(t > 0.2005) * 2000 * ones(3000)"}},
        "ensembles": {"a": cells},
        "connections": [{"pre": "drive", "post": "a.neurons", "synapse": None}],
        "probes": {"spikes": {"target": "a.neurons", "events": True}, "sum": {"target": "a.neurons", "reduce": "sum"}},
    }
    result = nefsim.run(model)
    neurons = result.read("probes/spikes/neuron")
    np.testing.assert_array_equal(np.bincount(neurons), np.round(result.data("sum")[0] * DT))
    assert len(neurons) > 590_000 and (np.lexsort((neurons, result.t("spikes"))) == np.arange(len(neurons))).all()


def test_train_once_and_test_later(nefsim):
    trained = nefsim.run(LEARNER, "-t", 1)
    tested = nefsim.run(LEARNER, "--load", trained.path, "--no-learning", "--save-build")
    assert tested.report["metrics"]["mean"] == pytest.approx(0.5, abs=0.1)
    np.testing.assert_array_equal(tested.read("learned/connections/c"), trained.read("learned/connections/c"))
    assert tested.read("build/ensembles/a/encoders").shape == (30, 1)
    assert nefsim.run(LEARNER, "--no-learning").report["metrics"]["mean"] == 0
    refused = nefsim.run(LEARNER, "--load", trained.path, "--set", "ensembles.a.n_neurons=31", code=2)
    assert "1 x 30" in refused.process.stderr and not refused.path.exists()


@pytest.mark.parametrize("blocks", BLOCKS)
@pytest.mark.parametrize(
    "output, message", [("sqrt(0.0505 - t)", "NaN or infinite"), ("[1, 2][2 * (t > 0.0505)]", "out of range")]
)
@pytest.mark.gpu
def test_fault_names_member_and_time_and_keeps_earlier_samples(nefsim, blocks, output, message):
    probes = {"p": {"target": "faulty"}, "parts": {"target": "faulty", "reduce": "sum", "every": 0.02}}
    result = nefsim.run({"nodes": {"faulty": {"output": output}}, "probes": probes}, "-q", *blocks, code=4)
    assert all(words in result.process.stderr for words in ("node faulty", message, "t = 0.051 s"))
    assert result.report["status"] == result.attrs["status"] == "failed" and result.attrs["steps"] == 50
    assert len(result.t("p")) == 50 and np.isfinite(result.data("p")).all()
    np.testing.assert_allclose(result.data("parts")[:, 0], result.data("p")[:40].reshape(2, 20).sum(1), rtol=1e-5)


def test_noise_without_spread_is_its_mean(nefsim):
    dists = {"Gaussian": {"mean": 0.25, "std": 0}, "Exponential": {"scale": 0, "shift": 0.25}}
    nodes = {
        name: {"output": {"type": "WhiteNoise", "dist": {"type": name, **fields}, "scale": False}}
        for name, fields in dists.items()
    }
    result = nefsim.run({"nodes": nodes, "probes": {name: {"target": name} for name in dists}}, "--steps", 5)
    for name in dists:
        assert set(result.data(name).flat) == {0.25}


@pytest.mark.gpu
def test_a_neuron_whose_state_diverges_does_not_just_fall_silent(nefsim):
    unstable = {"type": "Izhikevich", "tau_recovery": 50}
    cells = {"n_neurons": 3, "dimensions": 1, "gain": 1, "bias": 5, "neuron_type": unstable}
    result = nefsim.run({"ensembles": {"cells": cells}, "probes": {"p": {"target": "cells.neurons"}}}, "-q", code=4)
    assert "ensemble cells, a value became NaN or infinite" in result.process.stderr


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr and process.stderr.read()
        time.sleep(0.01)


def has_steps(path):
    if not path.exists():
        return False
    with h5py.File(path) as file:
        return file.attrs["steps"] > 100


ENDLESS = ("--steps", "1e12", "--probe", "sparse", "--probe", "peak", "-o", "long.h5")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_leaves_a_readable_result(nefsim, number):
    result = nefsim.result("long.h5")
    with nefsim.start("run", nefsim.write(CLOCK), *ENDLESS) as process:
        try:
            wait_until(lambda: has_steps(result.path), process)
            process.send_signal(number)
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
    assert result.attrs["status"] == "interrupted"
    np.testing.assert_allclose(result.data("sparse")[:, 0], result.t("sparse"), rtol=1e-6)
    assert result.t("peak").tolist() == [0]


def test_signal_during_set_up_writes_nothing(nefsim):
    os.mkfifo(nefsim.folder / "model.json")
    with nefsim.start("run", "model.json") as process, open(nefsim.folder / "model.json", "w"):
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert [path.name for path in nefsim.folder.iterdir()] == ["model.json"]


def test_progress_bar_on_a_terminal(nefsim):
    screen, terminal = pty.openpty()
    with nefsim.start("run", nefsim.write(CLOCK), *ENDLESS, stderr=terminal) as process:
        os.close(terminal)
        try:
            assert b" left  step " in os.read(screen, 1000)
        finally:
            process.terminate()
    os.close(screen)
