"""What Nengo reads anew in every step must not change unnoticed once the device has a copy."""

import functools
from types import SimpleNamespace

import nengo
import numpy as np
import pytest
from beside_nengo import ours, theirs
from nengo.exceptions import SimulationError
from nengo.processes import Piecewise, PresentInput


def changeable_parts():
    class Task:
        def __call__(self, t):
            return self.phase(t)

        def phase(self, t):
            return scaled(t)

    def ramp(t, gain=1.0, *, shift=0.0, extra):
        return gain * t + shift + extra + level + values[0]

    level, values = 0.0, np.zeros(2)
    view = values[:]
    values.setflags(write=False)
    scaled = functools.partial(ramp, extra=0.0)
    return SimpleNamespace(task=Task(), ramp=ramp, scaled=scaled, view=view)


def network_of(output):
    with nengo.Network() as network:
        network.probe = nengo.Probe(nengo.Node(output, label="shown"))
    return network


@pytest.mark.parametrize(
    "change",
    [
        lambda parts: setattr(parts.task, "phase", np.cos),
        lambda parts: setattr(type(parts.task), "__call__", lambda self, t: 2),
        lambda parts: setattr(parts.ramp, "__defaults__", (3.0,)),
        lambda parts: parts.ramp.__kwdefaults__.update(shift=1.0),
        lambda parts: setattr(parts.ramp.__closure__[0], "cell_contents", 1.0),
        lambda parts: parts.scaled.keywords.update(extra=1.0),
        lambda parts: parts.view.fill(1),
    ],
)
def test_a_change_between_runs_is_followed(change):
    def outcome(simulator):
        parts = changeable_parts()
        with simulator(network := network_of(parts.task)) as sim:
            sim.step()
            parts.ramp.__defaults__ = (float("1"),)  # another object, but the same function
            sim.step()
            change(parts)
            sim.run_steps(2)
        return sim.data[network.probe]

    np.testing.assert_allclose(outcome(ours), outcome(theirs))


def test_a_change_that_is_undone_within_the_run_is_found_out():
    def ramp(t, gain=1.0):
        return gain * t

    with network_of(ramp) as network:
        nengo.Node(lambda t: setattr(ramp, "__defaults__", (2.0 if 0.0025 < t < 0.0055 else 1.0,)), size_out=0)
    with ours(network) as sim, pytest.raises(SimulationError, match="a default"):
        sim.run_steps(10)


@pytest.mark.parametrize(
    "make", [lambda rows: PresentInput(rows, 0.004), lambda rows: Piecewise({0: rows[0], 0.0045: rows[1]})]
)
def test_a_refilled_row_is_found_out_when_it_would_be_shown(make):
    rows = np.ones((2, 1))
    with ours(network_of(make(rows))) as sim:
        rows[1] = 7
        sim.run_steps(3)
        with pytest.raises(SimulationError, match="shown.* were changed"):
            sim.run_steps(2)


def test_new_pieces_are_found_out_at_a_reset():
    process = Piecewise({0: 1, 0.0045: 1})
    with ours(network_of(process)) as sim:
        process.data[0.002] = np.ones(1)
        sim.run_steps(3)
        with pytest.raises(SimulationError, match="Piecewise"):
            sim.reset()


def test_a_neuron_type_that_is_patched_between_runs_is_found_out(monkeypatch):
    with nengo.Network() as network:
        nengo.Probe(nengo.Ensemble(5, 1).neurons)
    with ours(network) as sim:
        sim.step()
        monkeypatch.setattr(nengo.LIF, "step", nengo.LIFRate.step)
        with pytest.raises(SimulationError, match="step of LIF"):
            sim.step()


def test_a_new_sample_every_is_found_out():
    network = network_of(changeable_parts().task)
    with ours(network) as sim:
        sim.step()
        network.probe.sample_every = 0.002
        with pytest.raises(SimulationError, match="sample_every of .*shown"):
            sim.step()
