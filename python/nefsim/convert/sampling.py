"""Draws and solves in Python what our builder cannot, with the random streams that Nengo would use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import nengo
import numpy as np
from nengo.dists import Distribution, ScatteredHypersphere, get_samples
from nengo.exceptions import BuildError
from nengo.utils.builder import default_n_eval_points

from .conversion import Array
from .kinds import has_neurons

_MOST_SCATTERED_DIMENSIONS = 27  # above, our builder's points match Nengo's only in their statistics


def draws_differently(values: Any, dimensions: int) -> bool:
    return (
        dimensions > _MOST_SCATTERED_DIMENSIONS
        and isinstance(values, ScatteredHypersphere)
        and values.method == "sct-approx"
    )


def draw(values: Any, count: int, dimensions: int | None, stream: np.random.RandomState) -> Array:
    return np.asarray(get_samples(values, count, dimensions, rng=stream), dtype=np.float64)


def draw_points(ensemble: Any, points: Any, stream: np.random.RandomState) -> Array:
    """In radii."""
    count = ensemble.n_eval_points
    if count is None:
        count = default_n_eval_points(ensemble.n_neurons, ensemble.dimensions)
    return draw(points, count, ensemble.dimensions, stream)


@dataclass
class Tuning:
    """An ensemble's draws, each made when it is first needed."""

    ensemble: Any
    seed: int

    @cached_property
    def _stream(self) -> np.random.RandomState:
        return np.random.RandomState(self.seed)

    @cached_property
    def unit_points(self) -> Array:
        return draw_points(self.ensemble, self.ensemble.eval_points, self._stream)

    @property
    def eval_points(self) -> Array:
        return self.unit_points * float(self.ensemble.radius)

    @cached_property
    def drawn(self) -> dict[str, Array]:
        """The ensemble's fields as arrays."""
        ensemble = self.ensemble
        drawn = {"eval_points": self.unit_points}
        if has_neurons(ensemble):
            drawn["encoders"] = draw(ensemble.encoders, ensemble.n_neurons, ensemble.dimensions, self._stream)
        for name in tuning_fields(ensemble):
            drawn[name] = draw(getattr(ensemble, name), ensemble.n_neurons, None, self._stream)
        return drawn

    @cached_property
    def encoders(self) -> Array:
        encoders = self.drawn["encoders"]
        if not self.ensemble.normalize_encoders:
            return encoders
        lengths: Array = np.linalg.norm(encoders, axis=1, keepdims=True)
        if not lengths.all():
            raise BuildError(f"{self.ensemble} has an encoder of length 0, which cannot be normalised")
        return encoders / lengths

    @cached_property
    def gain_bias(self) -> tuple[Array, Array]:
        drawn = self.drawn
        if "gain" in drawn:
            return drawn["gain"], drawn["bias"]
        gain, bias = self.ensemble.neuron_type.gain_bias(drawn["max_rates"], drawn["intercepts"])
        if not np.all(np.isfinite(gain) & (gain > 0)):
            raise BuildError(f"The intercepts and max_rates of {self.ensemble} give a gain that is not above 0")
        return gain, bias

    @property
    def scaled_encoders(self) -> Array:
        return self.encoders * (self.gain_bias[0] / float(self.ensemble.radius))[:, None]

    def solve(self, solver: Any, points: Array, targets: Array, stream: np.random.RandomState) -> tuple[Array, Any]:
        """The decoders, with a row for each neuron, and what the solver says about them."""
        if isinstance(solver, nengo.solvers.NoSolver):
            activities, targets = np.zeros((1, self.ensemble.n_neurons)), np.zeros((1, targets.shape[1]))
        else:
            projections = points @ (self.encoders.T / self.ensemble.radius)
            activities = self.ensemble.neuron_type.rates(projections, *self.gain_bias)
            if not np.any(activities):
                raise BuildError(
                    f"No neuron of {self.ensemble} fires at any evaluation point, so nothing can be decoded"
                )
        decoders, info = solver(activities, targets, rng=stream)
        return np.asarray(decoders, dtype=np.float64).reshape(self.ensemble.n_neurons, -1), info


def tuning_fields(ensemble: Any) -> tuple[str, str]:
    if (ensemble.gain is None) != (ensemble.bias is None):
        raise NotImplementedError(f"{ensemble} has only one of gain and bias: give both, or neither")
    return ("max_rates", "intercepts") if ensemble.gain is None else ("gain", "bias")


def targets_at(connection: Any, points: Array) -> Array:
    function, sliced = connection.function, points[:, connection.pre_slice]
    if isinstance(connection.solver, nengo.solvers.NoSolver):
        return np.zeros((1, connection.size_mid))
    if function is None:
        return sliced
    if isinstance(function, np.ndarray):
        return np.asarray(function, dtype=np.float64)
    targets = np.zeros((len(points), connection.size_mid))
    # As in Nengo, a function that changes its argument moves the connection's own points.
    for target, point in zip(targets, sliced.copy() if connection.eval_points is None else sliced, strict=True):
        result = function(point)
        if result is None:
            raise BuildError(f"The function of {connection} returned None at {point}, so it cannot be decoded")
        target[:] = np.hstack(result) if isinstance(result, tuple | list) else np.ravel(result)
    return targets


def is_drawn(values: Any) -> bool:
    return isinstance(values, Distribution)
