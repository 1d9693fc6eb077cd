"""Says how a connection from an ensemble finds its decoders, and leaves to our builder all that it can do."""

from typing import Any

import nengo
import numpy as np

from ..functions import Signature
from .context import Context, NeedsNengo, refusal
from .conversion import Array, Json
from .ensembles import inverse_gain
from .kinds import has_neurons, type_name
from .members import rules_of
from .sampling import draw_points, draws_differently, is_drawn, targets_at
from .transforms import draws_in_python, write_transform


def needs_python(context: Context, solver: Any, ensemble: Any) -> bool:
    return not context.objects.is_native(solver) or (ensemble in context.own_rates and type_name(solver) != "NoSolver")


def given_decoders(context: Context, decoders: Array, weights: bool = False) -> Json:
    return {"type": "NoSolver", "values": context.objects.array(decoders), "weights": weights}


def _draws(solver: Any) -> bool:
    if type_name(solver) == "LstsqDrop":
        return _draws(solver.solver1) or _draws(solver.solver2)
    return type_name(solver) in ("LstsqNoise", "LstsqMultNoise")


def _solver_shares_stream(connection: Any) -> bool:
    """Whether it draws from the same stream as the connection's points or transform."""
    others = connection.eval_points, getattr(connection.transform, "init", None)
    return _draws(connection.solver) and any(map(is_drawn, others))


def _expression(context: Context, connection: Any) -> str | None:
    if type_name(connection.solver) == "NoSolver":
        return f"zeros({connection.size_mid})"
    # It is called only during the build, so what it reads now is all that counts.
    signature = Signature(False, connection.size_in, connection.size_mid)
    found = context.translator.translate(connection.function, signature, trusted=True)
    context.objects.add_tables(found.tables)
    return found.text


def write_decoding(context: Context, connection: Any, entry: Json) -> None:
    """Writes the function, the evaluation points, the solver and the transform."""
    ensemble, solver, points = connection.pre_obj, connection.solver, connection.eval_points
    own_points_differ = not context.objects.is_native(points) or draws_differently(points, ensemble.dimensions)
    in_python = own_points_differ or needs_python(context, solver, ensemble) or draws_in_python(context, connection)
    solves = needs_python(context, solver, ensemble) or (in_python and _solver_shares_stream(connection))
    if solves and solver.weights and not solver.compositional:
        _check_whole_weights(context, connection)
    write = _draw_and_decode if in_python else _leave_to_builder
    context.defer(connection, lambda: write(context, connection, entry))


def _leave_to_builder(context: Context, connection: Any, entry: Json) -> None:
    objects, solver, function, points = context.objects, connection.solver, connection.function, connection.eval_points
    text = _expression(context, connection) if callable(function) else None
    if callable(function) and text is None:
        return _draw_and_decode(context, connection, entry)
    if function is not None:
        entry["function"] = text or objects.array(np.reshape(function, (len(points), -1)))
    if points is not None:
        entry.update(eval_points=objects.value(points), scale_eval_points=bool(connection.scale_eval_points))
    if objects.value(solver) != "LstsqL2":
        entry["solver"] = objects.value(solver)
    write_transform(context, connection, entry)


def _draw_and_decode(context: Context, connection: Any, entry: Json) -> None:
    """The points, the solver and the transform share one random stream, so all their draws are made here."""
    objects, ensemble, solver = context.objects, connection.pre_obj, connection.solver
    stream = np.random.RandomState(entry["seed"])
    tuning = context.tuning(ensemble)
    if connection.eval_points is None or isinstance(solver, nengo.solvers.NoSolver):
        points = tuning.eval_points
    else:
        scale = ensemble.radius if connection.scale_eval_points else 1
        points = draw_points(ensemble, connection.eval_points, stream) * scale
    context.conversion.eval_points[connection] = points
    entry["pre"] = context.reference(ensemble, None, connection, reading=True)  # targets have the slice in them
    if needs_python(context, solver, ensemble) or _solver_shares_stream(connection):
        if solver.weights and not solver.compositional:
            return _solve_weights(context, connection, entry, points, stream)
        decoders, info = tuning.solve(solver, points, targets_at(connection, points), stream)
        context.conversion.solver_info[connection] = info
        entry.update(function=f"zeros({connection.size_mid})", solver=given_decoders(context, decoders, solver.weights))
    elif type_name(solver) == "NoSolver":
        entry.update(function=f"zeros({connection.size_mid})", solver=objects.value(solver))
    else:
        targets = targets_at(connection, points)
        if not np.isfinite(targets).all():
            raise refusal(connection, "its function is not finite at all evaluation points")
        entry.update(function=objects.array(targets), eval_points=objects.array(points), scale_eval_points=False)
        entry["solver"] = objects.value(solver)
    write_transform(context, connection, entry, stream)


def _check_whole_weights(context: Context, connection: Any) -> None:
    why = f"its solver, {type(connection.solver).__name__}, finds whole weights in Python"
    is_plain = (
        has_neurons(connection.post_obj) and connection.has_weights and type_name(connection.transform) == "Dense"
    )
    if rules_of(connection) or not is_plain:
        raise NeedsNengo(why)
    context.unprobeable[connection, "weights"] = context.unprobeable[connection, "output"] = why


def _solve_weights(context: Context, connection: Any, entry: Json, points: Array, stream: Any) -> None:
    """A solver that must see the final currents gives a matrix from neurons to neurons."""
    if (connection, "weights") not in context.unprobeable:  # only its function has led here
        raise refusal(connection, "a solver of whole weights that draws cannot go with random points or transforms")
    pre, post, solver = connection.pre_obj, connection.post_obj, connection.solver
    targets = targets_at(connection, points)
    transform = np.asarray(connection.transform.sample(rng=stream))
    targets = targets @ transform.T if transform.ndim == 2 else targets * transform
    currents = targets @ context.tuning(post).scaled_encoders[:, connection.post_slice].T
    weights, context.conversion.solver_info[connection] = context.tuning(pre).solve(solver, points, currents, stream)
    entry["pre"] += ".neurons"
    entry["post"] = context.reference(post.neurons, None, connection)
    entry["transform"] = context.objects.array((weights * inverse_gain(context, post)).T)
    context.conversion.weights[connection] = weights.T
    context.conversion.whole_weights.add(connection)
