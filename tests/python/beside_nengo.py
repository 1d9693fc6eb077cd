"""Runs one model in Nengo and in nefsim."""

import random

import nefsim
import nengo
import numpy as np


def ours(network, **options):
    return nefsim.Simulator(network, progress_bar=False, precision="float64", if_python_code="none", **options)


def theirs(network, **options):
    return nengo.Simulator(network, progress_bar=False, model=nengo.builder.Model(), **options)


def outcome(simulator, fill, script, seed, options):
    np.random.seed(1)
    random.seed(1)
    with nengo.Network(seed=seed) as network:
        fill()
    with simulator(network, **options) as sim:
        script(sim)
    draws = [np.random.random(), random.random(), sim.rng.random_sample()]
    return [*(sim.data[probe] for probe in network.all_probes), draws]


def assert_like_nengo(fill, script=lambda sim: sim.run_steps(20), seed=3, **options):
    """`fill` makes the members. Compares all probes, and what is left of each random stream."""
    wanted, found = (outcome(simulator, fill, script, seed, options) for simulator in (theirs, ours))
    for k, (values, reference) in enumerate(zip(found, wanted, strict=True)):
        assert np.any(reference)
        np.testing.assert_allclose(values, reference, rtol=1e-6, atol=1e-9, err_msg=f"outcome {k}", strict=True)


def fed(function, size_out=1):
    node = nengo.Node(function, size_in=2, size_out=size_out)
    nengo.Connection(nengo.Node(lambda t: np.sin([90 * t, 50 * t + 1])), node[[1, 0]])
    return node


def assert_same_outcomes(make, script, **options):
    """`make` fills a network, and gives what `script` gets beside the simulator."""
    found = []
    for simulator, more in (
        (theirs, {}),
        (nefsim.Simulator, {"progress_bar": False, "precision": "float64"} | options),
    ):
        with nengo.Network(seed=1) as network:
            made = make()
        with simulator(network, **more) as sim:
            seen = script(sim, made)
        found.append([*(sim.data[probe] for probe in network.all_probes), seen or 0])
    for wanted, values in zip(*found, strict=True):
        np.testing.assert_allclose(values, wanted, atol=1e-5 if "precision" in options else 1e-9)
