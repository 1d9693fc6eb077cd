"""Writes Nengo's neuron types, synapses, solvers, distributions, processes, transforms and rules as typed objects."""

import functools
import hashlib
import inspect
import json
from typing import Any

import nengo
import numpy as np

from .conversion import Conversion, Json
from .kinds import built_in_base

_LONGEST_LIST = 64  # larger arrays are kept apart
_LARGEST_UNSEEN_MATRIX = 8  # the same where nobody reads the document, since numbers are slow to write and read
_FIRST_VOLTAGE, _ZERO = nengo.dists.Uniform(0, 1), nengo.dists.Choice([0])
_INTEGRATOR = nengo.LinearFilter([1], [1, 0], method="euler")


class Foreign(Exception):
    """The object, or a part of it, is not one of the model format's types. The message is that part's type."""


@functools.cache
def _fields(base: type) -> list[tuple[str, Any]]:
    """The names that the model format shares with Nengo's constructor, and their defaults."""
    parameters = inspect.signature(base).parameters.values()
    fields = [(each.name, each.default) for each in parameters if each.name not in ("kwargs", "transpose")]
    is_process = issubclass(base, nengo.Process) and not issubclass(base, nengo.synapses.Synapse)
    return fields + [("seed", None)] * is_process


def _is_standard(synapse: Any, base: type) -> bool:
    """Whether `tau` says it all. Lowpass and Alpha also take the keywords of a LinearFilter."""
    if not synapse.analog or synapse.method != "zoh":
        return False
    if type(synapse) is base:
        return True
    tau = getattr(synapse, "tau", None)  # a subclass may set the coefficients as it likes
    usual = base(tau) if isinstance(tau, int | float) else None
    return usual is not None and np.array_equal(synapse.num, usual.num) and np.array_equal(synapse.den, usual.den)


def _written_as(thing: Any) -> type:
    """The type whose fields say all about the object. Raises Foreign."""
    base = built_in_base(thing)
    if base is None:
        raise Foreign(type(thing).__name__)
    if base in (nengo.Lowpass, nengo.Alpha) and not _is_standard(thing, base):
        base = nengo.LinearFilter
    elif base is nengo.processes.BrownNoise and not (thing.scale and thing.synapse == _INTEGRATOR):
        base = nengo.processes.FilteredNoise
    return base


class Objects:
    """Writes values into a conversion's document. Equal arrays and objects are stored once."""

    def __init__(self, conversion: Conversion) -> None:
        self._arrays = conversion.arrays
        self._parameters: Json = conversion.document["parameters"]
        self._array_folder = conversion.array_folder
        self._names: dict[str, str] = {}
        self._known: dict[int, tuple[Any, Any]] = {}  # by id, with the object so that the id stays its own
        self.processes: list[tuple[Any, Json, Json]] = []  # each with its replaced fields, and as it was written

    def array(self, values: Any) -> Any:
        array = np.asarray(values, dtype=np.float64, order="C")
        if array.size <= (_LARGEST_UNSEEN_MATRIX if array.ndim == 2 and not self._array_folder else _LONGEST_LIST):
            if not np.isfinite(array).all():
                raise nengo.exceptions.BuildError(f"The values {values} must be finite")
            return array.tolist()
        digest = hashlib.sha256(repr(array.shape).encode())
        digest.update(array.data)
        name = f"{self._array_folder}{digest.hexdigest()[:16]}.npy"
        self._arrays[name] = array
        return {"file": name}

    def add_tables(self, tables: dict[str, Any]) -> None:
        for name in tables.keys() - self._parameters.keys():
            self._parameters[name] = self.array(tables[name])

    def value(self, thing: Any) -> Any:
        """An array, or an object by the name of a parameter. Raises Foreign."""
        if thing is None:
            return None
        # Most connections have one of their own.
        if type(thing) is nengo.Lowpass and _written_as(thing) is nengo.Lowpass:
            return float(thing.tau)
        if id(thing) not in self._known:
            self._known[id(thing)] = thing, self._share(self._write(thing))
        return self._known[id(thing)][1]

    def is_native(self, thing: Any) -> bool:
        try:
            self.value(thing)
        except Foreign:
            return False
        return True

    def _share(self, written: Any) -> Any:
        if not isinstance(written, dict) or "type" not in written:
            return written
        if written["type"] == "Lowpass":
            return written["tau"]
        if len(written) == 1:
            return written["type"]
        text = json.dumps(written)
        if text not in self._names:
            self._names[text] = f"{written['type']}_{len(self._names) + 1}"
            self._parameters[self._names[text]] = written
        return self._names[text]

    def _write(self, thing: Any) -> Any:
        if thing is None or isinstance(thing, bool | str):
            return thing
        if isinstance(thing, dict):
            return {key: self._write(value) for key, value in thing.items()}
        if isinstance(thing, nengo.transforms.ChannelShape):
            return self.array(thing.shape)
        if isinstance(thing, int | float | tuple | list | np.ndarray | np.generic):
            return self.array(thing)
        return self.typed(thing)

    def typed(self, thing: Any, **replaced: Any) -> Json:
        """The object in full, with some of its fields replaced. Raises Foreign."""
        base = _written_as(thing)
        fields = _special_fields(base.__name__, thing) | replaced
        written = {"type": base.__name__}
        for name, default in _fields(base):
            value = fields[name] if name in fields else getattr(thing, name)
            is_plain = value is None or isinstance(value, int | float | str | nengo.params.FrozenObject)
            written[name] = self._write(value)  # even the default may have been patched
            if is_plain and type(default) is not tuple and value == default:
                del written[name]
        if isinstance(thing, nengo.Process):
            self.processes.append((thing, replaced, written))
        return written


def sparse_entries(transform: Any) -> tuple[Any, Any]:
    """The pairs of row and column, and their values or a distribution."""
    if isinstance(transform.init, nengo.transforms.SparseMatrix):
        return transform.init.indices, transform.init.data
    entries = transform.init.tocoo()
    return np.column_stack([entries.row, entries.col]), entries.data


def _neuron_fields(neuron_type: Any) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if hasattr(neuron_type, "min_voltage"):  # JSON has no infinity
        fields["min_voltage"] = max(neuron_type.min_voltage, float(np.finfo(np.float32).min))
    # A script may have edited the class's `state`.
    edited = {name: first for name, first in neuron_type.state.items() if _is_edited(name, first)}
    if edited:
        fields["initial_state"] = edited | (neuron_type.initial_state or {})
    return fields


def _is_edited(state: str, first: Any) -> bool:
    return built_in_base(first) is None or bool(first != (_FIRST_VOLTAGE if state == "voltage" else _ZERO))


def _special_fields(name: str, thing: Any) -> dict[str, Any]:
    """Those that are not simply attributes."""
    if name == "Sparse":
        indices, values = sparse_entries(thing)
        if len(indices) == 0:
            return {"indices": [[0, 0]], "init": 0}
        return {"indices": indices, "init": values[0] if np.shape(values) == (1,) else values}
    if isinstance(thing, nengo.neurons.NeuronType):
        return _neuron_fields(thing)
    if name == "Choice":
        weights = np.ones(len(thing.options)) if thing.weights is None else thing.weights
        if thing.options.ndim > 2 or not np.allclose(thing.p, weights / np.sum(weights), rtol=1e-12, atol=0):
            raise Foreign("Choice of matrices, or with a p of its own")
    if (name == "CosineSimilarity" and thing.m != 1) or (name == "ConvolutionTranspose" and thing.groups != 1):
        raise Foreign(type(thing).__name__)
    if name == "Piecewise":
        if any(callable(value) for value in thing.data.values()):
            raise Foreign("Piecewise with functions")
        return {"data": np.array([[time, *np.ravel(thing.data[time])] for time in sorted(thing.data)], dtype=float)}
    return {}
