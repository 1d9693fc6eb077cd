"""Turns a Nengo network into a model document. Needs Nengo.

`convert(network, dt, noise_seed=None)` gives a `Conversion`, or raises Nengo's BuildError.
"""

from .conversion import Conversion, HostNode

__all__ = ["Conversion", "HostNode"]
