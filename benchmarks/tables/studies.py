"""Many runs at once: sweeps, a fit, and statistics."""

import json
from argparse import Namespace

from bench import Bench
from catalog import HERE, ROOT, Model, benchmark
from processes import Report
from table import Reports, Row, Table, count, number, ratio
from trials import Trial, network_run

# The model, what varies, the runs and their steps.
SWEEPS = [("integrator", "leak", 1000, 2000), ("integrator", "seed", 1000, 2000)]
LARGE_SWEEPS = [
    ("dense", "noise_seed", 128, 4000),
    ("convnet", "noise_seed", 256, 2000),
    ("cognition", "noise_seed", 64, 20000),
]
NENGO_RUNS = 20

NOISE = {"type": "Gaussian", "mean": "0.1 * condition", "std": 1}
# It has no neurons, so that a million runs are soon made.
SAMPLER = {
    "duration": 0.001,
    "parameters": {"condition": 0},
    "nodes": {"y": {"size_out": 4, "output": {"type": "WhiteNoise", "dist": NOISE}}},
    "probes": {"y": {"target": "y", "reduce": "last"}},
}


def sweep(bench: Bench, model: Model, key: str, runs: int, steps: int) -> Trial:
    with bench.place(NEFSIM_KERNELS="own") as place:

        def run(first: int) -> Report:
            values = f"range({first}, {first + runs})" + (f" / {runs}" if key == "leak" else "")
            return place.simulate("sweep", *model.arguments(steps), "--vary", f"{key}={values}", "--profile")

        run(runs)  # other values fill the cache with the kernels, but not with the decoders of a seed that varies
        yield
        return run(0)


def sweeps(bench: Bench, options: Namespace) -> Table:
    """Sweeps with a warm cache, and a loop in Nengo"""
    rows = []
    for name, key, runs, steps in SWEEPS + (LARGE_SWEEPS if options.size != "default" else []):
        model = benchmark(name)
        if options.size == "tiny":
            model, runs, steps = benchmark(name, "tiny"), 4, 20
        trials = {"nefsim": sweep(bench, model, key, runs, steps)}
        if name == "integrator":
            trials["Nengo"] = network_run(bench, model, "Nengo", "--steps", steps, "--runs", min(runs, NENGO_RUNS))
        rows.append(Row(f"{name} over {key}", trials))

    def ours(reports: Reports) -> float:
        return float(1e3 * reports["nefsim"]["wall_s"] / reports["nefsim"]["runs"])

    def theirs(reports: Reports) -> float:
        return float(1e3 * reports["Nengo"]["whole_s"])

    def kernels(reports: Reports) -> float:
        return float(1e6 * sum(each["seconds"] for each in reports["nefsim"]["kernels"]) / reports["nefsim"]["steps"])

    columns = {"Runs": count("nefsim", "runs")}
    columns["Steps"] = lambda reports: reports["nefsim"]["steps"] // reports["nefsim"]["runs"]
    columns |= {"Whole, s": number("nefsim", "wall_s"), "A run, ms": ours, "In Nengo, ms": theirs}
    columns |= {"Ratio": ratio(theirs, ours), "A step, µs": number("nefsim", "us_per_step"), "In kernels, µs": kernels}
    return Table("Sweep", rows, columns)


def fit(bench: Bench, size: str) -> Trial:
    """choices.csv is the model's own table at drift=8, threshold=0.3 and latency=0.3."""
    command = ["fit", ROOT / "models" / "decision.json", "--target", HERE / "models" / "choices.csv", "--metrics-only"]
    command += ["--free", "drift=2:16", "--free", "threshold=0.15:0.6", "--free", "latency=0.1:0.5"]
    command += ["--where", "stopped", "--trials", 4 if size == "tiny" else 200]
    with bench.place(NEFSIM_KERNELS="own") as place:
        place.simulate(*command, "--generations", 1)
        yield
        return place.simulate(
            *command, *{"large": [], "default": ["--generations=10"], "tiny": ["--generations=1"]}[size]
        )


def stats(bench: Bench, trials: int) -> Trial:
    with bench.place() as place:
        model, result = place.folder / "sampler.json", place.folder / "study.h5"
        model.write_text(json.dumps(SAMPLER))
        runs = ["--vary", "condition=range(10)", "--subjects", 100, "--trials", trials]
        made = place.call([bench.program, "sweep", model, *runs, "--json", "-q", "-o", result])
        yield
        asked = ["--where", "y[0] > 0", "--quantiles", "0.1,0.5,0.9", "--json"]
        return place.call([bench.program, "stats", result, *asked]) | {"runs": made["runs"]}


def study(bench: Bench, options: Namespace) -> Table:
    """A fit of three parameters, and the statistics of a million runs"""
    trials = {"fit": fit(bench, options.size), "stats": stats(bench, 2 if options.size == "tiny" else 1000)}
    columns = {"Runs": count("nefsim", "runs"), "Generations": count("nefsim", "generations")}
    columns |= {"Whole, s": number("nefsim", "wall_s"), "Simulating, s": number("nefsim", "simulate_s")}
    return Table("Command", [Row(name, {"nefsim": trial}) for name, trial in trials.items()], columns)
