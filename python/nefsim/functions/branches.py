"""Follows every path through a function, by running it again with each outcome of its conditions."""

from collections.abc import Callable
from contextvars import ContextVar

from .operations import choice
from .terms import Term, Untranslatable

MOST_CONDITIONS = 64  # on one path
MOST_PATHS = 256


class _Path:
    def __init__(self, forced: list[bool]) -> None:
        self.forced = forced
        self.outcomes: dict[str, bool] = {}
        self.conditions: list[Term] = []
        self.implied: set[str] = set()

    def decide(self, condition: Term) -> bool:
        if condition.text in self.implied:
            return True
        if condition.text not in self.outcomes:
            count = len(self.outcomes)
            if count == MOST_CONDITIONS:
                raise Untranslatable(f"takes more than {MOST_CONDITIONS} decisions in one call")
            self.outcomes[condition.text] = self.forced[count] if count < len(self.forced) else True
            self.conditions.append(condition)
        return self.outcomes[condition.text]


_path: ContextVar[_Path] = ContextVar("path")


def decide(condition: Term) -> bool:
    """The outcome of `condition` on the path that is being followed."""
    return _path.get().decide(condition)


def imply(condition: Term) -> None:
    """It follows from the outcomes so far."""
    _path.get().implied.add(condition.text)


def explore(run: Callable[[], dict[str, Term]]) -> dict[str, Term]:
    """Joins the terms that `run` gives on all paths. A state that a path leaves out stays as it is."""
    paths = 0

    def follow(forced: list[bool]) -> dict[str, Term]:
        nonlocal paths
        paths += 1
        if paths > MOST_PATHS:
            raise Untranslatable(f"has more than {MOST_PATHS} paths through its branches")
        path = _Path(forced)
        token = _path.set(path)
        try:
            found = run()
        finally:
            _path.reset(token)
        outcomes = list(path.outcomes.values())
        for k in reversed(range(len(forced), len(outcomes))):
            other = follow([*outcomes[:k], False])
            for name, either in (found | other).items():
                same = Term(name, either.shape, either.kind, uses=frozenset([name]), reach=1)
                yes, no = found.get(name, same), other.get(name, same)
                found[name] = yes if yes.text == no.text else choice(path.conditions[k], yes, no)
        return found

    return follow([])
