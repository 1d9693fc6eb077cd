"""Drives one of Nengo's progress bars. It has no thread, whose sleep would outlast a short run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nengo.utils.progress import Progress, to_progressbar

SECONDS_BETWEEN_UPDATES = 0.1


@contextmanager
def showing(choice: Any, during: str, after: str, steps: int | None = None) -> Iterator[Callable[[int | str], None]]:
    """`choice` is a bar, or whether to show the default one. Gives a function for the steps done, or the task."""
    if not choice:
        yield lambda done: None
        return
    bar, progress = to_progressbar(choice), Progress(during, after, steps)
    shown_at = time.monotonic()

    def show(done: int | str) -> None:
        nonlocal shown_at
        if isinstance(done, str):
            progress.name_during = f"{during}: {done}" if done else during
        else:
            progress.step(done - progress.n_steps)
        if time.monotonic() > shown_at + SECONDS_BETWEEN_UPDATES:
            shown_at = time.monotonic()
            bar.update(progress)

    try:
        with progress:
            bar.update(progress)
            yield show
    finally:
        bar.update(progress)
        bar.close()
