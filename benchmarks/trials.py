"""The trials that several tables use.

A trial is one simulator on one model, written as a generator that yields once. What comes before that prepares, perhaps
beside other trials, and gives no figure. What comes after it runs alone.
"""

import math
import sys
from collections.abc import Generator, Sequence

from bench import Bench
from catalog import HERE, Model
from processes import FailedError, Report

Trial = Generator[None, None, Report]

FIRST_STEPS = 100
MOST_GROWTH = 300  # of the steps from one try to the next: a short run says little about a long one
MODULES = {"nefsim": "nefsim", "Nengo": "nengo", "NengoOCL": "nengo_ocl"}


def advance(trial: Trial) -> Report | None:
    """Runs a trial's next half. Gives its report if it has ended."""
    try:
        next(trial)
    except StopIteration as end:
        return dict(end.value)
    except Exception as error:  # whatever it is, the other trials go on
        return {"failure": str(error) if isinstance(error, FailedError) else repr(error)}
    return None


def stepping_seconds(report: Report) -> float:
    return float(report["us_per_step"] * 1e-6 * report["steps"])


def is_long_enough(report: Report, seconds: float) -> bool:
    return stepping_seconds(report) >= seconds


def more_steps(report: Report, seconds: float) -> int:
    return int(math.ceil(report["steps"] * 1.3 * seconds / max(stepping_seconds(report), seconds / MOST_GROWTH)))


def command_steps(
    bench: Bench,
    model: Model,
    *,
    times_cold: bool = False,
    steps: int | None = None,
    before: Sequence[object] = (),
    style: str = "",
) -> Trial:
    """`nefsim run` on the model's own kernels. A short first run fills the cache; `times_cold` reports it too."""
    with bench.place(NEFSIM_KERNELS="own", NEFSIM_KERNEL_STYLE=style) as place:

        def run(steps: int, *more: str) -> Report:
            return place.simulate("run", *model.arguments(steps), *model.options, *more, before=before)

        if times_cold:
            yield
        first = run(FIRST_STEPS, "--profile")
        if not times_cold:
            yield
        report = run(steps or more_steps(first, bench.seconds))
        while not steps and not is_long_enough(report, bench.seconds):
            report = run(more_steps(report, bench.seconds))
        return report | ({"cold": first} if times_cold else {})


def runner(bench: Bench, model: Model, simulator: str, *options: object) -> list[object]:
    script = HERE / "runners" / "network.py"
    choice = ["--simulator", MODULES[simulator], "--device", bench.device]
    return [sys.executable, script, *model.arguments(), *choice, *options, *model.options]


def network_steps(bench: Bench, model: Model, simulator: str, *options: object) -> Trial:
    """A simulator of Nengo networks, which is set up once and then chooses its number of steps."""
    variables = {"NEFSIM_KERNELS": "own"}
    if bench.is_crowded and simulator == "NengoOCL":
        # The BLAS crawls with more threads than cores, and the steps hardly use it.
        variables |= {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    command = runner(bench, model, simulator, "--seconds", bench.seconds, "--hold", "steps", *options)
    with bench.place(is_warm=False, **variables) as place, place.start(command) as process:
        process.hold(bench.deadline())
        yield
        process.release()
        report = process.report(bench.deadline())
    if bench.is_crowded:
        report["crowded_setup_s"] = report.pop("setup_s")
    return report


def network_run(bench: Bench, model: Model, simulator: str, *options: object, is_warm: bool = False) -> Trial:
    """The same from making the simulator to the end of the run, as a user waits for it."""
    with bench.place(is_warm=is_warm) as place:
        yield
        return place.call(runner(bench, model, simulator, *options))
