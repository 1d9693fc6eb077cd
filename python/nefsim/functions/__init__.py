"""Turns Python functions into expressions. Does not need Nengo."""

from .marker import Pure, pure
from .translator import Signature, Translation, Translator

__all__ = ["Pure", "Signature", "Translation", "Translator", "pure"]
