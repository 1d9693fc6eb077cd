"""Neurons whose step Python computes. Their ensemble only forms currents, and a second one relays the activities."""

import graphlib
import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import nengo
import numpy as np
from nengo.builder.neurons import SimNeurons
from nengo.utils.numpy import is_array_like

from .context import Context, refusal, restored
from .conversion import Array, Json, Step
from .members import member_of

_RELAY_TYPE = "Relay"


def stages_of(neuron_type: Any) -> list[Any]:
    """Each takes the output of the one before."""
    is_wrapper = isinstance(neuron_type, nengo.neurons.RatesToSpikesNeuronType)
    return [*(stages_of(neuron_type.base_type) if is_wrapper else ()), neuron_type]


def first_state(neuron_type: Any, count: int, seed: int) -> dict[str, Any]:
    state: dict[str, Any] = neuron_type.make_state(count, rng=np.random.RandomState(seed + 1), dtype=np.float64)
    for name, first in state.items():
        if name in ("in", "out", "bias") or not (is_array_like(first) or isinstance(first, np.random.RandomState)):
            raise refusal(neuron_type, f"its state {name!r} has a name that is taken, or is no array or RandomState")
    return state


def write_gain_bias(context: Context, ensemble: Any, entry: Json) -> None:
    gain, bias = context.tuning(ensemble).gain_bias
    for unused in ("max_rates", "intercepts"):
        entry.pop(unused, None)
    entry.update(gain=context.objects.array(gain), bias=context.objects.array(bias))


def add_host_neurons(context: Context, ensemble: Any, entry: Json, reason: str) -> None:
    """`call_host_neurons` joins the two ensembles."""
    name, states = context.conversion.names[ensemble], context.first_states.setdefault(ensemble, [])

    def build() -> None:
        write_gain_bias(context, ensemble, entry)
        states.extend(
            first_state(stage, entry["n_neurons"], entry["seed"]) for stage in stages_of(ensemble.neuron_type)
        )

    context.conversion.document.setdefault("types", {})[_RELAY_TYPE] = {"kind": "neuron", "output": "J", "rate": "1"}
    context.defer(ensemble, build)
    context.own_rates.add(ensemble)
    context.neuron_reasons[ensemble] = reason
    entry["neuron_type"] = _RELAY_TYPE
    relay = {key: entry[key] for key in ("n_neurons", "dimensions", "neuron_type")}
    relay.update(gain=1, bias=0, n_eval_points=2)
    context.activities[ensemble] = context.top.add("ensembles", f"{name} activities", "ensemble", relay)


def state_node(context: Context, ensemble: Any, attr: str) -> str:
    """A node that shows one of their states."""
    if (ensemble.neurons, attr) not in context.moved:
        node = context.add_node(f"{context.conversion.names[ensemble]} {attr}", {"size_in": int(ensemble.n_neurons)})
        context.moved[ensemble.neurons, attr] = node, "output"
    return context.moved[ensemble.neurons, attr][0]


def _depths(ensembles: Collection[Any], connections: Iterable[Any]) -> dict[Any, Any]:
    """For each, how many of `ensembles` it waits for within a step, one after another."""
    sources: dict[Any, list[Any]] = {ensemble: [] for ensemble in ensembles}
    for each in connections:
        if each.synapse is None:
            sources.setdefault(member_of(each.post_obj), []).append(member_of(each.pre_obj))
    depths: dict[Any, Any] = {}
    try:
        for member in graphlib.TopologicalSorter(sources).static_order():
            depths[member] = max((depths[each] + (each in ensembles) for each in sources.get(member, ())), default=0)
    except graphlib.CycleError:  # through the slices of a node, perhaps
        return {ensemble: ensemble for ensemble in ensembles}
    return depths


def call_host_neurons(context: Context, connections: Iterable[Any], merges: bool) -> None:
    """With `merges`, equal types get one call for all their neurons, as from Nengo's optimizer."""
    depths = _depths(context.activities, connections) if context.activities else {}
    groups = defaultdict(list)
    for ensemble in context.activities:
        shapes = {np.shape(each) for state in context.first_states[ensemble] for each in state.values()}
        can_merge = merges and shapes <= {(ensemble.n_neurons,)}
        groups[(ensemble.neuron_type, depths[ensemble]) if can_merge else ensemble].append(ensemble)
    for group in groups.values():
        _add_call(context, group)


def _add_call(context: Context, group: list[Any]) -> None:
    neuron_type, dt, names = group[0].neuron_type, context.dt, context.conversion.names
    stages, firsts = stages_of(neuron_type), [context.first_states[each] for each in group]
    starts = [0, *itertools.accumulate(int(each.n_neurons) for each in group)]
    count, host_arrays = starts[-1], context.conversion.host_arrays
    probed = [attr for attr in neuron_type.probeable if any((each.neurons, attr) in context.moved for each in group)]

    states: list[dict[str, Any]] = [{} for _ in stages]
    outputs = [np.zeros(count) for _ in stages]

    def restarted(stage: int, key: str) -> Any:
        """As in Nengo, a reset does not take a neuron's own random stream back."""
        parts = [first[stage][key] for first in firsts]
        if isinstance(parts[0], np.random.RandomState):
            return parts[0]
        return restored(states[stage].get(key), np.concatenate(parts) if len(parts) > 1 else parts[0])

    def start(stream: np.random.RandomState) -> Step:
        for stage, first_of_stage in enumerate(firsts[0]):
            states[stage] = {key: restarted(stage, key) for key in first_of_stage}
            outputs[stage].fill(0)
        shown = {"rate_out": outputs[0]} | {key: value for state in states for key, value in state.items()}
        for ensemble, (first, end) in zip(group, itertools.pairwise(starts), strict=True):
            for key, array in (shown | {"out": outputs[-1]}).items():
                if isinstance(array, np.ndarray):
                    host_arrays[ensemble.neurons, key] = array[first:end] if len(group) > 1 else array

        def step(t: float, current: Array) -> Array:
            for stage, output, state in zip(stages, outputs, states, strict=True):
                stage.step(dt, current, output, **state)
                current = output
            return np.concatenate([current, *(shown[attr] for attr in probed)]) if probed else current

        return step

    node = {"size_in": count, "size_out": count * (1 + len(probed))}
    host = context.add_node(f"{names[group[0]]} neurons", node)
    role = f"neuron type, {type(neuron_type).__name__},"
    part = context.part(host, node, group[0], SimNeurons, role, start, context.neuron_reasons[group[0]])
    part.source = neuron_type.step
    for ensemble, (first, end) in zip(group, itertools.pairwise(starts), strict=True):
        context.link(f"{names[ensemble]}.neurons", f"{host}[{first}:{end}]")
        context.link(f"{host}[{first}:{end}]", f"{context.activities[ensemble]}.neurons")
        for position, attr in enumerate(probed, 1):
            if moved := context.moved.get((ensemble.neurons, attr)):
                context.link(f"{host}[{position * count + first}:{position * count + end}]", moved[0])
