"""Python is called, and random streams are drawn from, in Nengo's order."""

import itertools
import random

import nengo
import numpy as np
import pytest
from beside_nengo import assert_like_nengo, ours, theirs
from nefsim.convert import order
from nengo.processes import WhiteNoise, WhiteSignal


class Noisy(nengo.synapses.Synapse):
    def make_state(self, shape_in, shape_out, dt, dtype=None, y0=None):
        return {"offset": np.random.random(shape_out)}

    def make_step(self, shape_in, shape_out, dt, rng, state):
        return lambda t, x: x + state["offset"] + rng.random_sample(shape_out)


class Global(nengo.dists.Distribution):
    def sample(self, n, d=None, rng=None):
        return np.random.uniform(-0.9, 0.9, n if d is None else (n, d))


class Own(nengo.dists.Distribution):
    def sample(self, n, d=None, rng=np.random):
        return rng.uniform(-1, 1, (n, d))


def counting_calls():
    """Each callback gives the number of the call. They lie at several depths, and are made in another order."""
    calls = itertools.count()

    class Counting(nengo.LIFRate):
        def step(self, dt, J, output):
            output[:] = next(calls)

    def node(size_in):
        return nengo.Node(lambda *_: next(calls), size_in=size_in, size_out=1)

    late, filtered, last = node(1), node(1), node(1)
    with nengo.Network():
        inner_source, second = node(0), node(1)
    source, cells = node(0), nengo.Ensemble(2, 1, neuron_type=Counting())
    relays = [nengo.Node(size_in=1) for _ in range(4)]
    for pre, post in itertools.pairwise([nengo.Node(np.sin), *relays, late]):
        nengo.Connection(pre, post, synapse=None)
    for pre, post in itertools.pairwise([source, second, cells]):
        nengo.Connection(pre, post, synapse=None)
    nengo.Connection(late, filtered)
    first = nengo.Connection(nengo.Node(1), last, function=lambda x: next(calls) + 1, synapse=None)
    for target in (late, filtered, last, inner_source, second, source, cells.neurons, first):
        nengo.Probe(target)


@pytest.mark.parametrize("most_optimized", [order._MOST_OPTIMIZED, 0], ids=["whole sketch", "part"])
def test_callbacks_that_share_an_object(monkeypatch, most_optimized):
    monkeypatch.setattr(order, "_MOST_OPTIMIZED", most_optimized)
    assert_like_nengo(counting_calls, optimize=False)


def test_calls_that_nengos_optimizer_always_swaps():
    def make(log):
        with nengo.Network() as network:
            loop = nengo.Node(lambda t, x: x, size_in=1)
            second, first, third = (nengo.Node(lambda t, x, k=k: log.append(k) or 0, size_in=1) for k in range(3))
            nengo.Ensemble(5, 1, seed=1)
            nengo.Connection(loop, loop, transform=2)
            nengo.Connection(nengo.Ensemble(5, 1, seed=1), first, transform=2)
            nengo.Connection(first, second, synapse=None)
            nengo.Connection(nengo.Node(np.sin), third, transform=2, synapse=None)
        return network

    logs = {}
    for simulator, optimize in itertools.product((theirs, ours), (False, True)):
        with simulator(make(logs.setdefault((simulator, optimize), [])), optimize=optimize) as sim:
            logs[simulator, optimize].clear()
            sim.step()
    assert logs[ours, False] == logs[theirs, False]
    assert logs[ours, True] == logs[theirs, True] != logs[theirs, False]


def unseeded_processes():
    with nengo.Network():
        inner = nengo.Node(WhiteSignal(0.1, high=50), size_out=2)
        nengo.Probe(nengo.Node(1), synapse=0.01)
    shared = WhiteSignal(0.1, high=40)
    nengo.Node(WhiteNoise())
    sources = [nengo.Node(process) for process in (shared, WhiteSignal(0.1, 40, seed=1), WhiteNoise(Own()), shared)]
    cells = nengo.Ensemble(5, 1, neuron_type=nengo.LIFRate(), noise=shared)
    sink = nengo.Node(Noisy(), size_in=1, size_out=1)
    nengo.Connection(sink, nengo.Connection(cells, sink, learning_rule_type=nengo.PES()).learning_rule)
    link = nengo.Connection(inner[0], sink, synapse=Noisy())
    for target in (inner, *sources, cells.neurons, sink):
        nengo.Probe(target)
    nengo.Probe(link, "output")
    nengo.Probe(link, "output", synapse=0.01)


def run_anew(sim):
    sim.run_steps(5)
    sim.reset(seed=7)
    sim.run_steps(20)


def test_unseeded_processes_get_nengos_seeds():
    assert_like_nengo(unseeded_processes, optimize=False)
    assert_like_nengo(unseeded_processes, run_anew, optimize=False)


@pytest.mark.parametrize("seed", [3, None])
def test_draws_from_the_global_streams_during_the_build(seed):
    def draws(x):
        return np.random.random() + random.random() * x[0]

    def fill():
        rates = nengo.LIFRate()
        cells, sink = nengo.Ensemble(10, 1, neuron_type=rates), nengo.Node(size_in=1)
        nengo.Connection(cells, sink, function=draws, transform=Global())
        nengo.Connection(cells, sink, function=draws, solver=nengo.solvers.NoSolver())
        for _ in range(2):
            with nengo.Network():
                inner = nengo.Ensemble(10, 1, neuron_type=rates, intercepts=Global())
                nengo.Ensemble(3, 1, neuron_type=nengo.Direct(), eval_points=Global())
                nengo.Connection(inner, sink, function=draws, eval_points=Global())
                nengo.Connection(nengo.Node(WhiteSignal(0.1, high=50)), inner, transform=Global())
        nengo.Probe(sink)

    assert_like_nengo(fill, seed=seed)
