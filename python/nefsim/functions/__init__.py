"""Turns Python functions into expressions. Does not need Nengo."""

from .marker import pure

__all__ = ["pure"]
