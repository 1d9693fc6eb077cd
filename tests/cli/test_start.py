"""From the command to the first step: the general kernel, compiling meanwhile, and large builds."""

import json
import os
import pty
import shutil
import signal
import subprocess

import numpy as np
import pytest
from long_runs import assert_same_bits, computed

OWN = {"NEFSIM_KERNELS": "own"}
LEARNER = {
    "duration": 0.2,
    "nodes": {"u": {"output": "[sin(9 * t), cos(t) ** 3]"}, "error": {"size_in": 2, "output": "tanh(x)"}},
    "ensembles": {
        "a": {"n_neurons": 90, "dimensions": 2, "noise": {"type": "WhiteNoise"}},
        "b": {"n_neurons": 70, "dimensions": 2, "neuron_type": "AdaptiveLIF"},
    },
    "connections": [
        {"pre": "u", "post": "a"},
        {"name": "c", "pre": "a", "post": "b", "learning_rule_type": "PES"},
        {"pre": "b", "post": "error"},
        {"pre": "u", "post": "error", "transform": -1},
        {"pre": "error", "post": "c.learning_rule"},
    ],
    "probes": {"b": {"target": "b", "synapse": 0.01, "sample_every": 0.1}},
}


@pytest.fixture
def fresh(nefsim, only_warm):
    nefsim.kernels = None
    nefsim.cache = shutil.copytree(only_warm, nefsim.folder / "cache")
    return nefsim


def programs(nefsim):
    return set(nefsim.cache.glob("programs/*"))


@pytest.mark.gpu
def test_a_new_model_runs_without_a_compiler_and_with_the_bits_of_its_own_kernels(fresh):
    first = fresh.run(LEARNER, "--steps", 100)
    assert (first.report["general_steps"], first.report["program_cached"], first.process.stderr) == (100, True, "")
    own = fresh.run(LEARNER, "--steps", 100, env=OWN)
    assert (own.report["general_steps"], own.report["program_cached"]) == (0, False)
    assert_same_bits(first.path, computed(own.path))
    assert fresh.run(LEARNER, "--steps", 100).report["general_steps"] == 0


def test_a_long_run_moves_to_its_own_kernels_and_keeps_its_bits(fresh):
    """It goes on until they are in the cache, however long that takes."""
    before = programs(fresh)
    endless = LEARNER | {"duration": 1e5}
    with fresh.start("run", fresh.write(endless), "-o", "long.h5", "--json") as process:
        while process.poll() is None and len(programs(fresh) - before) < 2:
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate()[0])
    assert 0 < report["general_steps"] <= report["steps"]
    found = fresh.result("long.h5").data("b")[: report["steps"] // 100]
    expected = fresh.run(LEARNER, "--steps", report["steps"], env=OWN)
    assert found.tobytes() == expected.data("b").tobytes()


def test_an_edit_compiles_only_what_is_new(fresh):
    def model(size, *outputs):
        return {
            "duration": 0.01,
            "nodes": {f"u{i}": {"output": output} for i, output in enumerate(outputs)},
            "ensembles": {"a": {"n_neurons": size, "dimensions": 1}},
            "connections": [{"pre": "u0", "post": "a"}],
            "probes": {"a": {"target": "a"}, **{f"u{i}": {"target": f"u{i}"} for i in range(len(outputs))}},
        }

    fresh.run(model(500, "sin(t)"), env=OWN)
    before = programs(fresh)
    assert fresh.run(model(520, "sin(t)", "sin(t)"), env=OWN).report["program_cached"]
    fresh.run(model(500, "sin(t)", "exp(t)"), env=OWN)
    assert len(programs(fresh) - before) == 2  # one kernel, and the binary that holds it


def test_without_a_warm_cache_the_first_run_says_what_would_help(nefsim):
    model = nefsim.write({"duration": 0.01, "nodes": {"u": {"output": "t"}}, "probes": {"u": {"target": "u"}}})
    env = {"NEFSIM_CACHE": nefsim.folder / "empty"}
    assert "nefsim cache --warm" in nefsim("run", model, env=env).stderr
    assert nefsim("run", model, env=env).stderr == ""


@pytest.mark.parametrize(("solver", "points"), [("LstsqL2", 1203), ("LstsqL2", 990), ("LstsqL2nz", 1100)])
@pytest.mark.gpu
def test_the_device_finds_the_hosts_decoders(nefsim, solver, points):
    model = {
        "duration": 0,
        "ensembles": {"a": {"n_neurons": 1070, "dimensions": 3, "n_eval_points": points}},
        "connections": [{"name": "c", "pre": "a", "post": "a", "solver": solver}],
    }
    on_device, on_host = (
        nefsim.run(model, "--save-build", env={"NEFSIM_TUNING": json.dumps(tuning)})
        for tuning in ({"least_solving_flops": 1, "least_float64_rate": 0}, {"least_solving_flops": 1e300})
    )
    found, expected = (result.read("build/connections/c/weights") for result in (on_device, on_host))
    assert on_device.report["decoders_solved"] == on_host.report["decoders_solved"] == 1
    assert found.tobytes() != expected.tobytes()
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * np.abs(expected).max())


def test_many_small_ensembles_share_files_and_an_edit_solves_only_what_it_changed(fresh):
    model = {
        "duration": 0.01,
        "ensembles": {"e{i}": {"for": {"i": "range(1500)"}, "n_neurons": 10, "dimensions": 1, "seed": "i"}},
        "probes": {"p{i}": {"for": {"i": "range(1500)"}, "target": "e{i}", "seed": 1}},
    }
    first = fresh.run(model, "--probe", "p7")
    assert first.report["decoders_solved"] == 1500
    assert len(list(fresh.cache.glob("decoders/*"))) <= 128
    model["ensembles"]["extra"] = {"n_neurons": 11, "dimensions": 1}
    model["probes"]["extra"] = {"target": "extra"}
    second = fresh.run(model, "--probe", "p7")
    assert (second.report["decoders_solved"], second.report["decoders_cached"]) == (1, 1500)
    assert second.data("p7").tobytes() == first.data("p7").tobytes()


def test_a_long_build_names_its_member_and_keeps_what_it_has_solved_at_ctrl_c(fresh):
    model = {
        "duration": 0.01,
        "ensembles": {"big{i}": {"for": {"i": "range(400)"}, "n_neurons": 1000, "dimensions": 2}},
        "probes": {"p{i}": {"for": {"i": "range(400)"}, "target": "big{i}"}},
    }
    terminal, its_end = pty.openpty()
    with fresh.start("run", fresh.write(model), "-o", "never.h5", stderr=its_end) as process:
        os.close(its_end)
        shown = b""
        while b"now for big" not in shown or len(list(fresh.cache.glob("decoders/*"))) < 3:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait() in (130, -signal.SIGINT)
    os.close(terminal)
    assert b"solving for decoders" in shown
    assert not (fresh.folder / "never.h5").exists()
    assert 3 <= len(list(fresh.cache.glob("decoders/*"))) < 400
