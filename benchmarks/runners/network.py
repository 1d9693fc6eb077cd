#!/usr/bin/env python3
"""Times a Nengo network on one simulator, without a decoder cache, and prints one line of JSON.

The network is a benchmark's model file, or a Python file whose build(**settings) gives a network and its duration.
The set-up lasts from making the simulator to the end of the first step.
"""

import argparse
import contextlib
import functools
import importlib.metadata
import importlib.util
import json
import math
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import model_file
import nengo
import numpy as np

Report = dict[str, Any]

TITLES = {"nengo": "Nengo", "nengo_ocl": "NengoOCL", "nengo_spa": "nengo_spa"}


def parse_setting(text: str) -> tuple[str, Any]:
    key, _, value = text.partition("=")
    with contextlib.suppress(ValueError):
        return key, json.loads(value)
    return key, value


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("source", type=Path)
    add("--set", action="append", default=[], type=parse_setting, metavar="PARAMETER=VALUE")
    add("--simulator", choices=["nengo", "nengo_ocl", "nefsim"], default="nengo")
    add("--device", default="", help="cpu or gpu")
    add("--precision", choices=["float32", "float64"], help="by default the simulator's own")
    add("--steps", type=int, help="by default the network's duration")
    add("--seconds", type=float, help="instead, as many steps as take this long")
    add("--singly", action="store_true", help="with --seconds, also times a loop over step()")
    add("--runs", type=int, default=1, help="makes and runs the simulator this often; whole_s is their mean")
    add("--hold", choices=["set-up", "steps"], help="prints `ready` before that, and waits for a line of input")
    add("-o", "--output", type=Path, help="an .npz file for the probes that have labels")
    return parser.parse_args()


def load_script(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def simulator_keywords(options: argparse.Namespace) -> dict[str, Any]:
    if options.simulator == "nefsim":
        return {"device": options.device or None, "precision": options.precision}
    if options.simulator == "nengo":
        return {}
    import pyopencl

    kind = getattr(pyopencl.device_type, options.device.upper() or "ALL")
    devices = [device for platform in pyopencl.get_platforms() for device in platform.get_devices()]
    return {"context": pyopencl.Context([next(device for device in devices if device.type & kind)])}


def hold(options: argparse.Namespace, stage: str) -> None:
    if options.hold == stage:
        print("ready", flush=True)
        input()


def timed(run: Callable[[int], object], steps: int) -> float:
    began = time.perf_counter()
    run(steps)
    return time.perf_counter() - began


def lasting(run: Callable[[int], object], seconds: float) -> tuple[int, float]:
    """The steps and the time of the first call that takes `seconds`."""
    steps = 5
    while (taken := timed(run, steps)) < seconds:
        steps = math.ceil(steps * (1.2 * seconds / taken if taken > seconds / 20 else 4))
    return steps, taken


def simulate(network: Any, steps: int, keywords: dict[str, Any], options: argparse.Namespace) -> Report:
    make = importlib.import_module(options.simulator).Simulator
    began = time.perf_counter()
    with make(network, progress_bar=False, **keywords, **simulator_keywords(options)) as sim:
        run = functools.partial(sim.run_steps, progress_bar=False)
        run(1)
        report: Report = {"setup_s": time.perf_counter() - began}
        hold(options, "steps")
        if options.seconds:
            report["steps"], taken = lasting(run, options.seconds)
            report["us_per_step"] = 1e6 * taken / report["steps"]
        else:
            taken = timed(run, steps - 1)
            report |= {"steps": steps, "us_per_step": 1e6 * taken / max(steps - 1, 1)}
            report["whole_s"] = report["setup_s"] + taken
        if options.singly:
            count, taken = lasting(lambda count: [sim.step() for _ in range(count)], options.seconds)
            report["us_per_single_step"] = 1e6 * taken / count
        if options.simulator == "nefsim":
            report["build_s"] = sim._execution.build_seconds
            report["us_in_python"] = 1e6 * sum(seconds for seconds, *_ in sim._execution.python_calls()) / sim.n_steps
        if options.output:
            np.savez(options.output, **{probe.label: sim.data[probe] for probe in network.all_probes if probe.label})
    return report


def main() -> None:
    options = parse_options()
    warnings.simplefilter("ignore")
    nengo.rc["decoder_cache"]["enabled"] = "False"
    if options.precision and options.simulator != "nefsim":
        nengo.rc["precision"]["bits"] = options.precision.removeprefix("float")
    script = load_script(options.source) if options.source.suffix == ".py" else None
    keywords: dict[str, Any] = {}
    began = time.perf_counter()
    if script:
        network, duration = script.build(**dict(options.set))
    else:
        network, duration, keywords = model_file.load(options.source, dict(options.set))
    report = {"construct_s": time.perf_counter() - began, "neurons": network.n_neurons}
    hold(options, "set-up")
    steps = options.steps or round(duration / keywords.get("dt", 0.001))
    runs = [simulate(network, steps, keywords, options) for _ in range(options.runs)]
    report |= runs[0] | ({} if options.seconds else {"whole_s": statistics.mean(run["whole_s"] for run in runs)})
    if script and hasattr(script, "answer"):
        report["answer"] = script.answer()
    used = {name: title for name, title in TITLES.items() if name in sys.modules}
    report["versions"] = [f"{title} {importlib.metadata.version(name)}" for name, title in used.items()]
    print(json.dumps(report), flush=True)
    os._exit(0)  # freeing the millions of objects of a large network takes long


if __name__ == "__main__":
    main()
