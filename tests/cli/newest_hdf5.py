"""Files pass between the usual program and one with the newest HDF5, which scripts/test-hdf5 makes."""

import copy
import json
import os
import signal
import subprocess

import h5py
import pytest
from long_runs import LEARNER, assert_counted_rows_match, assert_same_bits, computed, steps_in, wait_until

NEWEST = os.environ["NEFSIM_NEWEST_HDF5"]
RUN = ("run", "m.json", "--steps", 150_000, "--save-build", "-o")
SWEEP = ("sweep", "m.json", "--vary", "rate=1e-4,2e-4", "--vary", "duration=0.1,100", "-o")


@pytest.fixture(params=["newest newest", "newest usual", "usual newest"])
def programs(request, nefsim):
    nefsim.write(LEARNER, "m.json")
    newest = copy.copy(nefsim)
    newest.program = NEWEST
    return [newest if name == "newest" else nefsim for name in request.param.split()]


def test_the_libraries_differ(nefsim):
    def libraries(program):
        listed = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
        return {word for word in listed.split() if word.startswith("libhdf5")}

    assert libraries(NEWEST)
    assert libraries(NEWEST).isdisjoint(libraries(nefsim.program))


def test_a_killed_run(programs):
    first, second = programs
    result = first.folder / "r.h5"
    first(*RUN, "whole.h5")
    expected = computed(first.folder / "whole.h5")
    with first.start(*RUN, result, "--prealloc", 10) as process:
        wait_until(lambda: steps_in(result) > 0, process)
        process.send_signal(signal.SIGUSR1)
        wait_until(result.with_suffix(".h5.ckpt").exists, process)
        process.kill()
    assert assert_counted_rows_match(result, expected) > 0
    assert "running" in second("show", result).stdout
    assert json.loads(second(*RUN, result, "--resume", "--json").stdout)["resumed_at"] > 0
    assert_same_bits(result, expected)
    assert "complete" in first("show", result).stdout
    assert first("check", "m.json", "--load", result).stderr == ""


def test_a_killed_sweep_and_its_merge(programs):
    first, second = programs
    shard = first.folder / "0.h5"

    def has_an_ended_run():
        with h5py.File(shard) as file:
            return b"complete" in file["runs/status"][()]

    first(*SWEEP, "whole.h5")
    second(*SWEEP, "1.h5", "--shard", "1/2")
    with first.start(*SWEEP, shard, "--shard", "0/2", "--prealloc", 10) as process:
        wait_until(lambda: shard.exists() and has_an_ended_run(), process)
        process.kill()
    assert "running" in second("show", shard).stdout
    second(*SWEEP, shard, "--shard", "0/2", "--resume")
    first("merge", shard, "1.h5", "-o", "r.h5", "--summary", "r.csv")
    assert_same_bits(first.folder / "r.h5", computed(first.folder / "whole.h5"))
    assert second("export", "r.h5", "--probe", "mean", "-o", "-").stdout.count("\n") == 5
