"""Where a user's code stands, for messages."""

import functools
import inspect
from contextlib import suppress
from typing import Any


def place_of(code: Any) -> str:
    """Its file and line in brackets after a space, or nothing."""
    with suppress(AttributeError, TypeError):
        code = inspect.unwrap(code)
        while isinstance(code, functools.partial):
            code = code.func
        code = (code if hasattr(code, "__code__") else type(code).__call__).__code__
        return f" ({code.co_filename}:{code.co_firstlineno})"
    return ""


def own_synapse(synapse: Any) -> str:
    """As a reason."""
    return f"its synapse, a {type(synapse).__name__}{place_of(synapse.make_step)}, is written in Python"
