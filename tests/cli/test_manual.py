"""The commands, models and Python that the manual shows are run, page by page and in order."""

import json
import os
import re
import subprocess
import sys

import numpy
import pandas
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

# Pages and commands that cannot run here, with what covers them.
OTHER_PAGES = {
    "install.md": "test_install.py",
    "from-nengo.md": "tests/python",
    "python.md": "tests/python",
    "python-code.md": "tests/python",
    "performance.md": "needs the peers",
}
OTHER_BLOCKS = {"--slurm": "test_slurm.py", "parallel ": "test_sweep.py", "nefsim.Simulator": "tests/python"}

# A whole fit of the decision model would take minutes.
SHORTENED = ("--trials 200 --where stopped", "--trials 10 --generations 2 --where stopped")

# What a page takes for granted.
BEFORE = {
    "result-file.md": "nefsim run models/lorenz.json",
    "reliability.md": "cp models/decision.json model.json",
}

# The model that the manual's fragments of JSON go into.
HOST = {
    "parameters": {"n": 3},
    "nodes": {"eye": {"output": 1}, "difference": {"size_in": 1}},
    "ensembles": {name: {"n_neurons": 20, "dimensions": 1} for name in ("brain", "memory", "evidence")}
    | {"cells": {"n_neurons": 1000, "dimensions": 1}},
}


def blocks(page):
    """The language and text of each fenced block, and the last .json or .csv file that the text before it names."""
    for before, language, text in re.findall(r"(.*?)^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        names = re.findall(r"`(\w+\.(?:json|csv))`", before)
        yield language, text, names[-1] if names else None


def as_model(text):
    if text.startswith("{"):
        value = json.loads(text)
        return HOST | {"connections": [value]} if "pre" in value else value
    fragment = json.loads("{" + text + "}")
    name, first = next(iter(fragment.items()))
    if name not in ("stop", "types", "defaults", "ensembles"):
        fragment = {"probes" if "target" in first else "nodes": fragment}
    return HOST | {key: HOST.get(key, {}) | part if isinstance(part, dict) else part for key, part in fragment.items()}


@pytest.fixture
def checkout(nefsim):
    """Runs a program in a folder that looks like a checkout in which all is installed and built."""
    for folder in ("build", "scripts"):
        (nefsim.folder / folder).mkdir()
    (nefsim.folder / "models").symlink_to(nefsim.examples)
    (nefsim.folder / "build" / "nefsim").symlink_to(nefsim.program)
    for name, command in {"run": 'nefsim run "$@"', "test": ""}.items():
        nefsim.write(f"#!/bin/sh\n{command}\n", f"scripts/{name}").chmod(0o755)
    path = f"{nefsim.folder / 'build'}:{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "NEFSIM_CACHE": str(nefsim.cache), "MPLBACKEND": "Agg"}

    def call(*command):
        process = subprocess.run(command, cwd=nefsim.folder, env=variables, capture_output=True, text=True, check=False)
        assert process.returncode == 0, f"{command[-1]}\n{process.stderr}"

    return call


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in OTHER_PAGES and any(blocks(page))], ids=lambda page: page.name
)
def test_page(nefsim, checkout, page):
    checkout("bash", "-ec", BEFORE.get(page.name, ""))
    for language, text, name in blocks(page):
        if language == "text" or any(word in text for word in OTHER_BLOCKS):
            continue
        if language == "csv":
            nefsim.write(text, name)
        elif language == "json":
            nefsim("check", nefsim.write(as_model(text), name))
        else:
            checkout(*{"sh": ("bash", "-ec"), "python": (sys.executable, "-c")}[language], text.replace(*SHORTENED))
    if page.name == "tutorial.md":
        assert_the_tutorial_is_right(nefsim)
    if page.name == "training.md":
        slow, _, fast = pandas.read_csv(nefsim.folder / "accuracy.csv").itertuples()
        assert slow.correct < 0.9 < fast.correct


def assert_the_tutorial_is_right(nefsim):
    assert nefsim.result("memory.h5").data("value")[800:].mean() == pytest.approx(0.5, abs=0.1)
    error = nefsim.result("trials.h5").data("error").reshape(6, 2, 50).mean(axis=2)
    assert (error[-1] < error[0] / 3).all()
    assert (error[:, 1] < error[:, 0]).all()
    recall = nefsim.result("fit.h5").data("recall")
    data = pandas.read_csv(nefsim.folder / "recall.csv")
    assert numpy.nanmean(recall.reshape(5, -1), axis=1) == pytest.approx(data.recall.to_numpy(), abs=0.04)
    assert (nefsim.folder / "fit.svg").read_text().count('class="data"') == 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for link in re.findall(r"\]\(((?!https?:)[^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings], link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


@pytest.mark.parametrize(
    "command, page",
    [("sweep", "sweeps"), ("fit", "fitting"), ("merge", "clusters"), ("stats", "studies")]
    + [(command, "viewing") for command in ("show", "plot", "export")],
)
def test_a_guide_has_its_commands_own_options(nefsim, command, page):
    def options(command):
        return set(re.findall(r"^  (?:-\w,)?(--[a-z-]+)", nefsim(command, "--help").stdout, re.MULTILINE))

    known = options("run") | (options("sweep") if command == "fit" else set())
    own = options(command) - known
    assert own
    assert own <= set(re.findall(r"--[a-z-]+", (ROOT / f"docs/guides/{page}.md").read_text()))
