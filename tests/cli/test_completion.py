"""scripts/completion.sh, by typing into an interactive bash."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

PACKAGE = Path("/usr/share/bash-completion/bash_completion")
FILES = ["a.json", "a.h5", "a.h5.ckpt", "a.csv", "b.h5", "my model.json", "old runs/first try.h5"]
TAB = "\t"
ALL = "\x1b*"  # inserts every completion


@pytest.fixture(params=["plain", "bash-completion"])
def complete(request, tmp_path):
    """Types `keys` behind the program's name, and returns the arguments that the program would get."""
    setup = f"source '{ROOT}/scripts/completion.sh'\n"
    if request.param == "bash-completion":
        if not PACKAGE.exists():
            pytest.skip("bash-completion is not installed")
        setup = f"source {PACKAGE}\n{setup}"
    for name in FILES:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def type_keys(keys, program="nefsim"):
        path = f"{PROGRAM.parent}:{os.defpath}" if program == "nefsim" else os.defpath
        process = subprocess.run(
            ["bash", "--norc", "-i"],
            input=f"{setup}{program} {keys}\x01printf '%s\\n' \n",  # Ctrl-A goes to the start of the line
            env={"PATH": path, "HOME": tmp_path, "HISTFILE": "", "INPUTRC": os.devnull, "TERM": "dumb"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=60,
            start_new_session=True,  # or bash would take over pytest's terminal
        )
        return process.stdout.splitlines()[1:]

    return type_keys


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (f"sw{TAB}", ["sweep"]),
        (f"--v{TAB}", ["--version"]),
        (f"run --dur{TAB}", ["run", "--duration"]),
        (f"run --var{TAB}", ["run", "--var"]),
        (f"sweep --var{TAB}", ["sweep", "--vary"]),
        (f"cache --c{TAB}", ["cache", "--clear"]),
        (f"run {ALL}", ["run", "a.json", "my model.json", "old runs"]),
        (f"run --force a{TAB}", ["run", "--force", "a.json"]),
        (f"run --set tau=1 a{TAB}", ["run", "--set", "tau=1", "a.json"]),
        (f"run my{TAB}", ["run", "my model.json"]),
        (f"run my\\ m{TAB}", ["run", "my model.json"]),
        (f"run 'my m{TAB}", ["run", "my model.json"]),
        (f"merge a{TAB}b{TAB}", ["merge", "a.h5", "b.h5"]),
        (f"show a{TAB}", ["show", "a.h5"]),
        (f"run --load o{TAB}{TAB}", ["run", "--load", "old runs/first try.h5"]),
        (f"run --load=a{TAB}", ["run", "--load=a.h5"]),
        (f"run -o b{TAB}", ["run", "-o", "b.h5"]),
        (f"sweep --table a{TAB}", ["sweep", "--table", "a.csv"]),
        (f"plan --kernels {TAB}", ["plan", "--kernels", "old runs/"]),
        (f"run --precision {ALL}", ["run", "--precision", "float32", "float64"]),
        (f"run --precision={TAB}6{TAB}", ["run", "--precision=float64"]),
        (f"run --device {ALL}", ["run", "--device", "cpu", "gpu"]),
        (f"sweep --device a{TAB}", ["sweep", "--device", "all"]),
        (f"fit --target a{TAB}a{TAB}", ["fit", "--target", "a.csv", "a.json"]),
        (f"plot --band {ALL}", ["plot", "--band", "ci", "range", "sd"]),
        (f"run --seed a{TAB}", ["run", "--seed", "a"]),
        (f"run --set tau=a{TAB}", ["run", "--set", "tau=a"]),
    ],
)
def test_completes(complete, keys, expected):
    assert complete(keys) == expected


def test_offers_the_commands_that_the_program_knows(complete, nefsim):
    known = nefsim("frobnicate", code=2).stderr.split("the commands are ")[1].strip().split(", ")
    assert sorted(complete(ALL)) == sorted(known)


def test_expands_a_tilde(complete, tmp_path):
    (tmp_path / "nefsim").symlink_to(PROGRAM)
    assert complete(f"run ~/my{TAB}", program="~/nefsim") == ["run", str(tmp_path / "my model.json")]
