"""What earlier releases wrote still opens, means the same and resumes. Those files are never written anew.

tests/format_1 is from release 0.1.0. tests/format_2 is from 0.2.0, whose checkpoints have format 2. A result's
attribute `command` says how it was made; one whose name starts with "cut" then got SIGTERM.
"""

import csv
import gzip
import json
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT
from long_runs import assert_close, computed
from studies import rows_of
from sweep_files import TRIALS, contents, summary

EXACT = ("--precision", "float64")
RUN = ("run", "model.json", *EXACT)
SWEEP = ("sweep", "model.json", *EXACT, "--vary", "slope=1,3", "--trials", 2)
FIT = ("fit", "line.json", *EXACT, "--target", "targets.csv", "--free", "offset=-5:5", "--free", "slope=0.1:10:log")
RESULTS = [
    (int(path.parent.name.removeprefix("format_")), path.name.removesuffix(".gz"))
    for pattern in ("*.h5", "*.h5.gz")
    for path in sorted(ROOT.glob(f"tests/format_*/{pattern}"))
]


def unpack(nefsim, version):
    """An unfinished result is mostly empty room for events, so it is kept compressed."""
    for path in (ROOT / "tests" / f"format_{version}").iterdir():
        if path.suffix == ".gz":
            (nefsim.folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        else:
            shutil.copy(path, nefsim.folder)


def report(nefsim, *arguments):
    return json.loads(nefsim(*arguments, "--json").stdout)


def assert_like(nefsim, name, other):
    assert nefsim.result(name).attrs["status"] == "complete"
    assert_close(nefsim.folder / name, computed(nefsim.folder / other))


def test_there_are_files_of_the_formats_that_this_release_writes(nefsim):
    nefsim("run", TRIALS, "-o", "r.h5", "--keep-checkpoint")
    unpack(nefsim, max(RESULTS)[0])
    assert nefsim.result("r.h5").attrs["format_version"] == nefsim.result("result.h5").attrs["format_version"]
    assert nefsim.result("r.h5.ckpt").read("format_version") == nefsim.result("cut.h5.ckpt").read("format_version")


@pytest.mark.parametrize(("version", "name"), RESULTS)
def test_every_result_is_shown_plotted_and_exported(nefsim, version, name):
    unpack(nefsim, version)
    shown = report(nefsim, "show", name)
    assert shown["nefsim_version"] == {1: "0.1.0", 2: "0.2.0"}[version]
    with h5py.File(nefsim.folder / name) as file:
        assert shown["status"] == file.attrs["status"].decode()
        assert shown["probes"].keys() == file.get("probes", {}).keys()
        if not shown["sweep"] or shown["status"] == "complete":  # pending runs do not count
            for probe, group in file["probes"].items():
                t = group["t"][()]
                assert shown["probes"][probe]["end"] == (t.max() if t.any() else None)
    nefsim("plot", name, "-o", "figure.svg")
    nefsim("export", name, "-o", "table.csv")


def test_a_run_of_format_1_resumes_and_loads(nefsim):
    unpack(nefsim, 1)
    assert report(nefsim, *RUN, "-o", "half.h5", "--resume")["resumed_at"] == 53
    assert_like(nefsim, "half.h5", "result.h5")
    nefsim(*RUN, "-o", "loaded.h5", "--load", "result.h5", "--steps", 1)
    learned = "learned/connections/learner"
    assert np.array_equal(nefsim.result("loaded.h5").read(learned), nefsim.result("result.h5").read(learned))


def test_a_sweep_of_format_1_merges_and_is_known_again(nefsim):
    unpack(nefsim, 1)
    nefsim("merge", "sweep.h5", "-o", "all.h5", "--summary", "all.csv")
    assert contents(nefsim.folder / "all.h5") == contents(nefsim.folder / "sweep.h5")
    assert [row["steps"] for row in summary(nefsim.folder / "all.csv")] == ["32", "60"]
    means = [row["mean"] for row in rows_of(nefsim, "sweep.h5")]
    assert means == np.nanmax(nefsim.result("sweep.h5").data("mean"), axis=(1, 2)).tolist()
    again = report(nefsim, "sweep", TRIALS, *EXACT, "--vary", "ends=0.0315,9", "-o", "sweep.h5", "--resume")
    assert (again["resumed"], again["batches"]) == (2, 0)


def test_the_results_of_format_2_give_the_values_of_their_formulas(nefsim):
    unpack(nefsim, 2)
    for name, steps in ("result.h5", 60), ("cut.h5", 26):
        header, *rows = csv.reader(nefsim("export", name, "--probe", "ramp", "-o", "-").stdout.splitlines())
        assert header == ["t", "ramp[up]", "ramp[down]"]
        np.testing.assert_allclose(np.array(rows, float), np.outer(np.arange(1, steps + 1), [0.001, 0.002, -0.002]))
    spikes = nefsim("export", "result.h5", "--probe", "train", "-o", "-").stdout.splitlines()[1:]
    assert [line.split(",")[:2] for line in spikes] == [["0.01", "0"], ["0.028", "1"], ["0.03", "0"], ["0.05", "0"]]
    deviation = np.std(np.arange(60) / 1000)
    assert report(nefsim, "show", "result.h5")["metrics"]["spread"] == pytest.approx([2 * deviation] * 2)
    table = [(row["slope"], row["n"], row["peak"], row["spread[down]"]) for row in rows_of(nefsim, "sweep.h5")]
    np.testing.assert_allclose(table, [(slope, 2, 0.06 * slope + 0.5, slope * deviation) for slope in (1, 3)])
    assert [row["y"] for row in rows_of(nefsim, "fit.h5")] == pytest.approx([1, 3, 5], abs=0.001)


def test_the_search_of_a_fit_is_shown(nefsim):
    unpack(nefsim, 2)
    for name, generations in ("fit.h5", 32), ("cut_fit.h5", 8):
        losses, slopes = (nefsim.result(name).read(f"fit/{part}") for part in ("loss", "keys/slope"))
        search, slope = report(nefsim, "show", name)["fit"], slopes[losses.argmin()]
        assert (search["generations"], search["loss"], search["best"]["slope"]) == (generations, losses.min(), slope)
        assert f"{slope:.6g}, within 0.1 to 10" in nefsim("show", name).stdout
    assert report(nefsim, "show", "sweep.h5")["fit"] is None


@pytest.mark.gpu
def test_a_run_of_format_2_resumes_and_its_model_is_built_as_it_was(nefsim):
    unpack(nefsim, 2)
    assert report(nefsim, *RUN, "--save-build", "-o", "cut.h5", "--resume")["resumed_at"] == 26
    assert_like(nefsim, "cut.h5", "result.h5")
    assert nefsim.result("cut.h5").read("learned/connections/counter/weight").tolist() == [3, 1]
    nefsim(*RUN, "--save-build", "-o", "new.h5")
    assert_like(nefsim, "new.h5", "result.h5")


def test_what_format_2_has_learned_loads(nefsim):
    unpack(nefsim, 2)
    assert nefsim(*RUN, "-o", "loaded.h5", "--load", "result.h5", "--steps", 0, "-q").stderr.count("neurons") == 0
    loaded, stored = (computed(nefsim.folder / name) for name in ("loaded.h5", "result.h5"))
    learned = [name for name in stored if name.startswith("learned/")]
    assert len(learned) == 14
    assert [name for name in learned if not np.array_equal(loaded[name], stored[name])] == []


def test_a_sweep_of_format_2_resumes(nefsim):
    unpack(nefsim, 2)
    assert report(nefsim, *SWEEP, "-o", "cut_sweep.h5", "--resume")["continued"] == 4
    assert_like(nefsim, "cut_sweep.h5", "sweep.h5")


def test_a_shard_of_format_2_is_extended_and_merges_with_a_new_one(nefsim):
    unpack(nefsim, 2)
    assert report(nefsim, *SWEEP, "--shard", "0/2", "-o", "shard.h5", "--resume")["continued"] == 2
    nefsim(*SWEEP, "--shard", "1/2", "-o", "new.h5")
    nefsim("merge", "shard.h5", "new.h5", "-o", "merged.h5")
    assert_like(nefsim, "merged.h5", "sweep.h5")


@pytest.mark.gpu
def test_a_fit_of_format_2_resumes(nefsim):
    unpack(nefsim, 2)
    whole = report(nefsim, *FIT, "-o", "fit.h5", "--resume")
    assert whole["simulate_s"] == 0
    assert whole["best"] == pytest.approx({"offset": 1, "slope": 2}, abs=0.001)
    with h5py.File(nefsim.folder / "cut_fit.h5", "r+") as file:
        file["fit/loss_error"][0] = 1e-9  # a search that started again would not have this
    resumed = report(nefsim, *FIT, "-o", "cut_fit.h5", "--resume")
    assert nefsim.result("cut_fit.h5").read("fit/loss_error")[0] == 1e-9
    assert (resumed["generations"], resumed["best"]) == (whole["generations"], pytest.approx(whole["best"], rel=1e-7))
