"""Whichever write is the first to fail, nothing is lost and repeating the command gives the whole result.

By default a few of each command's calls are tried. NEFSIM_FAILURES=2000 tries them all.
"""

import errno
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from long_runs import assert_counted_rows_match, assert_same_bits, checkpoint_step, computed, steps_in
from sweep_files import TRIALS

FAILURES = int(os.environ.get("NEFSIM_FAILURES", 6))
# So many spikes that they outgrow their first room, in few blocks.
BUSY = (
    TRIALS,
    "-q",
    "--set",
    "breaks=99",
    "--set",
    "ensembles.a.max_rates=480",
    "--set",
    "ensembles.a.intercepts=-0.95",
)
RUN = ("run", *BUSY, "--set", "ends=99", "--prealloc", 10000, "--keep-checkpoint", "--resume")
SWEEP = ("sweep", *BUSY, "-t", 20, "--vary", "ends=1,99,2,98", "--prealloc", 5000, "--resume")


def spread(items, count):
    return sorted({items[(2 * i + 1) * len(items) // (2 * count)] for i in range(count)})


class Disk:
    """A folder in which writing fails."""

    def __init__(self, nefsim, library):
        self.nefsim = nefsim
        self.library = library
        self.folder = nefsim.folder / "disk"
        self.before = nefsim.folder / "before"
        self.result = self.folder / "r.h5"
        self.summary = self.folder / "r.csv"
        self.folder.mkdir()
        self.keep()

    def keep(self):
        """Each attempt starts from the files that are there now."""
        shutil.copytree(self.folder, self.before, dirs_exist_ok=True)

    def attempt(self, command, first_to_fail=10**9, cause=errno.ENOSPC, once=None):
        """Returns the process, and its calls."""
        shutil.rmtree(self.folder)
        shutil.copytree(self.before, self.folder)
        log = self.nefsim.folder / "calls"
        log.write_text("")
        env = {"FAIL_IN": self.folder, "FAIL_FROM": first_to_fail, "FAIL_WITH": cause, "FAIL_LOG": log}
        done = self.nefsim(
            *command, "-o", self.result, code=None, env={**env, "FAIL_ONCE": once, "LD_PRELOAD": self.library}
        )
        return done, re.sub(r"\.[0-9a-f-]+\.tmp", ".tmp", log.read_text()).splitlines()

    def stop_late(self, command):
        """Leaves what the command has made when it is two thirds through its writes to the result."""
        writes = [i for i, call in enumerate(self.attempt(command)[1]) if call == "write /r.h5"]
        assert self.attempt(command, writes[2 * len(writes) // 3])[0].returncode == 5
        self.keep()

    def try_failures(self, command, check_remains):
        done, calls = self.attempt(command)
        assert done.returncode == 0, done.stderr
        expected, files = computed(self.result), set(os.listdir(self.folder))
        summary = self.summary.exists() and self.summary.read_text()
        # The two ends of each stretch of like calls come first, since the others are mostly HDF5's.
        ends = [i for i, call in enumerate(calls) if calls[max(i - 1, 0) : i + 2] != [call] * 3]
        others = sorted(set(range(len(calls))) - set(ends))
        codes = []
        for number in spread(ends, FAILURES) + spread(others, FAILURES - len(ends)):
            cause = (errno.ENOSPC, errno.EFBIG)[len(codes) % 2]
            print(f"from call {number} on: {calls[number]}")
            done, _ = self.attempt(command, number, cause, once=(None, None, 1)[len(codes) % 3])
            codes.append(done.returncode)
            if done.returncode != 0:
                assert done.returncode == 5, done.stderr
                assert re.search(f"error: cannot write .*'{self.folder}/r.*': {os.strerror(cause)}$", done.stderr, re.M)
                assert set(os.listdir(self.folder)) <= files | {"r.h5.ckpt"}
                if self.result.exists() or (self.before / "r.h5").exists():
                    self.nefsim("show", self.result)
                    check_remains(expected)
                self.nefsim(*command, "-o", self.result)
            assert_same_bits(self.result, expected)
            assert self.nefsim.result(self.result).attrs["status"] == "complete"
            assert summary == (self.summary.exists() and self.summary.read_text())
        assert 5 in codes


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "failing_writes.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, Path(__file__).with_name("failing_writes.c")], check=True)
    return path


@pytest.fixture
def disk(nefsim, library):
    return Disk(nefsim, library)


@pytest.mark.parametrize("earlier", ["nothing", "interrupted", "shorter"])
def test_a_run(nefsim, disk, earlier):
    command = (*RUN, "-t", 40)
    if earlier != "nothing":
        nefsim(*RUN, "-t", 8, "-o", disk.result)
        disk.keep()
    if earlier == "interrupted":
        disk.stop_late(command)

    def check_remains(expected):
        if earlier == "nothing":
            assert_counted_rows_match(disk.result, expected)
            return
        assert steps_in(disk.result) >= checkpoint_step(disk.result) >= 8000
        found = computed(disk.result)
        for name, rows in ("probes/value/data", 8000), ("probes/spikes/t", 50_000):
            assert np.array_equal(found[name][:rows], expected[name][:rows])

    disk.try_failures(command, check_remains)
    assert len(computed(disk.result)["probes/spikes/t"]) > 1 << 18


def complete_runs(path):
    with h5py.File(path) as file:
        return set(np.flatnonzero(file["runs/status"][()] == b"complete"))


def assert_runs_are_whole(path, expected, runs):
    assert complete_runs(path) >= runs
    found = computed(path)
    for run in complete_runs(path):
        for name in (name for name in expected if name.endswith("/data") or name.startswith("learned/")):
            assert found[name][run].tobytes() == expected[name][run].tobytes(), name
        own = [(values["probes/spikes/run"] == run) & (values["probes/spikes/t"] > 0) for values in (found, expected)]
        for name in "probes/spikes/t", "probes/spikes/neuron":
            assert np.array_equal(found[name][own[0]], expected[name][own[1]])


@pytest.mark.parametrize("earlier", ["nothing", "interrupted"])
def test_a_sweep(disk, earlier):
    command = (*SWEEP, "--summary", disk.summary)
    runs = set()
    if earlier == "interrupted":
        command += ("--checkpoint-every", 1e-9)
        disk.stop_late(command)
        assert (disk.folder / "r.h5.ckpt").exists()
        runs = complete_runs(disk.result)
        assert 0 < len(runs) < 4
    disk.try_failures(command, lambda expected: assert_runs_are_whole(disk.result, expected, runs))
    assert len(computed(disk.result)["probes/spikes/t"]) > 1 << 18


def test_a_merge(nefsim, disk):
    for shard in range(2):
        nefsim(*SWEEP, "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    command = ("merge", "0.h5", "1.h5", "--force", "--summary", disk.summary)
    nefsim(*command, "-o", disk.result)
    disk.keep()
    calls = disk.attempt(command)[1]
    assert calls[calls.index("rename /r.h5") - 1].startswith("sync ")

    def check_remains(expected):
        assert_runs_are_whole(disk.result, expected, {0, 1, 2, 3})
        assert disk.summary.read_text() == (disk.before / "r.csv").read_text()

    disk.try_failures(command, check_remains)
