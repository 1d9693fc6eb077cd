"""Converts nodes."""

from typing import Any

import nengo
import numpy as np

from ..functions import Monitor
from .context import Context, Place, refusal
from .conversion import Json
from .guards import guard_process
from .noise import add_noise, is_noise
from .objects import Foreign


def _fits(process: Any, node: Any) -> bool:
    """Whether the model format lets this process be the node's output."""
    if isinstance(process, nengo.synapses.Synapse):
        return bool(node.size_in == node.size_out > 0)
    return bool(node.size_in == 0 < node.size_out)


def _add_monitor(context: Context, name: str, entry: Json, node: Any) -> None:
    if node.size_out > 0:
        raise refusal(node, "its function is marked as a monitor, but it has an output")
    entry["size_in"] = entry["size_out"] = max(entry["size_in"], 1)
    probe = context.conversion.monitors[node] = f"monitor#{len(context.conversion.monitors)}"
    context.conversion.document["probes"][probe] = {"target": name}


def add_node(context: Context, place: Place, node: Any) -> None:
    output = node.output
    entry: Json = {"size_in": int(node.size_in), "size_out": int(node.size_out)}
    is_process = isinstance(output, nengo.Process)
    if entry["size_out"] == 0 and not (is_process or callable(output)):
        return
    name = context.conversion.names[node] = place.add("nodes", node.label, "node", entry)
    if is_process:
        try:
            if not _fits(output, node):
                raise Foreign(type(output).__name__)
            entry["output"] = context.objects.typed(output, **context.seed_from_stream(output, node))
            guard_process(context, output, node)
            if is_noise(output) and not context.frozen:
                add_noise(context, name, entry, node, output)
        except Foreign:
            context.add_process(name, entry, node, "output", output)
    elif isinstance(output, Monitor) and not context.frozen:
        _add_monitor(context, name, entry, node)
    elif callable(output):
        context.add_function(output, True, name, entry, node)
    elif output is not None:
        if not isinstance(output, np.ndarray):
            raise refusal(node, f"its output is a {type(output).__name__}, and not numbers, a function or a process")
        entry["output"] = context.objects.array(np.ravel(output))
