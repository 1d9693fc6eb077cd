"""Writes Nengo's neuron types, synapses, solvers, distributions, processes, transforms and rules as typed objects."""

import functools
import hashlib
import inspect
import json
from typing import Any

import nengo
import numpy as np
from nengo.builder import Builder
from nengo.utils import least_squares_solvers

from .conversion import Conversion, Json

_LONGEST_LIST = 64  # larger arrays are kept apart
_TYPES = {
    nengo.neurons: "LIF LIFRate AdaptiveLIF AdaptiveLIFRate RectifiedLinear SpikingRectifiedLinear Sigmoid Tanh "
    "Izhikevich RegularSpiking StochasticSpiking PoissonSpiking Direct",
    nengo.synapses: "Lowpass Alpha LinearFilter Triangle",
    nengo.solvers: "LstsqL2 LstsqL2nz Lstsq LstsqNoise LstsqMultNoise LstsqL1 LstsqDrop Nnls NnlsL2 NnlsL2nz NoSolver",
    least_squares_solvers: "Cholesky",
    nengo.dists: "Uniform Gaussian Exponential Choice Samples PDF UniformHypersphere QuasirandomSequence "
    "ScatteredHypersphere SqrtBeta SubvectorLength CosineSimilarity",
    nengo.processes: "WhiteNoise FilteredNoise BrownNoise WhiteSignal PresentInput Piecewise",
    nengo.transforms: "Dense Sparse Convolution ConvolutionTranspose NoTransform",
    nengo.learning_rules: "PES RLS BCM Oja Voja",
}
_BUILT_IN = {getattr(module, name) for module, names in _TYPES.items() for name in names.split()}
_BEHAVIOUR = {"sample", "__call__", "compositional", "make_step", "make_state", "get_rng", "modifies"}
_BEHAVIOUR |= {"step", "step_math", "rates", "current", "gain_bias", "state"}


class Foreign(Exception):
    """The object, or a part of it, is not one of the model format's types. The message is that part's type."""


@functools.cache
def _built_in_base(kind: type) -> type | None:
    """A subclass counts as Nengo's type if it changes nothing that the type does."""
    for base in kind.__mro__:
        if base in _BUILT_IN:
            return base
        if _BEHAVIOUR & vars(base).keys() or base in Builder.builders:
            break
    return None


@functools.cache
def _fields(base: type) -> list[tuple[str, Any]]:
    """The names that the model format shares with Nengo's constructor, and their defaults."""
    parameters = inspect.signature(base).parameters.values()
    fields = [(each.name, each.default) for each in parameters if each.name not in ("kwargs", "transpose")]
    is_process = issubclass(base, nengo.Process) and not issubclass(base, nengo.synapses.Synapse)
    return fields + [("seed", None)] * is_process


def _is_standard(synapse: Any) -> bool:
    """Whether `tau` says it all. Nengo's Lowpass and Alpha also take the keywords of a LinearFilter."""
    return bool(synapse.analog and synapse.method == "zoh")


def type_name(thing: Any) -> str | None:
    base = _built_in_base(thing.__class__)
    return base.__name__ if base else None


class Objects:
    """Writes values into a conversion's document. Equal arrays and objects are stored once."""

    def __init__(self, conversion: Conversion, array_folder: str) -> None:
        self._arrays = conversion.arrays
        self._parameters: Json = conversion.document["parameters"]
        self._array_folder = array_folder
        self._names: dict[str, str] = {}
        self._known: dict[int, tuple[Any, Any]] = {}  # by id, with the object so that the id stays its own

    def array(self, values: Any) -> Any:
        array = np.asarray(values, dtype=np.float64, order="C")
        if array.size <= _LONGEST_LIST:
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
        if type(thing) is nengo.Lowpass and _is_standard(thing):  # most connections have one of their own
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
        base = _built_in_base(thing.__class__)
        if base is None:
            raise Foreign(type(thing).__name__)
        if base in (nengo.Lowpass, nengo.Alpha) and not _is_standard(thing):
            base = nengo.LinearFilter
        fields = _special_fields(base.__name__, thing) | replaced
        written = {"type": base.__name__}
        for name, default in _fields(base):
            value = fields[name] if name in fields else getattr(thing, name)
            is_plain = value is None or isinstance(value, int | float | str | nengo.params.FrozenObject)
            if not (is_plain and type(default) is not tuple and value == default):
                written[name] = self._write(value)
        return written


def sparse_entries(transform: Any) -> tuple[Any, Any]:
    """The pairs of row and column, and their values or a distribution."""
    if isinstance(transform.init, nengo.transforms.SparseMatrix):
        return transform.init.indices, transform.init.data
    entries = transform.init.tocoo()
    return np.column_stack([entries.row, entries.col]), entries.data


def _special_fields(name: str, thing: Any) -> dict[str, Any]:
    """Those that are not simply attributes."""
    if name == "Sparse":
        indices, values = sparse_entries(thing)
        if len(indices) == 0:
            return {"indices": [[0, 0]], "init": 0}
        return {"indices": indices, "init": values[0] if np.shape(values) == (1,) else values}
    if name in ("LIF", "AdaptiveLIF"):  # JSON has no infinity
        return {"min_voltage": max(thing.min_voltage, float(np.finfo(np.float32).min))}
    if name == "Choice" and thing.options.ndim > 2:
        raise Foreign("Choice of matrices")
    if name == "Piecewise":
        if any(callable(value) for value in thing.data.values()):
            raise Foreign("Piecewise with functions")
        return {"data": np.array([[time, *np.ravel(thing.data[time])] for time in sorted(thing.data)], dtype=float)}
    return {}
