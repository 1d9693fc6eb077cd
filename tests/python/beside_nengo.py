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
