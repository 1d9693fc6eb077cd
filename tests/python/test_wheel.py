"""What pip has installed from the wheel."""

from importlib.metadata import files
from pathlib import Path

import nefsim

SOURCES = Path(__file__).resolve().parents[2] / "python"


def test_the_wheel_has_the_package_and_the_program_and_nothing_else():
    installed = {file for file in files("nefsim") if not file.parts[0].endswith(".dist-info") and file.suffix != ".pyc"}
    (module,) = (file for file in installed if file.suffix == ".so")
    sources = [path for path in (SOURCES / "nefsim").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert {str(file) for file in installed - {module}} == {
        "../../../bin/nefsim",
        *(str(path.relative_to(SOURCES)) for path in sources),
    }


def test_the_tests_use_the_wheel_and_not_the_sources():
    assert not Path(nefsim.__file__).is_relative_to(SOURCES)
