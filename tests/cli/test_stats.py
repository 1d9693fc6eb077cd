"""`nefsim stats`, against pandas and SciPy."""

import io
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from studies import CHOICE, formula, rows_of

METRICS = {"correct": "correct", "late": "late", "rt": "rt", "side[right]": "side[0]", "side[left]": "side[1]"}


@pytest.fixture(scope="module")
def study(module_nefsim):
    """A sweep with runs that failed, timed out and are pending, and its summary."""
    vary = ("--vary", "coherence=0.3,0", "--vary", "breaks=9,0.2", "--subjects", 4, "--trials", 15)
    module_nefsim("sweep", CHOICE, *vary, "-t", 0.3, "--metrics-only", "-o", "all.h5", "--summary", "all.csv", code=4)
    runs = pd.read_csv(module_nefsim.folder / "all.csv", float_precision="round_trip")
    pending = (runs.run % 7 == 3) | ((runs.subject == 2) & (runs.coherence == 0.3))
    runs.loc[pending, "status"] = "pending"
    with h5py.File(module_nefsim.folder / "all.h5", "r+") as file:
        file["runs/status"][...] = runs.status.to_numpy().astype(file["runs/status"].dtype)
    assert set(runs.status) == {"complete", "failed", "pending"}
    assert set(runs[runs.status == "complete"].stopped) == {0, 1}
    assert 0 < runs[runs.status == "complete"].late.isna().mean() < 1
    return module_nefsim.folder / "all.h5", runs


def expected_table(runs, by, where, per):
    rows = []
    for values, own in runs.groupby(by, sort=False):
        complete = own[own.status == "complete"]
        used = complete.query(where)
        sample = used.groupby(per)[list(METRICS.values())].mean()
        row = dict(zip(by, np.atleast_1d(values), strict=True))
        row |= {"runs": len(own), "failed": (own.status == "failed").sum()}
        row |= {"timed_out": (complete.stopped == 0).sum(), "n": len(sample)}
        for name, column in METRICS.items():
            means = sample[column].dropna()
            margin = scipy.stats.t.ppf(0.975, len(means) - 1) * means.sem()
            row |= {name: means.mean(), f"{name}.sd": means.std()}
            row |= {f"{name}.low": means.mean() - margin, f"{name}.high": means.mean() + margin}
            row |= {f"{name}.q{share}": used[column].quantile(share) for share in (0, 0.1, 0.5, 1)}
        rows.append(row)
    return pd.DataFrame(rows)


@pytest.mark.parametrize(
    ("options", "by", "where", "per"),
    [
        ((), ["coherence", "breaks"], "run >= 0", "subject"),
        (("--per", "run", "--where", "stopped"), ["coherence", "breaks"], "stopped == 1", "run"),
        (("--by", "subject", "--by", "coherence"), ["subject", "coherence"], "run >= 0", "run"),
        (("--by", "breaks", "--by", "coherence", "--per", "trial"), ["breaks", "coherence"], "run >= 0", "trial"),
        (("--where", "side[left] and steps > 60"), ["coherence", "breaks"], "correct == 0 and steps > 60", "subject"),
        (("--where", "late > 0", "--where", "trial < 9"), ["coherence", "breaks"], "late > 0 and trial < 9", "subject"),
    ],
)
def test_it_agrees_with_pandas_and_scipy(nefsim, study, options, by, where, per):
    path, runs = study
    expected = expected_table(runs, by, where, per)
    arguments = (path, *options, "--quantiles", "0,0.1,0.5,1")
    as_csv = pd.read_csv(io.StringIO(nefsim("stats", *arguments, "-o", "-").stdout))
    for table in (as_csv, pd.DataFrame(rows_of(nefsim, *arguments)).astype(float)):
        pd.testing.assert_frame_equal(table, expected, check_dtype=False, rtol=1e-8, atol=1e-12)


def test_a_sweep_prints_its_table_if_that_is_short(nefsim):
    sweep = ("sweep", nefsim.write(formula("a + trial", a=1)), "--trials", 3, "--vary")
    printed = nefsim(*sweep, "a=5,1", "-o", "all.h5").stdout
    table = nefsim("stats", "all.h5").stdout
    assert [line.split() for line in table.splitlines()] == [
        ["a", "runs", "failed", "timed_out", "n", "y", "y.sd", "y.low", "y.high"],
        ["5", "3", "0", "0", "3", "6", "1", "3.516", "8.484"],
        ["1", "3", "0", "0", "3", "2", "1", "-0.4841", "4.484"],
    ]
    assert printed.endswith(table)
    assert "y.sd" in nefsim(*sweep, "a=range(20)").stdout
    for more in (("a=range(21)",), ("a=1,2", "-q"), ("a=1,2", "--json")):
        assert "y.sd" not in nefsim(*sweep, *more).stdout


def test_names_that_are_taken_or_hold_dots(nefsim):
    model = formula("[n, v[0]]", n=1, v=[1, 2], kind="LIF")
    model["networks"] = {"net": {"nodes": {"w": {"output": 0}}, "probes": {"z": {"target": "w", "reduce": "max"}}}}
    model["probes"] |= {name: {"target": "u[0]", "reduce": "last"} for name in ("runs", "steps")}
    vary = (
        "--vary",
        "n=1,2",
        "--vary",
        "v=[[7, 8]]",
        "--vary",
        "kind=LIF",
        "--vary",
        "networks.net.nodes.w.output=3,4",
    )
    nefsim("sweep", nefsim.write(model), *vary, "-o", "all.h5")
    first = rows_of(nefsim, "all.h5")[0]
    assert list(first)[:8] == [
        "parameters.n",
        "v",
        "kind",
        "networks.net.nodes.w.output",
        *["runs", "failed", "timed_out", "n"],
    ]
    assert (first["v"], first["kind"], first["probes.runs"], first["y[1]"]) == ([7, 8], "LIF", 1, 7)
    assert (first["net.z"], first["net.z.sd"], first["net.z.low"]) == (3, None, None)
    for where, kept in {
        "net.z > 3.5": [0, 1, 0, 1],
        "networks.net.nodes.w.output == 3 and n == 2": [0, 0, 1, 0],
        "probes.steps == 1 and steps == 2": [1, 1, 0, 0],
        "min(y) == 2 and y[1] == v[0]": [0, 0, 1, 1],
    }.items():
        assert [row["n"] for row in rows_of(nefsim, "all.h5", "--where", where)] == kept, where
    assert "holds text" in nefsim("stats", "all.h5", "--where", "kind == 1", code=2).stderr
    assert "did you mean 'net.z'" in nefsim("stats", "all.h5", "--where", "net.y > 1", code=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--where", "rt > 100"), 'no run meets --where "rt > 100"'),
        (("--where", "stoped"), "did you mean 'stopped'"),
        (("--where", "side"), "gives 2 values"),
        (("--where", "rt >"), "--where"),
        (("--by", "coherense"), "did you mean 'coherence'"),
        (("--per", "brain"), "--per is 'brain'"),
        (("--probe", "evidence"), "no metric 'evidence'"),
        (("--quantiles", "10,50"), "from 0 to 1"),
        (("--quantiles", "0.5,"), "numbers with commas"),
        (("-o", "table.xlsx"), "name it .csv"),
    ],
)
def test_bad_options(nefsim, study, options, message):
    assert message in nefsim("stats", study[0], *options, code=2).stderr


def test_only_an_earlier_table_is_replaced(nefsim, study):
    shutil.copy(study[0], nefsim.folder)
    data = nefsim.write("coherence,rt\n0,1\n", "data.csv")
    assert "--force" in nefsim("stats", "all.h5", "-o", data, code=2).stderr
    assert data.read_text() == "coherence,rt\n0,1\n"
    nefsim("stats", "all.h5", "-o", "all.h5", "--force", code=2)
    for by in ("coherence", "subject"):
        nefsim("stats", "all.h5", "--by", by, "-o", "table.csv")
    assert pd.read_csv(nefsim.folder / "table.csv").subject.tolist() == [0, 1, 2, 3]


def test_labels_name_the_columns_of_export(nefsim, study):
    header = nefsim("export", study[0], "--probe", "side", "-o", "-").stdout.splitlines()[0]
    assert header.endswith(",t,side[right],side[left]")
