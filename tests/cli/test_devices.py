"""What must not depend on the device: its cores, its barrier, the size of its buffers and the style of its kernels."""

import json
import resource
from pathlib import Path

import numpy as np
import pytest
from long_runs import assert_same_bits, computed, wait_until

# One loop that is large enough for lockstep, with tiles, sums of many small members, spikes and learning.
KERNELS = "own"
LOOP = {
    "duration": 0.04,
    "defaults": {"ensemble": {"n_eval_points": 30}},
    "nodes": {"u": {"output": "sin(40 * t + arange(3))"}, "bus": {"size_in": 30}},
    "ensembles": {
        "small_{i}": {"for": {"i": "range(10)"}, "n_neurons": 20, "dimensions": 3},
        "large": {"n_neurons": 40_000, "dimensions": 3},
    },
    "connections": [
        {"pre": "u", "post": "large"},
        {"pre": "large", "post": "bus[4:7]"},
        {"name": "c", "pre": "large", "post": "bus[:3]", "learning_rule_type": "PES"},
        {"pre": "bus[:3]", "post": "c.learning_rule"},
        {"pre": "large.neurons", "post": "large.neurons", "transform": {"type": "Sparse", "fan_in": 3, "init": 1e-4}},
        {"for": {"i": "range(10)"}, "pre": "bus[3 * i:3 * i + 3]", "post": "small_{i}"},
        {"for": {"i": "range(10)"}, "pre": "small_{i}", "post": "bus[2 * i + 1:2 * i + 4]", "transform": 0.3},
        {"pre": "bus[9:12]", "post": "large", "transform": 0.1},
    ],
    "probes": {"bus": {"target": "bus"}, "voltage": {"target": "large.neurons[::999]", "attr": "voltage"}},
}


def cores(count, **tuning):
    return {"POCL_MAX_PTHREAD_COUNT": count, "NEFSIM_TUNING": json.dumps(tuning)}


def kernels(process):
    return {kernel["name"]: kernel["launches"] for kernel in json.loads(process.stdout)["kernels"]}


@pytest.fixture(scope="module")
def on_two_cores(module_nefsim):
    return computed(module_nefsim.run(LOOP, env=cores(2)).path)


def test_the_bits_do_not_follow_the_cores(nefsim, on_two_cores):
    model = nefsim.write(LOOP)
    assert "in one work-group" in nefsim("plan", model, env=cores(1)).stdout
    assert "lockstep" in nefsim("plan", model, env=cores(2)).stdout
    for steps, count in (11, 1), (29, 24), (40, 3):
        nefsim("run", model, "-o", "r.h5", "--resume", "--keep-checkpoint", "--steps", steps, env=cores(count))
    assert_same_bits(nefsim.folder / "r.h5", on_two_cores)


@pytest.mark.parametrize("polls", [2**30, 0], ids=["holds", "times_out"])
def test_a_grid_barrier_changes_no_bit(nefsim, on_two_cores, polls):
    result = nefsim.run(LOOP, "--profile", "--prealloc", 20, env=cores(2, barrier_seconds=1e-6, barrier_polls=polls))
    assert_same_bits(result.path, on_two_cores)
    launches = kernels(result.process)
    assert (launches["loop"], launches.get("loop, phase 1")) == ((2, None) if polls else (1, 40))


def test_a_sweep_goes_on_after_its_barrier_has_timed_out(nefsim):
    sweep = ("sweep", nefsim.write(LOOP), "--vary", "seed=1,2", "--profile", "--json", "-o")
    nefsim(*sweep, "usual.h5", env=cores(1))
    launches = kernels(nefsim(*sweep, "late.h5", env=cores(4, barrier_seconds=1e-6, barrier_polls=0)))
    assert {"loop", "loop, phase 1"} <= launches.keys()
    assert_same_bits(nefsim.folder / "late.h5", computed(nefsim.folder / "usual.h5"))


def test_weights_may_exceed_the_largest_buffer_and_leave_the_host(nefsim):
    small = {"POCL_MEMORY_LIMIT": 1}
    size = 6000
    devices = json.loads(nefsim("devices", "--json", env=small).stdout)["devices"]
    weights_bytes = 8 * size**2
    assert weights_bytes > next(device["max_buffer_bytes"] for device in devices if device["kind"] == "cpu")
    model = {
        "parameters": {"a": f"linspace(1, 2, {size})"},
        "nodes": {"u": {"output": "a * t"}, "out": {"size_in": size}},
        "connections": [{"pre": "u", "post": "out", "transform": "outer(a * a, a)", "synapse": None}],
        "probes": {"out": {"target": "out", "end": 0.004}},
    }
    command = ("run", nefsim.write(model), "--device", "cpu", "--precision", "float64", "-o", "r.h5", "--resume")
    nefsim(*command, "--steps", 2, "--keep-checkpoint", env=small)
    nefsim(*command, "--steps", 4, env=small)
    a = np.linspace(1, 2, size)
    expected = np.outer(np.arange(1, 5) * 0.001, a * a * (a @ a))
    np.testing.assert_allclose(nefsim.result("r.h5").data("out"), expected, rtol=1e-12)

    def resident_bytes(rows):
        model["parameters"]["w"] = f"outer(a[:{rows}], a)"
        model["nodes"]["out"]["size_in"] = rows
        output = f"{rows}.h5"
        run = ("run", nefsim.write(model), "--device", "cpu", "--precision", "float64")
        nefsim(*run, "--steps", 1, "-o", "warm.h5", "--force")  # the compiler's memory would count
        with nefsim.start(*run, "-o", output, "-t", 1e6) as process:
            try:
                wait_until((nefsim.folder / output).exists, process)
                return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * resource.getpagesize()
            finally:
                process.kill()

    model["connections"][0]["transform"] = "w"  # a parameter, which the result stores too
    extra = resident_bytes(size) - resident_bytes(64)
    assert 0.5 * weights_bytes < extra < 1.5 * weights_bytes  # a CPU's own copy, and no other


@pytest.mark.parametrize("style", [None, "gpu"])
@pytest.mark.gpu
def test_divisions_and_roots_are_correctly_rounded(nefsim, style):
    a, b = np.random.default_rng(1).lognormal(0, 8, (2, 3000)).astype(np.float32) * [[1], [-1]]
    a[:200] = b[:200] = np.arange(1, 201)
    a[200:400] = np.arange(200) ** 2
    model = {
        "duration": 0.003,
        "nodes": {
            "u": {"output": [*a.tolist(), *b.tolist()]},
            "out": {"size_in": 6000, "output": "[x[:3000] / x[3000:], sqrt(x[:3000])]"},
        },
        "connections": [{"pre": "u", "post": "out", "synapse": None}],
        "probes": {"out": {"target": "out"}, "mean": {"target": "u[:200]", "reduce": "mean"}},
    }
    result = nefsim.run(model, env={"NEFSIM_KERNEL_STYLE": style})
    a, b = a.astype(np.float32), b.astype(np.float32)
    assert np.array_equal(result.data("out")[-1], np.concatenate([a / b, np.sqrt(a)]))
    assert np.array_equal(result.data("mean")[0], a[:200])


@pytest.mark.gpu
def test_lanes_that_part_in_a_task_meet_again(nefsim):
    """Each of these ends on a branch that only some lanes of a team take."""
    model = {
        "duration": 0.003,
        "nodes": {
            "n{i}": {
                "for": {"i": "[2, 3, 40]"},
                "state": {"p": "zeros(i)", "q": "zeros(i)"},
                "step": ["q += 1", "p += q"],
                "output": "p",
            }
        },
        "probes": {"p{i}": {"for": {"i": "[2, 3, 40]"}, "target": "n{i}"}},
    }
    for name, values in nefsim.run(model, env={"NEFSIM_KERNEL_STYLE": "gpu"}).probes().items():
        assert values.tolist() == [[total] * int(name[1:]) for total in (1, 3, 6)]
