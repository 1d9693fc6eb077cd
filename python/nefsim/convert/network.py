"""Converts a whole network."""

from typing import Any

import nengo
from nengo.builder import Builder

from .builders import refuse_build_functions
from .connections import add_connection
from .context import Context, Place, refusal
from .conversion import Conversion, Json
from .ensembles import add_ensemble
from .guards import guard_neuron_types, guard_probes, guard_reset
from .host_neurons import call_host_neurons
from .kinds import forget_classes, has_neurons
from .members import build_order
from .names import Names
from .nodes import add_node
from .order import order_calls, order_stream
from .probes import add_probe
from .seeds import assign_seeds, default_noise_seed

_DEEPEST_NETWORK = 32  # those further in are merged into their parent


def convert(
    network: Any,
    dt: float = 0.001,
    noise_seed: int | None = None,
    *,
    frozen: bool = False,
    array_folder: str = "",
    optimize: bool = True,
    builder: Any = Builder,
) -> Conversion:
    """Raises Nengo's BuildError for what cannot work.

    `noise_seed` is the simulator's seed. With `frozen`, functions keep the present values of the globals and arrays
    that they read. The names of the arrays begin with `array_folder`. `optimize` and `builder` are what Nengo
    would work with.
    """
    forget_classes()
    places = {member: place for place, member in enumerate(dict.fromkeys(build_order(network)))}
    refuse_build_functions(list(places), builder)
    seeds = assign_seeds(network)
    document: Json = {"description": str(network.label)} if network.label else {}
    document.update(dt=float(dt), seed=seeds[network], noise_seed=None, parameters={})
    document.update(nodes={}, ensembles={}, networks={}, connections=[], probes={})
    conversion = Conversion(document, seeds=seeds)
    context = Context(conversion, array_folder, frozen)

    # A reference can only go inwards, so all connections and probes are listed at the top.
    networks: dict[Any, None] = {}
    _add_members(context, context.top, network, networks)
    connections = dict.fromkeys(connection for inner in networks for connection in inner.connections)
    probes = dict.fromkeys(probe for inner in networks for probe in inner.probes)
    for connection in connections:
        conversion.names[connection] = context.top.names.take(connection.label, "connection")
    for connection in connections:
        add_connection(context, connection)
    names = Names()
    for probe in probes:
        add_probe(context, probe, names.take(probe.label, "probe"))
    for _, work in sorted(context.deferred, key=lambda each: places[each[0]]):
        work()
    context.deferred.clear()
    call_host_neurons(context, connections, optimize)
    for probe in probes:
        if why := context.unprobeable.get((probe.obj, probe.attr)):
            raise refusal(probe, why)
    document["noise_seed"] = default_noise_seed(network) if noise_seed is None else int(noise_seed)

    members = [member for member in places if member in conversion.names]
    order_calls(context, members, optimize)
    order_stream(context, members)
    guard_neuron_types(context, [member for member in members if has_neurons(member)])
    guard_probes(context, list(probes))
    guard_reset(context)
    _drop_unread_outputs(conversion, {each.pre_obj for each in connections} | {each.obj for each in probes})
    if len(context.harmless) == len(conversion.hosts):  # then nothing can change what they read during a run
        for host in conversion.hosts:
            host.ahead = host.size_in == 0 < host.size_out
        if any(host.ahead and not host.is_marked_pure for host in conversion.hosts) and len(conversion.hosts) > 1:
            conversion.ahead_conditions = context.harmless
    return conversion


def _drop_unread_outputs(conversion: Conversion, read: set[Any]) -> None:
    """A process that only takes its input in has an output by default, for which Nengo lets it return None."""
    for host in conversion.hosts:
        if host.owner not in read and isinstance(getattr(host.owner, "output", None), nengo.Process):
            host.entry["size_out"] = 0


def _add_members(context: Context, place: Place, network: Any, networks: dict[Any, None]) -> None:
    """Notes each network in `networks`. What was added to networks twice, as nengo.spa does, exists only once."""
    networks[network] = None
    for members, add in ((network.nodes, add_node), (network.ensembles, add_ensemble)):
        for member in members:
            if member not in context.conversion.names:
                add(context, place, member)
    for inner in network.networks:
        if inner in networks:
            continue
        inside = place
        if place.prefix.count(".") < _DEEPEST_NETWORK:
            entry: Json = {}
            inside = Place(entry, place.add("networks", inner.label, type(inner).__name__, entry) + ".")
        _add_members(context, inside, inner, networks)
