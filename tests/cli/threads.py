"""Runs that keep the writer's thread busy, for ThreadSanitizer: scripts/sanitize thread."""

from pathlib import Path

import pytest

MODELS = Path(__file__).parent / "models"
# OpenMP and OpenBLAS synchronise in ways that the sanitizer cannot see.
VARIABLES = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1, "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}


def run(nefsim, model, *options, code=0):
    result = nefsim.run(model, "--steps", 600, "--prealloc", 3, *options, env=VARIABLES, code=code)
    assert "ThreadSanitizer" not in result.process.stderr
    return result


# With events the main thread waits for each block, and without them the writer does.
@pytest.mark.parametrize("model", ["loops", "learning"])
@pytest.mark.parametrize("options", [[], ["--profile"]])
def test_a_whole_run(nefsim, model, options):
    assert run(nefsim, MODELS / f"{model}.json", *options).attrs["steps"] == 600


def test_a_sweep_with_checkpoints_on_two_devices(nefsim):
    options = ("--vary", "seed=range(8)", "--prealloc", 3, "--checkpoint-every", 0, "--device", "all")
    process = nefsim("sweep", MODELS / "trials.json", *options, env=VARIABLES | {"POCL_DEVICES": "pthread pthread"})
    assert "ThreadSanitizer" not in process.stderr


def test_a_run_that_fails(nefsim):
    model = {"nodes": {"u": {"output": "sqrt(0.3005 - t)"}}, "probes": {"u": {"target": "u"}}}
    assert len(run(nefsim, model, code=4).data("u")) == 300
