"""What `cmake --install` and the Debian package give, used away from the checkout."""

import json
import re
import shutil
import subprocess

import jsonschema
import pytest
from conftest import PROGRAM, ROOT

BUILD = PROGRAM.parent

pytestmark = pytest.mark.skipif(not (BUILD / "CPackConfig.cmake").exists(), reason="$NEFSIM is not in a build folder")


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("dpkg-dev is not installed")
    folder = tmp_path_factory.mktemp("package")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (path,) = folder.glob("*.deb")
    return path


@pytest.fixture(scope="module", params=["cmake", "deb"])
def prefix(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed files")
    if request.param == "deb":
        call("dpkg-deb", "--extract", request.getfixturevalue("package"), folder)
        return folder / "usr"
    call("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_an_example_runs_from_another_folder(prefix, nefsim):
    nefsim.program = prefix / "bin/nefsim"
    result = nefsim.run(prefix / "share/nefsim/models/integrator.json")
    assert result.data("position")[-1, 0] == pytest.approx(-0.4, abs=0.15)


def test_every_example_is_there_and_fits_the_schema(prefix):
    share = prefix / "share/nefsim"
    validator = jsonschema.Draft7Validator(json.loads((share / "schemas/model.schema.json").read_text()))
    for example in (ROOT / "models").glob("*.json"):
        validator.validate(json.loads((share / "models" / example.name).read_text()))


def test_the_links_of_the_manual_hold(prefix):
    pages = list((prefix / "share/nefsim").rglob("*.md"))
    assert {"README.md", "install.md"} <= {page.name for page in pages}
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text())]
    assert prefix / "share/nefsim/docs/start/../../models/lorenz.json" in links
    assert [link for link in links if not link.exists()] == []


def test_completion_is_where_bash_looks_for_it(prefix):
    script = prefix / "share/bash-completion/completions/nefsim"
    assert call("bash", "-c", 'source "$0" && complete -p nefsim', script) == "complete -F _nefsim nefsim\n"


def test_the_package_names_its_version_and_what_it_needs(package, nefsim):
    assert "nefsim " + call("dpkg-deb", "--field", package, "Version") == nefsim("--version").stdout
    depends = call("dpkg-deb", "--field", package, "Depends")
    for needed in [
        "pocl-opencl-icd | opencl-icd",
        "ocl-icd-libopencl1",
        "libcairo2",
        "libhdf5",
        "libopenblas",
        "libstdc++6",
    ]:
        assert needed in depends
    assert "-dev" not in depends
