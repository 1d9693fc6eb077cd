"""What pip has installed from the wheel."""

import os
from importlib.metadata import files
from pathlib import Path

import nefsim
import pytest
from nefsim import pip_driver

SOURCES = Path(__file__).resolve().parents[2] / "python"


def test_the_wheel_has_the_package_the_program_and_the_examples_and_nothing_else():
    installed = {file for file in files("nefsim") if not file.parts[0].endswith(".dist-info") and file.suffix != ".pyc"}
    (module,) = (file for file in installed if file.suffix == ".so")
    sources = [path for path in (SOURCES / "nefsim").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    shared = {file for file in installed if str(file).startswith("../../../share/")}
    assert "../../../share/nefsim/models/lorenz.json" in map(str, shared)
    assert {str(file) for file in installed - shared - {module}} == {
        "../../../bin/nefsim",
        "nefsim_command.py",
        "nefsim/bin/nefsim",
        *(str(path.relative_to(SOURCES)) for path in sources),
    }


def test_the_tests_use_the_wheel_and_not_the_sources():
    assert not Path(nefsim.__file__).is_relative_to(SOURCES)


@pytest.mark.parametrize(
    ("has_extra", "registered", "variables", "expected"),
    [
        (True, [], {}, "lib/libintelocl.so"),
        (False, [], {}, None),
        (True, ["nvidia.icd"], {}, None),
        (True, [], {"OCL_ICD_VENDORS": "/own"}, "/own"),
        (True, [], {"OCL_ICD_FILENAMES": "own.so"}, None),
    ],
)
def test_the_driver_from_pip_hides_no_other(tmp_path, monkeypatch, has_extra, registered, variables, expected):
    packages = tmp_path / "lib/python3.11/site-packages"
    (packages / ("intel_opencl_rt-1.0.dist-info" if has_extra else "other-1.0.dist-info")).mkdir(parents=True)
    for name in registered:
        (tmp_path / name).touch()
    monkeypatch.setattr(pip_driver, "__file__", str(packages / "nefsim/pip_driver.py"))
    monkeypatch.setattr(pip_driver, "_REGISTERED", str(tmp_path / "*.icd"))
    monkeypatch.setattr(os, "environ", dict(variables))
    pip_driver.use_if_there_is_no_other()
    assert os.environ.get("OCL_ICD_VENDORS") == (expected and str(tmp_path / expected))
