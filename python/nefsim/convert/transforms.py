"""Converts a connection's transform."""

from typing import Any

import numpy as np

from .context import Context
from .conversion import Json
from .kinds import type_name
from .objects import sparse_entries
from .sampling import draw, draws_differently, is_drawn


def _init(transform: Any) -> Any:
    return sparse_entries(transform)[1] if type_name(transform) == "Sparse" else getattr(transform, "init", None)


def draws_in_python(context: Context, connection: Any) -> bool:
    init = _init(connection.transform)
    return is_drawn(init) and (not context.objects.is_native(init) or draws_differently(init, connection.size_mid))


def write_transform(
    context: Context, connection: Any, entry: Json, stream: np.random.RandomState | None = None
) -> None:
    """With `stream`, random weights are drawn from it here, and not by the builder."""
    objects, transform = context.objects, connection.transform
    kind = type_name(transform)
    if kind == "NoTransform":
        return
    init = _init(transform)
    if stream is None and draws_in_python(context, connection):
        stream = np.random.RandomState(entry["seed"])
    if stream is None or not is_drawn(init):
        entry["transform"] = objects.value(init) if kind == "Dense" else objects.typed(transform)
    elif kind == "Dense":
        entry["transform"] = objects.array(transform.sample(rng=stream))
    elif kind == "Sparse":
        entry["transform"] = objects.typed(transform, init=draw(init, len(sparse_entries(transform)[0]), None, stream))
    else:
        entry["transform"] = objects.typed(transform, init=transform.sample(rng=stream))
