"""`Simulator.data`: samples of probes, and what was built for ensembles and connections."""

from collections.abc import Iterator, Mapping
from typing import Any

import nengo
import numpy as np
from nengo.builder.connection import BuiltConnection
from nengo.builder.ensemble import BuiltEnsemble
from numpy.typing import NDArray

from .convert.kinds import is_direct, type_name
from .convert.sampling import Tuning
from .execution import Execution

_TELLING_SOLVERS = ("Lstsq", "LstsqDrop", "Nnls", "NnlsL2", "NnlsL2nz")  # their solver_info has more than the errors


class Rows:
    """An array that grows at its end. Arrays that it gave out earlier never change."""

    def __init__(self, first: NDArray[np.float64]) -> None:
        self._room = first.astype(nengo.rc.float_dtype, copy=False)
        self._show(len(first))

    def _show(self, count: int) -> None:
        self.all = self._room[:count]
        self.all.setflags(write=False)

    def append(self, rows: NDArray[np.float64]) -> None:
        if len(rows) == 0:
            return
        count, end = len(self.all), len(self.all) + len(rows)
        if end > len(self._room):
            self._room = np.empty((max(end, 2 * count), *rows.shape[1:]), self._room.dtype)
            self._room[:count] = self.all
        self._room[count:end] = rows
        self._show(end)


class SimulationData(Mapping[Any, Any]):
    """Fetches each value from the library when it is first asked for."""

    def __init__(self, execution: Execution) -> None:
        self._conversion = conversion = execution.conversion
        self._execution, self._network, self._is_following = execution, execution.network, False
        self._turns = conversion.turns
        self.probes = [each for each in conversion.names if isinstance(each, nengo.Probe)]
        self.probes += self._turns.model.probes if self._turns else []
        self._keys = dict.fromkeys([*conversion.seeds, *(self._turns.model.params if self._turns else ())])
        self._rows: dict[nengo.Probe, Rows] = {}
        self._built: dict[Any, Any] = {}

    @property
    def raw(self) -> "SimulationData":
        """Nengo has lists of samples there. Ours are arrays already."""
        return self

    def reset(self) -> None:
        """Nengo's empties a cache."""
        self._built.clear()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __getitem__(self, key: Any) -> Any:
        if key not in self:
            raise KeyError(key)
        if isinstance(key, nengo.Probe):
            rows = self._samples(key)
            return rows if len(rows) else rows.reshape(0)  # as in Nengo
        if key not in self._built:
            self._built[key] = self._build(key)
        return self._built[key]

    def follow(self) -> None:
        """Starts afresh, with the samples of a new run."""
        self._is_following, self._rows = True, {}

    def let_go(self) -> None:
        """Takes what the run still holds, so that it can be freed."""
        self.all_samples()
        self._is_following = False

    def all_samples(self) -> dict[nengo.Probe, NDArray[Any]]:
        return {probe: self._samples(probe) for probe in self.probes}

    def sample_shape(self, probe: nengo.Probe) -> tuple[int, ...]:
        return self._samples(probe).shape[1:]

    def replace_samples(self, samples: dict[nengo.Probe, NDArray[Any]]) -> None:
        self.all_samples()
        self._rows = {probe: Rows(rows) for probe, rows in samples.items()}

    def _samples(self, probe: nengo.Probe) -> NDArray[Any]:
        if self._is_following:
            run, name = self._execution.run, self._conversion.names.get(probe)
            new = (
                self._turns.take_samples(probe, run.steps) if self._turns and not name else run.take_samples(str(name))
            )
            if probe in self._rows:
                self._rows[probe].append(new)
            else:
                self._rows[probe] = Rows(new)
        return self._rows[probe].all

    def _build(self, key: Any) -> Any:
        if self._turns and key not in self._conversion.names:
            return self._turns.model.params.get(key)
        if isinstance(key, nengo.Ensemble):
            return _in_nengos_floats(self._ensemble(key))
        return _in_nengos_floats(self._connection(key)) if isinstance(key, nengo.Connection) else None

    def _ensemble(self, ensemble: nengo.Ensemble) -> BuiltEnsemble:
        conversion = self._conversion
        if is_direct(ensemble):
            tuning = conversion.tunings.get(ensemble) or Tuning(ensemble, conversion.seeds[ensemble])
            identity = np.identity(ensemble.dimensions)
            arrays = tuning.drawn | {"eval_points": tuning.eval_points, "encoders": identity}
            return BuiltEnsemble(**dict.fromkeys(BuiltEnsemble._fields) | arrays | {"scaled_encoders": identity})
        if ensemble in conversion.tunings:
            arrays = _drawn_in_python(conversion.tunings[ensemble])
        else:
            arrays = self._network.ensemble(conversion.names[ensemble])
        if ensemble.gain is not None:
            arrays["max_rates"], arrays["intercepts"] = ensemble.neuron_type.max_rates_intercepts(
                arrays["gain"], arrays["bias"]
            )
        scaled = arrays["encoders"] * (arrays["gain"] / ensemble.radius)[:, np.newaxis]
        return BuiltEnsemble(scaled_encoders=scaled, **arrays)

    def _connection(self, connection: nengo.Connection) -> BuiltConnection:
        conversion = self._conversion
        arrays = self._network.connection(conversion.names[connection])
        weights = conversion.weights.get(connection, arrays.get("weights"))
        if "indices" in arrays:
            shape = (connection.size_out, connection.size_mid)
            weights = nengo.transforms.SparseMatrix(arrays["indices"].astype(int), weights, shape)
        info = conversion.solver_info.get(connection)
        points = conversion.eval_points.get(connection, arrays.get("eval_points"))
        if isinstance(connection.solver, nengo.solvers.NoSolver) and points is not None:
            points, info = None, info or {}
        elif info is None and "decoders" in arrays:
            info = self._solver_info(connection.solver, arrays["activities"], arrays["targets"], arrays["decoders"])
        return BuiltConnection(points, info, weights, connection.transform)

    def _solver_info(self, solver: Any, activities: Any, targets: Any, decoders: Any) -> dict[str, Any]:
        """The library keeps only the decoders, so a solver that has more to tell is asked again."""
        is_telling = type_name(solver) in _TELLING_SOLVERS
        info = solver(activities, targets, rng=np.random.RandomState(0))[1] if is_telling else {}
        errors = activities @ decoders.T - targets
        return info | {"rmses": np.sqrt(np.mean(errors**2, axis=0)), "time": self._execution.build_seconds}


def _in_nengos_floats(built: Any) -> Any:
    kind = nengo.rc.float_dtype
    return built._make(each.astype(kind, copy=False) if isinstance(each, np.ndarray) else each for each in built)


def _drawn_in_python(tuning: Tuning) -> dict[str, Any]:
    gain, bias = tuning.gain_bias
    return tuning.drawn | {"eval_points": tuning.eval_points, "encoders": tuning.encoders, "gain": gain, "bias": bias}
