"""The three spiking benchmarks in Brian 2's C++ standalone mode, in float32. Prints one line of JSON.

It needs g++ and make. `setup_s` is all but the steps, compiling included, and `rates` has Hz for each population.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import brian2 as b
import numpy as np

Network = tuple[Any, list[Any], list[int]]  # the cells, their synapses, and the sizes of the populations

DT = 0.1 * b.ms
rng = np.random.default_rng(1)


def coba(size: float) -> Network:
    n = int(size)
    n_exc = n - n // 5
    equations = """
        dv/dt = (20 - 60 - v - ge * v + gi * (-80 - v)) / (20 * ms) : 1 (unless refractory)
        dge/dt = -ge / (5 * ms) : 1
        dgi/dt = -gi / (10 * ms) : 1
        """
    cells = b.NeuronGroup(n, equations, threshold="v > -50", reset="v = -60", refractory=5 * b.ms, method="euler")
    cells.v = "-60 + 10 * rand()"
    # Brian delivers after the neurons' update, so its delay of 0 is the model's one step.
    projections = [
        b.Synapses(cells[:n_exc], cells, on_pre="ge += 0.6"),
        b.Synapses(cells[n_exc:], cells, on_pre="gi += 6.7"),
    ]
    for projection in projections:
        projection.connect(p=80 / n)
    return cells, projections, [n_exc, n - n_exc]


def brunel_stdp(size: float) -> Network:
    def project(pre: Any, post: Any, fan_in: int, **equations: str) -> Any:
        # Delivery before the threshold sees the spikes of the previous step, which is one step of the delay.
        synapses = b.Synapses(pre, post, delay=1.5 * b.ms - DT, **equations)
        synapses.pre.when = "before_thresholds"
        sources = rng.integers(len(pre), size=len(post) * fan_in, dtype=np.min_scalar_type(len(pre)))
        order = np.argsort(sources, kind="stable")  # Brian is faster with a neuron's synapses side by side
        synapses.connect(i=sources[order].astype(np.int32), j=(order // fan_in).astype(np.int32))
        return synapses

    n = int(size)
    n_exc = n - n // 5
    leak = "dv/dt = -v / (20 * ms) : 1 (unless refractory)"
    cells = b.NeuronGroup(n, leak, threshold="v >= 20", reset="v = 10", refractory=2 * b.ms + DT, method="exact")
    cells.run_regularly("v += 0.1 * poisson(2.0)", when="before_thresholds")
    traces = """
        w : 1
        dbefore/dt = -before / (20 * ms) : 1 (event-driven)
        dafter/dt = -after / (20 * ms) : 1 (event-driven)
        """
    on_pre = "v_post += w; before += 1; w -= 0.0202 * w * after"
    on_post = "after += 1; w += 0.01 * (0.3 - w) * before"
    plastic = project(cells[:n_exc], cells[:n_exc], 1000, model=traces, on_pre=on_pre, on_post=on_post)
    plastic.w = 0.1
    exciting = project(cells[:n_exc], cells[n_exc:], 1000, on_pre="v_post += 0.1")
    inhibiting = project(cells[n_exc:], cells, 250, on_pre="v_post -= 0.5")
    return cells, [plastic, exciting, inhibiting], [n_exc, n - n_exc]


def bounded(mean: float, std: float, low: float, high: float, count: int) -> Any:
    values = rng.normal(mean, std, count)
    while len(outside := np.flatnonzero((values < low) | (values > high))):
        values[outside] = rng.normal(mean, std, len(outside))
    return values


def microcircuit(scale: float) -> Network:
    table = json.loads((Path(__file__).resolve().parents[2] / "models" / "microcircuit.json").read_text())["parameters"]
    sizes = np.round(scale * np.array(table["full"])).astype(int)
    counts = np.round(-np.log1p(-np.array(table["chance"])) * np.outer(sizes, table["full"])).astype(int)
    first, jump = np.cumsum([0, *sizes]), 87.8 * 0.04
    equations = """
        dv/dt = (current - v) / (10 * ms) : 1 (unless refractory)
        dcurrent/dt = -current / (0.5 * ms) : 1
        arrivals : 1 (constant)
        """
    rest = 2 * b.ms + DT
    cells = b.NeuronGroup(first[-1], equations, threshold="v >= 15", reset="v = 0", refractory=rest, method="exact")
    cells.v = "7 + 5 * randn()"
    cells.arrivals = np.repeat(8 * np.array(table["external"]) * float(DT), sizes)
    cells.run_regularly(f"current += {jump} * poisson(arrivals)", when="after_groups")

    def project(pre: int) -> Any:
        """All the synapses that leave a population."""
        total = counts[:, pre].sum()
        post = rng.permutation(np.repeat(np.arange(8, dtype=np.int8), counts[:, pre]))
        synapses = b.Synapses(cells[first[pre] : first[pre + 1]], cells, "w : 1 (constant)", on_pre="current_post += w")
        fan_outs = rng.multinomial(total, np.ones(sizes[pre]) / sizes[pre])
        sources = np.repeat(np.arange(sizes[pre], dtype=np.int32), fan_outs)
        synapses.connect(i=sources, j=rng.integers(first[post], first[post + 1], dtype=np.int32))
        factor, lag = (-4, 0.75e-3) if pre % 2 else (1, 1.5e-3)
        synapses.w = jump * (factor * bounded(1, 0.1, 0, np.inf, total) + ((post == 0) & (pre == 2)))
        synapses.delay = np.round(bounded(lag, lag / 2, float(DT), 3 * lag, total) / float(DT)) * DT
        return synapses

    return cells, [project(pre) for pre in range(8)], list(sizes)


def main() -> None:
    networks = {make.__name__: make for make in (coba, brunel_stdp, microcircuit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=networks)
    parser.add_argument("size", type=float, help="n, or the microcircuit's scale")
    parser.add_argument("seconds", type=float)
    parser.add_argument("threads", type=int)
    options = parser.parse_args()
    began = time.perf_counter()
    b.set_device("cpp_standalone", build_on_run=False)
    b.prefs.core.default_float_dtype = np.float32
    b.prefs.devices.cpp_standalone.openmp_threads = options.threads if options.threads > 1 else 0
    b.prefs.devices.cpp_standalone.extra_make_args_unix = [f"-j{os.cpu_count()}"]
    np.seterr(over="ignore")  # Brian compares float32 states with 1e50 after the run
    b.defaultclock.dt = DT
    b.seed(1)
    cells, synapses, sizes = networks[options.network](options.size)
    counter = b.SpikeMonitor(cells, record=False)
    b.Network(cells, counter, *synapses).run(options.seconds * b.second, namespace={})
    with tempfile.TemporaryDirectory() as folder:
        b.device.build(directory=folder, with_output=False)
        whole, stepping = time.perf_counter() - began, b.device._last_run_time
        rates = [float(part.mean()) / options.seconds for part in np.split(counter.count[:], np.cumsum(sizes)[:-1])]
    times = {"us_per_step": 1e6 * stepping / round(options.seconds / float(DT)), "setup_s": whole - stepping}
    print(json.dumps(times | {"rates": rates, "versions": [f"Brian {b.__version__}"]}))


if __name__ == "__main__":
    main()
