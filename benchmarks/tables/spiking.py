"""Spiking networks, beside GeNN or Brian."""

import json
import shutil
import statistics
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bench import CORES, Bench
from catalog import HERE, ROOT, Model
from processes import FailedError, Report
from table import Reports, Row, Table, count, number, ratio, step
from trials import Trial, command_steps

DT = 1e-4
RATES = {"rate_{i}": {"for": {"i": "range(8)"}, "target": "pop_{i}.neurons", "reduce": "mean"}}


@dataclass
class Case:
    network: str
    size: float  # `n`, or the microcircuit's `scale`
    seconds: float  # of the model's time, in the peer
    variant: str = ""  # that the peers lack

    @property
    def learns(self) -> bool:
        """Then the rates drift, so both sides must simulate the same time."""
        return self.network == "brunel_stdp"

    @property
    def setting(self) -> str:
        return f"{'scale' if self.network == 'microcircuit' else 'n'}={self.size}"

    @property
    def label(self) -> str:
        return " ".join([self.network, self.setting, f"{self.seconds} s" if self.learns else self.variant]).strip()

    def model(self) -> Model:
        if self.network != "microcircuit":
            return Model(str(HERE / "models" / f"{self.network}.json"), [self.setting])
        settings = [self.setting, f"procedural={int(self.variant == 'procedural')}"]
        settings += [] if self.variant == "events" else [f"probes={json.dumps(RATES)}"]
        return Model(str(ROOT / "models" / "microcircuit.json"), settings)


CASES = {
    "large": [
        Case("microcircuit", 1, 10),
        Case("microcircuit", 1, 0, "events"),
        Case("microcircuit", 1, 0, "procedural"),
        Case("microcircuit", 50, 0, "procedural"),
        Case("coba", 4000, 15),
        Case("coba", 400000, 2.5),
        Case("brunel_stdp", 12500, 2),
        Case("brunel_stdp", 12500, 10),
    ],
    "default": [Case("microcircuit", 0.1, 1), Case("coba", 4000, 10), Case("brunel_stdp", 12500, 0.5)],
    "tiny": [
        Case("microcircuit", 0.005, 0.05),
        Case("microcircuit", 0.005, 0, "events"),
        Case("microcircuit", 0.005, 0, "procedural"),
        Case("coba", 400, 0.05),
        Case("brunel_stdp", 200, 0.05),
    ],
}


def nefsim(bench: Bench, case: Case) -> Trial:
    steps = round(case.seconds / DT) if case.learns else None
    report = yield from command_steps(bench, case.model(), times_cold=True, steps=steps)
    del report["cold"]["metrics"]
    # A population of over 100,000 neurons has its rates only in the result file.
    report["rates"] = [each and statistics.fmean(each) for each in report.pop("metrics").values()]
    return report


def each_that_runs(run: Callable[[int], Report], choices: Iterable[int]) -> dict[int, Report]:
    reports, failure = {}, FailedError()
    for choice in choices:
        try:
            reports[choice] = run(choice)
        except FailedError as error:
            failure = error
    if not reports:
        raise failure
    return reports


def fastest(reports: dict[int, Report]) -> int:
    return min(reports, key=lambda choice: reports[choice]["us_per_step"])


def genn(bench: Bench, program: str, case: Case) -> Trial:
    """Short runs choose the threads for each spike. With 0 there is one for each target instead."""
    with bench.place() as place:

        def run(threads: int, seconds: float) -> Report:
            return place.call([program, place.folder / str(threads), case.network, case.size, seconds, threads])

        compiled = each_that_runs(lambda threads: run(threads, 0.01), (0, 4, 32))
        yield
        tries = each_that_runs(lambda threads: run(threads, min(case.seconds, 0.3)), compiled)
        best = fastest(tries)
        if is_cold := case.network == "microcircuit":
            shutil.rmtree(place.folder / str(best))
        report = run(best, case.seconds) | {"threads": best, "tries": tries}
        return report | ({"cold_setup_s": report["setup_s"]} if is_cold else {})


def brian(bench: Bench, python: str, case: Case) -> Trial:
    command = [python, HERE / "runners" / "brian_networks.py", case.network, case.size, case.seconds]
    with bench.place() as place:
        yield
        tries = each_that_runs(lambda threads: place.call([*command, threads]), sorted({1, len(CORES)}))
    best = fastest(tries)
    return tries[best] | {"threads": best, "tries": tries, "cold_setup_s": tries[best]["setup_s"]}


def spiking(bench: Bench, options: Namespace) -> Table:
    """A step and the set-up of spiking networks, beside GeNN (--genn) or, on a CPU, Brian"""
    peer = "GeNN" if options.genn else "Brian"
    rows = []
    for case in CASES[options.size]:
        trials = {"nefsim": nefsim(bench, case)}
        if not case.variant and (options.genn or bench.device == "cpu"):
            trials[peer] = genn(bench, options.genn, case) if options.genn else brian(bench, options.brian, case)
        rows.append(Row(case.label, trials))

    def rates_apart(reports: Reports) -> str:
        pairs = zip(reports["nefsim"]["rates"], reports[peer]["rates"], strict=True)
        return f"{max(abs(theirs / ours - 1) for ours, theirs in pairs if ours):.0%}"

    columns = {"Neurons": count("nefsim", "neurons"), "nefsim, µs": step("nefsim"), f"{peer}, µs": step(peer)}
    columns |= {"Ratio": ratio(step(peer), step("nefsim")), "Rates differ by": rates_apart}
    columns |= {"Set-up: cold, s": number("nefsim", "cold", "setup_s"), "Warm, s": number("nefsim", "setup_s")}
    return Table("Network", rows, columns | {f"{peer}, cold, s": number(peer, "cold_setup_s")})
