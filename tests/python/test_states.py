"""Functions that keep values from step to step run on the device, and leave their objects as Nengo would."""

from collections import deque
from types import SimpleNamespace

import nefsim
import nengo
import numpy as np
import pytest
from beside_nengo import assert_same_outcomes, fed, theirs
from command import run_model


class Pendulum:
    length = 0.5

    def __init__(self):
        self.angle, self._speed, self.late = 0.3, 0, deque([0.0] * 5, 5)

    @property
    def pull(self):
        return -9.81 / self.length * np.sin(self.angle)

    def __call__(self, t, force):
        self.late.append(force[0])
        self._speed += 0.001 * (self.pull + self.late[0])
        self.angle += 0.001 * self._speed
        return self.angle


def test_a_plant_is_up_to_date_after_each_run_and_takes_changes():
    def make():
        plant, last = Pendulum(), SimpleNamespace(value=np.zeros(2))

        def keep(t, x):
            last.value = x

        node = nengo.Node(plant, size_in=1, size_out=1)
        nengo.Connection(node, node, transform=-3)
        nengo.Probe(node)
        fed(keep, 0)
        return plant, last

    def script(sim, made):
        seen, (plant, last) = [], made
        for change in ({}, {"angle": -1}, {"length": 2.0}, {"_speed": 3}):
            vars(plant).update(change)
            sim.run_steps(7)
            sim.step()
            seen += [plant.angle, plant._speed, *plant.late, *last.value]
        sim.reset()
        sim.run_steps(9)
        return [*seen, plant.angle]

    assert_same_outcomes(make, script, if_python_code="error")


def test_an_exported_model_has_the_plant_the_neurons_and_the_words(tmp_path):
    spa = pytest.importorskip("nengo_spa")

    class Soft(nengo.RectifiedLinear):
        def step(self, dt, J, output):
            output[:] = np.log1p(np.exp(J / 100))

    def make():
        with spa.Network(seed=1) as network:
            node, cells = nengo.Node(Pendulum(), size_in=1, size_out=1), nengo.Ensemble(9, 1, neuron_type=Soft())
            nengo.Connection(node, cells)
            nengo.Connection(cells, node)
            words = spa.Transcode(lambda t: "LATER" if t > 9 else "B" if t > 0.01 else "A * C", output_vocab=16)
            return network, [nengo.Probe(node), nengo.Probe(words.output)]

    (network, probes), (twin, wanted) = make(), make()
    names = nefsim.export(network, tmp_path / "model.json", duration=0.03)
    result = run_model(tmp_path / "model.json")
    with theirs(twin) as sim:
        sim.run(0.03)
    for probe, reference in zip(probes, wanted, strict=True):
        np.testing.assert_allclose(result[names[probe]], sim.data[reference], atol=1e-9)


def swapping(own, t, x):
    own.a[:] = own.b + x
    own.a, own.b = own.b, own.a
    return own.b


def clipping(own, t, x):
    own.a += x
    own.a = np.clip(own.a, -9, 9)
    return own.a


def returning_home(own, t, x):
    own.a = own.b if 0.0025 < t < 0.0035 else own.a + x
    return own.a


def filling_a_list(own, t, x):
    own.arrays[1] = x * 1
    return own.arrays[0]


def queueing(own, t, x):
    own.arrays = [own.arrays[1], own.b]
    return own.arrays[0]


def widening(own, t, x):
    own.number += x
    return own.number


@pytest.mark.filterwarnings("ignore:These call Python")
@pytest.mark.parametrize("step", [swapping, clipping, returning_home, filling_a_list, queueing, widening])
def test_arrays_that_a_script_holds_stay_what_they_are_in_nengo(step):
    def make():
        a, b = np.zeros(2), np.zeros(2)
        own = SimpleNamespace(a=a, b=b, arrays=[a, np.ones(2)], number=0.0)
        nengo.Probe(fed(lambda t, x: step(own, t, x), 2))
        return a, b

    def script(sim, held):
        seen = []
        for _ in range(3):
            seen += np.ravel(held).tolist()
            sim.run_steps(3)
            for array in held:
                array += 1
        return seen

    assert_same_outcomes(make, script)


def going_home(own, t, x):
    if 0.0035 < t < 0.0045:
        own.place = own.home
    else:
        own.place[0] += x[0]
    return own.home


def summing_a_number(own, t, x):
    total, own.number = np.sum(own.number + 1), own.number + x
    return [total * (t > 0.002)] * 2


def storing_in_integers(own, t, x):
    out = own.whole.copy()
    if 0.0035 < t < 0.0045:
        out[0] = 0.5
    if t > 0.006:
        own.whole = own.whole + x
    return out


def multiplying(own, t, x):
    own.count *= 3 if t < 0.0025 or t > 0.03 else 3**7
    return [own.count % 7] * 2


def forgetting(own, t, x):
    own.number = np.inf if 0.0035 < t < 0.0045 else min(own.number, x[0])
    return [min(own.number, 3)] * 2


def reading_its_dict(own, t, x):
    own.number += 0.0035 < t < 0.0045
    return [own.fields["number"]] * 2


@pytest.mark.filterwarnings("ignore:These call Python")
@pytest.mark.parametrize(
    "step", [going_home, summing_a_number, storing_in_integers, multiplying, forgetting, reading_its_dict]
)
def test_what_only_rare_steps_show_has_nengos_values(step):
    def make():
        own = SimpleNamespace(place=[0.0, 0.0], home=[1.0, 1.0], number=0.0, whole=np.zeros(2, int), count=1)
        own.fields = vars(own)
        nengo.Probe(fed(lambda t, x: step(own, t, x), 2))
        return own

    def script(sim, own):
        sim.run_steps(9)
        own.number = 0.0
        sim.run_steps(2)

    assert_same_outcomes(make, script)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_states_that_can_be_none_run_on_the_device(precision):
    class Slope:
        last = total = late = None

        def __call__(self, t, x):
            change, self.last = 0 * x if self.last is None else x - self.last, x
            if self.total is None:
                self.total = np.zeros_like(x)
            self.total += x
            self.late = None if x[0] > 0.1 else 3
            return change + self.total

    def make():
        nengo.Probe(fed(slope := Slope(), 2))
        return slope

    def script(sim, slope):
        seen, held = [], []
        for _ in range(4):
            sim.run_steps(2)
            held.append(slope.total)
            seen += [slope.late or -1, *slope.last, *held[0]]
            slope.last = None
        return seen

    assert_same_outcomes(make, script, precision=precision, if_python_code="error")


def test_a_delay_line_of_zeros_and_a_property_run_on_the_device_and_counts_stay_whole():
    class Line:
        def __init__(self):
            self.line, self.sums, self.count, self._level = deque([0] * 4, 4), deque([0, 0.0]), 0, 0.0

        level = property(lambda self: self._level)

        @level.setter
        def level(self, level):
            self._level = np.clip(level, -1, 0.3)

        def __call__(self, t, x):
            self.line.append(x)
            self.sums[0] += 1
            self.sums[1] += x[0]
            self.level += x[1]
            self.count = self.count + 1 if t < 5 else 0.5
            return sum(self.line) + np.mean(self.sums) + self.level

    def make():
        nengo.Probe(fed(line := Line(), 2))
        return line

    def script(sim, line):
        sim.run_steps(7)
        return [range(9)[line.count], range(9)[line.sums[0]], line.level]

    assert_same_outcomes(make, script, if_python_code="error")


@pytest.mark.filterwarnings("ignore:These call Python")
def test_a_count_of_steps_switches_in_nengos_step_in_float32():
    def make():
        clock = SimpleNamespace(steps=0)

        def tick(t):
            clock.steps += 1
            return clock.steps > 0.043 / 0.001  # just below 43

        nengo.Probe(nengo.Node(tick, size_out=1))

    assert_same_outcomes(make, lambda sim, _: sim.run_steps(100), precision="float32")


def test_a_count_beside_a_sum_stays_whole():
    def make():
        state = [0, 0.0]

        def step(t, x):
            state[0], state[1] = (state[0] + 1) % 3, state[1] + x[0]
            return state[1]

        nengo.Probe(fed(step))
        return state

    def script(sim, state):
        sim.run_steps(5)
        return [10, 20, 30][state[0]]

    assert_same_outcomes(make, script)
