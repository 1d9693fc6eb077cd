"""Runs the programs that are timed, each of which prints a JSON object, within a deadline."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

Report = dict[str, Any]

running: set["Process"] = set()


class FailedError(Exception):
    """A command gave no timing."""


class Process:
    """A command that ends, with all its children, at a deadline or at the end of the `with` block."""

    def __init__(self, command: Sequence[object], variables: Mapping[str, str]) -> None:
        self._began, self._is_late = time.perf_counter(), False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._child = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except OSError as error:
            raise FailedError(str(error)) from error
        running.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        running.discard(self)
        with self._child, self._errors:
            self.kill()

    def kill(self) -> None:
        if self._child.returncode is None:
            self._is_late = True
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)

    def hold(self, deadline: float) -> None:
        """Waits until it has printed `ready`, after which it waits for `release`."""
        assert self._child.stdout
        with self._until(deadline):
            if b"ready\n" in self._child.stdout:
                return
        self.wait(deadline)
        raise FailedError("it ended before it was ready")

    def release(self) -> None:
        assert self._child.stdin
        with contextlib.suppress(BrokenPipeError):  # `wait` tells why
            self._child.stdin.write(b"\n")

    def wait(self, deadline: float) -> tuple[str, Report]:
        """What it printed, and the time and memory that it took."""
        assert self._child.stdin and self._child.stdout
        self._child.stdin.close()
        with self._until(deadline):
            printed = self._child.stdout.read().decode(errors="replace").strip()
            _, status, usage = os.wait4(self._child.pid, 0)
        taken = {"wall_s": time.perf_counter() - self._began, "peak_mib": usage.ru_maxrss / 1024}
        code = self._child.returncode = os.waitstatus_to_exitcode(status)
        if code == 0:
            return printed, taken
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        raise FailedError("out of time" if self._is_late else f"exit code {code}: {' '.join(lines[-3:])}")

    def report(self, deadline: float) -> Report:
        printed, taken = self.wait(deadline)
        for text in (printed, printed.rpartition("\n")[2]):
            with contextlib.suppress(ValueError):
                if isinstance(report := json.loads(text), dict):
                    return report | taken
        raise FailedError("it printed no JSON object")

    @contextlib.contextmanager
    def _until(self, deadline: float) -> Iterator[None]:
        timer = threading.Timer(min(deadline - time.monotonic(), threading.TIMEOUT_MAX), self.kill)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def call(command: Sequence[object], deadline: float, variables: Mapping[str, str] | None = None) -> Report:
    with Process(command, variables or {}) as process:
        return process.report(deadline)
