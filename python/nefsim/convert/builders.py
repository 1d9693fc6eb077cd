"""Finds the members whose registered build functions differ from Nengo's own. Only its builder can run those."""

import functools
import inspect
import itertools
import operator
from collections.abc import Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import nengo
import numpy as np
from nengo.builder import Builder, Model, Signal, connection, learning_rules, neurons, transforms

from ..functions.bytecode import Rebinding
from ..functions.findings import Findings, Retry
from ..functions.sandbox import Sandbox
from ..functions.stand_ins import Access, Opaque
from .kinds import has_neurons, home_of
from .members import processes_of, rules_of
from .places import place_of

# The registry may have been written over before nefsim was imported.
NENGOS = {
    nengo.Network: nengo.builder.network.build_network,
    nengo.Node: nengo.builder.node.build_node,
    nengo.Ensemble: nengo.builder.ensemble.build_ensemble,
    nengo.Probe: nengo.builder.probe.build_probe,
    nengo.Process: nengo.builder.processes.build_process,
    nengo.Connection: connection.build_connection,
    nengo.solvers.Solver: connection.build_solver,
    nengo.solvers.NoSolver: connection.build_no_solver,
    nengo.neurons.NeuronType: neurons.build_neurons,
    nengo.neurons.RatesToSpikesNeuronType: neurons.build_rates_to_spikes,
    nengo.Dense: transforms.build_dense,
    nengo.Sparse: transforms.build_sparse,
    nengo.Convolution: transforms.build_convolution,
    nengo.ConvolutionTranspose: transforms.build_convolution,
    nengo.transforms.NoTransform: transforms.build_no_transform,
    nengo.connection.LearningRule: learning_rules.build_learning_rule,
    nengo.PES: learning_rules.build_pes,
    nengo.RLS: learning_rules.build_rls,
    nengo.BCM: learning_rules.build_bcm,
    nengo.Oja: learning_rules.build_oja,
    nengo.Voja: learning_rules.build_voja,
}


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


def _first_in(table: dict[type, Any], kind: type) -> Any:
    return next((each for each in kind.__mro__ if each in table), None)


def _ways_to_call(names: list[str], *signatures: inspect.Signature) -> Iterator[tuple[list[Opaque], dict[str, Opaque]]]:
    """Each choice of the arguments, by position or by name, that all the signatures take."""
    for count in range(len(names) + 1):
        for chosen in itertools.product((False, True), repeat=len(names) - count):
            arguments = [Opaque(Access(name)) for name in names[:count]]
            keywords = {name: Opaque(Access(name)) for name in itertools.compress(names[count:], chosen)}
            with suppress(TypeError):
                for signature in signatures:
                    signature.bind(*arguments, **keywords)
                yield arguments, keywords


def _only_delegates(function: Any, base: type, registry: dict[type, Any]) -> bool:
    """Whether all it does is to call Nengo's function for `base`, once, with the arguments that it gets itself."""
    own, signature = NENGOS[base], inspect.signature(NENGOS[base])
    calls: list[list[Any]] = []

    def record(*arguments: Any, **keywords: Any) -> None:
        given = signature.bind(*arguments, **keywords).arguments
        defaults = {name: sandbox.admit(each.default, name) for name, each in signature.parameters.items()}
        calls.append(list((defaults | given).values()))

    def hands_on(copy: Any, arguments: list[Opaque], keywords: dict[str, Opaque]) -> bool:
        calls.clear()
        record(*arguments, **keywords)
        copy(*arguments, **keywords)
        return not sandbox.new_states() and len(calls) == 2 and all(map(operator.is_, *calls))

    key = object()  # it may look Nengo's function up as `Builder.builders[base]`
    builder = SimpleNamespace(builders={key: record} if registry.get(base) is own else {})
    sandbox = Sandbox(True, Rebinding(), Findings({}), [(own, record), (base, key), (Builder, builder)])
    try:
        copy = sandbox.admit(function, "function")
        ways = [
            *_ways_to_call(list(signature.parameters), signature, inspect.signature(function, follow_wrapped=False))
        ]
        return bool(ways) and all(hands_on(copy, *way) for way in ways)
    except (Exception, Retry):  # it has used one of its arguments, or something that could have side effects
        return False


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
        is_plain = (
            type(op) is neurons.SimNeurons and op.neurons is ensemble.neuron_type and ends == (current, output) * 2
        )
        state = {name: np.asarray(signal.initial_value).tolist() for name, signal in op.state.items()}
        return is_plain, state, op.state_extra

    try:
        return bool(made_by(function) == made_by(neurons.build_neurons)) and not hasattr(
            ensemble.neuron_type, "base_type"
        )
    except Exception:  # it needs more of the model, or has made other operators
        return False


def own_build_functions(members: list[Any], builder: Any) -> dict[Any, str]:
    """Each such member, with the reason. The first of `members` is the network."""
    if not _is_nengos(getattr(builder.build, "__func__", None)):
        return {members[0]: f"it is built by {builder.build!r}, and not by Nengo's own Builder"}
    registry = builder.builders

    @functools.cache
    def builds_as_nengo(kind: type) -> bool:
        function, base = registry[_first_in(registry, kind)], _first_in(NENGOS, kind)
        own = NENGOS.get(base)
        return _is_nengos(own) and (function is own or _only_delegates(function, base, registry))

    if all(map(builds_as_nengo, registry)):
        return {}
    found = {}
    for member in members:
        for kind in _built_classes(member):
            if (holder := _first_in(registry, kind)) is None or builds_as_nengo(kind):
                continue
            function = registry[holder]
            if not (issubclass(kind, nengo.neurons.NeuronType) and _only_steps(function, member)):
                name = getattr(function, "__name__", function)
                found[member] = f"the build function {name}{place_of(function)} is registered for {holder.__name__}"
    return found
