"""However a sweep is cut, its runs go on from their checkpoint and end with the bits of an unbroken sweep."""

import contextlib
import json
import os
import random
import shutil
import signal
import time

import h5py
import numpy as np
import pytest
from long_runs import wait_until
from sweep_files import TRIALS, contents

# Runs that go to their end, stop, and fail.
SWEEP = ("sweep", TRIALS, "--precision", "float64", "--save-build", "--vary", "seed=1,2", "--vary", "ends=9,0.7105")
SWEEP += ("--vary", "breaks=9,0.9205", "--json")
RESUME = (*SWEEP, "-t", 1.21, "-o", "all.h5", "--resume")
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}
KILLS = int(os.environ.get("NEFSIM_KILLS", "6"))


@pytest.fixture(scope="module")
def unbroken(module_nefsim):
    module_nefsim(*RESUME, code=4)
    assert not (module_nefsim.folder / "all.h5.ckpt").exists()
    return contents(module_nefsim.folder / "all.h5")


def samples_by_pending_run(path):
    if not path.exists():
        return np.zeros(1)
    with h5py.File(path) as file:
        return np.isfinite(file["probes/value/data"][:, :, 0]).sum(axis=1) * (file["runs/status"][()] == b"pending")


def saved_steps(nefsim):
    """Slot -> step."""
    with h5py.File(nefsim.folder / "all.h5.ckpt") as file:
        return dict(zip(file["slot"][()].tolist(), file["step"][()].tolist(), strict=True))


@contextlib.contextmanager
def under_way(nefsim, *command, **options):
    """Blocks of one step leave time in which to send signals."""
    with nefsim.start(*command, "--prealloc", 1, **options) as process:
        try:
            wait_until(lambda: samples_by_pending_run(nefsim.folder / "all.h5").max() > 60, process)
            yield process
        finally:
            process.kill()


def resume_and_prove_it(nefsim, *command, **options):
    """Marks the last sample before the checkpoint, which a run that started again would overwrite."""
    path = nefsim.folder / "all.h5"
    pending = samples_by_pending_run(path)
    marked = [(slot, step - 1, 0) for slot, step in saved_steps(nefsim).items() if pending[slot]]
    assert marked
    with h5py.File(path, "r+") as file:
        for place in marked:
            file["probes/value/data"][place] *= -1
    assert json.loads(nefsim(*command, code=4, **options).stdout)["continued"] == len(marked)
    assert not (nefsim.folder / "all.h5.ckpt").exists()
    with h5py.File(path, "r+") as file:
        for place in marked:
            file["probes/value/data"][place] *= -1


@pytest.mark.parametrize(("devices", "env"), [("cpu", {}), ("all", TWO_DEVICES)])
def test_a_signal_loses_no_step(nefsim, unbroken, devices, env):
    with under_way(nefsim, *RESUME, "--device", devices, env=env) as process:
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    samples = samples_by_pending_run(nefsim.folder / "all.h5")
    assert saved_steps(nefsim) == {slot: count for slot, count in enumerate(samples) if count}
    resume_and_prove_it(nefsim, *RESUME, "--device", devices, env=env)
    assert contents(nefsim.folder / "all.h5") == unbroken


def test_sigusr1_saves_a_shard_and_later_rows_are_taken_back(nefsim, unbroken):
    with under_way(nefsim, *RESUME, "--shard", "1/2") as process:
        process.send_signal(signal.SIGUSR1)
        wait_until((nefsim.folder / "all.h5.ckpt").exists, process)
        slot, step = min(saved_steps(nefsim).items())
        wait_until(lambda: samples_by_pending_run(nefsim.folder / "all.h5")[slot] > step + 30, process)
    resume_and_prove_it(nefsim, *RESUME, "--shard", "1/2")
    nefsim(*RESUME, "--shard", "0/2", "-o", "first.h5", code=4)
    nefsim("merge", "first.h5", "all.h5", "-o", "merged.h5", code=4)
    assert contents(nefsim.folder / "merged.h5") == unbroken


def test_kills_at_random_moments(nefsim, unbroken):
    chance = random.Random(1)
    path = nefsim.folder / "all.h5"
    slow = (*RESUME, "--device", "all", "--prealloc", 1, "--checkpoint-every", 0.02)
    for _ in range(KILLS):
        before = path.stat().st_ino if path.exists() else None
        with nefsim.start(*slow, env=TWO_DEVICES) as process:
            while process.poll() is None and (not path.exists() or path.stat().st_ino == before):
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.7))
            process.kill()
            assert process.wait() in (-signal.SIGKILL, 4), process.stderr.read()
        if process.returncode == 4:
            assert contents(path) == unbroken
            path.unlink()
    nefsim(*RESUME, code=4)
    assert contents(path) == unbroken


@pytest.mark.gpu
def test_a_kept_checkpoint_extends_the_runs(nefsim, unbroken):
    nefsim(*RESUME, "-t", 0.31, "-o", "unkept.h5")
    assert "different sweep" in nefsim(*RESUME, "-o", "unkept.h5", code=2).stderr

    nefsim(*RESUME, "-t", 0.31, "--keep-checkpoint")
    assert "run 0 has come to step 310" in nefsim(*RESUME, "-t", 0.3, code=2).stderr
    assert "different sweep" in nefsim(*RESUME, "--set", "level=0.4", code=2).stderr
    assert json.loads(nefsim(*RESUME, "-t", 1.01, "--keep-checkpoint", code=4).stdout)["continued"] == 8
    assert saved_steps(nefsim) == {0: 1010, 2: 711, 3: 711, 4: 1010, 6: 711, 7: 711}
    assert json.loads(nefsim(*RESUME, code=4).stdout)["continued"] == 6
    assert contents(nefsim.folder / "all.h5") == unbroken
    assert not (nefsim.folder / "all.h5.ckpt").exists()


def test_a_foreign_checkpoint_is_refused_and_force_removes_it(nefsim):
    nefsim(*SWEEP, "--set", "level=0.4", "-o", "other.h5", "--keep-checkpoint")
    with under_way(nefsim, *RESUME):
        pass
    shutil.copy(nefsim.folder / "other.h5.ckpt", nefsim.folder / "all.h5.ckpt")
    before = (nefsim.folder / "all.h5").read_bytes()
    assert "is of another sweep" in nefsim(*RESUME, code=2).stderr
    assert (nefsim.folder / "all.h5").read_bytes() == before
    nefsim(*SWEEP, "-o", "all.h5", "--force")
    assert not (nefsim.folder / "all.h5.ckpt").exists()
