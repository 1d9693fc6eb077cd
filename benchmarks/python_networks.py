#!/usr/bin/env python3
"""Times networks on nefsim.Simulator: against their model files, or against Nengo.

Needs the package, nengo and nengo_spa; scripts/test-python installs them into build/python-venv.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bench import PROGRAM, Bench
from catalog import Model, benchmark, network
from processes import Report
from trials import Trial, advance, command_steps, network_steps

NETWORKS = {
    "lorenz": benchmark("lorenz"),
    "circconv": benchmark("circconv"),
    "spa": network("question", "d=32"),
    "plant": network("plant"),
    "callback": network("plant", "gusts=1"),
}


def complete(trial: Trial) -> Report:
    report = advance(trial) or advance(trial) or {}
    return sys.exit(report["failure"]) if "failure" in report else report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", help=f"of {', '.join(NETWORKS)}; the default is all")
    parser.add_argument("--models", type=Path, help="a folder with lorenz.json and circconv.json")
    parser.add_argument("--step", action="store_true", help="loop over step() instead of calling run")
    given = parser.parse_args()
    key, options = ("us_per_single_step", ["--singly"]) if given.step else ("us_per_step", [])
    program = shutil.which("nefsim", path=Path(sys.executable).parent) or PROGRAM
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), os.environ.get("NEFSIM_DEVICE", ""), program)
        for name in given.names or NETWORKS:
            model = NETWORKS[name]
            ours = complete(network_steps(bench, model, "nefsim", *options))
            if given.step or model.path.endswith(".py"):
                peer, theirs = "Nengo", complete(network_steps(bench, model, "Nengo", *options))[key]
            else:
                file = Model(str(given.models / f"{name}.json"), []) if given.models else model
                peer, theirs = "JSON", complete(command_steps(bench, file))[key]
            comparison = f"{peer} {theirs:8.2f} µs, {theirs / ours[key]:.2f} times as long"
            print(f"{name:10} set-up {ours['setup_s']:5.2f} s, {ours[key]:8.2f} µs a step; {comparison}")


if __name__ == "__main__":
    main()
