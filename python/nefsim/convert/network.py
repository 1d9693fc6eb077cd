"""Converts a whole network."""

import functools
from collections.abc import Callable
from typing import Any

import nengo
import numpy as np
from nengo.builder import Builder, Model

from .builders import own_build_functions
from .connections import add_connection
from .context import Context, NeedsNengo, Place, refusal
from .conversion import Conversion, Json
from .ensembles import add_ensemble, is_native
from .guards import guard_neuron_types, guard_probes, guard_reset
from .host_neurons import call_host_neurons
from .kinds import forget_classes, has_neurons
from .members import build_order, ends_of
from .names import Names
from .nodes import add_node
from .operators import Operators
from .order import order_calls, order_stream
from .own_neurons import disturbed_types
from .probes import add_probe
from .seeds import assign_seeds, default_noise_seed
from .turns import Turns

_DEEPEST_NETWORK = 32  # those further in are merged into their parent


def convert(
    network: Any,
    dt: float = 0.001,
    noise_seed: int | None = None,
    *,
    frozen: bool = False,
    array_folder: str = "",
    optimize: bool = True,
    is_single: bool = False,
    model: Any = None,
) -> Conversion:
    """Raises Nengo's BuildError for what cannot work.

    `noise_seed` is the simulator's seed. With `frozen` it is for a file: functions keep the present values of what
    they read. The names of the arrays begin with `array_folder`. `optimize` and `model` are what Nengo would work
    with. `is_single` is for a run in float32.
    """
    forget_classes()
    places = {member: place for place, member in enumerate(dict.fromkeys(build_order(network)))}
    needs = own_build_functions(list(places), getattr(model, "builder", Builder))
    if len(getattr(model, "operators", ())) > 1:
        needs = {network: "its model came with operators"}
    drawn, seeds = np.random.get_state(), assign_seeds(network)
    if any(isinstance(member, nengo.Network) for member in needs):  # Nengo then assigns them again
        np.random.set_state(drawn)
    python_neurons: dict[int, str] = {}
    built: Operators | None = None
    # A pass over the members runs none of the user's code in earnest, so it can be repeated with what it has found out.
    while True:
        context = Context(_empty(network, dt, seeds, array_folder), frozen, is_single, python_neurons)
        if needs and frozen:
            parts = "".join(f"\n  {member}: {why}" for member, why in needs.items())
            raise refusal(network, f"only Nengo can run these, so they cannot be exported:{parts}")
        if needs:
            built = _build_with_nengo(context, network, model, built, needs)
        needs = _add_members(context, network, built.reasons if built else {})
        disturbed = disturbed_types(context, built is not None)
        if not needs and not disturbed:
            break
        python_neurons |= disturbed

    conversion = context.conversion
    for _, work in sorted(context.deferred, key=lambda each: places[each[0]]):
        work()
    context.deferred.clear()
    connections = [member for member in conversion.names if isinstance(member, nengo.Connection)]
    call_host_neurons(context, connections, merges=optimize and built is None)
    if built is not None:
        conversion.turns = Turns(built, connections, optimize)
        conversion.turns.add_to(context)
    conversion.document["noise_seed"] = default_noise_seed(network) if noise_seed is None else int(noise_seed)

    on_device = [member for member in places if member in conversion.names]
    members = [each for each in places if each in conversion.names or (built and each in built.reasons)]
    members = [each for each in members if each is not network]
    conversion.in_order = functools.partial(order_calls, members=members, optimize=optimize)
    conversion.observable = context.observable
    order_stream(context, members)
    guard_neuron_types(context, [member for member in on_device if has_neurons(member)])
    guard_probes(context, [member for member in on_device if isinstance(member, nengo.Probe)])
    guard_reset(context)
    _drop_unread_outputs(conversion, members)
    return conversion


def _empty(network: Any, dt: float, seeds: dict[Any, int], array_folder: str) -> Conversion:
    document: Json = {"description": str(network.label)} if network.label else {}
    document.update(dt=float(dt), seed=seeds[network], noise_seed=None, parameters={})
    document.update(nodes={}, ensembles={}, networks={}, connections=[], probes={})
    return Conversion(document, array_folder=array_folder, seeds=seeds)


def _build_with_nengo(
    context: Context, network: Any, model: Any, built: Operators | None, needs: dict[Any, str]
) -> Operators:
    whole = next((why for member, why in needs.items() if isinstance(member, nengo.Network)), None)
    if built is None:
        model = model if whole and model is not None else Model(context.dt, builder=getattr(model, "builder", None))
        built = Operators(network, model, context.conversion.seeds, functools.partial(is_native, context))
    if whole:
        built.build_whole(whole)
    else:
        built.build(needs)
    return built


def _drop_unread_outputs(conversion: Conversion, members: list[Any]) -> None:
    """A process that only takes its input in has an output by default, for which Nengo lets it return None."""
    sinks = [part for part in conversion.parts if part.role.startswith("output")]
    read = {end for each in members for end in ends_of(each)[:1]} if sinks else set()
    for part in sinks:
        if part.owner not in read:
            part.size_out = 0


def _add_members(context: Context, network: Any, left_out: dict[Any, str]) -> dict[Any, str]:
    """Gives those that only Nengo can build, with the reasons."""
    networks: dict[Any, None] = {}
    _add_network(context, context.top, network, networks, left_out)
    # A reference can only go inwards, so all connections and probes are listed at the top.
    connections = dict.fromkeys(each for inner in networks for each in inner.connections if each not in left_out)
    probes = dict.fromkeys(each for inner in networks for each in inner.probes if each not in left_out)
    for connection in connections:
        context.conversion.names[connection] = context.top.names.take(connection.label, "connection")
    names, needs = Names(), {}

    def add(member: Any, write: Callable[..., None], *more: Any) -> None:
        try:
            write(context, member, *more)
        except NeedsNengo as why:
            needs[member] = str(why)

    for connection in connections:
        add(connection, add_connection)
    for probe in probes:
        add(probe, add_probe, names.take(probe.label, "probe"))
    return needs


def _add_network(
    context: Context, place: Place, network: Any, networks: dict[Any, None], left_out: dict[Any, str]
) -> None:
    """Notes each network in `networks`. What was added to networks twice, as nengo.spa does, exists only once."""
    networks[network] = None
    for members, add in ((network.nodes, add_node), (network.ensembles, add_ensemble)):
        for member in members:
            if member not in context.conversion.names and member not in left_out:
                add(context, place, member)
    for inner in network.networks:
        if inner in networks:
            continue
        inside = place
        if place.prefix.count(".") < _DEEPEST_NETWORK:
            entry: Json = {}
            inside = Place(entry, place.add("networks", inner.label, type(inner).__name__, entry) + ".")
        _add_network(context, inside, inner, networks, left_out)
