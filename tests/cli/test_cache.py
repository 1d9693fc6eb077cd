"""The cache may cost time, but never changes a result."""

import contextlib
import shutil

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


def test_decoders_do_not_depend_on_the_cores_or_on_what_else_is_solved(nefsim):
    model = {
        "duration": 0,
        "ensembles": {name: {"n_neurons": 700, "dimensions": 2} for name in "ab"},
        "connections": [{"name": "ab", "pre": "a", "post": "b"}, {"name": "ba", "pre": "b", "post": "a"}],
    }

    def decoders(threads, *options):
        result = nefsim.run(model, "--save-build", *options, env={"OMP_NUM_THREADS": threads})
        return result.read("build/connections/ab/weights")

    expected = decoders(2, "--no-cache")
    assert np.array_equal(decoders(1, "--no-cache"), expected)
    decoders(2, "--set", "ensembles.a.seed=1")  # leaves only `a` to solve, which then gets both cores
    assert np.array_equal(decoders(2), expected)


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
