"""Runs Nengo networks on OpenCL devices.

Only `Simulator` and `export` need Nengo.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from .exporting import export
from .functions import monitor, pure
from .results import load

if TYPE_CHECKING:
    from .simulator import Simulator

__all__ = ["Simulator", "export", "load", "monitor", "pure"]


def __getattr__(name: str) -> Any:
    if name != "Simulator":
        raise AttributeError(f"module 'nefsim' has no attribute '{name}'")
    if find_spec("nengo") is None:
        raise ImportError("nefsim.Simulator needs Nengo: pip install nengo")
    from .simulator import Simulator

    return Simulator
