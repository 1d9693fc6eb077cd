"""The benchmarks' tools work, and their peer runs the same model. No time is judged."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command import PROGRAM, run_model

ROOT = Path(__file__).resolve().parents[2]
BENCHMARKS = ROOT / "benchmarks"


def measure(tmp_path, *arguments):
    command = [sys.executable, BENCHMARKS / "run", "steps", "--device", "cpu", "--size", "tiny", "--seconds", "0.01"]
    command += ["--nefsim", PROGRAM, "--json", tmp_path / "all.json", "--only", "steps/dense", *arguments]
    process = subprocess.run(command, capture_output=True, text=True)
    return process, json.loads((tmp_path / "all.json").read_text())["tables"]["steps"]


def test_a_table_shows_the_figures_that_were_saved(tmp_path):
    process, rows = measure(tmp_path, "--jobs", "2")
    assert process.returncode == 0, process.stderr
    head, _, line = (line.strip("| ").split(" | ") for line in process.stdout.splitlines() if line.startswith("|"))
    cells, reports = dict(zip(head, line, strict=True)), rows["dense n=64"]
    assert (cells["Model"], cells["Neurons"]) == ("`dense n=64`", "64")
    for name in "nefsim", "Nengo":
        assert float(cells[f"{name}, µs"].replace(",", "")) == pytest.approx(reports[name]["us_per_step"], rel=0.01)
    assert "Nengo, s" not in cells  # it was not set up alone


def test_a_failed_trial_is_named_and_loses_no_other(tmp_path):
    program = tmp_path / "refuses"
    program.write_text(f'#!/bin/sh\n[ "$1" = run ] && echo no such luck >&2 && exit 3\nexec "{PROGRAM}" "$@"\n')
    program.chmod(0o755)
    process, rows = measure(tmp_path, "--nefsim", program)
    assert process.returncode == 1
    assert "- `dense n=64`, nefsim: exit code 3: no such luck" in process.stdout
    assert rows["dense n=64"]["Nengo"]["neurons"] == 64


@pytest.mark.parametrize(("name", "settings"), [("algebra", {"d": 8}), ("learning", {"channels": 2, "d": 2, "n": 50})])
def test_nengo_gives_nefsims_values(tmp_path, name, settings):
    model, path = json.loads((BENCHMARKS / "models" / f"{name}.json").read_text()), tmp_path / "model.json"
    model["parameters"] |= settings
    path.write_text(json.dumps(model | {"duration": 0.06}))
    subprocess.run([sys.executable, BENCHMARKS / "runners" / "network.py", path, "-o", tmp_path / "nengo"], check=True)
    ours, theirs = run_model(path), np.load(tmp_path / "nengo.npz")
    assert set(ours) == set(theirs)
    for probe, values in ours.items():
        assert np.abs(values).max() > 0.01
        np.testing.assert_allclose(values, theirs[probe], atol=1e-8)
