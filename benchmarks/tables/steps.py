"""The time of a step of the NEF models."""

from argparse import Namespace

from bench import CORES, Bench
from catalog import SETTINGS, Model, benchmark, generated_models
from table import Column, Row, Table, count, describe_ratios, number, quotient, ratio, step
from trials import command_steps, network_steps

# It has no RLS and no Tanh, and its noise needs a header that PyOpenCL has dropped.
BEYOND_NENGO_OCL = "force", "deep", "noisy"


def beside_peer(bench: Bench, models: list[Model], peer: str, times_set_up: bool) -> Table:
    rows = []
    for model in models:
        trials = {"nefsim": command_steps(bench, model, times_cold=times_set_up)}
        if peer != "NengoOCL" or not model.label.startswith(BEYOND_NENGO_OCL):
            trials[peer] = network_steps(bench, model, peer, "--precision=float32")
        rows.append(Row(model.label, trials))
    columns: dict[str, Column] = {
        "Neurons": count("nefsim", "neurons"),
        "nefsim, µs": step("nefsim"),
        f"{peer}, µs": step(peer),
        "Ratio": ratio(step(peer), step("nefsim")),
    }
    if times_set_up:
        columns["Set-up: cold, s"] = number("nefsim", "cold", "setup_s")
        columns["Warm, s"] = number("nefsim", "setup_s")
        columns[f"{peer}, s"] = number(peer, "setup_s")

    def summary(table: Table) -> str:
        ratios = table.values(quotient(step(peer), step("nefsim")))
        return describe_ratios(ratios) if len(ratios) > 1 else ""

    return Table("Model", rows, columns, summary)


def steps(bench: Bench, options: Namespace) -> Table:
    """A step and the set-up of each NEF model, beside Nengo or NengoOCL"""
    models = [benchmark(name, options.size) for name in SETTINGS]
    if options.size == "default":  # Nengo's step grows faster than the model, so the ratio depends on the size
        crowd = benchmark("crowd")
        models.insert(models.index(crowd), Model(crowd.path, ["m=60"]))
    return beside_peer(bench, models, options.beside, times_set_up=True)


def generated(bench: Bench, options: Namespace) -> Table:
    """A step of seeded models that vary in shape, beside Nengo"""
    models = generated_models(range(options.count), bench.scratch / "varied")
    return beside_peer(bench, models, "Nengo", times_set_up=False)


def cores(bench: Bench, options: Namespace) -> Table:
    """All cores against one, for --device cpu"""
    rows = []
    for model in (benchmark(name, options.size) for name in ("cognition", "sparse")):
        one = command_steps(bench, model, before=["taskset", "-c", CORES[0]])
        rows.append(Row(model.label, {"one": one, "all": command_steps(bench, model)}))
    every = f"{len(CORES)} cores, µs"
    return Table(
        "Model", rows, {"1 core, µs": step("one"), every: step("all"), "Ratio": ratio(step("one"), step("all"))}
    )


def portable(bench: Bench, options: Namespace) -> Table:
    """The kernels for any GPU against the device's best"""
    rows = [
        Row(
            model.label,
            {"best": command_steps(bench, model), "portable": command_steps(bench, model, style="portable")},
        )
        for model in (benchmark(name, options.size) for name in ("integrator", "lorenz", "dense"))
    ]
    slower = ratio(step("portable"), step("best"))
    return Table("Model", rows, {"Best, µs": step("best"), "Portable, µs": step("portable"), "As long": slower})
