"""Fixtures for tests of the whole program, which is $NEFSIM or else build/nefsim.

def test_constant(nefsim):
    result = nefsim.run({"nodes": {"u": {"output": 2}}, "probes": {"u": {"target": "u"}}}, "--steps", 3)
    assert result.data("u").tolist() == [[2], [2], [2]]

The cache is warm, so a short run stays on the general kernel. A module about a model's own kernels sets
`KERNELS = "own"`. There a new structure costs seconds of compilation, so let one model serve several tests.

scripts/test-gpu also runs the tests that are marked `gpu`. They may assume neither a CPU nor PoCL.
"""

import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("NEFSIM", ROOT / "build" / "nefsim")).resolve()


class Result:
    """A result file, and the process that wrote it if that is known."""

    def __init__(self, path, process=None):
        self.path = path
        self.process = process

    @property
    def report(self):
        """What --json printed."""
        return json.loads(self.process.stdout)

    @property
    def attrs(self):
        with h5py.File(self.path) as file:
            return {key: value.decode() if isinstance(value, bytes) else value for key, value in file.attrs.items()}

    def read(self, dataset):
        with h5py.File(self.path) as file:
            return file[dataset][()]

    def data(self, probe):
        return self.read(f"probes/{probe}/data")

    def t(self, probe):
        return self.read(f"probes/{probe}/t")

    def probes(self):
        """Name -> data, or the neurons of an event probe."""
        with h5py.File(self.path) as file:
            return {name: probe["data" if "data" in probe else "neuron"][()] for name, probe in file["probes"].items()}


class Nefsim:
    """Calls the program in a folder of its own. `env` adds variables, and removes those that are None."""

    program = PROGRAM
    examples = ROOT / "models"

    def __init__(self, folder, cache, kernels=None):
        self.folder = folder
        self.cache = cache
        self.kernels = kernels
        self._numbers = itertools.count(1)

    def write(self, model, name=None):
        """Saves a model, given as a dict or as text, and returns its path."""
        path = self.folder / (name or f"model{next(self._numbers)}.json")
        path.write_text(model if isinstance(model, str) else json.dumps(model, indent=1), encoding="utf-8")
        return path

    def start(self, *arguments, env=None, under=(), **options):
        """Starts `nefsim ARGUMENTS`, behind the command `under`. `options` go to subprocess.Popen."""
        usual = {"NEFSIM_CACHE": self.cache, "NEFSIM_VERIFY": 1, "NEFSIM_KERNELS": self.kernels}
        variables = {**os.environ, **usual, **(env or {})}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(word) for word in (*under, self.program, *arguments)],
            env={key: str(value) for key, value in variables.items() if value is not None},
            **{"cwd": self.folder, "encoding": "utf-8", "errors": "replace", **pipes, **options},
        )

    def __call__(self, *arguments, code=0, timeout=300, **options):
        """Runs `nefsim ARGUMENTS` to its end, and checks the exit code unless `code` is None."""
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert code is None or process.returncode == code, f"exit code {process.returncode}\n{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, model, *arguments, **options):
        """`nefsim run MODEL --json` into a new file. `model` is a dict or a path."""
        path = self.write(model) if isinstance(model, dict) else model
        output = self.folder / f"result{next(self._numbers)}.h5"
        return Result(output, self("run", path, "-o", output, "--json", *arguments, **options))

    def result(self, name):
        return Result(self.folder / name)


def pytest_addoption(parser):
    parser.addoption("--kernels", choices=["own", "general"], help="for the modules that set no KERNELS")
    parser.addoption("--warm-cache", help="a folder that `nefsim cache --warm` has filled, to start from a copy of it")


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: checks what the device computes, so scripts/test-gpu runs it too")


def kernels_for(request):
    return getattr(request.module, "KERNELS", request.config.getoption("kernels"))


@pytest.fixture(scope="session")
def only_warm(request, tmp_path_factory):
    """A cache that has the general kernel and nothing else."""
    folder = tmp_path_factory.mktemp("warm")
    if ready := request.config.getoption("warm_cache"):
        return shutil.copytree(ready, folder, dirs_exist_ok=True)
    Nefsim(folder, folder)("cache", "--warm")
    return folder


@pytest.fixture(scope="session")
def cache_folder(tmp_path_factory, only_warm):
    """One cache for the whole session, so that a program is compiled once and the user's own cache is left alone."""
    return shutil.copytree(only_warm, tmp_path_factory.mktemp("cache"), dirs_exist_ok=True)


@pytest.fixture
def nefsim(request, tmp_path, cache_folder):
    return Nefsim(tmp_path, cache_folder, kernels_for(request))


@pytest.fixture(scope="module")
def module_nefsim(request, tmp_path_factory, cache_folder):
    """For fixtures that run a model once for several tests."""
    return Nefsim(tmp_path_factory.mktemp("module"), cache_folder, kernels_for(request))
