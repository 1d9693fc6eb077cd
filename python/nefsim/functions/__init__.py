"""Turns Python functions into expressions. Does not need Nengo."""

from .marker import Pure, pure
from .translator import MOST_QUICK_VALUES, Signature, Translation, Translator

__all__ = ["MOST_QUICK_VALUES", "Pure", "Signature", "Translation", "Translator", "pure"]
