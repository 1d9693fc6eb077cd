"""show and export, and other programs' view of a result."""

import io
import json
import shutil
import subprocess

import h5py
import numpy as np
import pandas
import pytest
import xarray
from conftest import ROOT
from long_runs import LEARNER
from viewing import MODEL, ODD_NAME, unfinished

# The sizes and the end of a run depend on n.
UNEVEN = {
    "parameters": {"n": 3},
    "nodes": {"u": {"output": "1 + arange(n)"}, "sink": {"size_in": "n"}},
    "connections": [{"name": "c", "pre": "u", "post": "sink", "transform": "outer(1 + arange(n), 2 + arange(n))"}],
    "stop": {"target": "u", "when": "t > 0.01 * n - dt / 2"},
    "probes": {"weights": {"target": "c", "attr": "weights"}, "last": {"target": "u", "reduce": "last"}},
}


@pytest.fixture(scope="module")
def single(module_nefsim):
    return module_nefsim.run(MODEL, "--set", "slope=3")


@pytest.fixture(scope="module")
def sweep(module_nefsim):
    vary = ("--vary", "slope=1,5", "--vary", "duration=0.02,0.1")
    module_nefsim("sweep", module_nefsim.write(MODEL), *vary, "-o", "sweep.h5")
    return module_nefsim.result("sweep.h5")


def shown(nefsim, *arguments):
    return json.loads(nefsim("show", *arguments, "--json").stdout)


def exported(nefsim, *arguments):
    return pandas.read_csv(io.StringIO(nefsim("export", *arguments, "-o", "-").stdout), float_precision="round_trip")


def test_show_gives_shapes_ranges_and_metrics(nefsim, single):
    report = shown(nefsim, single.path)
    assert (report["status"], report["steps"], report["sweep"]) == ("complete", 100, None)
    assert report["parameters"] == {"slope": 3, "peak_at": 0.05, "unused": [1, 2]}
    wide = report["probes"]["wide"]
    assert wide.pop("shape") == [100, 12]
    expected = {"kind": "samples", "start": 0.001, "end": 0.1, "min": 0.003, "max": 11.3, "mean": 5.5 + 3 * 0.0505}
    assert wide == pytest.approx(expected)
    assert [report["probes"]["spikes"][key] for key in ("kind", "shape", "min", "max")] == ["events", [25], 1, 1]
    assert [report["probes"]["never"][key] for key in ("shape", "min", "mean")] == [[0, 1], None, None]
    assert report["metrics"] == single.report["metrics"]
    assert report["metrics"]["top"] == pytest.approx(0.3)

    lines = [" ".join(line.split()) for line in nefsim("show", single.path).stdout.splitlines()]
    assert lines[0].endswith("complete after 100 steps (0.1 s)")
    assert {"wide samples 100 x 12 0.001 to 0.1 0.003 to 11.3 5.6515", "slope 3", "top 0.3"} <= set(lines)
    assert json.loads(nefsim("show", single.path, "--model").stdout)["parameters"]["slope"] == 3


def test_show_of_a_sweep(nefsim, sweep):
    report = shown(nefsim, sweep.path, "--probe", "top", "--probe", "pair")
    assert report["sweep"] == {
        "runs": 4, "complete": 4, "stopped": 0, "failed": 0, "pending": 0, "keys": ["slope", "duration"]
    }  # fmt: skip
    assert list(report["probes"]) == ["top", "pair"]
    assert report["probes"]["pair"]["shape"] == [4, 10, 2]
    assert report["probes"]["top"]["mean"] == pytest.approx(np.mean([0.02, 0.1, 0.1, 0.5]))
    assert "slope" not in report["parameters"]
    assert shown(nefsim, sweep.path, "--run", 2)["metrics"]["top"] == pytest.approx(0.1)
    assert "4 of 4 runs complete" in nefsim("show", sweep.path).stdout


def test_export_joins_probes_by_time_and_keeps_every_bit(nefsim, single):
    nefsim("export", single.path, "-o", "all.csv")
    table = pandas.read_csv(nefsim.folder / "all.csv", float_precision="round_trip")
    assert table.t.tolist() == [step / 1000 for step in range(1, 101)]
    assert np.array_equal(table[[f"wide[{i}]" for i in range(12)]].to_numpy(np.float32), single.data("wide"))
    pair = table.dropna(subset="pair[1]")
    assert pair.t.tolist() == [step / 100 for step in range(1, 11)]
    assert np.array_equal(pair["pair[1]"].to_numpy(np.float32), single.data("pair")[:, 1])
    assert table.never.isna().all()
    assert table["'" + ODD_NAME].dropna().tolist() == pytest.approx([1.15, 1.3]), (
        "no spreadsheet takes it for a formula"
    )
    events = pandas.read_csv(nefsim.folder / "all.events.csv")
    assert events.t.tolist() == pytest.approx(0.004 * np.arange(1, 26))
    assert set(zip(events.neuron, events.probe, strict=True)) == {(1, "spikes")}


def test_export_of_a_sweep_has_what_each_run_has(nefsim, sweep):
    table = exported(nefsim, sweep.path, "--probe", "pair")
    assert list(table) == ["run", "slope", "duration", "status", "t", "pair[0]", "pair[1]"]
    assert table.groupby("run").size().tolist() == [2, 10, 2, 10]
    assert table["pair[1]"].to_numpy() == pytest.approx(table.slope * table.t + 1)
    assert exported(nefsim, sweep.path, "--probe", "spikes").groupby("run").size().tolist() == [5, 25, 5, 25]
    assert exported(nefsim, sweep.path, "--probe", "top", "--run", 3).values.tolist() == [
        [3, 5, 0.1, "complete", 0.1, 0.5]
    ]


def test_one_run_of_a_sweep_is_like_the_single_run(nefsim):
    model = nefsim.write(UNEVEN)
    nefsim("sweep", model, "--vary", "n=2,12", "--vary", "dt=0.002,0.001", "--vary", "seed=7,8", "-o", "all.h5")
    alone = nefsim.run(model, "--set", "n=2", "--dt", 0.002, "--seed", 7).path
    whole, one, expected = shown(nefsim, "all.h5"), shown(nefsim, "all.h5", "--run", 0), shown(nefsim, alone)
    assert (whole["dt"], whole["seed"], whole["noise_seed"]) == (None, None, None)
    assert (one["steps"], one["stopped"], one["probes"]["weights"]["shape"]) == (10, True, [10, 2, 2])
    assert one | {"command": ""} == expected | {"command": ""}
    table = exported(nefsim, "all.h5", "--run", 0)
    assert table.loc[:, "t":].equals(exported(nefsim, alone))


def test_export_keeps_the_models_own_files(nefsim):
    stimulus = nefsim.write("t,u\n1,2\n", "u.csv")
    model = {"parameters": {"p": {"file": "u.csv"}}, "nodes": {"u": {"output": "sum(p)"}}}
    nefsim("run", nefsim.write(model | {"probes": {"u": {"target": "u"}}}, "u.json").name, "--steps", 2)
    assert "would replace 'u.csv'" in nefsim("export", "u.h5", "--force", code=2).stderr
    (nefsim.folder / "elsewhere").mkdir()
    copy = nefsim.write(stimulus.read_text(), "elsewhere/v.csv")
    shutil.copy(nefsim.folder / "u.h5", nefsim.folder / "v.h5")
    assert "--force" in nefsim("export", "../v.h5", code=2, cwd=copy.parent).stderr
    assert stimulus.read_text() == copy.read_text() == "t,u\n1,2\n"
    assert "only format" in nefsim("export", "u.h5", "-o", "u.XLSX", code=2).stderr


def test_long_results_are_read_across_blocks(nefsim):
    model = nefsim.write(MODEL)
    nefsim("sweep", model, "--vary", "slope=1,2", "-t", 140, "--probe", "wide", "--probe", "spikes", "-o", "long.h5")
    table = exported(nefsim, "long.h5", "--probe", "wide")
    assert np.array_equal(
        table["wide[11]"].to_numpy(np.float32), nefsim.result("long.h5").data("wide")[..., 11].ravel()
    )
    assert table.t.to_numpy() == pytest.approx(np.tile(np.arange(1, 140_001) / 1000, 2))
    events = exported(nefsim, "long.h5", "--probe", "spikes", "--run", 1)
    assert events.t.to_numpy() == pytest.approx(0.004 * np.arange(1, 35_001))

    with nefsim.start("export", "long.h5", "--probe", "wide", "-o", "-") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, ""), "a reader such as head may leave"


@pytest.mark.parametrize("how", ["running", "interrupted", "killed"])
def test_unfinished_files(nefsim, how):
    with unfinished(nefsim, how):
        report = shown(nefsim, "run.h5")
        table = exported(nefsim, "run.h5", "--probe", "wide")
    assert report["status"] == ("interrupted" if how == "interrupted" else "running")
    wide = report["probes"]["wide"]
    assert 200 <= wide["shape"][0] <= len(table) < 2_000_000
    assert (wide["min"], wide["max"]) == pytest.approx((0.002, 11 + 0.002 * wide["shape"][0]))
    assert table["wide[3]"].to_numpy() == pytest.approx(3 + 0.002 * np.arange(1, len(table) + 1))


def test_runs_that_have_not_ended_are_left_out(nefsim, sweep):
    shutil.copy(sweep.path, nefsim.folder / "part.h5")
    with h5py.File(nefsim.folder / "part.h5", "r+") as file:
        file["runs/status"][3] = b"pending"
    assert shown(nefsim, "part.h5")["probes"]["top"]["max"] == pytest.approx(0.1)
    for probe in ("pair", "spikes"):
        assert set(exported(nefsim, "part.h5", "--probe", probe).run) == {0, 1, 2}
    assert "run 3 of 'part.h5' has not ended" in nefsim("show", "part.h5", "--run", 3, code=2).stderr


@pytest.mark.parametrize("command", ["show", "plot", "export"])
def test_bad_input(nefsim, single, sweep, command):
    h5py.File(nefsim.folder / "other.h5", "w").close()
    (nefsim.folder / "cut.h5").write_bytes(single.path.read_bytes()[:3000])
    shutil.copy(single.path, nefsim.folder / "later.h5")
    with h5py.File(nefsim.folder / "later.h5", "r+") as file:
        file.attrs["format_version"] = 2
    before = set(nefsim.folder.iterdir())
    for arguments, words in [
        (["missing.h5"], "No such file"),
        ([ROOT / "README.md"], "not an HDF5 file"),
        (["cut.h5"], "damaged"),
        (["other.h5"], "not a result of nefsim"),
        (["later.h5"], "format version 2"),
        ([single.path, "--probe", "wdie"], "did you mean 'wide'"),
        ([single.path, "--run", 0], "--run is for a sweep"),
        ([sweep.path, "--run", 4], "its runs are 0 to 3"),
    ]:
        assert words in nefsim(command, *arguments, code=2).stderr
    assert set(nefsim.folder.iterdir()) == before


@pytest.mark.parametrize("command", ["plot", "export"])
def test_only_earlier_output_is_replaced(nefsim, single, command):
    result = nefsim.folder / "r.h5"
    shutil.copy(single.path, result)
    (nefsim.folder / "link").symlink_to("r.h5")
    write = (command, "r.h5", "--probe", "blip", "-o")
    for name in ("r.h5", "link"):
        assert "would replace 'r.h5'" in nefsim(*write, name, "--force", code=2).stderr
    assert result.read_bytes() == single.path.read_bytes()

    notes = nefsim.write("t,mine\n", "notes")
    assert "--force" in nefsim(*write, "notes", code=2).stderr
    assert notes.read_text() == "t,mine\n"
    nefsim(*write, "notes", "--force")
    nefsim(*write, "notes")
    assert notes.read_text() == nefsim(*write, "-").stdout
    assert "No such file" in nefsim(*write, "nowhere/out", code=5).stderr
    assert "No space left" in nefsim(*write, "/dev/full", code=5).stderr


def test_xarray_has_time_as_a_coordinate(single, sweep):
    with xarray.open_dataset(single.path, group="probes/wide") as probe:
        assert probe["data"].dims == ("t", "index")
        assert probe["data"].sel(t=0.05, index=4, method="nearest") == pytest.approx(4.15)
        assert probe.t.attrs["units"] == "s"
    with xarray.open_dataset(single.path, group="probes/dense") as probe:
        assert probe["data"].attrs == {"long_name": "activity", "units": "Hz"}
    with xarray.open_dataset(single.path, group="probes/spikes") as probe:
        assert probe.neuron.sel(t=slice(0, 0.021)).values.tolist() == [1] * 5
    with xarray.open_dataset(sweep.path, group="probes/wide") as probe:
        assert probe["data"].dims == ("run", "t", "index")
        assert probe["data"].sel(t=0.05, index=4, method="nearest")[3] == pytest.approx(4.25)


def test_xarray_opens_a_sweep_that_learns_and_varies_an_array(nefsim):
    model = nefsim.write(LEARNER | {"parameters": {"rate": 1e-4, "goal": [0, 0]}})
    nefsim("sweep", model, "--vary", "goal=[[1, 2], [3, 4], [5, 6]]", "--steps", 9, "--save-build", "-o", "all.h5")
    nefsim("sweep", model, "--vary", "seed=range(4)", "--steps", 9, "--shard", "1/2", "-o", "part.h5")
    with xarray.open_dataset(nefsim.folder / "part.h5", group="probes/mean") as probe:
        assert probe["data"].run.values.tolist() == [2, 3]
    result = nefsim.result("all.h5")
    with xarray.open_dataset(result.path, group="learned/connections") as learned:
        assert learned.c.dims == ("run", "row_of_1", "column_of_40")
        assert np.array_equal(learned.c, result.read("learned/connections/c"))
    with xarray.open_dataset(result.path, group="runs/keys") as keys:
        assert keys.goal.values.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_h5dump_reads_everything(single, sweep):
    for result in (single, sweep):
        dump = subprocess.run(["h5dump", result.path], capture_output=True, text=True, errors="replace", check=True)
        assert dump.stderr == ""
        assert 'GROUP "wide"' in dump.stdout
    dump = subprocess.run(["h5dump", "-d", "/probes/top/data", single.path], capture_output=True, text=True, check=True)
    assert "(0,0): 0.3\n" in dump.stdout
