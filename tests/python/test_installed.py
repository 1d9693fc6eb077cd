"""The package together with the command that is installed with it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import h5py
import nefsim
import nengo
import nengo_spa as spa
import numpy as np
import pytest

COMMAND = Path(sys.executable).with_name("nefsim")


def chooser(dimensions=16):
    """Binds a colour to a shape if it sees the cue."""
    vocabulary = spa.Vocabulary(dimensions, pointer_gen=np.random.RandomState(2))
    vocabulary.populate("RED; CIRCLE; BIND; KEEP")
    with spa.Network(seed=4) as net:
        color, shape, cue, result = (spa.State(vocabulary) for _ in range(4))
        spa.sym.RED >> color
        spa.sym.CIRCLE >> shape
        spa.sym.BIND >> cue
        with spa.ActionSelection():
            spa.ifmax(spa.dot(cue, spa.sym.BIND), color * shape >> result)
            spa.ifmax(spa.dot(cue, spa.sym.KEEP), color >> result)
        net.probe = nengo.Probe(result.output, synapse=0.03, label="result")
    return net, vocabulary


def test_a_spa_model_gives_nengos_answer_in_python_and_from_the_command_line(tmp_path):
    net, vocabulary = chooser()
    with nengo.Simulator(net, progress_bar=False) as expected:
        expected.run(0.25)
    with nefsim.Simulator(net, progress_bar=False, if_python_code="error") as sim:
        sim.run(0.25)
    nefsim.export(net, tmp_path / "model.json", duration=0.25)
    subprocess.run([COMMAND, "run", "model.json", "-o", "result.h5"], cwd=tmp_path, check=True)
    result = nefsim.load(tmp_path / "result.h5")

    assert vocabulary.parse("RED * CIRCLE").compare(sim.data[net.probe][-1]) > 0.8
    np.testing.assert_allclose(sim.data[net.probe], expected.data[net.probe], atol=0.05)
    np.testing.assert_allclose(result["result"], expected.data[net.probe], atol=0.05)
    np.testing.assert_allclose(result.t["result"], sim.trange())
    assert result.attrs["status"] == "complete"


def test_load_keeps_the_rows_that_count(tmp_path):
    with h5py.File(tmp_path / "running.h5", "w") as file:
        file["probes/x/t"], file["probes/x/data"] = [0.1, 0.2, 0], [[1], [2], [3]]
        file["probes/spikes/t"], file["probes/spikes/neuron"] = [0.2, 0], [7, 0]
        file.flush()
        with pytest.raises(ValueError, match="not a result of nefsim"):
            nefsim.load(file.filename)
        file.attrs["format_version"] = 1
    result = nefsim.load(tmp_path / "running.h5")
    assert {name: rows.tolist() for name, rows in result.items()} == {"x": [[1], [2]], "spikes": [[0.2, 7]]}


def test_only_the_simulator_needs_nengo():
    script = "import sys; sys.modules['nengo'] = None; import nefsim; print(nefsim.load.__name__); nefsim.Simulator"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.stdout == "load\n"
    assert "nefsim.Simulator needs Nengo" in process.stderr


BLAS_SCRIPT = """
import ctypes, ctypes.util, hashlib, sys
blas = ctypes.CDLL(ctypes.util.find_library("openblas"))
blas.openblas_set_num_threads(int(sys.argv[1]))
import nefsim, nengo
with nengo.Network(seed=1) as net:
    ensemble = nengo.Ensemble(600, 16)
    connection = nengo.Connection(ensemble, nengo.Node(size_in=16))
with nefsim.Simulator(net, progress_bar=False) as sim:
    built = sim.data[ensemble].eval_points.tobytes() + sim.data[connection].weights.tobytes()
print(blas.openblas_get_num_threads(), hashlib.sha256(built).hexdigest())
"""


def test_a_shared_openblas_keeps_its_threads_and_they_change_no_bits(tmp_path):
    def build_with(threads):
        environment = os.environ | {"NEFSIM_CACHE": str(tmp_path / threads)}
        return subprocess.check_output([sys.executable, "-c", BLAS_SCRIPT, threads], env=environment, text=True).split()

    assert build_with("3") == ["3", build_with("1")[1]]


def test_load_blanks_what_a_sweep_has_not_reached(tmp_path):
    with h5py.File(tmp_path / "sweep.h5", "w") as file:
        file.attrs.update(format_version=1, dt=0.1)
        file["runs/status"], file["runs/steps"], file["runs/keys/tau"] = [b"complete", b"running"], [2, 1], [5, 6]
        file["probes/x/t"], file["probes/x/data"] = [0.1, 0.2], np.ones((2, 2, 1))
    result = nefsim.load(tmp_path / "sweep.h5")
    np.testing.assert_array_equal(result["x"], [[[1], [1]], [[1], [np.nan]]])
    assert result.swept["tau"].tolist() == [5, 6]


def test_load_offers_the_table_of_stats(tmp_path):
    model = {
        "duration": 0.002,
        "parameters": {"a": 1, "kind": "LIF"},
        "nodes": {"u": {"output": "a + trial"}},
        "probes": {"y": {"target": "u", "reduce": "last", "labels": ["sum"]}},
    }
    (tmp_path / "model.json").write_text(json.dumps(model))
    sweep = ["sweep", "model.json", "--vary", "a=5,0.5", "--vary", "kind=LIF", "--trials", "4", "-o", "all.h5", "-q"]
    subprocess.run([COMMAND, *sweep], cwd=tmp_path, check=True)
    result = nefsim.load(tmp_path / "all.h5")
    table = result.stats(where="trial < 3", quantiles=[0.25])
    assert (table["y[sum]"].tolist(), table["y[sum].q0.25"].tolist()) == ([6, 1.5], [5.5, 1])
    options = ["--where", "trial < 3", "--quantiles", "0.25", "--json"]
    rows = json.loads(subprocess.check_output([COMMAND, "stats", result.path, *options]))["rows"]
    assert [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)] == rows
    assert result.stats(by="trial", per="a")["n"].tolist() == [2] * 4
    with pytest.raises(ValueError, match="did you mean 'trial'"):
        result.stats(by="trail")
