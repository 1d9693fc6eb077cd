"""Lets a user vouch for a function."""

from collections.abc import Callable
from types import MethodType
from typing import Any


class Pure:
    """A callable whose result depends on its arguments alone."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self.__name__ = getattr(function, "__name__", type(function).__name__)

    def __call__(self, *arguments: Any) -> Any:
        return self.__wrapped__(*arguments)

    def __get__(self, instance: Any, owner: Any = None) -> "Pure":
        return self if instance is None else Pure(MethodType(self.__wrapped__, instance))


def pure(function: Callable[..., Any]) -> Pure:
    """Declares that `function` has no side effects, and that nothing it reads will change.

    Its globals and arrays then count as constants, so it can run on the device. If it is still more than arithmetic,
    a node without input is evaluated a block of steps ahead. Nengo runs the result like the function itself.
    """
    return Pure(function)
