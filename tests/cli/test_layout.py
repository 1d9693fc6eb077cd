"""Includes follow the layout of docs/development/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = re.findall(r"^nefsim_library\((\w+)", (ROOT / "lib" / "CMakeLists.txt").read_text(), re.MULTILINE)


def includes(*folders):
    """Each file and a header that it includes. One that is found beside the file is given from the top of lib."""
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*.[ch]pp")):
        for header in re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', path.read_text(encoding="utf-8"), re.MULTILINE):
            beside = (path.parent / header).resolve()
            name = beside.relative_to(ROOT).as_posix() if beside.is_file() else header
            yield path.relative_to(ROOT), name.removeprefix("lib/")


def test_every_folder_of_lib_is_listed():
    assert sorted(LIBRARIES) == sorted(path.name for path in (ROOT / "lib").iterdir() if path.is_dir())


def test_no_folder_includes_a_later_one():
    order = [*LIBRARIES, "app", "python"]
    wrong = [
        f"{path} includes {header}"
        for path, header in includes("lib")
        if header.split("/")[0] in order[order.index(path.parts[1]) + 1 :]
    ]
    assert wrong == []


def test_only_lib_device_sees_opencl():
    """Nor may its headers pass OpenCL on, so only its .cpp files include the one that does."""
    found = [
        path
        for path, header in includes("lib", "app", "python", "tests")
        if header.startswith(("CL/", "OpenCL/")) or header == "device/opencl.hpp"
    ]
    private = {Path("lib/device/opencl.hpp"), *(path.relative_to(ROOT) for path in ROOT.glob("lib/device/*.cpp"))}
    assert found
    assert [path for path in found if path not in private] == []


def test_the_planner_names_no_kind_of_operator():
    headers = (ROOT / "lib/ir/operators").iterdir()
    kinds = [re.search(r'kind = "(\w+)"', path.read_text(encoding="utf-8"))[1] for path in headers]
    named = re.compile(rf"\bir::({'|'.join(kinds)})\b")
    assert "Neurons" in kinds
    assert [path.name for path in (ROOT / "lib/plan").iterdir() if named.search(path.read_text(encoding="utf-8"))] == []
