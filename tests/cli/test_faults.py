"""Each fault gives its exit code and its cause, and leaves earlier results as they were."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import h5py
import pytest
from long_runs import (
    LEARNER,
    assert_counted_rows_match,
    assert_same_bits,
    checkpoint_step,
    computed,
    steps_in,
    wait_until,
)

STEPS = 150_000  # enough for the events to outgrow their first room
MIB = 1 << 20


@pytest.fixture(scope="module")
def expected(module_nefsim):
    return computed(module_nefsim.run(LEARNER, "--steps", STEPS).path)


@pytest.fixture
def run(nefsim):
    return ("run", nefsim.write(LEARNER, "m.json"), "--steps", STEPS)


@pytest.fixture
def mount(tmp_path):
    """Makes file systems in a namespace of their own, and returns the paths by which others reach them."""
    holders = []

    def make(options):
        place = tmp_path / f"disk{len(holders)}"
        place.mkdir()
        script = 'mount -t tmpfs -o "$0" none "$1" && echo mounted && cat'
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holders.append(holder := subprocess.Popen(["unshare", "-rm", "sh", "-c", script, options, place], **pipes))
        if not holder.stdout.readline():
            pytest.skip("user namespaces are not allowed here")
        return Path(f"/proc/{holder.pid}/root{place}")

    yield make
    for holder in holders:
        holder.communicate()


def fill(disk):
    with open(disk / "filler", "wb") as file:
        os.posix_fallocate(file.fileno(), 0, os.statvfs(disk).f_bavail * os.statvfs(disk).f_frsize)


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("r.h5*")}


def assert_refused(nefsim, run, folder, *words, code, message, **options):
    """Tries to replace a result that has a checkpoint."""
    nefsim(*run, "-o", folder / "r.h5", "--steps", 10, "--keep-checkpoint", "--force")
    before = contents(folder)
    assert message in nefsim(*run, "-o", folder / "r.h5", "--force", *words, code=code, **options).stderr
    assert contents(folder) == before


def test_too_small_a_disk(nefsim, run, mount):
    assert_refused(nefsim, run, mount("size=5m"), "--steps", 10**6, code=5, message="of free space")


@pytest.mark.parametrize(("size", "steps"), [(20 * MIB, 10**7), (MIB // 2, 10)], ids=["result", "compiler"])
def test_a_file_size_limit(nefsim, run, size, steps):
    small = limit(resource.RLIMIT_FSIZE, size)
    words = ("--steps", steps, "--device", "cpu")
    assert_refused(nefsim, run, nefsim.folder, *words, code=5, message="ulimit -f", preexec_fn=small)


@pytest.mark.parametrize(("block", "message"), [(10**7, "of device memory"), (10**6, "in one buffer")])
def test_too_little_device_memory(nefsim, run, block, message):
    words = ("--steps", 10**8, "--prealloc", block, "--device", "cpu")
    env = {"POCL_MEMORY_LIMIT": 1}
    assert_refused(nefsim, run, nefsim.folder, *words, code=3, message=message, env=env)


def test_more_values_than_kernels_can_address(nefsim, run):
    words = ("--steps", 2**31, "--prealloc", 2**30)
    assert_refused(nefsim, run, nefsim.folder, *words, code=3, message="probes")  # or the buffer's limit comes first


def test_too_little_host_memory(nefsim, run):
    words = ("--set", "ensembles.a.n_neurons=50000000")
    small = limit(resource.RLIMIT_AS, 3000 * MIB)
    assert_refused(nefsim, run, nefsim.folder, *words, code=3, message="memory", preexec_fn=small)


def test_a_disk_that_fills_up_during_the_run(nefsim, run, mount, expected):
    disk = mount("size=64m")
    command = (*run, "-o", disk / "r.h5", "--resume")
    with nefsim.start(*command, "--prealloc", 10) as process:
        wait_until(lambda: steps_in(disk / "r.h5") > 0, process)
        process.send_signal(signal.SIGUSR1)
        wait_until((disk / "r.h5.ckpt").exists, process)
        saved = checkpoint_step(disk / "r.h5")
        fill(disk)
        process.send_signal(signal.SIGUSR1)
        messages = process.communicate()[1]
    assert "warning: cannot write the checkpoint" in messages
    assert "No space left on device" in messages
    assert "error: cannot write the result" in messages
    assert process.returncode == 5
    assert assert_counted_rows_match(disk / "r.h5", expected) > saved == checkpoint_step(disk / "r.h5")
    (disk / "filler").unlink()
    nefsim(*command)
    assert_same_bits(disk / "r.h5", expected)
    assert os.listdir(disk) == ["r.h5"]


def test_no_room_for_the_last_checkpoint(nefsim, run, mount, expected):
    disk = mount("size=16m")
    with nefsim.start(*run, "-o", disk / "r.h5", "--prealloc", 1) as process:
        wait_until(lambda: steps_in(disk / "r.h5") > 0, process)
        fill(disk)
        process.terminate()
        assert "cannot write the checkpoint" in process.communicate()[1]
    assert process.returncode == 5
    assert assert_counted_rows_match(disk / "r.h5", expected) > 0
    assert sorted(os.listdir(disk)) == ["filler", "r.h5"]


def test_a_folder_that_cannot_be_written(nefsim, run, mount):
    assert "Read-only file system" in nefsim(*run, "-o", mount("ro") / "r.h5", code=5).stderr
    assert "its folder does not exist" in nefsim(*run, "-o", "nowhere/r.h5", code=5).stderr


def test_an_unusable_home_cache_and_temporary_folder(nefsim, run, mount, expected):
    locked = mount("ro")
    env = {"HOME": locked, "NEFSIM_CACHE": None, "XDG_CACHE_HOME": None, "POCL_CACHE_DIR": locked}
    nefsim(*run, "-o", "r.h5", env={**env, "TMPDIR": mount("noexec")})
    assert_same_bits(nefsim.folder / "r.h5", expected)


def test_an_output_that_another_run_is_writing(nefsim, run, expected):
    with nefsim.start(*run, "-o", "r.h5", "--prealloc", 1) as process:
        try:
            wait_until(lambda: steps_in(nefsim.folder / "r.h5") > 0, process)
            process.send_signal(signal.SIGSTOP)
            for word in ("--force", "--resume"):
                assert "another run is writing it" in nefsim(*run, "-o", "r.h5", word, code=5).stderr
        finally:
            process.kill()
    assert assert_counted_rows_match(nefsim.folder / "r.h5", expected) > 0


def test_a_reader_keeps_the_file_that_is_replaced(nefsim, run, expected):
    nefsim(*run, "-o", "r.h5", "--steps", 10)
    with h5py.File(nefsim.folder / "r.h5") as old:
        nefsim(*run, "-o", "r.h5", "--force")
        assert old["probes/error/data"][()].tobytes() == expected["probes/error/data"][:10].tobytes()
    assert_same_bits(nefsim.folder / "r.h5", expected)


def test_standard_output_that_is_closed_or_full(nefsim, run, expected):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as broken, open("/dev/full", "w") as full:
        for options, code, cause in [
            ({"preexec_fn": lambda: os.close(1)}, 0, "it is closed"),
            ({"stdout": broken}, 0, "it is closed"),
            ({"stdout": full}, 5, "No space left on device"),
        ]:
            messages = nefsim(*run, "-o", "r.h5", "--force", "--json", code=code, **options).stderr
            assert f"cannot write to standard output: {cause}" in messages
            assert_same_bits(nefsim.folder / "r.h5", expected)
