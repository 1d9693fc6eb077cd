"""Converts a whole network."""

from typing import Any

import nengo
import numpy as np

from .connections import add_connection
from .context import Context, Place
from .conversion import Conversion, Json
from .ensembles import add_ensemble
from .names import Names
from .nodes import add_node
from .probes import add_probe
from .seeds import SEED_LIMIT, assign_seeds

_DEEPEST_NETWORK = 32  # those further in are merged into their parent


def convert(
    network: Any, dt: float = 0.001, noise_seed: int | None = None, *, frozen: bool = False, array_folder: str = ""
) -> Conversion:
    """Raises Nengo's BuildError for what cannot work.

    `noise_seed` is the simulator's seed. With `frozen`, functions keep the present values of the globals and arrays
    that they read. The names of the arrays begin with `array_folder`.
    """
    seeds = assign_seeds(network)
    if noise_seed is None:
        noise_seed = np.random.randint(SEED_LIMIT) if network.seed is None else network.seed + 1
    document: Json = {"description": str(network.label)} if network.label else {}
    document.update(dt=float(dt), seed=seeds[network], noise_seed=int(noise_seed), parameters={})
    document.update(nodes={}, ensembles={}, networks={}, connections=[], probes={})
    conversion = Conversion(document, seeds=seeds)
    context = Context(conversion, array_folder, frozen)

    # A reference can only go inwards, so all connections and probes are listed at the top.
    networks = _add_members(context, context.top, network)
    connections = [connection for inner in networks for connection in inner.connections]
    for connection in connections:
        conversion.names[connection] = context.top.names.take(connection.label, "connection")
    for connection in connections:
        add_connection(context, connection)
    names = Names()
    for inner in networks:
        for probe in inner.probes:
            add_probe(context, probe, names.take(probe.label, "probe"))

    _drop_unread_outputs(conversion, networks)
    if len(context.harmless) == len(conversion.hosts):  # then nothing can change what they read during a run
        for host in conversion.hosts:
            host.ahead = host.size_in == 0 < host.size_out
    return conversion


def _drop_unread_outputs(conversion: Conversion, networks: list[Any]) -> None:
    """A process that only takes its input in has an output by default, for which Nengo lets it return None."""
    processes = [host for host in conversion.hosts if isinstance(getattr(host.owner, "output", None), nengo.Process)]
    if not processes:
        return
    read = {connection.pre_obj for inner in networks for connection in inner.connections}
    read.update(probe.obj for inner in networks for probe in inner.probes)
    for host in processes:
        if host.owner not in read:
            host.entry["size_out"] = 0


def _add_members(context: Context, place: Place, network: Any) -> list[Any]:
    """Returns the network and all those inside it."""
    for node in network.nodes:
        add_node(context, place, node)
    for ensemble in network.ensembles:
        add_ensemble(context, place, ensemble)
    networks = [network]
    for inner in network.networks:
        inside = place
        if place.prefix.count(".") < _DEEPEST_NETWORK:
            entry: Json = {}
            inside = Place(entry, place.add("networks", inner.label, type(inner).__name__, entry) + ".")
        networks += _add_members(context, inside, inner)
    return networks
