"""The Python that the manual shows for Nengo's users runs, as one script."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "from-nengo.md"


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
