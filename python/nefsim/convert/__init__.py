"""Turns a Nengo network into a model document. Needs Nengo."""

from .conversion import Conversion, HostNode
from .network import convert

__all__ = ["Conversion", "HostNode", "convert"]
