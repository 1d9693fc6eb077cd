"""The noise of nodes, and on request that of ensembles, has Nengo's samples."""

import nengo
import pytest
from beside_nengo import assert_like_nengo


def test_noise_of_nodes_has_nengos_samples():
    def fill():
        for dist in (nengo.dists.Gaussian(1, 2), nengo.dists.Uniform(0, 1), nengo.dists.Choice([[1] * 3, [2] * 3])):
            nengo.Probe(nengo.Node(nengo.processes.WhiteNoise(dist), size_out=3))
        nengo.Probe(nengo.Node(nengo.processes.FilteredNoise(nengo.Alpha(0.01), seed=2)))

    def script(sim):
        sim.run_steps(5)
        sim.reset(seed=4)
        sim.run_steps(1100)

    assert_like_nengo(fill, script)


def test_noise_of_ensembles_has_nengos_samples_on_request(monkeypatch):
    def fill():
        kinds = nengo.processes
        for noise in (kinds.WhiteNoise(nengo.dists.Gaussian(0, 0.1), seed=1), kinds.FilteredNoise()):
            nengo.Probe(nengo.Ensemble(7, 1, noise=noise).neurons, "voltage")
        nengo.Probe(nengo.Ensemble(1, 2, noise=kinds.BrownNoise(), neuron_type=nengo.Direct()))

    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        assert_like_nengo(fill, optimize=False)
    monkeypatch.setenv("NEFSIM_NOISE", "nengo")
    assert_like_nengo(fill, optimize=False)
    monkeypatch.setenv("NEFSIM_NOISE", "host")
    with pytest.raises(nengo.exceptions.BuildError, match="NEFSIM_NOISE must be"):
        assert_like_nengo(fill)
