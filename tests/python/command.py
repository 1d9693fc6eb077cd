"""Runs a model file with the program: $NEFSIM, else build/nefsim, else the one on the PATH."""

import os
import subprocess
from pathlib import Path

import h5py

BUILT = Path(__file__).resolve().parents[2] / "build" / "nefsim"
PROGRAM = os.environ.get("NEFSIM", BUILT if BUILT.exists() else "nefsim")


def run_model(path):
    """Probe name -> data, in float64."""
    result = path.with_suffix(".h5")
    process = subprocess.run(
        [PROGRAM, "run", path, "-o", result, "-q", "--precision", "float64"], capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    with h5py.File(result) as file:
        return {name: probe["data"][()] for name, probe in file["probes"].items()}
