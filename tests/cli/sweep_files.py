"""Comparing the results of sweeps."""

import csv
from pathlib import Path

import h5py

TRIALS = Path(__file__).parent / "models" / "trials.json"
GROUPS = ("runs", "probes", "learned", "build", "model", "parameters")


def contents(path):
    """The shape and bits of everything that the runs made."""
    found = {}

    def add(name, item):
        if isinstance(item, h5py.Dataset) and name.startswith(GROUPS):
            values = item[()]
            found[name] = item.shape, str(values) if item.dtype == object else values.tobytes()

    with h5py.File(path) as file:
        file.visititems(add)
        return found | {name: file.attrs[name] for name in ("status", "steps", "stopped", "sweep_id")}


def summary(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
