"""Follows every path through a function, by running it again with each outcome of its conditions."""

from collections.abc import Callable
from contextvars import ContextVar

MOST_CONDITIONS = 64  # on one path
MOST_PATHS = 256


class Untranslatable(Exception):
    """The message completes "the function ...", as in "uses print"."""


class _Path:
    def __init__(self, forced: list[bool]) -> None:
        self.forced = forced
        self.outcomes: dict[str, bool] = {}

    def decide(self, condition: str) -> bool:
        if condition not in self.outcomes:
            count = len(self.outcomes)
            if count == MOST_CONDITIONS:
                raise Untranslatable(f"takes more than {MOST_CONDITIONS} decisions in one call")
            self.outcomes[condition] = self.forced[count] if count < len(self.forced) else True
        return self.outcomes[condition]


_path: ContextVar[_Path] = ContextVar("path")


def decide(condition: str) -> bool:
    """The outcome of `condition` on the path that is being followed."""
    return _path.get().decide(condition)


def explore(run: Callable[[], str]) -> str:
    """Joins the expressions that `run` gives on all paths into one."""
    paths = 0

    def follow(forced: list[bool]) -> str:
        nonlocal paths
        paths += 1
        if paths > MOST_PATHS:
            raise Untranslatable(f"has more than {MOST_PATHS} paths through its branches")
        path = _Path(forced)
        token = _path.set(path)
        try:
            text = run()
        finally:
            _path.reset(token)
        conditions, outcomes = list(path.outcomes), list(path.outcomes.values())
        for k in reversed(range(len(forced), len(conditions))):
            taken = f"({text})" if " if " in text else text
            text = f"{taken} if {conditions[k]} else {follow([*outcomes[:k], False])}"
        return text

    return follow([])
