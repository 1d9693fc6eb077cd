"""What all trials share: the device, the limits of time, and a folder with empty or warm caches for each."""

import contextlib
import math
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import processes
from catalog import ROOT
from processes import FailedError, Process, Report

PROGRAM = os.environ.get("NEFSIM", str(ROOT / "build" / "nefsim"))
CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Bench:
    scratch: Path
    device: str
    program: str = PROGRAM
    seconds: float = 1  # for which each side must step
    timeout: float = 600
    end: float = math.inf
    is_crowded: bool = False  # trials prepare side by side
    _warming: threading.Lock = field(default_factory=threading.Lock)
    _is_warm: bool = False

    def deadline(self) -> float:
        return min(time.monotonic() + self.timeout, self.end)

    def stop(self) -> None:
        self.end = 0
        for process in list(processes.running):
            process.kill()

    @contextlib.contextmanager
    def place(self, *, is_warm: bool = False, **variables: str) -> Iterator["Place"]:
        """Its caches are empty, or have seen only `nefsim cache --warm`."""
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            if is_warm:
                shutil.copytree(self._warm_folder(), folder, dirs_exist_ok=True)
            yield Place(self, Path(folder), variables)

    def _warm_folder(self) -> Path:
        place = Place(self, self.scratch / f"warm-{self.device}", {})
        with self._warming:
            if not self._is_warm:
                place.folder.mkdir(exist_ok=True)
                place.text([self.program, "cache", "--warm"])
                self._is_warm = True
        return place.folder

    def describe(self) -> str:
        """The hardware, and nefsim's version."""
        with self.place() as place:
            version = place.text([self.program, "--version"])
            devices = place.call([self.program, "devices", "--json"])["devices"]
        if not (device := next((each for each in devices if each["default"]), None)):
            raise FailedError(f"nefsim finds no {self.device}")
        names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        host = f"{len(CORES)} cores of {names[0] if names else os.uname().machine}"
        if device["kind"] == "cpu":
            return f"{host}, {device['platform']} {device['driver_version']}; {version}"
        return f"{device['name']}, driver {device['driver_version']}, with {host}; {version}"


@dataclass
class Place:
    """Where the processes of one trial run. The drivers' caches lie beside nefsim's, and so are in the same state."""

    bench: Bench
    folder: Path
    variables: dict[str, str]

    def start(self, command: Sequence[object]) -> Process:
        if time.monotonic() >= self.bench.end:
            raise FailedError("out of time")
        caches = {name: str(self.folder / name) for name in ("NEFSIM_CACHE", "CUDA_CACHE_PATH", "XDG_CACHE_HOME")}
        common = {"TMPDIR": str(self.folder), "NEFSIM_DEVICE": self.bench.device, "NEFSIM_KERNELS": ""}
        return Process(command, caches | common | self.variables)

    def text(self, command: Sequence[object]) -> str:
        with self.start(command) as process:
            return process.wait(self.bench.deadline())[0]

    def call(self, command: Sequence[object]) -> Report:
        with self.start(command) as process:
            return process.report(self.bench.deadline())

    def simulate(self, *arguments: object, before: Sequence[object] = ()) -> Report:
        """Calls a command of nefsim that writes a result, and deletes that."""
        result = self.folder / "result.h5"
        report = self.call([*before, self.bench.program, *arguments, "--json", "-q", "-o", result])
        result.unlink()
        return report
