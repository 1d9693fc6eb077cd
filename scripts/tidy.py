"""Runs clang-tidy for scripts/lint: tidy.py BUILD_FOLDER FILE...

Most of the time goes into the libraries' headers, so the files of a folder are checked as one. Those whose private
names clash there are checked again without the others.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Before version 16, Clang cannot read all of C++20.
PROGRAM = shutil.which("clang-tidy-16") or "clang-tidy"
FINDING = re.compile(r"^(?=(?:.+:\d+:\d+: )?(?:fatal error|error|warning): )", re.MULTILINE)


def common_flags() -> list[str]:
    gcc_headers = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()
    # omp.h is taken from GCC, less an attribute that Clang lacks.
    openmp = ["-fopenmp", f"-idirafter{gcc_headers}", "-D__malloc__(...)=__malloc__"]
    return ["-std=c++20", "-ferror-limit=0", *openmp]


def flags_by_file(build: Path) -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags[Path(entry["file"]).resolve()] = [w for w in words if w.startswith(("-D", "-I", "-isystem", "-W"))]
    return flags


def findings_of(files: list[Path], flags: list[str]) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f'#include "{file}"\n' for file in files)
        joined.flush()
        command = [PROGRAM, "--quiet", "--config-file=.clang-tidy", joined.name, "--", *flags, *common_flags()]
        process = subprocess.run(command, capture_output=True, text=True, errors="replace")
    findings = [text for text in FINDING.split(process.stdout) if text]
    return findings or ([process.stderr] if process.returncode != 0 else [])


def check(files: list[Path], flags: dict[Path, list[str]]) -> list[str]:
    findings = findings_of(files, list(dict.fromkeys(flag for file in files for flag in flags[file])))
    errors = [text for text in findings if "[clang-diagnostic-error]" in text]
    if not errors or len(files) == 1:
        return findings
    clashing = [file for file in files if any(text.startswith(f"{file}:") for text in errors)]
    if len(clashing) in (0, len(files)):
        return check(files[::2], flags) + check(files[1::2], flags)
    doubtful = tuple(f"{file}:" for file in clashing)
    return [text for text in findings if text not in errors and not text.startswith(doubtful)] + check(clashing, flags)


def main(build: str, *names: str) -> int:
    flags = flags_by_file(Path(build))
    folders: dict[tuple[str, ...], list[Path]] = {}
    for name in sorted(names):
        if (file := Path(name).resolve()) not in flags:
            sys.exit(f"{name} is in no CMakeLists.txt, so clang-tidy cannot check it")
        folders.setdefault(file.parent.relative_to(Path.cwd()).parts[:2], []).append(file)
    batches = sorted(folders.values(), key=len, reverse=True)  # so that all cores finish together
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    seen = set()
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(lambda files: check(files, flags), batches):
            for text in findings:
                if text not in seen:
                    print(text, end="", flush=True)
                seen.add(text)
    return 1 if seen else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
