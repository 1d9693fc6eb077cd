"""How long a user waits for a model that is new."""

import json
from argparse import Namespace
from collections.abc import Callable

from bench import Bench
from catalog import HERE, ROOT, Model, benchmark, network
from growing_models import COUNTS, Json
from table import Column, Reports, Row, Table, count, describe_ratios, figure, number, quotient, ratio, step
from trials import Trial, command_steps, network_run, network_steps, runner


def first_run(bench: Bench, model: Model, steps: int) -> Trial:
    with bench.place(is_warm=True) as place:
        yield
        return place.simulate("run", *model.arguments(steps))


def first(bench: Bench, options: Namespace) -> Table:
    """From the command to 1,000 steps of a new model, beside Nengo"""
    size = "tiny" if options.size == "tiny" else "default"  # Nengo takes minutes for the large ones
    rows = []
    for model in (benchmark(name, size) for name in ("integrator", "lorenz", "circconv", "cognition", "learning")):
        theirs = network_run(bench, model, "Nengo", "--steps", 1000)
        rows.append(Row(model.label, {"nefsim": first_run(bench, model, 1000), "Nengo": theirs}))
    ours, nengos = number("nefsim", "wall_s"), number("Nengo", "whole_s")
    columns = {"Neurons": count("nefsim", "neurons"), "nefsim, s": ours, "Its set-up, s": number("nefsim", "setup_s")}
    return Table("Model", rows, columns | {"Nengo, s": nengos, "Ratio": ratio(nengos, ours)})


def run_twice(bench: Bench, script: Model) -> Trial:
    with bench.place() as place:
        yield
        command = runner(bench, script, "nefsim")
        return place.call(command) | {"again": place.call(command)}


def scripts(bench: Bench, options: Namespace) -> Table:
    """Ten Nengo scripts on nefsim.Simulator with the cache in three states, beside Nengo"""
    rows = []
    for script in (Model(str(path), []) for path in sorted((HERE / "scripts").glob("*.py"))):
        theirs, warm = network_run(bench, script, "Nengo"), network_run(bench, script, "nefsim", is_warm=True)
        rows.append(Row(script.label, {"Nengo": theirs, "empty": run_twice(bench, script), "warm": warm}))
    nengos = number("Nengo", "whole_s")
    states = {
        "Empty": number("empty", "whole_s"),
        "Warm": number("warm", "whole_s"),
        "Seen": number("empty", "again", "whole_s"),
    }

    def excess(ours: Callable[[Reports], float]) -> Callable[[Reports], float]:
        return lambda reports: ours(reports) - nengos(reports)

    def summary(table: Table) -> str:
        lines = []
        for state, ours in states.items():
            if ratios := table.values(quotient(nengos, ours)):
                most = max(table.values(excess(ours)).values())
                slower = f"None is more than {figure(most)} s slower." if most > 0 else "None is slower."
                lines.append(f"- {state}: {describe_ratios(ratios)} {slower}")
        return "\n".join(lines)

    columns: dict[str, Column] = {"Nengo, s": nengos, **{f"{state}, s": ours for state, ours in states.items()}}
    columns["Warm: start, s"] = lambda reports: reports["warm"]["setup_s"] - reports["warm"]["build_s"]
    return Table("Script", rows, columns, summary)


def grown(bench: Bench, make: Callable[[int], Json], size: int) -> Trial:
    with bench.place(is_warm=True) as place:
        path = place.folder / "model.json"
        path.write_text(json.dumps(make(size)))
        yield
        return place.simulate("run", path, "--steps", 100) | {"count": size}


def growth(bench: Bench, options: Namespace) -> Table:
    """100 steps of new models that grow in one respect, at two sizes"""
    rows = []
    for make, usual in COUNTS.items():
        size = usual // 100 if options.size == "tiny" else usual
        rows.append(Row(make.__name__, {"few": grown(bench, make, size), "many": grown(bench, make, 10 * size)}))
    columns = {"Few": count("few", "count"), "Few, s": number("few", "wall_s"), "Many": count("many", "count")}
    columns |= {"Many, s": number("many", "wall_s"), "Its set-up, s": number("many", "setup_s")}
    return Table("What grows", rows, columns | {"Its memory, MiB": number("many", "peak_mib")})


def pointers(bench: Bench, options: Namespace) -> Table:
    """A model with semantic pointers, beside its twin in nengo_spa"""
    size = "d=16" if options.size == "tiny" else "d=512"
    model, twin = Model(str(ROOT / "models" / "question.json"), [size]), network("question", size)
    trials = {
        "nefsim": command_steps(bench, model, times_cold=True),
        "Nengo": network_run(bench, twin, "Nengo", "--steps", 2),
        "twin": network_steps(bench, twin, "nefsim"),
    }

    def ours(reports: Reports) -> float:
        return float(sum(reports["nefsim"]["cold"]["phases"][phase] for phase in ("read", "build", "optimize")))

    def theirs(reports: Reports) -> float:
        return float(reports["Nengo"]["construct_s"] + reports["Nengo"]["setup_s"])

    columns = {"Neurons": count("nefsim", "neurons"), "nefsim builds, s": ours, "nengo_spa and Nengo, s": theirs}
    columns |= {"Ratio": ratio(theirs, ours), "A step, µs": step("nefsim"), "The twin's, µs": step("twin")}
    return Table("Model", [Row(model.label, trials)], columns)
