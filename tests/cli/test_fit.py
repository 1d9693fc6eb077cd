"""`nefsim fit`."""

import signal

import h5py
import numpy as np
import pandas as pd
import pytest
from long_runs import wait_until
from studies import CHOICE, formula, rows_of
from sweep_files import contents

TRUTH = {"gain": 9, "bound": 0.62, "latency": 0.33}
LINE = formula(
    "[a + b * c, a * b + 0 * sqrt(limit - a + t)]", a=1, b=1, c=1, limit=99, idle=1, v=[1, 2], n=20, kind="LIF"
)
LINE["probes"]["y"]["labels"] = ["line", "product"]
EXACT = ("--precision", "float64")


def fit(nefsim, *arguments, output="fit.h5", **options):
    result = nefsim.result(output)
    result.process = nefsim("fit", *arguments, "-o", output, "--json", **options)
    return result


def fit_line(nefsim, table, *arguments, **options):
    target = ("--target", nefsim.write(table, "data.csv")) if table else ()
    return fit(nefsim, nefsim.write(LINE, "line.json"), *EXACT, *target, *arguments, **options)


def candidates_in(path):
    if not path.exists():
        return 0
    with h5py.File(path) as file:
        return len(file["fit/loss"])


@pytest.fixture(scope="module")
def recovery(module_nefsim):
    """The command that fits synthetic accuracies and quantiles of reaction times, and its result."""
    settings = [f"--set={key}={value}" for key, value in TRUTH.items()]
    conditions = ("--vary", "coherence=0.05,0.15,0.5", "--trials", 1500, "--noise-seed", 99, "--metrics-only")
    module_nefsim("sweep", CHOICE, *settings, *conditions, "-o", "truth.h5")
    table = pd.DataFrame(rows_of(module_nefsim, "truth.h5", "--where", "stopped", "--quantiles", "0.1,0.5,0.9"))
    errors = {"correct.error": 0.02, "rt.q0.1.error": 0.005, "rt.q0.5.error": 0.01, "rt.q0.9.error": 0.03}
    data = module_nefsim.folder / "data.csv"
    table[["coherence", "correct", "rt.q0.1", "rt.q0.5", "rt.q0.9"]].assign(**errors).to_csv(data)
    free = ("--free", "gain=2:40:log", "--free", "bound=0.2:0.8", "--free", "latency=0.1:0.5")
    arguments = (CHOICE, "--target", data, *free, "--trials", 200, "--where", "stopped", "--metrics-only")
    return arguments, fit(module_nefsim, *arguments)


def test_it_recovers_three_parameters_of_a_noisy_spiking_model(nefsim, recovery):
    _, result = recovery
    report = result.report
    assert report["best"] == pytest.approx(TRUTH, rel=0.12)
    assert (report["converged"], result.process.stderr) == (True, "")
    assert report["runs"] == (report["generations"] * 9 + 6 + 1) * 600
    assert report["rows"] == rows_of(
        nefsim, result.path, "--per", "run", "--where", "stopped", "--quantiles", "0.1,0.5,0.9"
    )

    data, model = pd.read_csv(result.path.parent / "data.csv"), pd.DataFrame(report["rows"])
    misses = [
        (model[name] - data[name]) / data[f"{name}.error"] for name in ("correct", "rt.q0.1", "rt.q0.5", "rt.q0.9")
    ]
    assert report["loss"] == pytest.approx(np.square(misses).sum())
    losses = result.read("fit/loss")
    assert result.read("fit/generation").tolist() == [i // 9 for i in range(9 * report["generations"])]
    assert report["best"] == {key: result.read(f"fit/keys/{key}")[losses.argmin()] for key in TRUTH}
    assert report["best"] == {key: result.read(f"parameters/{key}") for key in TRUTH}
    assert report["search_loss"] == losses.min() != report["loss"]


def test_a_candidate_is_the_sweep_that_one_would_make_of_it(nefsim, recovery):
    _, result = recovery
    settings = [f"--set={key}={result.read(f'fit/keys/{key}')[13]}" for key in TRUTH]
    nefsim(
        "sweep",
        CHOICE,
        *settings,
        "--vary",
        "coherence=0.05,0.15,0.5",
        "--trials",
        200,
        "--metrics-only",
        "-o",
        "one.h5",
    )
    model = pd.DataFrame(rows_of(nefsim, "one.h5", "--where", "stopped", "--quantiles", "0.1,0.5,0.9"))
    data = pd.read_csv(result.path.parent / "data.csv")
    misses = [
        (model[name] - data[name]) / data[f"{name}.error"] for name in ("correct", "rt.q0.1", "rt.q0.5", "rt.q0.9")
    ]
    assert result.read("fit/loss")[13] == pytest.approx(np.square(misses).sum())
    assert not set(result.read("runs/noise_seed")) & set(nefsim.result("one.h5").read("runs/noise_seed"))


def test_it_gives_the_same_answer_after_a_kill_and_a_signal(nefsim, recovery):
    arguments, whole = recovery
    path = nefsim.folder / "fit.h5"
    for how, count, status in [(signal.SIGKILL, 18, "running"), (signal.SIGTERM, 54, "interrupted")]:
        with nefsim.start("fit", *arguments, "-o", path, "--resume", "--checkpoint-every", 0, "-q") as process:
            wait_until(lambda count=count: candidates_in(path) >= count, process)
            process.send_signal(how)
        assert process.returncode in (-signal.SIGKILL, 128 + signal.SIGTERM)
        assert nefsim.result("fit.h5").attrs["status"] == status
        assert count <= candidates_in(path) < candidates_in(whole.path)
    for _ in range(2):  # the second finds nothing to do
        resumed = fit(nefsim, *arguments, "--resume")
        for key in ("best", "loss", "generations", "runs", "rows"):
            assert resumed.report[key] == whole.report[key]
        assert contents(path) == contents(whole.path)
    assert resumed.report["simulate_s"] == 0
    assert "different fit" in fit(nefsim, *arguments, "--population", 5, "--resume", code=2).process.stderr


def test_it_finds_the_weighted_least_squares(nefsim):
    table = "c;y[line];y[line].error;remark\n0;1,1;0,1;a\n1;2,9;0,2;b\n2;;;gap\n3;7,4;0,5;c\n3;6,8;0,1;again\n"
    result = fit_line(nefsim, table, "--free", "a=-5:5", "--free", "b=0.1:100:log")
    b, a = np.polyfit([0, 1, 3, 3], [1.1, 2.9, 7.4, 6.8], 1, w=1 / np.array([0.1, 0.2, 0.5, 0.1]))
    assert result.report["best"] == pytest.approx({"a": a, "b": b}, abs=3e-3)
    assert [row["c"] for row in result.report["rows"]] == [0, 1, 2, 3]
    assert 'left out: "remark"' in result.process.stderr


def test_misses_are_scaled_and_other_runs_are_pooled(nefsim):
    table = "c,y[0],y[product].q1\n1,4,5\n2,8,5\n3,9,NA\n"
    arguments = ("--free", "a=0:3", "--vary", "b=1,2,6", "--population", 4)
    result = fit_line(nefsim, table, *arguments, "--generations", 2)
    a = result.read("fit/keys/a")
    lines = np.square((a[:, None] + 3 * np.array([1, 2, 3]) - [4, 8, 9]) / np.std([4, 8, 9], ddof=1)).sum(axis=1)
    assert result.read("fit/loss") == pytest.approx(lines + 2 * (6 * a - 5) ** 2)
    assert (len(a), [row["n"] for row in result.report["rows"]]) == (8, [3, 3, 3])

    extended = fit_line(nefsim, table, *arguments, "--generations", 5, "--resume")
    two = {"POCL_DEVICES": "pthread pthread"}
    at_once = fit_line(nefsim, table, *arguments, "--generations", 5, "--device", "all", output="once.h5", env=two)
    assert at_once.report["device"].count("pthread") == 2
    assert extended.read("fit/loss").tolist() == at_once.read("fit/loss").tolist()


def test_a_heading_may_be_written_in_words(nefsim):
    model = formula("a", a=1)
    model["probes"] = {"reaction_time": model["probes"]["y"]}
    target = nefsim.write("Reaction Time,Reaction Time.Error\n3,0.5\n", "data.csv")
    result = fit(nefsim, nefsim.write(model), "--target", target, "--free", "a=0:1", "--generations", 1)
    assert result.read("fit/loss") == pytest.approx(4 * (result.read("fit/keys/a") - 3) ** 2)


def test_targets_are_neither_dropped_nor_replaced(nefsim):
    model = formula("a", a=1)
    model["probes"]["z"] = model["probes"]["y"]
    target = nefsim.write("y,z\n1,2\n", "data.csv")
    arguments = ("fit", nefsim.write(model), "--target", target, "--free", "a=0:1")
    assert "add --probe z" in nefsim(*arguments, "--probe", "y", code=2).stderr
    assert "which is --target" in nefsim(*arguments, "-o", "data.csv", "--force", code=2).stderr
    assert target.read_text() == "y,z\n1,2\n"


def test_it_minimizes_along_a_curved_valley(nefsim):
    rosenbrock = "100 * (y[product] / y[line] - y[line] ** 2) ** 2 + (1 - y[0]) ** 2 - 7"
    report = fit_line(
        nefsim, None, "--set", "c=0", "--minimize", rosenbrock, "--free", "a=-2:1.7", "--free", "b=-3:2"
    ).report
    assert report["best"] == pytest.approx({"a": 1, "b": 1}, abs=0.02)
    assert report["loss"] == pytest.approx(-7, abs=1e-4)


def test_warnings_of_a_bound_of_a_key_without_effect_and_of_failed_runs(nefsim):
    free = ("--free", "a=0:10", "--free", "b=0:2", "--free", "idle=0:1")
    result = fit_line(nefsim, "c,y[line]\n0,3\n1,6\n", *free, "--set", "limit=5")
    assert (result.report["best"]["a"], result.report["best"]["b"]) == pytest.approx((3.5, 2), abs=0.01)
    assert np.array_equal(np.isinf(result.read("fit/loss")), result.read("fit/keys/a") > 5)
    warnings = result.process.stderr
    assert "b ends at its upper bound, 2" in warnings
    assert "idle hardly changes the loss" in warnings
    assert "ranked last" in warnings
    assert "warning: a " not in warnings


@pytest.mark.parametrize(
    ("option", "message"), [("--set=limit=-1", "a failed run"), ("--where=y[0] > 99", "no run meets")]
)
def test_if_the_best_ranks_last_the_fit_fails(nefsim, option, message):
    result = fit_line(nefsim, "y[line]\n3\n", "--free", "a=0:10", option, code=4)
    assert (result.report["status"], result.report["loss"]) == ("failed", None)
    assert message in result.process.stderr


def test_a_whole_number_is_searched_among_whole_numbers(nefsim):
    model = formula("n", n=20) | {"ensembles": {"cells": {"n_neurons": "n", "dimensions": 1}}}
    result = fit(nefsim, nefsim.write(model), "--minimize", "abs(y - 13.3)", "--free", "n=5:40")
    assert result.report["best"] == {"n": 13}


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        ("c,yy[line]\n1,2\n", ("--free", "a=0:1"), "no column names a metric"),
        ("c,y[line]\n1,fast\n", ("--free", "a=0:1"), 'line 2 has "fast" for "y[line]"'),
        ("c,y[line],y[0]\n1,2,2\n", ("--free", "a=0:1"), "repeats an earlier one"),
        ("c,y[line],y[line].error\n1,2,0\n", ("--free", "a=0:1"), "an error above 0"),
        ("c,y[line]\n,2\n", ("--free", "a=0:1"), 'no value for "c"'),
        ("c,y[line]\n1,\n", ("--free", "a=0:1"), "no targets"),
        ("a,y[line]\n1,2\n", ("--free", "a=0:1"), "by --free and --target"),
        ("c,y[line]\n1,2\n5,3\n", ("--free", "a=0:1", "--where", "c < 3"), "no run with c=5 can meet"),
        ("y[line]\n2\n", ("--free", "a=0:1", "--where", "stopped"), 'no "stop"'),
        ("y[line]\n2\n", ("--free", "a=0:1", "--where", "z > 1"), "there is no 'z'"),
        ("y[line]\n2\n", ("--free", "v=0:1"), "no number"),
        ("y[line]\n2\n", ("--free", "kind=0:1"), "no number"),
        ("y[line]\n2\n", ("--free", "seed=0:9"), "a seed"),
        ("y[line]\n2\n", ("--free", "limt=0:1"), "did you mean 'limit'"),
        ("y[line]\n2\n", ("--free", "dt=0:0.001"), "dt=0"),
        ("y[line]\n2\n", ("--free", "a=2:1"), "not below"),
        ("y[line]\n2\n", ("--free", "a=0:1:log"), "above 0"),
        ("y[line]\n2\n", ("--free", "a=0,1"), "KEY=LOW:HIGH"),
        ("y[line]\n2\n", ("--free", "a=0:1", "--minimize", "y[0]"), "either --target"),
        ("y[line]\n2\n", ("--free", "a=0:1", "--shard", "0/2"), "does not take"),
        (None, ("--free", "a=0:1", "--minimize", "y"), "gives 2 values"),
    ],
)
def test_bad_input_is_refused_before_any_run(nefsim, table, arguments, message):
    assert message in fit_line(nefsim, table, *arguments, code=2).process.stderr
    assert not list(nefsim.folder.glob("fit.h5*"))
