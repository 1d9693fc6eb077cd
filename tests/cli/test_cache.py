"""The cache may cost time, but never changes a result."""

import contextlib
import os
import platform
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

MODEL = {
    "duration": 0.05,
    "nodes": {"u": {"output": 0.5}},
    "ensembles": {"e{i}": {"for": {"i": "range(20)"}, "n_neurons": 20, "dimensions": 1}},
    "connections": [
        {"pre": "u", "post": "e0"},
        {"for": {"i": "range(1, 20)"}, "pre": "e0", "post": "e{i}"},
    ],
    "probes": {"p{i}": {"for": {"i": "range(20)"}, "target": "e{i}", "synapse": 0.01}},
}


@pytest.fixture(scope="module")
def cold(module_nefsim):
    """The probes of a run from an empty cache, and the cache that it left."""
    cache = module_nefsim.folder / "cache"
    return module_nefsim.run(MODEL, env={"NEFSIM_CACHE": cache}).probes(), cache


@pytest.fixture
def warm(nefsim, cold):
    """The program with its own copy of that cache."""
    nefsim.cache = shutil.copytree(cold[1], nefsim.folder / "cache")
    return nefsim


def entries(cache):
    return {path: (path.stat().st_ino, path.stat().st_size) for path in cache.glob("*/*.nefsim")}


def assert_same_bits(result, cold):
    found = result.probes()
    assert all(np.array_equal(found[name], expected) for name, expected in cold[0].items())


def test_a_warm_run_has_the_same_bits_and_stores_nothing(warm, cold):
    before = entries(warm.cache)
    assert len(before) >= 20
    assert_same_bits(warm.run(MODEL), cold)
    assert entries(warm.cache) == before


def test_adding_an_ensemble_solves_only_that_one(warm):
    before = set(warm.cache.glob("decoders/*"))
    warm.run(
        {
            **MODEL,
            "ensembles": {**MODEL["ensembles"], "extra": {"n_neurons": 20, "dimensions": 1}},
            "probes": {**MODEL["probes"], "extra": {"target": "extra", "synapse": 0.01}},
        }
    )
    assert len(set(warm.cache.glob("decoders/*")) - before) == len(before) // 20


@pytest.mark.parametrize("blas", ["usual", "openmp"])
def test_the_build_does_not_depend_on_the_cores_or_on_what_else_is_solved(nefsim, blas):
    """Sizes on both sides of the tiles', and each kind of factorisation."""
    libraries = {}
    if blas == "openmp":
        folder = next(Path("/usr/lib").glob("*/openblas-openmp"), None) or pytest.skip("needs libopenblas0-openmp")
        libraries = {"LD_LIBRARY_PATH": folder}
    solvers = [(30, "LstsqL2"), (1400, "LstsqL2"), (700, "LstsqL2nz"), (300, "LstsqNoise"), (300, "Lstsq")]
    solvers.append((150, "NnlsL2"))
    model = {
        "duration": 0,
        "ensembles": {f"e{i}": {"n_neurons": n, "dimensions": 3} for i, (n, _) in enumerate(solvers)},
        "connections": [
            {"name": f"c{i}", "pre": f"e{i}", "post": "e0", "solver": solver} for i, (_, solver) in enumerate(solvers)
        ],
    }

    def build(threads, *options, under=(), **more):
        env = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads, **libraries, **more}
        result = nefsim.run(model, "--save-build", *options, env=env, under=under)
        names = [f"ensembles/e{i}/{part}" for i in range(len(solvers)) for part in ("encoders", "gain", "bias")]
        names += [f"connections/c{i}/weights" for i in range(len(solvers))]
        return {name: hash(result.read(f"build/{name}").tobytes()) for name in names}, result.process.stderr

    expected, _ = build(None, "--no-cache", under=["taskset", "-c", min(os.sched_getaffinity(0))])
    found, teams = build(7, "--no-cache", OMP_DISPLAY_AFFINITY="true", OMP_AFFINITY_FORMAT="team of %N")
    assert found == expected
    assert "team of 7" in teams
    assert build(3, "--no-cache", OMP_THREAD_LIMIT=1)[0] == expected  # as when each solve runs alone
    build(2, "--set", "ensembles.e1.seed=1")  # leaves only e1 to solve, which then gets all cores
    assert build(2)[0] == expected


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 kernels")
def test_decoders_from_other_blas_kernels_are_not_taken(warm):
    before = len(list(warm.cache.glob("decoders/*")))
    warm.run(MODEL, env={"OPENBLAS_CORETYPE": "Nehalem"})
    assert len(list(warm.cache.glob("decoders/*"))) == 2 * before


def test_only_this_hosts_abandoned_compiler_folders_are_removed(nefsim):
    """Another host's lock may not show on a shared file system."""
    scratch = nefsim.folder / "scratch"
    scratch.mkdir()
    on_host = ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"']
    if subprocess.run([*on_host, "trial", "true"], check=False).returncode != 0:
        pytest.skip("needs the right to make namespaces")
    os.mkfifo(nefsim.folder / "never.json")
    with nefsim.start("run", "never.json", env={"TMPDIR": scratch}, under=[*on_host, "node1"]) as process:
        while not (folders := list(scratch.iterdir())) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    os.utime(folders[0], (0, 0))
    for host, left in ("node2", folders), ("node1", []):
        nefsim("devices", env={"TMPDIR": scratch}, under=[*on_host, host])
        assert list(scratch.iterdir()) == left


def test_sixteen_processes_fill_one_cache(warm, cold):
    shutil.rmtree(warm.cache / "decoders")  # the program stays: sixteen compilations would take minutes
    model = warm.write(MODEL, "m.json")
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(warm.start("run", model, "-q")) for _ in range(16)]
        assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 16
    results = list(warm.folder.glob("m*.h5"))
    assert len(results) == 16
    for path in results:
        assert_same_bits(warm.result(path), cold)
    assert len(entries(warm.cache)) == len(entries(cold[1]))


def test_damaged_entries_are_made_again(warm, cold):
    decoders = {path: path.read_bytes() for path in warm.cache.glob("decoders/*")}
    for number, path in enumerate(sorted(entries(warm.cache))):
        good = path.read_bytes()
        middle = len(good) // 2
        flipped = good[:middle] + bytes([good[middle] ^ 0x40]) + good[middle + 1 :]
        path.write_bytes([flipped, good[:middle], b""][number % 3])
    assert_same_bits(warm.run(MODEL), cold)
    assert all(path.read_bytes() == content for path, content in decoders.items())


def test_a_cache_that_cannot_be_written_costs_only_time(nefsim, cold):
    # Permissions would not stop root, but nobody can make a folder inside a file.
    blocked = nefsim.write("", "file") / "cache"
    assert_same_bits(nefsim.run(MODEL, env={"NEFSIM_CACHE": blocked}), cold)


def test_clearing_leaves_other_files(warm):
    (warm.cache / "notes.txt").write_text("mine")
    warm("cache", "--clear")
    assert [path.name for path in warm.cache.rglob("*")] == ["notes.txt"]
