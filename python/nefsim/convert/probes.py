"""Converts probes."""

from typing import Any

import nengo
import numpy as np

from .context import Context, refusal
from .conversion import Json
from .decoding import given_decoders, needs_python
from .ensembles import has_neurons
from .names import index_text
from .objects import Foreign

_OUTPUTS = ("output", "decoded_output")


def add_probe(context: Context, probe: Any, name: str) -> None:
    conversion, thing, attr = context.conversion, probe.obj, probe.attr
    conversion.names[probe] = name
    target = context.reference(thing, None, probe, reading=attr in _OUTPUTS)
    moved = context.moved.get((thing, attr), (target, attr))
    if isinstance(moved, str):
        raise refusal(probe, moved)
    entry: Json = {"target": moved[0] + index_text(probe.slice), "attr": moved[1], "seed": conversion.seeds[probe]}
    conversion.document["probes"][name] = entry
    if probe.sample_every is not None:
        entry["sample_every"] = float(probe.sample_every)
    if attr == "decoded_output" and has_neurons(thing):
        entry["solver"] = _solver(context, probe)
    try:
        entry["synapse"] = context.objects.value(probe.synapse)
    except Foreign:
        _host_synapse(context, probe, entry)


def _solver(context: Context, probe: Any) -> Any:
    if not needs_python(context, probe.solver, probe.obj):
        return context.objects.value(probe.solver)
    tuning = context.tuning(probe.obj)
    points = tuning.eval_points
    targets = points if probe.slice is None else points[:, probe.slice]
    stream = np.random.RandomState(context.conversion.seeds[probe])
    return given_decoders(context, tuning.solve(probe.solver, points, targets, stream)[0])


def _host_synapse(context: Context, probe: Any, entry: Json) -> None:
    if entry["attr"] not in _OUTPUTS or isinstance(probe.obj, nengo.Connection):
        raise refusal(
            probe,
            f"its synapse, a {type(probe.synapse).__name__}, is written in Python, and so can filter only the output "
            "of a node, an ensemble or neurons; filter the data after the run instead",
        )
    node = context.add_filter(probe, probe.synapse, int(probe.size_in))
    context.link(entry["target"], node, **{key: entry.pop(key) for key in ("solver", "seed") if key in entry})
    entry.update(target=node, attr="output", synapse=0)
