"""What Nengo's builder would be asked to build, and in which order."""

from collections.abc import Iterator
from typing import Any

import nengo
import numpy as np
from nengo.builder import Builder, Model, Signal
from nengo.builder.neurons import SimNeurons, build_neurons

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


def _only_steps(function: Any, ensemble: Any) -> bool:
    """Whether a neuron type's build function does just what Nengo's does, as those for older Nengos often do."""

    def made_by(build: Any) -> Any:
        model, count = Model(), ensemble.n_neurons
        model.seeds[ensemble] = 0
        current, output = Signal(shape=count), Signal(shape=count)
        model.sig[ensemble.neurons].update({"in": current, "out": output})
        build(model, ensemble.neuron_type, ensemble.neurons)
        _, op = model.operators
        ends = op.J, op.output, model.sig[ensemble.neurons]["in"], model.sig[ensemble.neurons]["out"]
        is_plain = type(op) is SimNeurons and op.neurons is ensemble.neuron_type and ends == (current, output) * 2
        state = {name: np.asarray(signal.initial_value).tolist() for name, signal in op.state.items()}
        return is_plain, state, op.state_extra

    try:
        return bool(made_by(function) == made_by(build_neurons)) and not hasattr(ensemble.neuron_type, "base_type")
    except Exception:  # it needs more of the model, or has made other operators
        return False


def refuse_build_functions(members: list[Any], builder: Any = Builder) -> None:
    """They add operators to Nengo's model, which nefsim does not have."""
    if not _is_nengos(getattr(builder.build, "__func__", None)):
        raise refusal(members[0], f"it would be built by {builder.build!r}, and not by Nengo's own Builder")
    functions = builder.builders

    def registered(classes: tuple[type, ...]) -> type | None:
        return next((each for each in classes if each in functions), None)

    def is_foreign(kind: type) -> bool:
        """One of Nengo's functions may be registered again for a subclass of the type that it builds."""
        is_in_place = kind.__module__.startswith("nengo.") or functions[kind] is functions.get(
            registered(kind.__mro__[1:])
        )
        return not (is_in_place and _is_nengos(functions[kind]))

    foreign = set(filter(is_foreign, functions))
    for member in members if foreign else ():
        for kind in _built_classes(member):
            if (holder := registered(kind.__mro__)) is None or holder not in foreign:
                continue
            function = functions[holder]
            if not (issubclass(kind, nengo.neurons.NeuronType) and _only_steps(function, member)):
                name = getattr(function, "__name__", function)
                why = f"the build function {name} is registered for {holder.__name__}, and only Nengo can run it"
                raise refusal(member, why)
