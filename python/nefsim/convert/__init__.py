"""Turns a Nengo network into a model document. Needs Nengo."""

from .conversion import Conversion, Part
from .network import convert

__all__ = ["Conversion", "Part", "convert"]
