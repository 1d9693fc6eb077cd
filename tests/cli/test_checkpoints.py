"""However a run is cut, it ends with the bits of an unbroken one."""

import contextlib
import json
import os
import random
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from long_runs import (
    LEARNER,
    assert_close,
    assert_counted_rows_match,
    assert_same_bits,
    checkpoint_step,
    computed,
    leave_nohup,
    steps_in,
    wait_until,
)

FORMAT_1 = Path(__file__).parents[1] / "format_1"
EVERYTHING = ("run", FORMAT_1 / "model.json", "--precision", "float64")
GPU = {"NEFSIM_KERNEL_STYLE": "gpu"}
STEPS = 100_000
KILLS = int(os.environ.get("NEFSIM_KILLS", "8"))


@pytest.fixture(scope="module")
def unbroken(module_nefsim):
    result = module_nefsim.run(LEARNER, "--steps", STEPS)
    return computed(result.path), result.report


@pytest.fixture
def command(nefsim):
    return ("run", nefsim.write(LEARNER, "m.json"), "-o", "r.h5", "--resume", "--json", "--steps", STEPS)


@contextlib.contextmanager
def under_way(nefsim, command, **options):
    """Blocks of one step leave seconds in which to send signals."""
    with nefsim.start(*command, "--prealloc", 1, **options) as process:
        try:
            wait_until(lambda: steps_in(nefsim.folder / "r.h5") > 800, process)
            yield process
        finally:
            process.kill()


def assert_resumes(nefsim, command, unbroken):
    report = json.loads(nefsim(*command).stdout)
    assert_same_bits(nefsim.folder / "r.h5", unbroken[0])
    for key in ("status", "steps", "neurons", "metrics"):
        assert report[key] == unbroken[1][key]
    return report["resumed_at"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_loses_no_step(nefsim, command, unbroken, number):
    with under_way(nefsim, command, preexec_fn=leave_nohup) as process:
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    steps = steps_in(nefsim.folder / "r.h5")
    assert assert_resumes(nefsim, command, unbroken) == steps
    assert sorted(os.listdir(nefsim.folder)) == ["m.json", "r.h5"]


def test_sighup_is_ignored_under_nohup(nefsim, command):
    result = nefsim.folder / "r.h5"
    with under_way(nefsim, command, under=["nohup"]) as process:
        process.send_signal(signal.SIGHUP)
        later = steps_in(result) + 2000
        wait_until(lambda: steps_in(result) > later, process)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


def test_sigusr1_saves_and_goes_on_and_later_rows_are_taken_back(nefsim, command, unbroken):
    result = nefsim.folder / "r.h5"
    with under_way(nefsim, command) as process:
        process.send_signal(signal.SIGUSR1)
        wait_until((nefsim.folder / "r.h5.ckpt").exists, process)
        saved = checkpoint_step(result)
        wait_until(lambda: steps_in(result) > saved + 3000, process)
    killed_at, inode = steps_in(result), result.stat().st_ino
    with nefsim.start(*command, "--prealloc", 1, "--checkpoint-every", 0) as process:
        wait_until(lambda: checkpoint_step(result) > saved, process)
        process.terminate()
    assert np.count_nonzero(nefsim.result("r.h5").t("error")) == steps_in(result) < killed_at
    assert result.stat().st_ino == inode, "resuming needs no second copy"
    assert_resumes(nefsim, command, unbroken)


def test_a_run_killed_before_its_first_checkpoint_starts_again(nefsim, command, unbroken):
    with under_way(nefsim, command):
        pass
    assert "in parameters.rate" in nefsim(*command, "--set", "rate=0", code=2).stderr
    assert assert_resumes(nefsim, command, unbroken) == 0


def test_kills_at_random_moments(nefsim, command, unbroken):
    """NEFSIM_KILLS=200 is the long form."""
    result = nefsim.folder / "r.h5"
    busy = (*command, "--checkpoint-every", 0.01, "--prealloc", 200)
    chance = random.Random(1)
    killed = 0
    while killed < KILLS:
        with nefsim.start(*busy) as process:
            # The last part of the range hits the closing of the file.
            moment = min(chance.uniform(-0.05, 1.1) * STEPS, STEPS)
            while process.poll() is None and not (result.exists() and steps_in(result) >= moment):
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.01))
            process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        killed += process.returncode != 0
        assert assert_counted_rows_match(result, unbroken[0]) >= steps_in(result)
        assert_resumes(nefsim, command, unbroken)
        result.unlink()


@pytest.mark.gpu
def test_all_state_survives(nefsim):
    nefsim(*EVERYTHING, "-o", "whole.h5", "--save-build", "-t", 1)
    parts = (*EVERYTHING, "-o", "parts.h5", "--save-build", "--resume", "--keep-checkpoint")
    for steps, block in [(1, 7), (50, 16), (89, 5), (1000, 64), (2000, 64)]:
        nefsim(*parts, "--steps", steps, "--prealloc", block)
    assert_same_bits(nefsim.folder / "parts.h5", computed(nefsim.folder / "whole.h5"))
    attrs = nefsim.result("parts.h5").attrs
    assert (attrs["status"], attrs["steps"], attrs["stopped"]) == ("complete", 200, 1)

    # As if it had been killed between its last checkpoint and the closing of the file.
    with h5py.File(nefsim.folder / "parts.h5", "r+") as file:
        file.attrs.modify("status", np.bytes_("running"))
    nefsim(*parts, "--steps", 1000)
    assert_same_bits(nefsim.folder / "parts.h5", computed(nefsim.folder / "whole.h5"))


def test_a_run_moves_between_devices(nefsim):
    """A GPU has other packs, and adds the decoded value of "a" up from several parts, which the delay reads."""
    model = {
        "nodes": {"u": {"output": [0.5, -0.3]}, "late": {"size_in": 2}},
        "ensembles": {"a": {"n_neurons": 300, "dimensions": 2}},
        "connections": [
            {"pre": "u", "post": "a", "synapse": None, "delay": 0.005},
            {"pre": "a", "post": "late", "synapse": None, "delay": 0.001},
            {"pre": "late", "post": "a", "synapse": None, "delay": 0.009, "transform": 0.2},
        ],
        "probes": {"late": {"target": "late"}, "mean": {"target": "late", "reduce": "mean"}},
    }
    command = ("run", nefsim.write(model), "--precision", "float64", "--resume", "--keep-checkpoint")
    nefsim(*command, "-o", "whole.h5", "--steps", 120, env=GPU)
    for steps, env in [(33, {}), (70, GPU), (120, {})]:
        nefsim(*command, "-o", "moved.h5", "--steps", steps, env=env)
        nefsim(*command, "-o", "stayed.h5", "--steps", steps, env=GPU)
    assert_close(nefsim.folder / "moved.h5", computed(nefsim.folder / "whole.h5"))
    assert_same_bits(nefsim.folder / "stayed.h5", computed(nefsim.folder / "whole.h5"))


def test_a_complete_run_is_left_alone(nefsim, command):
    first = json.loads(nefsim(*command, "--steps", 900).stdout)
    before = (nefsim.folder / "r.h5").read_bytes()
    again = json.loads(nefsim(*command, "--steps", 900).stdout)
    assert (again["status"], again["metrics"]) == ("complete", first["metrics"])
    assert "--keep-checkpoint" in nefsim(*command).stderr
    assert (nefsim.folder / "r.h5").read_bytes() == before


def test_changes_are_refused_and_touch_nothing(nefsim):
    model = {**LEARNER, "parameters": {"rate": 2e-4, "unused": {"file": "w.csv"}}}
    nefsim.write("1, 2", "w.csv")
    command = ("run", nefsim.write(model, "m.json"), "-o", "r.h5", "--resume")
    nefsim(*command, "--steps", 10, "--keep-checkpoint")
    files = {path: path.read_bytes() for path in nefsim.folder.glob("r.h5*")}
    for words, message in [
        (("--set", "ensembles.a.radius=2"), "the model has changed, in ensembles.a.radius"),
        (("--noise-seed", 9), "the model has changed, in noise_seed"),
        (("--no-learning",), "now the options are --precision float32 --no-learning"),
        (("--precision", "float64"), "it was run with --precision float32"),
        (("--probe", "error"), "--probe error"),
        (("--checkpoint-every", -1), "must be 0 or more seconds"),
    ]:
        assert message in nefsim(*command, *words, code=2).stderr
    nefsim.write("1, 3", "w.csv")
    assert "in a file that it names" in nefsim(*command, code=2).stderr
    assert "needs -o" in nefsim("run", "m.json", "--resume", code=2).stderr
    assert "not an HDF5 file" in nefsim("run", "m.json", "-o", "w.csv", "--resume", code=2).stderr
    assert {path: path.read_bytes() for path in nefsim.folder.glob("r.h5*")} == files

    nefsim.write("1, 2", "w.csv")
    nefsim.write(json.dumps({"duration": 0.02, **model}), "m.json")
    nefsim(*command)
    assert steps_in(nefsim.folder / "r.h5") == 20


def test_a_damaged_or_foreign_checkpoint_is_refused(nefsim, command):
    nefsim(*command, "--steps", 10, "--keep-checkpoint")
    path = nefsim.folder / "r.h5.ckpt"
    good = path.read_bytes()
    with h5py.File(path) as file:
        at = file["state/operators/value/values/items"].id.get_chunk_info(0).byte_offset + 11
    for content, message in [
        (good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], "cannot use the checkpoint"),
        (good[: len(good) // 2], "it is damaged"),
        ((FORMAT_1 / "half.h5.ckpt").read_bytes(), "is of another run"),
    ]:
        path.write_bytes(content)
        assert message in nefsim(*command, code=2).stderr
    assert steps_in(nefsim.folder / "r.h5") == 10
    nefsim("run", "m.json", "-o", "r.h5", "--force", "--steps", 5)
    assert not path.exists()


CLOCK = {
    "parameters": {"first": 0},
    "defaults": {"probe": {"start": "first * dt"}},
    "nodes": {
        "count": {"output": "round(t / dt) % 1000"},
        "noise": {"output": {"type": "WhiteNoise"}, "size_out": 1},
        "table": {"output": {"type": "PresentInput", "inputs": "reshape(range(7), 7, 1)", "presentation_time": "dt"}},
        "switch": {"output": {"type": "Piecewise", "data": [[0, 0], ["(first + 49.75) * dt", 1]]}},
        "echo": {"size_in": 1},
    },
    "connections": [{"pre": "count", "post": "echo", "synapse": None, "delay": "6 * dt"}],
    "probes": {
        **{name: {"target": name} for name in ("count", "noise", "table", "switch", "echo")},
        "fourth": {"target": "count", "sample_every": "4 * dt"},
        "trials": {"target": "count", "reduce": "mean", "every": "10 * dt"},
    },
}


@pytest.mark.parametrize("power", [24, 32, 40])
@pytest.mark.gpu
def test_late_steps_are_exact(nefsim, power):
    """A checkpoint is moved to just before step 2^power. Nothing in the model remembers more than six steps."""
    first = 2**power - 40
    command = ("run", nefsim.write(CLOCK), "-o", "r.h5", "--set", f"first={first}", "--resume", "--keep-checkpoint")
    nefsim(*command, "--steps", 1)
    with h5py.File(nefsim.folder / "r.h5", "r+") as result, h5py.File(nefsim.folder / "r.h5.ckpt", "r+") as saved:
        saved["step"][0] = first - 10
        result.attrs.modify("steps", first - 10)
    nefsim(*command, "--steps", first + 43, "--prealloc", 9)
    nefsim(*command, "--steps", first + 100)

    result = nefsim.result("r.h5")
    found = {name: values[:, 0] for name, values in result.probes().items()}
    steps = first + np.arange(1, 101)
    assert result.attrs["steps"] == first + 100
    assert np.array_equal(result.t("count"), steps * 0.001)
    assert np.array_equal(found["count"], steps % 1000)
    assert np.array_equal(found["echo"], (steps - 6) % 1000)
    assert np.array_equal(found["table"], (steps - 1) % 7)
    assert np.array_equal(found["switch"], steps >= first + 50)
    assert np.array_equal(found["fourth"], steps[steps % 4 == 0] % 1000)
    assert np.array_equal(found["trials"], (steps % 1000).reshape(10, 10).mean(axis=1))
    early = nefsim.run(CLOCK, "--steps", 100).data("noise")[:, 0]
    assert len({*found["noise"], *early}) == 200, "the noise neither stalls nor starts again"


def test_parameters_and_the_build_outlast_copies_of_a_resumed_result(nefsim):
    """Room for events is made by copying the file, when the host no longer has these arrays."""
    model = {
        "duration": 2000,
        "parameters": {"w": "linspace(1, 2, 5)"},
        "ensembles": {"cells": {"n_neurons": 5, "dimensions": 1, "gain": "w", "bias": 30}},
        "probes": {"raster": {"target": "cells.neurons", "events": True}},
    }
    command = ("run", nefsim.write(model), "-o", "r.h5", "--save-build", "--resume", "--prealloc", 20)
    with nefsim.start(*command) as process:
        wait_until((nefsim.folder / "r.h5").exists, process)
        process.terminate()
    assert json.loads(nefsim(*command[:-2], "--json").stdout)["resumed_at"] < 2_000_000
    result = nefsim.result("r.h5")
    assert len(result.t("raster")) > 2**18
    assert result.read("parameters/w").tolist() == [1, 1.25, 1.5, 1.75, 2]
    assert result.read("build/ensembles/cells/gain").tolist() == [1, 1.25, 1.5, 1.75, 2]
