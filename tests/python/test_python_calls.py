"""What spares a call of Python in every step, and how the calls that remain are reported."""

import nefsim
import nengo
import numpy as np
import pytest
from beside_nengo import assert_same_outcomes, fed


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

    assert_same_outcomes(make, script, if_python_code="error", n_prealloc_probes=7)
    assert capsys.readouterr().out.count("after") == 2


def test_the_warning_and_the_list_give_the_place_the_reason_and_fitting_advice(capsys):
    log = []
    with nengo.Network() as network:
        fed(lambda t, x: log.append(x), 0)
        fed(lambda t, x: x[0] + np.random.rand())
    with pytest.warns(RuntimeWarning) as caught, nefsim.Simulator(network, precision="float64") as sim:
        sim.run_steps(5)
    logger, dice = str(caught[0].message).splitlines()[1:3]
    assert f"test_python_calls.py:{network.nodes[0].output.__code__.co_firstlineno}" in logger
    assert "changes the length of log" in logger and "nefsim.monitor" in logger
    assert dice.endswith("uses np.random.rand")
    sim.print_python_calls()
    assert capsys.readouterr().out.count("in a step") == 2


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

    assert_same_outcomes(make, script)
