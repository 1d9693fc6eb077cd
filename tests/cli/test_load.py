"""--load warns if, and only if, the matrices were learned by other neurons."""

import itertools
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

MODEL = Path(__file__).parent / "models" / "learning.json"
DECODERS, FULL, ENCODERS = "connection 'decoders', a", "connection 'full', ", "ensemble 'b', b"


@pytest.fixture(scope="module", params=["with fingerprints", "as in release 0.1.0"])
def trained(request, module_nefsim):
    """A run, and a sweep whose run 1 is the same."""
    paths = [module_nefsim.folder / f"{name} {request.param}.h5" for name in ("run", "sweep")]
    module_nefsim("run", MODEL, "--save-build", "-o", paths[0])
    module_nefsim("sweep", MODEL, "--vary", "seed=12,13", "--force", "-o", paths[1])
    for path in paths if "0.1.0" in request.param else []:
        with h5py.File(path, "r+") as file:
            del file["fingerprints"]
    return paths


def warnings(nefsim, result, *options, model=MODEL):
    return nefsim("check", model, "--load", result, *options).stderr


@pytest.mark.parametrize(
    ("setting", "named", "aspect"),
    [
        ("seed=1", [DECODERS, FULL + "a", FULL + "b", ENCODERS], "gain, bias"),
        ("ensembles.a.radius=1.01", [DECODERS, FULL + "a"], "radius"),
        ("ensembles.a.intercepts=0.1", [DECODERS, FULL + "a"], "gain, bias"),
        ("ensembles.a.neuron_type=LIFRate", [DECODERS, FULL + "a"], "neuron type"),
        ('ensembles.a.neuron_type={"type": "LIF", "amplitude": 2}', [DECODERS, FULL + "a"], "neuron type"),
        ("ensembles.b.max_rates=300", [FULL + "b", ENCODERS], "gain, bias"),
    ],
)
def test_other_neurons_are_named(nefsim, trained, setting, named, aspect):
    lines = [line for line in warnings(nefsim, trained[0], "--set", setting).splitlines() if "differs" in line]
    assert len(lines) == len(named)
    assert all(any(f"{name} differs in {aspect}" in line for line in lines) for name in named)


@pytest.mark.parametrize("setting", ["noise_seed=5", "dt=0.0005", "ensembles.a.radius=1.000000000001"])
def test_the_same_neurons_get_no_warning(nefsim, trained, setting):
    assert warnings(nefsim, trained[0], "--set", setting) == ""


def test_neurons_that_are_given_as_numbers(nefsim, trained):
    model = shutil.copy(MODEL, nefsim.folder)
    settings = ["--seed=1"]
    for ensemble, name in itertools.product("ab", ("gain", "bias", "encoders")):
        values = nefsim.result(trained[0]).read(f"build/ensembles/{ensemble}/{name}")
        np.save(nefsim.folder / f"{ensemble}_{name}.npy", values.astype("float32"))
        settings.append(f'--set=ensembles.{ensemble}.{name}={{"file": "{ensemble}_{name}.npy"}}')
    assert warnings(nefsim, trained[0], *settings, model=model) == ""
    # The loaded encoders take the place of those of b.
    assert warnings(nefsim, trained[0], *settings, "--set=ensembles.b.encoders=ones(7, 2)", model=model) == ""
    found = warnings(nefsim, trained[0], *settings, "--set=ensembles.a.encoders=ones(19, 2)", model=model)
    assert f"{DECODERS} differs in encoders" in found


def test_neurons_from_equations(nefsim):
    model = json.loads(MODEL.read_text())
    model["types"] = {"Own": {"kind": "neuron", "output": "max(J, 0) ** 1.5", "rate": "max(J, 0) ** 1.5"}}
    model["ensembles"]["a"] |= {"neuron_type": "Own", "gain": 2, "bias": 1}
    path = nefsim.write(model)
    result = nefsim.run(path).path
    assert warnings(nefsim, result, "--set=types.Own.rate=sqrt(max(0, J)) ** 3", model=path) == ""
    assert "neuron type" in warnings(nefsim, result, "--set=types.Own.rate=max(J, 0) ** 2", model=path)


def test_sweeps(nefsim, trained):
    assert warnings(nefsim, trained[1], "--load-run", 1) == ""
    assert DECODERS in warnings(nefsim, trained[1], "--load-run", 0)
    sweep = ("sweep", MODEL, "--load", trained[0], "--vary")
    assert nefsim(*sweep, "noise_seed=1,2").stderr == ""
    assert nefsim(*sweep, "seed=13,14,15").stderr.count(DECODERS) == 1


def test_a_result_without_fingerprints_whose_files_have_changed(nefsim):
    model = json.loads(MODEL.read_text())
    model["ensembles"]["a"]["intercepts"] = {"file": "intercepts.npy"}
    np.save(nefsim.folder / "intercepts.npy", np.zeros(19))
    path = nefsim.write(model)
    result = nefsim.run(path).path
    np.save(nefsim.folder / "intercepts.npy", np.full(19, 0.1))
    assert DECODERS in warnings(nefsim, result, model=path)
    with h5py.File(result, "r+") as file:
        del file["fingerprints"]
    assert "intercepts.npy' has changed since" in warnings(nefsim, result, model=path)


def test_fingerprints_are_those_of_earlier_releases(nefsim):
    found = nefsim.run(MODEL).read("fingerprints/connections/decoders")
    earlier = [0.002437489963, 1.036331572, 0.3366278075, 1, -31.85707983, 201.9805618, 19.17410668, 141.910776]
    earlier += [-1.519348967, 4.358898944]
    np.testing.assert_allclose(found, [earlier, np.zeros(10)], rtol=1e-8)
