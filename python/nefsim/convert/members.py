"""What Nengo's builder would be asked to build, and in which order."""

from collections.abc import Iterator
from typing import Any

import nengo
from nengo.builder import Builder

from .context import refusal, rules_of
from .kinds import has_neurons, home_of


def build_order(network: Any) -> Iterator[Any]:
    """A member that was added twice comes twice."""
    yield from (network, *network.ensembles, *network.nodes)
    for inner in network.networks:
        yield from build_order(inner)
    yield from (*network.connections, *network.probes)


def processes_of(member: Any) -> list[Any]:
    """Synapses are processes too. The member's own comes before those of its learning rules."""
    if isinstance(member, nengo.Node):
        found = [member.output]
    elif isinstance(member, nengo.Ensemble):
        found = [member.noise]
    else:
        found = [member.synapse] if isinstance(member, nengo.Connection | nengo.Probe) else []
    for rule in rules_of(member) if isinstance(member, nengo.Connection) else ():
        found += [getattr(rule, name, None) for name in ("pre_synapse", "post_synapse", "theta_synapse")]
    return [each for each in found if isinstance(each, nengo.Process)]


def _built_classes(member: Any) -> Iterator[type]:
    yield from map(type, (member, *processes_of(member)))
    if has_neurons(member):
        yield type(member.neuron_type)
    elif isinstance(member, nengo.Connection):
        yield type(member.transform)
        if has_neurons(member.pre_obj):
            yield type(member.solver)
        for rule in rules_of(member):
            yield from (type(rule), nengo.connection.LearningRule)
    elif isinstance(member, nengo.Probe) and member.attr == "decoded_output":  # Nengo makes it a connection
        yield from (nengo.Connection, nengo.transforms.NoTransform)
        if has_neurons(member.obj):
            yield type(member.solver)


def _is_nengos(function: Any) -> bool:
    return home_of(function).rpartition(".")[0] == "nengo.builder"


def refuse_build_functions(members: list[Any], builder: Any = Builder) -> None:
    """They add operators to Nengo's model, which nefsim does not have."""
    if not _is_nengos(getattr(builder.build, "__func__", None)):
        raise refusal(members[0], f"it would be built by {builder.build!r}, and not by Nengo's own Builder")
    functions = builder.builders
    if all(map(_is_nengos, functions.values())):
        return
    for member in members:
        for kind in _built_classes(member):
            registered = next((each for each in kind.__mro__ if each in functions), None)
            if registered is not None and not _is_nengos(function := functions[registered]):
                name = getattr(function, "__name__", function)
                why = f"the build function {name} is registered for {registered.__name__}"
                raise refusal(member, f"its type {kind.__name__} is not built as in Nengo: {why}, and cannot run here")
