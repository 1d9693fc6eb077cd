"""Where the values are that Nengo has in each of a member's signals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import nengo
import numpy as np

from .convert import Conversion
from .convert.conversion import Array, Json
from .convert.host_neurons import first_state, stages_of
from .convert.kinds import has_neurons, is_direct, type_name
from .convert.members import member_of, rules_of


@dataclass(eq=False)
class Kind:
    thing: Any
    key: str
    first: Any  # its values at time 0
    source: str | None = None  # the path for reading it, unless only Python changes it
    target: str | None = None  # the path for writing it
    on_device: Callable[[Array], Array] = np.asarray
    probe: Json | None = None  # that makes `source` exist
    is_lasting: bool = False  # Nengo has it read-only, and leaves it alone at a reset
    is_overwritten: bool = False  # before anything reads it in the next step
    host_key: tuple[Any, str] | None = None  # if it is among the conversion's `host_arrays`

    @property
    def probe_name(self) -> str:
        return f"signal#{id(self.thing)} {self.key}"


def keys_of(conversion: Conversion, thing: Any) -> list[str]:
    own = [key for owner, key in conversion.host_arrays if owner == thing] if isinstance(thing, nengo.Process) else []
    if member_of(thing) not in conversion.names:
        return own
    if isinstance(thing, nengo.ensemble.Neurons):
        states = [each for each in thing.probeable if each not in ("input", "output")]
        return ["in", "out"] if is_direct(thing.ensemble) else ["in", "out", "bias", *states]
    if isinstance(thing, nengo.connection.LearningRule):
        return [*thing.probeable, *["in"] * ("error" in thing.probeable)]
    if isinstance(thing, nengo.Connection):
        return ["in", "out", "weights", "weighted"]
    return (
        ["in"] if isinstance(thing, nengo.Probe) else ["in", "out", *["encoders"] * isinstance(thing, nengo.Ensemble)]
    )


def _observed(
    conversion: Conversion, thing: Any, key: str, probe: str | Json, shape: Any, is_overwritten: bool = True
) -> Kind:
    """`probe` is an entry, or an attribute that a probe can have."""
    if isinstance(probe, str):
        found = conversion.observable(thing, probe)
        if found is None:
            raise nengo.exceptions.SimulationError(f"nefsim does not have {key} of {thing}")
        probe = {"target": found[0], "attr": found[1]}
    kind = Kind(thing, key, np.zeros(shape), probe=probe, is_overwritten=is_overwritten)
    kind.source = f"probes/{kind.probe_name}"
    return kind


def _of_node(conversion: Conversion, node: Any, key: str) -> Kind | tuple[Any, str] | None:
    name, size = conversion.names[node], node.size_in if key == "in" else node.size_out
    if size == 0:
        return None
    if key == "out" and isinstance(node.output, np.ndarray):
        return Kind(node, key, np.ravel(node.output).astype(float), target=f"nodes/{name}")
    if key == "out" or node in conversion.monitors:
        return _observed(conversion, node, key, "output", size)
    if node.output is None:
        return node, "out"
    if not any(part.name == name for part in conversion.parts):
        raise nengo.exceptions.SimulationError(f"nefsim does not have the input of {node}")
    return _observed(conversion, node, key, {"gathered": name}, size)


def _of_ensemble(conversion: Conversion, data: Any, ensemble: Any, key: str) -> Kind | tuple[Any, str]:
    if key == "out":
        return ensemble.neurons, key
    if key == "in":
        return _observed(conversion, ensemble, key, "input", ensemble.dimensions)
    path = f"ensembles/{conversion.names[ensemble]}" if has_neurons(ensemble) else None
    into = [each for each in conversion.names if isinstance(each, nengo.Connection) and each.post_obj is ensemble]
    learns = any(rule.modifies == "encoders" for each in into for rule in rules_of(each))
    return Kind(ensemble, key, data[ensemble].scaled_encoders, path if learns else None, path, is_lasting=not learns)


def _of_neurons(conversion: Conversion, data: Any, neurons: Any, key: str) -> Kind | tuple[Any, str]:
    ensemble = neurons.ensemble
    name, count = conversion.names[ensemble], ensemble.n_neurons
    if is_direct(ensemble):
        return (
            (neurons, "out")
            if key == "in"
            else _observed(conversion, ensemble, key, "decoded_output", ensemble.dimensions)
        )
    if (neurons, key) in conversion.host_arrays:
        return Kind(neurons, key, np.zeros_like(conversion.host_arrays[neurons, key]), host_key=(neurons, key))
    if key in ("in", "out", "rate_out"):
        attr = {"in": "input", "out": "output"}.get(key, key)
        return _observed(
            conversion, neurons, key, attr, count, key == "in" or type_name(ensemble.neuron_type) is not None
        )
    if key == "bias":
        bias = data[ensemble].bias
        return Kind(neurons, key, bias, None, f"currents/{name}", lambda new: new - bias, is_lasting=True)
    states = [first_state(stage, count, conversion.seeds[ensemble]) for stage in stages_of(ensemble.neuron_type)]
    first, path = next(state[key] for state in states if key in state), f"states/{name}/{key}"
    return Kind(neurons, key, first, path, path, probe={"target": f"{name}.neurons", "attr": key})


def _of_connection(conversion: Conversion, data: Any, connection: Any, key: str) -> Kind | tuple[Any, str] | None:
    post = connection.post_obj
    is_full = has_neurons(connection.pre_obj) and has_neurons(post) and connection.solver.weights
    if key in ("in", "out"):
        return (connection.pre_obj, "out") if key == "in" else (post.neurons if is_full else post, "in")
    if key == "weighted":
        size = post.n_neurons if is_full else connection.size_out
        return _observed(conversion, connection, key, "output", size, connection.synapse is None)
    weights, path = data[connection].weights, f"connections/{conversion.names[connection]}"
    if weights is None:
        return None
    if any(rule.modifies != "encoders" for rule in rules_of(connection)):
        return Kind(connection, key, weights, path, path)
    if type_name(connection.transform) not in ("Dense", "NoTransform") or connection in conversion.whole_weights:
        return Kind(connection, key, weights, is_lasting=True)

    def as_matrix(new: Array) -> Array:
        return new if new.ndim == 2 else new * np.eye(connection.size_out)

    return Kind(connection, key, weights, None, path, as_matrix, is_lasting=True)


def _of_rule(conversion: Conversion, data: Any, rule: Any, key: str) -> Kind | tuple[Any, str]:
    connection = rule.connection
    if key in ("in", "scaled_encoders"):
        return (rule, "error") if key == "in" else (connection.post_obj, "encoders")
    changed = data[connection.post_obj].encoders if rule.modifies == "encoders" else data[connection].weights
    rows, columns = changed.shape
    shapes = {"error": rule.size_in, "delta": changed.shape, "inv_gamma": (columns, columns)}
    shape = shapes.get(key, rows if key in ("post_filtered", "theta") else columns)
    return _observed(conversion, rule, key, key, shape, key == "error")


def kind_of(conversion: Conversion, data: Any, thing: Any, key: str) -> Kind | tuple[Any, str] | None:
    """A pair names another signal that is the same. None is for what Nengo has no signal for."""
    if isinstance(thing, nengo.Process):
        return Kind(thing, key, np.zeros_like(conversion.host_arrays[thing, key]), host_key=(thing, key))
    if isinstance(thing, nengo.Node):
        return _of_node(conversion, thing, key)
    if isinstance(thing, nengo.Probe):
        entry = dict(conversion.document["probes"][conversion.names[thing]])
        entry.pop("sample_every", None)
        return _observed(conversion, thing, key, entry, data.sample_shape(thing))
    kinds = {nengo.Ensemble: _of_ensemble, nengo.ensemble.Neurons: _of_neurons, nengo.Connection: _of_connection}
    find = next((each for kind, each in kinds.items() if isinstance(thing, kind)), _of_rule)
    return find(conversion, data, thing, key)
