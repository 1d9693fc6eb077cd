"""Converts probes."""

from typing import Any

import nengo
import numpy as np

from .context import Context, NeedsNengo
from .conversion import Json
from .decoding import given_decoders, needs_python
from .host_neurons import state_node
from .kinds import has_neurons
from .names import index_text
from .objects import Foreign
from .places import own_synapse

_OUTPUTS = ("output", "decoded_output")
_CURRENTS = ("input", "output")


def add_probe(context: Context, probe: Any, name: str) -> None:
    conversion, thing, attr = context.conversion, probe.obj, probe.attr
    conversion.names[probe] = name
    if why := context.unprobeable.get((thing, attr)):
        raise NeedsNengo(why)
    target = context.reference(thing, None, probe, reading=attr in _OUTPUTS)
    if isinstance(thing, nengo.ensemble.Neurons) and thing.ensemble in context.activities and attr not in _CURRENTS:
        state_node(context, thing.ensemble, attr)
    moved = context.moved.get((thing, attr), (target, attr))
    entry: Json = {"target": moved[0] + index_text(probe.slice), "attr": moved[1], "seed": conversion.seeds[probe]}
    conversion.document["probes"][name] = entry
    if probe.sample_every is not None:
        entry["sample_every"] = float(probe.sample_every)
    decoding = entry
    if attr == "decoded_output" and has_neurons(thing):
        if needs_python(context, probe.solver, thing):
            context.defer(probe, lambda: decoding.update(solver=_solve(context, probe)))
        else:
            entry["solver"] = context.objects.value(probe.solver)
    try:
        entry["synapse"] = context.objects.value(probe.synapse)
    except Foreign:
        decoding = _host_synapse(context, probe, entry)
    if probe.synapse is not None and isinstance(thing, nengo.Connection) and attr == "output" and moved[0] != target:
        # A filter gets a synapse's output a step later than a plain probe does.
        late = context.add_node(f"{name} input", {"size_in": int(thing.size_out)})
        context.link(moved[0], late, synapse=0)
        entry["target"] = late + index_text(probe.slice)


def _solve(context: Context, probe: Any) -> Any:
    tuning = context.tuning(probe.obj)
    points = tuning.eval_points
    targets = points if probe.slice is None else points[:, probe.slice]
    stream = np.random.RandomState(context.conversion.seeds[probe])
    return given_decoders(context, tuning.solve(probe.solver, points, targets, stream)[0])


def _host_synapse(context: Context, probe: Any, entry: Json) -> Json:
    """Returns the connection that now reads the target."""
    if entry["attr"] not in _OUTPUTS or isinstance(probe.obj, nengo.Connection):
        raise NeedsNengo(own_synapse(probe.synapse))
    node = context.add_filter(probe, probe.synapse, int(probe.size_in))
    link = context.link(entry["target"], node, **{key: entry.pop(key) for key in ("solver", "seed") if key in entry})
    entry.update(target=node, attr="output", synapse=0)
    return link
