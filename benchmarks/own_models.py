#!/usr/bin/env python3
"""Times models in nefsim and in other simulators, side by side, and prints a Markdown table.

    scripts/benchmark benchmarks/models/circconv.json:d=32 --peer Nengo=benchmarks/runners/network.py

A peer is called as COMMAND MODEL --steps N [--set KEY=VALUE]..., and its last line of output is a JSON object with
`steps`, `setup_s` and `us_per_step`. Each side gets as many steps as keep it stepping for --seconds.
"""

import argparse
import contextlib
import json
import math
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench import PROGRAM
from catalog import Model, generated_models
from processes import FailedError, Report, call
from table import describe_ratios, figure
from trials import is_long_enough, more_steps

FIRST_STEPS = 200


@dataclass
class Timing:
    """One simulator on one model."""

    first: Report = field(default_factory=dict)  # the shortest run, with cold caches
    last: Report = field(default_factory=dict)  # the longest run
    failure: str | None = None

    @property
    def step(self) -> float:
        return float(self.last["us_per_step"])


@dataclass
class Row:
    model: str
    nefsim: Timing
    shares: dict[str, float]
    peers: dict[str, Timing]


def parse_model(text: str) -> Model:
    """Reads MODEL[:key=value,...]. A value may hold commas, as in `tau=[1,2],n=5`."""
    path, *rest = re.split(r":(?=[\w.]+=)", text, maxsplit=1)
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"no such model file: {path}")
    return Model(path, re.split(r",(?=[\w.]+=(?!=))", rest[0]) if rest else [])


def parse_peer(text: str) -> tuple[str, list[str]]:
    name, _, command = text.partition("=")
    if not name or not command:
        raise argparse.ArgumentTypeError("write it as NAME=COMMAND")
    return name, shlex.split(command)


def time_steps(run: Callable[[int], Report], steps: int, seconds: float) -> Timing:
    """Repeats `run` with more steps until stepping takes `seconds`. If a try fails, the one before it stands."""
    timing = Timing()
    try:
        while True:
            report = run(steps)
            if not {"steps", "setup_s", "us_per_step"} <= report.keys():
                raise FailedError("its JSON object lacks steps, setup_s or us_per_step")
            timing.first, timing.last = timing.first or report, report
            if is_long_enough(report, seconds) or report["steps"] < steps:  # a model may stop by itself
                return timing
            steps = more_steps(report, seconds)
    except FailedError as error:
        timing.failure = str(error)
        return timing


def shares_of_limits(profile: Report, step_seconds: float, device: Report) -> dict[str, float]:
    """The part of a step that the device's bandwidth, and its launch latency, would take by themselves."""
    per_step = {
        key: sum(kernel[key] for kernel in profile["kernels"]) / profile["steps"] for key in ("bytes", "launches")
    }
    return {
        "bandwidth": per_step["bytes"] / (device["read_gb_per_s"] * 1e9) / step_seconds,
        "launch latency": per_step["launches"] * device["queued_launch_us"] * 1e-6 / step_seconds,
    }


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.end = time.monotonic() + options.total_time
        self.device_option = ["--device", options.device] if options.device else []
        try:
            command = [options.nefsim, "devices", "--measure", "--json", *self.device_option]
            self.devices = call(command, self.deadline())["devices"]
        except FailedError as error:
            print(f"The devices' limits were not measured: {error}", file=sys.stderr)
            self.devices = []

    def deadline(self) -> float:
        return float(min(time.monotonic() + self.options.timeout, self.end))

    def time_nefsim(self, model: Model) -> tuple[Timing, dict[str, float]]:
        deadline = self.deadline()
        with tempfile.TemporaryDirectory(prefix="nefsim-benchmark-") as folder:
            caches = {name: f"{folder}/{name}" for name in ("NEFSIM_CACHE", "CUDA_CACHE_PATH")}
            caches["NEFSIM_KERNELS"] = "own"
            output = Path(folder, "result.h5")

            def run(steps: int, *more: str) -> Report:
                output.unlink(missing_ok=True)
                options = ["--json", "-q", "-o", str(output), *self.device_option, *shlex.split(self.options.args)]
                return call(
                    [self.options.nefsim, "run", *model.arguments(steps), *model.options, *options, *more],
                    deadline,
                    caches,
                )

            timing = time_steps(run, FIRST_STEPS, self.options.seconds)
            with contextlib.suppress(FailedError):
                for device in self.devices:
                    if device["name"] == timing.last.get("device"):
                        profile = run(max(timing.last["steps"] // 4, 1), "--profile")
                        return timing, shares_of_limits(profile, timing.step * 1e-6, device)
        return timing, {}

    def time_peer(self, command: list[str], model: Model) -> Timing:
        deadline = self.deadline()
        return time_steps(
            lambda steps: call([*command, *model.arguments(steps)], deadline),
            self.options.peer_steps,
            self.options.seconds,
        )

    def measure(self, model: Model) -> Row:
        ours, shares = self.time_nefsim(model)
        peers = {name: self.time_peer(command, model) for name, command in self.options.peer}
        for name, timing in {"nefsim": ours, **peers}.items():
            outcome = timing.failure or f"{figure(timing.step)} µs a step over {timing.last['steps']} steps"
            print(f"{model.label}, {name}: {outcome}", file=sys.stderr)
        return Row(model.label, ours, shares, peers)


def step_cell(timing: Timing) -> str:
    if not timing.last:
        return "failed"
    return figure(timing.step) + (" (short run)" if timing.failure else "")


def our_cells(row: Row) -> list[str]:
    ours = row.nefsim
    if not ours.last:
        return ["", "", "", "failed"]
    warm = figure(ours.last["setup_s"]) if ours.last is not ours.first else "-"
    setup = f"{figure(ours.first['setup_s'])} / {warm}"
    return [ours.last["device"], f"{ours.last['neurons']:,}", setup, step_cell(ours)]


def share_text(shares: dict[str, float]) -> str:
    """The nearest limit. A model that moves bytes faster than memory can is bound by arithmetic in a cache."""
    if not shares:
        return ""
    limit = max(shares, key=shares.__getitem__)
    return "in cache" if limit == "bandwidth" and shares[limit] > 1 else f"{shares[limit]:.0%} of {limit}"


def ratio(row: Row) -> float | None:
    """How many times faster than the fastest peer."""
    steps = [peer.step for peer in row.peers.values() if peer.last]
    return min(steps) / row.nefsim.step if steps and row.nefsim.last else None


def summary(rows: list[Row]) -> str:
    ratios = {row.model: found for row in rows if (found := ratio(row))}
    return f"\n\n{describe_ratios(ratios)}" if len(ratios) > 1 else ""


def verdict_cells(row: Row) -> list[str]:
    if not row.nefsim.last:
        return ["", "", ""]
    step = row.nefsim.step
    gain = ratio(row)
    return [
        f"{figure(gain)}×" if gain else "",
        share_text(row.shares),
        figure(row.nefsim.last["neurons"] / step / 1000),
    ]


def table(rows: list[Row], peers: list[str]) -> str:
    head = ["Model", "Device", "Neurons", "nefsim set-up, s, cold / warm", "nefsim, µs a step"]
    head += [title for name in peers for title in (f"{name} set-up, s", f"{name}, µs a step")]
    head += ["Ratio to the fastest peer", "Share of the limit", "Neuron updates, 10⁹/s"]
    lines = [head, ["---", "---", *["--:"] * (len(head) - 2)]]
    for row in rows:
        cells = [row.model, *our_cells(row)]
        for peer in row.peers.values():
            cells += [figure(peer.first["setup_s"]) if peer.first else "", step_cell(peer)]
        lines.append(cells + verdict_cells(row))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("models", nargs="*", type=parse_model, metavar="MODEL[:key=value,...]")
    add("--generate", type=int, default=0, metavar="N", help="also time N seeded models that vary in shape")
    add("--first-seed", type=int, default=0, metavar="SEED", help="of those models (default: 0)")
    add("--folder", type=Path, default=Path("varied"), metavar="DIR", help="for those models (default: varied)")
    add("--peer", action="append", default=[], type=parse_peer, metavar="NAME=COMMAND", help="may be repeated")
    add("--device", help="nefsim's device; a peer's belongs in its command")
    add("--args", default="", help="more options for `nefsim run`, as in --args='--precision float64'")
    add("--nefsim", default=PROGRAM, metavar="PROGRAM", help="default: $NEFSIM, or else build/nefsim")
    add("--seconds", type=float, default=1, help="how long each side must step (default: 1)")
    add("--peer-steps", type=int, default=1000, metavar="N", help="a peer's first try; enough saves a second set-up")
    add("--timeout", type=float, default=600, metavar="S", help="for one simulator on one model (default: 600)")
    add("--total-time", type=float, default=math.inf, metavar="S", help="for everything; later models are left out")
    add("--json", type=Path, metavar="FILE", help="also save every figure here, after each model")
    options = parser.parse_args()
    if options.generate:
        seeds = range(options.first_seed, options.first_seed + options.generate)
        options.models += generated_models(seeds, options.folder)
    if not options.models:
        parser.error("name a model, or give --generate")
    return options


def main() -> int:
    options = parse_options()
    bench = Bench(options)
    rows: list[Row] = []
    for model in options.models:
        if time.monotonic() >= bench.end:
            print(f"{model.label}: left out for lack of time", file=sys.stderr)
            continue
        rows.append(bench.measure(model))
        if options.json:
            record = {"command": shlex.join(sys.argv), "devices": bench.devices, "rows": [asdict(row) for row in rows]}
            options.json.write_text(json.dumps(record, indent=1) + "\n")
    print(table(rows, list(dict(options.peer))) + summary(rows))
    return 0 if len(rows) == len(options.models) and not any(row.nefsim.failure for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
