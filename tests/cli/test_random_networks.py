"""The compiled path against the plain one, on random networks.

PoCL takes some 20 s to compile a network, so only three run by default. NEFSIM_RANDOM_NETWORKS=12 runs a whole round,
which uses every feature, and a larger number runs more.
"""

import json
import os
import re

import h5py
import numpy as np
import pytest
from random_networks import SEEDS_IN_A_ROUND, random_network

pytestmark = pytest.mark.gpu
KERNELS = "own"
COUNT = os.environ.get("NEFSIM_RANDOM_NETWORKS")
SEEDS = range(int(COUNT)) if COUNT else range(0, SEEDS_IN_A_ROUND, 4)

FEATURES = """
    LIF LIFRate RectifiedLinear SpikingRectifiedLinear Sigmoid Tanh AdaptiveLIF AdaptiveLIFRate Izhikevich Direct
    RegularSpiking StochasticSpiking PoissonSpiking initial_state min_voltage noise gain radius
    Lowpass Alpha Triangle LinearFilter analog zoh euler bilinear backward_diff
    Lstsq LstsqNoise LstsqMultNoise LstsqL2 LstsqL2nz LstsqL1 LstsqDrop Nnls NnlsL2 NnlsL2nz NoSolver weights
    WhiteNoise FilteredNoise BrownNoise WhiteSignal y0 PresentInput Piecewise
    zero nearest linear slinear quadratic cubic
    Uniform integer Gaussian Exponential Choice Samples PDF UniformHypersphere ScatteredHypersphere SqrtBeta
    SubvectorLength CosineSimilarity
    Dense Sparse indices fan_in probability Convolution ConvolutionTranspose groups same valid function eval_points
    PES RLS BCM Oja Voja
    EnsembleArray Product CircularConvolution BasalGanglia Thalamus InputGatedMemory AssociativeMemory for
    input output scaled_encoders voltage refractory_time adaptation recovery rate_out
    error activities delta inv_gamma theta pre_filtered post_filtered
    sample_every start end every mean sum min max rms last events stop delay
    Leaky Counter Delta STDP state
"""


def contents(result):
    """Every dataset of the probes and the learned matrices, and the number of steps."""
    found = {"steps": np.array(result.attrs["steps"])}

    def add(path, item):
        if isinstance(item, h5py.Dataset) and path.startswith(("probes/", "learned/")):
            found[path] = item[()]

    with h5py.File(result.path) as file:
        file.visititems(add)
    return found


def test_a_round_uses_every_feature():
    # Defining a type is not using it.
    text = json.dumps([{**random_network(seed), "types": None} for seed in range(SEEDS_IN_A_ROUND)])
    assert set(FEATURES.split()) - set(re.findall(r'"(\w+)"', text)) == set()
    assert '.neurons.ge"' in text
    assert '"learning_rule_type": [' in text
    assert '"weights": true' in text
    for end in ("pre", "post"):
        assert re.search(rf'"{end}": "[\w.]+\[\[(\d+), (\d+, )*\1[,\]]', text), "a repeated index"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_compiled_path_agrees_with_the_plain_one(nefsim, seed):
    model = nefsim.write(random_network(seed))
    compiled = contents(nefsim.run(model, "--precision", "float64"))
    plain = contents(nefsim.run(model, "--precision", "float64", "--no-optimize", env={"NEFSIM_KERNELS": None}))
    assert compiled.keys() == plain.keys()
    for path, expected in plain.items():
        peak = np.abs(expected).max(initial=0)
        assert compiled[path].shape == expected.shape, path
        # The floor is for sums that cancel to nothing.
        np.testing.assert_allclose(compiled[path], expected, 0, 1e-7 * peak + 1e-15, equal_nan=False, err_msg=path)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_general_kernel_changes_no_bit(nefsim, seed):
    model = nefsim.write(random_network(seed))
    expected = contents(nefsim.run(model, "--precision", "float64"))
    found = contents(nefsim.run(model, "--precision", "float64", env={"NEFSIM_KERNELS": "general"}))
    assert [path for path, values in expected.items() if found[path].tobytes() != values.tobytes()] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_the_block_length_changes_no_bit(nefsim, seed):
    model = nefsim.write(random_network(seed))
    expected = contents(nefsim.run(model, "--precision", "float64"))
    for steps in (1, 7):
        found = contents(nefsim.run(model, "--precision", "float64", "--prealloc", steps))
        assert found.keys() == expected.keys()
        for path, values in expected.items():
            assert found[path].tobytes() == values.tobytes(), f"{path} with --prealloc {steps}"


@pytest.mark.parametrize("seed", SEEDS)
def test_resuming_changes_no_bit(nefsim, seed):
    model = nefsim.write(random_network(seed))
    expected = contents(nefsim.run(model, "--precision", "float64"))
    for words in (("--steps", 3), ("--steps", 14), ()):
        nefsim("run", model, "--precision", "float64", "-o", "parts.h5", "--resume", "--keep-checkpoint", *words)
    found = contents(nefsim.result("parts.h5"))
    assert found.keys() == expected.keys()
    assert [path for path, values in expected.items() if found[path].tobytes() != values.tobytes()] == []
