"""Keeps Ctrl-C out of the moments in which Python's side of a run lags behind the device's."""

import _signal as signal  # type: ignore[import-not-found]  # the public wrappers take longer than a step
import threading
from typing import Any, Self


class Uninterrupted:
    """Puts Ctrl-C off until the end of a `with` block, unless it comes twice."""

    def __init__(self) -> None:
        self.is_pending = False
        self._handler: Any = None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread() and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._note)
        return self

    def _note(self, *arguments: object) -> None:
        self.is_pending = not self.is_pending
        if not self.is_pending:
            self._handler(*arguments)

    def __exit__(self, *_: object) -> None:
        if self._handler is not None:
            signal.signal(signal.SIGINT, self._handler)
            if self.is_pending:
                self._handler(signal.SIGINT, None)
