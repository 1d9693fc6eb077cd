"""What the tests of subjects, statistics, fits and their figures share."""

import json
from pathlib import Path

CHOICE = Path(__file__).parent / "models" / "choice.json"


def formula(output, **parameters):
    """A model without neurons, whose metric `y` is that expression."""
    return {
        "duration": 0.002,
        "parameters": parameters,
        "nodes": {"u": {"output": output}},
        "probes": {"y": {"target": "u", "reduce": "last"}},
    }


def derived_seed(text):
    value = 2166136261
    for byte in text.encode():
        value = (value ^ byte) * 16777619 % 2**32
    return value % (2**31 - 1)


def rows_of(nefsim, *arguments):
    return json.loads(nefsim("stats", *arguments, "--json").stdout)["rows"]
