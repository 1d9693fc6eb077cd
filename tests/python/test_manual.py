"""The Python that the manual shows for Nengo's users runs, as one script."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nefsim
import nengo

PAGE = Path(__file__).resolve().parents[2] / "docs/start/from-nengo.md"


def test_coming_from_nengo(tmp_path):
    script = []
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE):
        if language == "sh":
            script.append(f"import subprocess\nsubprocess.run({text!r}, shell=True, check=True)")
        else:
            script.append(text)
    script.append("assert abs(values[:1000] - sim.data[probe]).max() < 0.05 < 0.9 < values.max()")
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        [sys.executable, "-c", "\n".join(script)], cwd=tmp_path, env={**os.environ, "PATH": path}, check=True
    )


def test_the_marked_functions():
    names = {"nefsim": nefsim, "lines": ["7"], "history": []}
    page = (PAGE.parents[1] / "guides/python-code.md").read_text()
    exec(re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[0], names)
    with nengo.Network() as network:
        nengo.Connection(nengo.Node(names["recording"]), nengo.Node(names["log"], size_in=1), synapse=None)
    with nefsim.Simulator(network, progress_bar=False, if_python_code="error") as sim:
        sim.run_steps(3)
    assert [(round(t, 6), list(x)) for t, x in names["history"][-3:]] == [(0.001, [7]), (0.002, [7]), (0.003, [7])]
