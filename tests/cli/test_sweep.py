"""`nefsim sweep` and `nefsim merge`."""

import json
import shutil
import signal
import time

import h5py
import numpy as np
import pytest
from long_runs import leave_nohup
from sweep_files import TRIALS, contents, summary

EXACT = ("--precision", "float64")
# Runs that go to their end, stop early, and fail.
MIXED = (TRIALS, *EXACT, "--vary", "seed=1,2", "--vary", "ends=0.0315,9", "--vary", "breaks=9,0.0405")
CONSTANT = {
    "parameters": {"a": 1, "b": 2, "v": [1, 2]},
    "duration": 0.002,
    "nodes": {"u": {"output": "[a, b, v]"}},
    "probes": {"u": {"target": "u", "reduce": "last"}},
}


def sweep(nefsim, *arguments, output="all.h5", **options):
    result = nefsim.result(output)
    result.process = nefsim("sweep", *arguments, "-o", output, "--json", **options)
    return result


def assert_run_equals(swept, slot, single):
    """Whatever the single run lacks must be NaN."""
    attrs = single.attrs
    assert swept.read("runs/status")[slot].decode() == attrs["status"]
    assert (swept.read("runs/steps")[slot], swept.read("runs/stopped")[slot]) == (attrs["steps"], attrs["stopped"])
    for name in ("value", "voltage", "mean", "steps", "parts"):
        data, expected = swept.data(name)[slot], single.data(name)
        rows = ~np.isnan(data[:, 0])
        np.testing.assert_allclose(data[rows, : expected.shape[1]], expected, rtol=0, atol=1e-7)
        assert np.isnan(data[:, expected.shape[1] :]).all()
        if name in ("value", "voltage") or not attrs["stopped"]:
            np.testing.assert_allclose(swept.t(name)[rows], single.t(name), rtol=1e-13)
    own = swept.read("probes/spikes/run") == swept.read("runs/index")[slot]
    assert swept.t("spikes")[own].tolist() == single.t("spikes").tolist()
    assert swept.read("probes/spikes/neuron")[own].tolist() == single.read("probes/spikes/neuron").tolist()
    weights = swept.read("learned/connections/loop")[slot]
    if attrs["status"] == "complete":
        expected = single.read("learned/connections/loop")
        np.testing.assert_allclose(weights[:, : expected.shape[1]], expected, rtol=0, atol=1e-12)
    else:
        assert np.isnan(weights).all()


def assert_all_runs_equal(nefsim, swept):
    with h5py.File(swept.path) as file:
        keys = {name: values[()] for name, values in file["runs/keys"].items()}
    for slot in range(len(swept.read("runs/index"))):
        settings = [f"--set={name}={values[slot]}" for name, values in keys.items()]
        assert_run_equals(swept, slot, nefsim.run(TRIALS, *EXACT, *settings, code=None))


@pytest.fixture(scope="module")
def mixed(module_nefsim):
    return sweep(module_nefsim, *MIXED, "--summary", "all.csv", code=4)


@pytest.fixture(scope="module")
def shards(module_nefsim):
    for i in range(3):
        sweep(module_nefsim, *MIXED, "--shard", f"{i}/3", output=f"{i}.h5", code=None)
    return [module_nefsim.folder / f"{i}.h5" for i in range(3)]


@pytest.mark.gpu
def test_each_run_equals_the_single_run(module_nefsim, mixed):
    assert mixed.read("runs/keys/seed").tolist() == [1] * 4 + [2] * 4
    assert mixed.read("runs/keys/breaks").tolist() == [9, 0.0405] * 4
    assert mixed.read("runs/steps").tolist() == [32, 32, 60, 40] * 2
    assert mixed.t("parts").tolist() == [0.025, 0.05, 0.06]
    assert (np.diff(mixed.read("probes/spikes/run").astype(int)) >= 0).all()
    assert_all_runs_equal(module_nefsim, mixed)


def test_failures_are_reported(mixed):
    counts = {key: mixed.report[key] for key in ("status", "runs", "complete", "failed", "stopped", "batches")}
    assert counts == {"status": "failed", "runs": 8, "complete": 6, "failed": 2, "stopped": 4, "batches": 1}
    assert "in node input, a value became NaN or infinite at t = 0.041 s" in mixed.process.stderr
    assert "in run 3 (seed=1, ends=9, breaks=0.0405)" in mixed.process.stderr


def test_summary(module_nefsim, mixed):
    rows = summary(module_nefsim.folder / "all.csv")
    header = "run,seed,ends,breaks,status,steps,stopped,mean,parts[0],parts[1],parts[2],probes.steps"
    assert ",".join(rows[0]) == header
    assert list(rows[3].values())[:8] == ["3", "1", "9", "0.0405", "failed", "40", "0", ""]
    assert [float(row["parts[0]"]) for row in rows] == mixed.data("parts")[:, 0, 0].tolist()
    assert (rows[0]["stopped"], rows[0]["parts[2]"], float(rows[0]["mean"])) == ("1", "", mixed.data("mean")[0, 0, 0])


@pytest.mark.gpu
def test_runs_of_different_structure(nefsim):
    nefsim.write("n,dt,duration\n30,0.001,0.06\n24,0.001,0.06\n30,0.0005,0.02\n30,0.001,0.033\n", "runs.csv")
    swept = sweep(nefsim, TRIALS, *EXACT, "--table", "runs.csv", "--summary", "all.csv")
    assert swept.report["batches"] == 3
    assert len(swept.t("value")) == 60 + 20
    assert_all_runs_equal(nefsim, swept)
    assert [float(row["mean"]) for row in summary(nefsim.folder / "all.csv")] == np.nanmax(
        swept.data("mean"), axis=(1, 2)
    ).tolist()

    # The smaller run's weights come without their padding.
    loaded = nefsim.run(TRIALS, *EXACT, "--set", "n=24", "--load", "all.h5", "--load-run", 1, "--steps", 0)
    expected = swept.read("learned/connections/loop")[1, :, :24]
    assert loaded.read("learned/connections/loop").tolist() == expected.tolist()


@pytest.mark.gpu
def test_blocks_do_not_change_a_bit(nefsim, mixed):
    assert contents(sweep(nefsim, *MIXED, "--prealloc", 7, code=4).path) == contents(mixed.path)


def test_kernels_of_a_gpu(nefsim):
    model = {
        "duration": 0.05,
        "parameters": {"level": 1},
        "ensembles": {"a": {"n_neurons": 70, "dimensions": 1, "neuron_type": "LIFRate"}},
        "connections": [{"pre": "a", "post": "a", "function": "level - x"}],
        "probes": {"a": {"target": "a"}},
    }
    values = (nefsim.write(model), *EXACT, "--vary", "level=0.3,0.6", "--vary", "duration=0.05,0.021")
    as_gpu = sweep(nefsim, *values, env={"NEFSIM_KERNEL_STYLE": "gpu"}).data("a")
    assert np.isnan(as_gpu).sum() == 2 * 29
    np.testing.assert_allclose(as_gpu, sweep(nefsim, *values, output="cpu.h5").data("a"), rtol=0, atol=1e-7)


def test_several_devices(nefsim):
    two = {"POCL_DEVICES": "pthread pthread"}
    values = (nefsim.write(CONSTANT), "--vary", "a=range(40)")
    swept = sweep(nefsim, *values, "--device", "all", env=two)
    assert swept.report["device"].count("pthread") == 2
    assert swept.data("u")[:, 0, 0].tolist() == list(range(40))


def test_runs_that_each_fill_the_memory_of_a_batch_are_alone_in_it(nefsim):
    """Several threads plan their first runs at once. A block has a word for each step, and 10 MB in all."""
    values = (nefsim.write(CONSTANT), "--vary", "a=range(4)", "--steps", 1_250_000, "--prealloc", 1_250_000)
    swept = sweep(nefsim, *values, env={"NEFSIM_MEMORY_LIMIT": "512M", "OMP_NUM_THREADS": 4})
    assert swept.report["batches"] == 4
    assert swept.data("u")[:, 0, 0].tolist() == list(range(4))


def test_learning_too_slow_for_float32_is_warned_of_once(nefsim):
    rule = {"type": "PES", "learning_rate": 1e-11}
    model = {
        "duration": 0.3,
        "nodes": {"u": {"output": 0.5}, "y": {"size_in": 1}},
        "ensembles": {"a": {"n_neurons": 20, "dimensions": 1}},
        "connections": [
            {"pre": "u", "post": "a"},
            {"name": "slow", "pre": "a", "post": "y", "learning_rule_type": rule},
            {"pre": "u", "post": "slow.learning_rule"},
        ],
    }
    values = (nefsim.write(model), "--vary", "ensembles.a.n_neurons=20,21,22,23")
    assert sweep(nefsim, *values).process.stderr.count("learning is too slow for float32") == 1


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("a=0.5, -1,2e1", [[0.5, 2, 1, 2], [-1, 2, 1, 2], [20, 2, 1, 2]]),
        ("a=linspace(0, 1, 3)", [[0, 2, 1, 2], [0.5, 2, 1, 2], [1, 2, 1, 2]]),
        ("a=[3, 4] * 2", [[6, 2, 1, 2], [8, 2, 1, 2]]),
        ('a=["2 * b", 5]', [[4, 2, 1, 2], [5, 2, 1, 2]]),
        ("a=max(b, 3),b", [[3, 2, 1, 2], [2, 2, 1, 2]]),
        ("v=[[3, 4], [5, 6]]", [[1, 2, 3, 4], [1, 2, 5, 6]]),
        ("v=[3, 4],[5, 6]", [[1, 2, 3, 4], [1, 2, 5, 6]]),
        ("parameters.v=eye(2)", [[1, 2, 1, 0], [1, 2, 0, 1]]),
    ],
)
def test_values(nefsim, values, expected):
    assert sweep(nefsim, nefsim.write(CONSTANT), "--vary", values).data("u")[:, 0].tolist() == expected


@pytest.mark.parametrize(
    "table",
    [
        b"a,b\n0.5,3\n1.5,4\n",
        b'\xef\xbb\xbf"a";"b"\r\n0,5;3\r\n;\r\n1,5;4\r\n',
        "My trials\n\na\tb\n0.5\t3\n1.5\t4".encode("utf-16"),
        b",a,b\n0,0.5,3\n1,1.5,4\n",
        b"Unnamed: 0,A,Parameters.B\n0,0.5,3\n1,1.5,4\n",
        b'"a" "b"\n"1" 0.5 3\n"2" 1.5 4\n',
        b"a and b\na;b\n0,5;3\n1,5;4\n",
        b"b  a\n3  0.5\n4  1.5\n",
        b'a,b,\n0.5,"max(1, 3)",\n1.5,4,\n',
    ],
)
def test_tables_as_people_save_them(nefsim, table):
    (nefsim.folder / "runs.csv").write_bytes(table)
    swept = sweep(nefsim, nefsim.write(CONSTANT), "--table", "runs.csv", "--vary", "v=[[0, 7], [0, 8]]")
    assert swept.data("u")[:, 0].tolist() == [[0.5, 3, 0, 7], [0.5, 3, 0, 8], [1.5, 4, 0, 7], [1.5, 4, 0, 8]]
    assert swept.read("runs/keys/v").tolist() == [[0, 7], [0, 8]] * 2


def test_a_table_leaves_out_remarks_with_a_warning(nefsim):
    nefsim.write("trial,A,notes,bb\n1,0.5,,2 * a\n2,1.5,hard; see above,\n", "runs.csv")
    swept = sweep(nefsim, nefsim.write(CONSTANT), "--table", "runs.csv")
    assert swept.data("u")[:, 0, :2].tolist() == [[0.5, 2], [1.5, 2]]
    assert swept.read("runs/keys/a").tolist() == [0.5, 1.5]
    for words in ("runs.csv:1: warning", '"trial"', '"notes"', '"bb"', "did you mean 'b'?"):
        assert words in swept.process.stderr


def test_a_table_keeps_the_letter_case_of_an_included_parameter(nefsim):
    nefsim.write({"parameters": {"K": 1}}, "part.json")
    nefsim.write("networks.part.parameters.K\n2\n", "runs.csv")
    model = nefsim.write({**CONSTANT, "networks": {"part": {"file": "part.json"}}})
    assert sweep(nefsim, model, "--table", "runs.csv").read("runs/keys/networks.part.parameters.K").tolist() == [2]


@pytest.mark.parametrize("command", [["check"], ["run"], ["sweep", "--vary", "a=1,2"]])
def test_a_doubt_about_an_array_file_reaches_the_user_once(nefsim, command):
    nefsim.write(",v\n0,3\n1,4\n", "v.csv")
    model = nefsim.write({**CONSTANT, "parameters": {"a": 1, "b": 2, "v": {"file": "v.csv"}}})
    assert nefsim(*command, model).stderr.count("v.csv:2: warning: the first column") == 1
    assert "v.csv:2: note: the first column" in nefsim(*command, model, "--set", "b=v[0, 1]", code=2).stderr


def test_null_in_a_table_of_one_column_is_no_header(nefsim):
    nefsim.write("probes.u.synapse\nnull\n0.1\n", "runs.csv")
    swept = sweep(nefsim, nefsim.write(CONSTANT), "--table", "runs.csv")
    assert swept.read("runs/keys/probes.u.synapse").tolist() == [b"null", b"0.1"]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("a\nb\n0.5\n", [7, 0.5]),
        ("a\n2 * b\nb\n0.5\n", [14, 7, 0.5]),
        ("Trials\nparameters.a\nb\n0.5\n", [7, 0.5]),
        ("Trials\na\n0.5\n", [0.5]),
        ("a\na\n0.5\n", [0.5]),
    ],
)
def test_the_model_tells_the_key_of_one_column_from_titles_and_values(nefsim, table, expected):
    nefsim.write(table, "runs.csv")
    swept = sweep(nefsim, nefsim.write(CONSTANT), "--table", "runs.csv", "--vary", "b=7")
    assert swept.data("u")[:, 0, 0].tolist() == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "tua=1,2"], ["--vary tua", "'tau'", "in run 0 (tua=1)"]),
        (["--vary", "n=30,40,-1"], ["n_neurons", "in run 2 (n=-1)"]),
        (["--vary", "ensembles.a.max_rates=200,600"], ["max_rates", "in run 1"]),
        (["--vary", "connections.loop.function=x,sqrt(x)"], ["gives NaN", "in run 1"]),
        (["--vary", "tau"], ["KEY=VALUES"]),
        (["--vary", "tau=range(0)"], ["a value is missing"]),
        (["--vary", "tau=1", "--vary", "tau=2"], ["'tau' is varied twice"]),
        (["--vary", "tau=1", "--vary", "parameters.tau=2"], ["'tau' and 'parameters.tau'", "varied twice"]),
        (["--set", "stop.when=t>1", "--vary", "stop=null"], ["varying 'stop' would undo 'stop.when'"]),
        (["--vary", "stop.when=t>1", "--vary", "stop=null"], ["varying 'stop' would undo 'stop.when'"]),
        (["--table", "grouped.csv"], ["grouped.csv:3", "may mark decimals or thousands"]),
        (["--table", "mixed.csv"], ["mixed.csv:2", "conflicts with the point in line 3"]),
        (["--vary", "seed=1", "--seed", "2"], ["--seed and --vary both set 'seed'"]),
        (["--vary", "seed=range(1e4)", "--vary", "n=range(1e4)"], ["100000000 runs"]),
        (["--vary", "tau=1", "--shard", "3/3"], ["--shard is '3/3'"]),
        (["--vary", "tau=1", "--summary", "all.h5"], ["would replace"]),
        (["--table", "ragged.csv"], ["ragged.csv:3", 'no value for "n"']),
        (["--table", "misspelt.csv"], ["misspelt.csv:1", '"tua"', "did you mean 'tau'?"]),
        (["--table", "bare.csv"], ["no header"]),
        ([], ["--vary or --table"]),
    ],
)
def test_bad_sweeps_write_nothing(nefsim, arguments, words):
    nefsim.write("tau,n\n0.1,30\n0.2\n", "ragged.csv")
    nefsim.write("n,tua\n30,0.1\n", "misspelt.csv")
    nefsim.write("0.1,30\n", "bare.csv")
    nefsim.write('tau,n\n1,500\n1,"1,000"\n', "grouped.csv")
    nefsim.write("tau;n\n0,1;500\n0,1;1.000\n", "mixed.csv")
    message = sweep(nefsim, TRIALS, *arguments, code=2).process.stderr
    assert all(word in message for word in words), message
    assert not list(nefsim.folder.glob("all.h5*"))


def test_a_summary_does_not_replace_a_file_that_the_model_reads(nefsim):
    nefsim.write("1,2\n", "level.csv")
    nefsim.write('{"nodes": {"u": {"output": {"file": "level.csv"}}}}', "reads.json")
    refused = nefsim("sweep", "reads.json", "--vary", "seed=1,2", "--summary", "level.csv", code=2)
    assert "not a summary" in refused.stderr
    assert (nefsim.folder / "level.csv").read_text() == "1,2\n"


def test_load_run_is_checked(nefsim, mixed):
    for option, cause in [([], "--load-run"), (["--load-run", 3], "'failed'"), (["--load-run", 8], "0 to 7")]:
        assert cause in nefsim("run", TRIALS, "--load", mixed.path, *option, code=2).stderr


def test_merged_shards_have_the_same_bits(nefsim, module_nefsim, mixed, shards):
    nefsim("merge", *reversed(shards), "-o", "all.h5", "--summary", "all.csv", code=4)
    assert contents(nefsim.folder / "all.h5") == contents(mixed.path)
    assert summary(nefsim.folder / "all.csv") == summary(module_nefsim.folder / "all.csv")


def test_shards_of_different_shapes_or_without_runs(nefsim):
    values = (TRIALS, *EXACT, "--vary", "n=24,30", "--vary", "dt=0.001,0.0005", "--save-build")
    for i in range(5):
        sweep(nefsim, *values, "--shard", f"{i}/5", output=f"{i}.h5")
    nefsim("merge", *(f"{i}.h5" for i in range(5)), "-o", "merged.h5")
    assert contents(nefsim.folder / "merged.h5") == contents(sweep(nefsim, *values).path)
    assert np.isnan(nefsim.result("merged.h5").read("build/ensembles/a/gain")).sum(axis=1).tolist() == [6, 6, 0, 0]


def test_merge_names_what_is_wrong(nefsim, shards):
    sweep(nefsim, *MIXED, "--set", "level=0.4", "--shard", "1/3", output="other.h5", code=None)
    shutil.copy(shards[0], nefsim.folder / "copy.h5")
    shutil.copy(shards[2], nefsim.folder / "killed.h5")
    with h5py.File(nefsim.folder / "killed.h5", "r+") as file:
        file["runs/status"][0] = b"pending"
    message = nefsim("merge", shards[0], "copy.h5", "other.h5", "killed.h5", "lost.h5", "-o", "all.h5", code=2).stderr
    assert "'copy.h5', shard 0/3, is a duplicate" in message
    assert "'other.h5' is foreign" in message
    assert "'killed.h5', shard 2/3, is unfinished: it has 2 of its 3 runs" in message
    assert "shard 1/3 is missing: no file has runs 2 to 4" in message
    assert "cannot read 'lost.h5'" in message
    assert not list(nefsim.folder.glob("all.h5*"))


def test_merge_keeps_an_existing_file(nefsim, shards):
    nefsim.write("mine", "all.h5")
    assert "--force to replace it, or choose" in nefsim("merge", *shards, "-o", "all.h5", code=2).stderr
    assert (nefsim.folder / "all.h5").read_text() == "mine"


def test_merge_refuses_shards_that_read_different_files(nefsim):
    values = (nefsim.write(CONSTANT), "--vary", 'nodes.u.output={"file": "p.csv"},{"file": "q.csv"},{"file": "q.csv"}')
    nefsim.write("1,2,3,4", "p.csv")
    for i in range(3):
        nefsim.write(f"5,6,7,{i}", "q.csv")
        sweep(nefsim, *values, "--shard", f"{i}/3", output=f"{i}.h5")
    message = nefsim("merge", "0.h5", "1.h5", "2.h5", "-o", "all.h5", code=2).stderr
    assert "'2.h5' is foreign: it read another version of" in message
    assert not list(nefsim.folder.glob("all.h5*"))


def test_inputs_are_listed_once_and_in_order(nefsim):
    nefsim.write("1", "z.csv")
    nefsim.write("2", "y.csv")
    nefsim.write({**CONSTANT, "parameters": {"a": {"file": "z.csv"}, "b": {"file": "y.csv"}, "v": [1, 2]}}, "m.json")
    assert sweep(nefsim, "m.json", "--vary", "seed=1,2").read("inputs/name").tolist() == [b"m.json", b"y.csv", b"z.csv"]


@pytest.mark.parametrize(
    ("changed", "content", "cause"),
    [("p.csv", "0,0", "different sweep"), ("q.csv", "0,0", "'q.csv' has changed"), ("q.csv", "3,4", "'q.csv' has")],
    ids=["of run 0", "of a later run", "to what another file holds"],
)
def test_resume_refuses_a_changed_input(nefsim, changed, content, cause):
    nefsim.write("3,4", "p.csv")
    nefsim.write("5,6", "q.csv")
    nefsim.write(CONSTANT, "m.json")
    values = ("--vary", 'v={"file": "p.csv"},{"file": "q.csv"}', "--resume")
    (nefsim.folder / "parts.h5.shards").mkdir()
    sweep(nefsim, "m.json", *values, "--shard", "1/2", output="parts.h5.shards/1.h5")
    before = sweep(nefsim, "m.json", *values).path.read_bytes()
    assert sweep(nefsim, nefsim.folder / "m.json", *values).report["resumed"] == 2, "other names are no change"

    nefsim.write(content, changed)
    assert cause in sweep(nefsim, "m.json", *values, code=2).process.stderr
    nefsim.write("#!/bin/sh\nexit 1\n", "sbatch").chmod(0o755)
    for output in ("all.h5", "parts.h5"):
        refused = sweep(nefsim, "m.json", *values, "--slurm", 2, output=output, code=2, env={"PATH": nefsim.folder})
        assert cause in refused.process.stderr
    assert (nefsim.folder / "all.h5").read_bytes() == before


def complete_runs(path):
    if not path.exists():
        return 0
    with h5py.File(path) as file:
        return int((file["runs/status"][()] == b"complete").sum())


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_resume_repeats_only_unfinished_runs(nefsim, signal_number):
    # The short runs end in the first blocks, and the others in thousands of blocks more.
    values = (TRIALS, *EXACT, "--set=ends=99", "--set=breaks=99", "--vary", "seed=1,2", "--vary", "duration=0.01,8")
    path = nefsim.folder / "all.h5"
    with nefsim.start("sweep", *values, "--prealloc", 1, "-o", path, "--resume", preexec_fn=leave_nohup) as process:
        while complete_runs(path) == 0 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal_number)
        assert process.wait() == (-9 if signal_number == signal.SIGKILL else 128 + signal_number)
    kept = complete_runs(path)
    assert 0 < kept < 4

    assert "different sweep" in sweep(nefsim, *values, "--set", "level=0.4", "--resume", code=2).process.stderr
    assert sweep(nefsim, *values, "--resume").report["resumed"] == kept
    assert contents(path) == contents(sweep(nefsim, *values, output="plain.h5").path)
    assert json.loads(nefsim("sweep", *values, "-o", path, "--resume", "--json").stdout)["batches"] == 0
