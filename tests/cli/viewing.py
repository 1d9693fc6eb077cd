"""A model for the tests of show, plot and export, whose values follow from the time alone."""

import contextlib
import signal

from long_runs import steps_in, wait_until

ODD_NAME = '=a<b>&"c", größe\uffff'

MODEL = {
    "duration": 0.1,
    "parameters": {"slope": 2, "peak_at": 0.05, "unused": [1, 2]},
    "nodes": {
        "ramp": {"output": "slope * t + arange(12)"},
        "blip": {"output": "sin(40 * t) + 9 * (abs(t - peak_at) < dt / 2) - 6 * (abs(t - peak_at - dt) < dt / 2)"},
    },
    "ensembles": {
        "cells": {
            "n_neurons": 3,
            "dimensions": 2,  # so that a raster keeps their order
            "gain": 1,
            "bias": [0, 250, 0],  # a spike in every fourth step
            "neuron_type": {"type": "SpikingRectifiedLinear", "initial_state": {"voltage": [0.1, 0.1, 0.1]}},
        }
    },
    "probes": {
        "blip": {"target": "blip"},
        "pair": {"target": "ramp[:2]", "sample_every": 0.01},
        "wide": {"target": "ramp"},
        "dense": {"target": "cells.neurons"},
        "spikes": {"target": "cells.neurons", "events": True},
        "top": {"target": "ramp[0]", "reduce": "max"},
        "never": {"target": "blip", "start": 1e9},
        ODD_NAME: {"target": "ramp[1]", "reduce": "last", "every": 0.05},
    },
}


@contextlib.contextmanager
def unfinished(nefsim, how):
    """Inside, run.h5 is running, interrupted or killed."""
    arguments = ("run", nefsim.write(MODEL), "-o", "run.h5", "--steps", 2_000_000, "--prealloc", 10)
    with nefsim.start(*arguments) as process:
        try:
            wait_until(lambda: steps_in(nefsim.folder / "run.h5") >= 200, process)
            if how != "running":
                process.send_signal({"interrupted": signal.SIGINT, "killed": signal.SIGKILL}[how])
                process.wait()
            yield
        finally:
            process.kill()
