"""Makes a faulty network fail as it does in Nengo, for scripts that catch one of its exceptions."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import nengo
from nengo.exceptions import BuildError, NengoException

from .hosts import HostFunctionError

MOST_NEURONS = 5000  # Nengo builds so few in a moment


def _nengos_error(network: nengo.Network, dt: float) -> NengoException | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            nengo.Simulator(network, model=nengo.builder.Model(dt), progress_bar=False, optimize=False).close()
    except NengoException as error:
        return error
    except Exception:  # says less than our own message does
        return None
    return None


@contextmanager
def failing_like_nengo(network: nengo.Network, dt: float) -> Iterator[None]:
    """If a small network cannot be built and Nengo refuses it too, raises Nengo's error, with ours as its cause."""
    try:
        yield
    except HostFunctionError:  # the network is sound
        raise
    except BuildError as ours:
        is_small = sum(ensemble.n_neurons for ensemble in network.all_ensembles) <= MOST_NEURONS
        if is_small and (theirs := _nengos_error(network, dt)):
            raise theirs from ours
        raise
