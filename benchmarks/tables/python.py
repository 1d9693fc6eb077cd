"""Networks whose Python is called in every step."""

from argparse import Namespace

from bench import Bench
from catalog import Model, network
from table import Column, Row, Table, count, number, ratio, step
from trials import Trial, network_steps, runner


def plant(bench: Bench, options: Namespace) -> Table:
    """A plant in a loop with 1,000 neurons, translated and in Python, beside Nengo"""
    rows = [
        Row(name, {simulator: network_steps(bench, model, simulator, "--singly") for simulator in ("nefsim", "Nengo")})
        for name, model in (("translated", network("plant")), ("in Python", network("plant", "gusts=1")))
    ]
    columns: dict[str, Column] = {}
    for method, key in (("run", "us_per_step"), ("step", "us_per_single_step")):
        ours, theirs = number("nefsim", key), number("Nengo", key)
        columns |= {
            f"`{method}`, µs": ours,
            f"Nengo's `{method}`, µs": theirs,
            f"Ratio, `{method}`": ratio(theirs, ours),
        }
    return Table("Plant", rows, columns)


def whole_task(bench: Bench, model: Model, *options: object) -> Trial:
    command = runner(bench, model, "nefsim", "--hold", "set-up", *options)
    with bench.place(NEFSIM_KERNELS="own") as place, place.start(command) as process:
        process.hold(bench.deadline())
        yield
        process.release()
        return process.report(bench.deadline())


def spaun(bench: Bench, options: Namespace) -> Table:
    """Making the simulator for Spaun 2.0, and a step; needs --spaun"""
    size, length = (16, ["--steps", "20"]) if options.size == "tiny" else (512, [])
    rows = [
        Row(
            name,
            {"nefsim": whole_task(bench, network("spaun", f"folder={options.spaun}", f"d={size}", *more), *length)},
        )
        for name, more in (("published", []), ("small", ["small=1"]), ("frozen", ["small=1", "frozen=1"]))
    ]
    columns = {"Neurons": count("nefsim", "neurons"), "Set-up, s": number("nefsim", "setup_s")}
    columns["Host memory, GiB"] = lambda reports: reports["nefsim"]["peak_mib"] / 1024
    columns["A step, µs"] = step("nefsim")
    columns["In its functions, µs"] = lambda reports: reports["nefsim"]["us_in_python"] or ""
    columns["Reads and writes"] = lambda reports: f"`{text}`" if (text := reports["nefsim"]["answer"]) else ""
    return Table("Spaun", rows, columns)
