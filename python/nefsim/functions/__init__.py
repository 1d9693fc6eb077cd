"""Turns Python functions into expressions. Does not need Nengo."""

from .marker import Monitor, Pure, monitor, pure
from .trace import MOST_QUICK_VALUES, Signature, Trace
from .translator import Translation, Translator

__all__ = ["MOST_QUICK_VALUES", "Monitor", "Pure", "Signature", "Trace", "Translation", "Translator", "monitor", "pure"]
