"""Functions that use globals, attributes and arrays run on the device, and stay right when those change."""

import threading
from collections import deque
from types import SimpleNamespace

import nefsim
import nengo
import numpy as np
import pytest
from beside_nengo import assert_same_outcomes, fed, ours
from nefsim import execution
from nengo.exceptions import SimulationError


@pytest.mark.filterwarnings("ignore:These call Python")
@pytest.mark.parametrize("change", [{"mode": "square"}, {"gain": np.array([2.0])}, {"gain": np.inf, "mode": "off"}])
def test_a_change_that_is_more_than_a_number_moves_the_function_to_python(change):
    def make():
        settings, calls = SimpleNamespace(mode="plain", gain=1.0, total=0.0), iter(range(1000))

        def step(t, x):
            settings.total += x[0]
            if settings.mode == "off":
                return settings.total
            return settings.gain * (x[1] if settings.mode == "plain" else x[1] ** 2) + settings.total

        cells = nengo.Ensemble(20, 1)
        nengo.Connection(fed(step), cells, transform=0.1)
        nengo.Connection(nengo.Node(nefsim.pure(lambda t: next(calls) / 50), size_out=1), cells)
        nengo.Connection(nengo.Node(nengo.processes.WhiteNoise()), cells, transform=0.01)
        nengo.Probe(cells.neurons, "voltage")
        return settings

    def script(sim, settings):
        for new in ({}, {"gain": -2, "total": 1.0}, change, {"mode": "plain", "gain": 0.5}):
            vars(settings).update(new)
            sim.run_steps(6)
        return [settings.total]

    assert_same_outcomes(make, script)


def test_a_change_that_cannot_be_followed_is_refused_again_and_again(monkeypatch):
    monkeypatch.setattr(execution, "_MOST_EDITED_VALUES", 0)
    settings = SimpleNamespace(mode="a", gain=1.0)
    with nengo.Network() as network:
        probe = nengo.Probe(fed(lambda t, x: settings.gain * x[0] if settings.mode == "a" else 7))
    with ours(network) as sim:
        sim.run_steps(3)
        settings.mode = "b"
        for _ in range(2):
            with pytest.raises(SimulationError, match="settings.mode needs the model compiled anew"):
                sim.step()
        sim.reset()
        sim.step()
    assert sim.data[probe].tolist() == [[7]]


def test_times_switch_in_nengos_step_in_float32():
    def make():
        task = SimpleNamespace(period=0.003, clock=0.0)

        def tick(t):
            task.clock += 0.001
            return task.clock > 0.01

        nengo.Probe(nengo.Node(lambda t: int(t / task.period)))
        nengo.Probe(nengo.Node(tick, size_out=1))
        nengo.Probe(fed(lambda t, x: x[0] * int(task.period / 0.001)))
        return task

    def script(sim, task):
        sim.run_steps(100)
        task.period = 0.009
        sim.run_steps(100)

    assert_same_outcomes(make, script, precision="float32", if_python_code="error")


@pytest.mark.filterwarnings("ignore:These call Python")
@pytest.mark.parametrize("writer", ["known", "unknown"])
def test_what_another_node_changes_within_a_run_is_seen_in_its_step(writer):
    class Tuned(nengo.RectifiedLinear):
        scale = 1.0

        def step(self, dt, J, output):
            output[:] = self.scale * J

    def make():
        shared, kind = np.zeros(2), Tuned()
        view = shared[:1]

        def known(t):
            shared[0] += t
            kind.scale += 1

        nengo.Node(known if writer == "known" else lambda t: known(float(str(t))), size_out=0)
        nengo.Probe(fed(lambda t, x: view * x[0]))
        nengo.Probe(nengo.Ensemble(3, 1, neuron_type=kind, gain=[1, 1, 1], bias=[1, 2, 3]).neurons)

    assert_same_outcomes(make, lambda sim, _: sim.run_steps(9), optimize=False)


def test_a_change_by_another_thread_arrives_within_the_run():
    settings = SimpleNamespace(level=0.0)
    with nengo.Network() as network:
        probe = nengo.Probe(nengo.Node(lambda t: settings.level), sample_every=1)

    def ends(_):
        if len(sim.data[probe]) and sim.data[probe][-1] == 1:
            raise InterruptedError

    bar = type("Bar", (nengo.utils.progress.ProgressBar,), {"update": staticmethod(ends)})()
    with ours(network) as sim, pytest.raises(InterruptedError):
        threading.Timer(0.05, setattr, (settings, "level", 1.0)).start()
        sim.run_steps(10**9, progress_bar=bar)


def test_single_steps_that_the_device_takes_ahead_follow_every_change():
    def make():
        settings = SimpleNamespace(gain=1.0)
        cells = nengo.Ensemble(10, 1)
        nengo.Connection(fed(lambda t, x: settings.gain * x[0]), cells)
        nengo.Connection(nengo.Node(nengo.processes.BrownNoise()), cells)
        nengo.Connection(cells, nengo.Connection(cells, cells, learning_rule_type=nengo.PES(1e-3)).learning_rule)
        nengo.Probe(cells, sample_every=0.003)
        return settings, nengo.Probe(cells.neurons, "voltage")

    def script(sim, made):
        seen, (settings, probe) = [], made
        for step in range(150):
            sim.step()
            if step % 37 == 0:
                settings.gain *= -0.9
            if step == 100:
                sim.run_steps(3)
            seen += [sim.n_steps, len(sim.data[probe]), sim.data[probe][-1, 0]] * (step % 5 == 0)
        return seen

    assert_same_outcomes(make, script, if_python_code="error")


def test_a_bad_value_that_the_device_has_found_ahead_is_raised_in_its_step():
    with nengo.Network() as network:
        nengo.Probe(nengo.Node(lambda t: np.log(0.0205 - t)))
    with ours(network) as sim:
        for _ in range(20):
            sim.step()
        with pytest.raises(SimulationError, match="NaN"):
            sim.step()
        assert sim.n_steps == 20


def test_an_input_that_a_loop_sets_in_every_step_stays_on_the_device():
    def make():
        world, cells = SimpleNamespace(sensed=np.zeros(2), force=np.zeros(2)), nengo.Ensemble(20, 2)

        def act(t, x):
            world.force = x

        nengo.Connection(nengo.Node(lambda t: world.sensed), cells)
        nengo.Connection(cells, nengo.Node(act, size_in=2, size_out=0))
        nengo.Probe(cells)
        return world

    def script(sim, world):
        for step in range(300):
            world.sensed = np.sin([step / 9, step / 20]) - 0.3 * world.force
            sim.step()
        assert not hasattr(sim, "print_python_calls") or not sim._execution.hosts
        return list(world.force)

    assert_same_outcomes(make, script)


@pytest.mark.filterwarnings("ignore:These call Python")
def test_changes_that_leave_the_shapes_alone_are_followed():
    def make():
        own = SimpleNamespace(bins=np.array([-0.5, 0.2, 0.5]), line=deque([0.0] * 3, 3), count=3)
        nengo.Probe(fed(lambda t, x: np.digitize(x[0], own.bins)))
        nengo.Probe(fed(lambda t, x: own.line.append(x[0]) or own.line[0]))
        nengo.Probe(fed(lambda t, x: (own.count + int(x[0] * 9)) % 7))
        return own

    def script(sim, own):
        for change in ({"bins": own.bins[::-1].copy()}, {"count": 3**37}, {"line": deque([0.0] * 3, 4)}, {}):
            sim.run_steps(5)
            vars(own).update(change)

    assert_same_outcomes(make, script)


def test_an_array_that_becomes_shared_between_runs():
    def make():
        plant, control = SimpleNamespace(place=np.zeros(2)), SimpleNamespace(goal=np.ones(2))

        def move(t, x):
            plant.place += x
            return plant.place

        mover, follower = fed(move, 2), nengo.Node(lambda t, x: control.goal - 2 * x, size_in=2)
        nengo.Connection(mover, follower, synapse=None)
        nengo.Probe(follower)
        return plant, control

    def script(sim, made):
        sim.run_steps(5)
        made[1].goal = made[0].place
        sim.run_steps(5)

    assert_same_outcomes(make, script)


def test_a_node_that_comes_to_change_what_neurons_read_is_refused():
    shared = SimpleNamespace(scale=1.0, mode=None)

    class Scaled(nengo.RectifiedLinear):
        def step(self, dt, current, output):
            output[:] = np.maximum(current, 0) * shared.scale

    def hook(t, x):
        if shared.mode is not None:
            shared.scale = 1 + x[0]
        return x[0]

    with nengo.Network(seed=1) as network:
        nengo.Probe(fed(hook))
        nengo.Probe(nengo.Ensemble(5, 1, neuron_type=Scaled()).neurons)
    with nefsim.Simulator(network, progress_bar=False, precision="float64") as sim:
        sim.run_steps(3)
        shared.mode = "on"
        with pytest.raises(SimulationError, match="make a new Simulator"):
            sim.run_steps(3)
