"""Lets a user vouch for a function."""

from collections.abc import Callable
from types import MethodType
from typing import Any, Self


class _Marked:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self.__name__ = getattr(function, "__name__", type(function).__name__)

    def __call__(self, *arguments: Any) -> Any:
        return self.__wrapped__(*arguments)

    def __get__(self, instance: Any, owner: Any = None) -> Self:
        return self if instance is None else type(self)(MethodType(self.__wrapped__, instance))


class Pure(_Marked):
    """A callable whose result depends on its arguments alone."""


class Monitor(_Marked):
    """A callable that only takes note of its arguments."""


def pure(function: Callable[..., Any]) -> Pure:
    """Declares that `function` has no side effects, and that nothing it reads will change.

    Its globals and arrays then count as constants, so it can run on the device. If it is still more than arithmetic,
    a node without input is evaluated a block of steps ahead. Nengo runs the result like the function itself.
    """
    return Pure(function)


def monitor(function: Callable[..., Any]) -> Monitor:
    """Declares that the function of a node without output changes nothing that the network reads.

    It is then called after each block, once for each of the block's steps, and the device does not wait for it.
    Nengo runs the result like the function itself.
    """
    return Monitor(function)
