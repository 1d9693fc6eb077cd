"""Functions that use globals, attributes and arrays run on the device, and stay right when those change."""

import threading
from collections import deque
from types import SimpleNamespace

import nefsim
import nengo
import numpy as np
import pytest
from beside_nengo import assert_like_nengo, ours, theirs
from command import run_model
from nefsim import execution
from nengo.exceptions import SimulationError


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


def fed(function, size_out=1):
    node = nengo.Node(function, size_in=2, size_out=size_out)
    nengo.Connection(nengo.Node(lambda t: np.sin([90 * t, 50 * t + 1])), node[[1, 0]])
    return node


def outcomes(make, script, **options):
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

    outcomes(make, script, if_python_code="error")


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

    outcomes(make, script)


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

    outcomes(make, script, precision="float32", if_python_code="error")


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

    outcomes(make, lambda sim, _: sim.run_steps(9), optimize=False)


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

    outcomes(make, script, if_python_code="error")


def test_a_bad_value_that_the_device_has_found_ahead_is_raised_in_its_step():
    with nengo.Network() as network:
        nengo.Probe(nengo.Node(lambda t: np.log(0.0205 - t)))
    with ours(network) as sim:
        for _ in range(20):
            sim.step()
        with pytest.raises(SimulationError, match="NaN"):
            sim.step()
        assert sim.n_steps == 20


def test_a_monitor_gets_every_step_without_holding_up_the_device(capsys):
    def make():
        log, gain = [], np.ones(1)
        fed(nefsim.monitor(lambda t, x: log.append([t, *x])), 0)
        nengo.Node(nefsim.monitor(lambda t: log.append([t, 0, 0])), size_out=0)
        nengo.Probe(fed(lambda t, x: gain * x[0]))
        return log

    def script(sim, log):
        sim.run_steps(30)
        sim.step()
        getattr(sim, "print_python_calls", print)()
        return sorted(log)

    outcomes(make, script, if_python_code="error", n_prealloc_probes=7)
    assert capsys.readouterr().out.count("after") == 2


def test_the_warning_and_the_list_give_the_place_the_reason_and_fitting_advice(capsys):
    log = []
    with nengo.Network() as network:
        fed(lambda t, x: log.append(x), 0)
        fed(lambda t, x: x[0] + np.random.rand())
    with pytest.warns(RuntimeWarning) as caught, nefsim.Simulator(network, precision="float64") as sim:
        sim.run_steps(5)
    logger, dice = str(caught[0].message).splitlines()[1:3]
    assert f"test_variables.py:{network.nodes[0].output.__code__.co_firstlineno}" in logger
    assert "changes the length of log" in logger and "nefsim.monitor" in logger
    assert dice.endswith("uses np.random.rand")
    sim.print_python_calls()
    assert capsys.readouterr().out.count("in a step") == 2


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


def test_transcodes_of_time_and_of_pointers_run_on_the_device():
    spa = pytest.importorskip("nengo_spa")

    def make():
        words = spa.Vocabulary(16, pointer_gen=np.random.RandomState(0))
        words.populate("W0; W1; W2")
        shown = spa.Transcode(lambda t: f"W{int(t / 0.004) % 3}", output_vocab=words)
        turned = spa.Transcode(lambda t, p: ~p * words["W1"] + p.dot(p.vocab.parse("W2")) * -p, words, words)
        scene = spa.sym.W0 * spa.sym.W1 + spa.sym.W2
        asked = spa.Transcode(lambda t, p: scene * ~p - spa.sym.W1, words, words)
        nengo.Connection(shown.output, asked.input)
        nengo.Connection(asked.output, turned.input)
        nengo.Probe(turned.output)

    def script(sim, _):
        sim.run_steps(20)
        assert not hasattr(sim, "print_python_calls") or not sim._execution.hosts

    outcomes(make, script)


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

    outcomes(make, script)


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

    outcomes(make, script)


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

    outcomes(make, script)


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

    outcomes(make, script, precision=precision, if_python_code="error")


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

    outcomes(make, script, if_python_code="error")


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

    outcomes(make, script)


@pytest.mark.filterwarnings("ignore:These call Python")
def test_a_count_of_steps_switches_in_nengos_step_in_float32():
    def make():
        clock = SimpleNamespace(steps=0)

        def tick(t):
            clock.steps += 1
            return clock.steps > 0.043 / 0.001  # just below 43

        nengo.Probe(nengo.Node(tick, size_out=1))

    outcomes(make, lambda sim, _: sim.run_steps(100), precision="float32")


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

    outcomes(make, script)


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

    outcomes(make, script)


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
