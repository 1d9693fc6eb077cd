"""The wheel $NEFSIM_WHEEL, away from the checkout. scripts/test-wheel runs these."""

import json
import os
import re
import subprocess
import sysconfig
import venv
from pathlib import Path

import h5py
import pytest

PACKAGES = f"lib/python{sysconfig.get_python_version()}/site-packages"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Has nefsim from the wheel, and borrows NumPy, h5py and Nengo from this environment."""
    folder = tmp_path_factory.mktemp("with a wheel")
    venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin/pip", "install", "--no-deps", "--no-compile", os.environ["NEFSIM_WHEEL"]], check=True)
    (folder / PACKAGES / "borrowed.pth").write_text(sysconfig.get_path("platlib"))
    return folder


@pytest.fixture
def call(tmp_path):
    def call(*command, code=0, **variables):
        environment = os.environ | {"NEFSIM_KERNELS": "general"} | variables
        process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert process.returncode == code, process.stderr
        return process

    return call


def test_it_takes_only_what_every_linux_has(prefix, call):
    (module,) = (prefix / PACKAGES).glob("nefsim/_core*.so")
    for file in module, module.with_name("bin") / "nefsim":
        found = re.findall(r"(\S+)\.so\S* => (.*)", call("ldd", file).stdout)
        foreign = {name for name, path in found if not path.startswith(str(prefix))}
        assert {"libc"} <= foreign <= {"libc", "libm", "libstdc++", "libgcc_s", "libz", "libexpat"}


def test_it_has_the_licences_of_what_it_holds(prefix):
    (folder,) = (prefix / PACKAGES).glob("nefsim-*.dist-info/licenses")
    sources = (folder / "SOURCES").read_text()
    for name in "libopenblas", "libgomp", "ocl-icd", "libhdf5", "libcairo", "fonts-liberation":
        assert name in sources
        assert "copyright" in next(folder.glob(name + "*")).read_text().lower()


@pytest.mark.parametrize("is_registered", [False, True])
def test_it_finds_a_driver_that_a_container_names(prefix, call, tmp_path, is_registered):
    variables = {"OCL_ICD_FILENAMES": "libabsent.so:" + Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()}
    variables["OCL_ICD_VENDORS"] = "" if is_registered else str(tmp_path)
    devices = json.loads(call(prefix / "bin/nefsim", "devices", "--json", **variables).stdout)["devices"]
    assert [each["platform"] for each in devices].count("Portable Computing Language") == 1
    script = "import nefsim._core as core; print(core.device_names())"
    assert call(prefix / "bin/python", "-c", script, **variables).stdout.count("Portable Computing Language") == 1


def test_an_example_runs_and_is_plotted_in_the_wheels_font(prefix, call, tmp_path):
    nefsim = prefix / "bin/nefsim"
    call(nefsim, "run", prefix / "share/nefsim/models/integrator.json")
    with h5py.File(tmp_path / "integrator.h5") as result:
        assert result["probes/position/data"][-1, 0] == pytest.approx(-0.4, abs=0.15)
    for name, start in {"f.png": b"\x89PNG", "f.pdf": b"%PDF", "f.svg": b"<!--"}.items():
        drawn = call(nefsim, "plot", "integrator.h5", "-o", name, FC_DEBUG="1")  # which lists the fonts it chooses
        assert (tmp_path / name).read_bytes().startswith(start)
        fonts = re.findall(r'file: "(.*)"', drawn.stdout)
        assert fonts and all(Path(font).is_relative_to(prefix) for font in fonts)


MODEL = {
    "duration": 0.002,
    "parameters": {"a": 1},
    "nodes": {"u": {"output": "2 * a"}},
    "probes": {"y": {"target": "u", "reduce": "last"}},
}
SWEEP = ("sweep", "model.json", "--vary", "a=1,2", "-o", "sweep.h5")
SCRIPT = """
import ctypes, sys
{}
import h5py, nefsim, nengo, numpy
with nengo.Network(seed=1) as net:
    ensemble = nengo.Ensemble(100, 1)
    nengo.Connection(nengo.Node(0.5), ensemble)
    probe = nengo.Probe(ensemble, synapse=0.02)
with h5py.File("own.h5", "w") as own, nefsim.Simulator(net) as sim, nengo.Simulator(net) as expected:
    sim.run(0.1)
    expected.run(0.1)
    own["y"] = sim.data[probe]
    numpy.testing.assert_allclose(own["y"], expected.data[probe], atol=0.01)
    print(nefsim.load("sweep.h5").stats(by="a")["y"].tolist(), nefsim.__file__)
"""


@pytest.mark.parametrize("first", ["import h5py, numpy", "ctypes.CDLL(sys.argv[1])"])
def test_it_works_beside_the_hdf5_of_h5py_and_the_blas_of_numpy(prefix, call, tmp_path, first):
    (module,) = (prefix / PACKAGES).glob("nefsim/_core*.so")
    (tmp_path / "model.json").write_text(json.dumps(MODEL))
    call(prefix / "bin/nefsim", *SWEEP, "--device", "0", "--device", "0")
    printed = call(prefix / "bin/python", "-c", SCRIPT.format(first), module).stdout
    assert printed.endswith(f"[2.0, 4.0] {module.with_name('__init__.py')}\n")


# Runs each task at once, with none of the command's PATH.
SBATCH = """#!/bin/sh
for word; do case $word in --wrap=*) script=${word#--wrap=} ;; --array=*) tasks="0 1" ;; esac; done
for task in ${tasks:-none}; do PATH=/usr/bin:/bin SLURM_ARRAY_TASK_ID=$task sh -c "$script" >&2 || exit; done
echo 7
"""


def test_the_jobs_of_a_sweep_find_the_program(prefix, call, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(MODEL))
    (tmp_path / "sbatch").write_text(SBATCH)
    (tmp_path / "sbatch").chmod(0o755)
    call(prefix / "bin/nefsim", *SWEEP, "--slurm", "2", PATH=f"{tmp_path}:/usr/bin:/bin")
    rows = json.loads(call(prefix / "bin/nefsim", "stats", "sweep.h5", "--json").stdout)["rows"]
    assert [row["y"] for row in rows] == [2, 4]


def test_without_a_driver_it_says_how_to_get_one(prefix, call, tmp_path):
    message = call(prefix / "bin/nefsim", "devices", code=3, OCL_ICD_VENDORS=str(tmp_path)).stderr
    assert "apt install pocl-opencl-icd" in message.splitlines()[1]
