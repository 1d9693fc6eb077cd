"""Converts connections."""

from typing import Any

import nengo

from .context import Context, NeedsNengo, refusal
from .conversion import Json
from .decoding import write_decoding
from .kinds import has_neurons, type_name
from .members import member_of, rules_of
from .objects import Foreign
from .places import own_synapse
from .transforms import draws_in_python, write_transform


def add_connection(context: Context, connection: Any) -> None:
    """It has its name already, since another may lead to its learning rule."""
    conversion, pre = context.conversion, connection.pre_obj
    entry: Json = {
        "name": conversion.names[connection],
        "pre": context.reference(pre, connection.pre_slice, connection, reading=True),
        "post": context.reference(connection.post_obj, connection.post_slice, connection),
        "seed": conversion.seeds[connection],
    }
    conversion.document["connections"].append(entry)
    if type_name(connection.transform) is None:
        raise NeedsNengo(f"its transform, a {type(connection.transform).__name__}, is not one of Nengo's own")
    if has_neurons(pre):
        write_decoding(context, connection, entry)
    else:
        if connection.function is not None:
            _write_function(context, connection, entry)
        if draws_in_python(context, connection):
            context.defer(connection, lambda: write_transform(context, connection, entry))
        else:
            write_transform(context, connection, entry)
    if connection.learning_rule_type is not None:
        entry["learning_rule_type"] = [_rule(context, connection, rule) for rule in rules_of(connection)]
    try:
        entry["synapse"] = context.objects.value(connection.synapse)
    except Foreign:
        _host_synapse(context, connection, entry)


def _write_function(context: Context, connection: Any, entry: Json) -> None:
    """The function of a connection from a node or a Direct ensemble runs in every step, as a node of its own."""
    if not callable(connection.function):
        raise refusal(connection, "a table of targets needs an ensemble of neurons as pre, which is not Direct")
    node = {"size_in": int(connection.size_in), "size_out": int(connection.size_mid)}
    name = context.add_node(f"{entry['name']} function", node)
    context.add_function(connection.function, False, name, node, connection)
    context.link(entry["pre"], name)
    entry["pre"] = name
    pre = connection.pre_obj
    attr = "output" if isinstance(pre, nengo.Node) else "decoded_output"
    context.moved[connection, "input"] = context.reference(pre, None, connection), attr


def _rule(context: Context, connection: Any, rule: Any) -> Any:
    try:
        written = context.objects.value(rule)
    except Foreign as part:
        raise NeedsNengo(f"its learning rule uses {part}, which is not one of Nengo's own") from None
    if type_name(rule) in ("BCM", "Oja", "Voja") and member_of(connection.post_obj) in context.activities:
        raise NeedsNengo(f"its {type_name(rule)} learns from post neurons that run in Python")
    return written


def _host_synapse(context: Context, connection: Any, entry: Json) -> None:
    why = own_synapse(connection.synapse)
    if connection.solver.weights and has_neurons(connection.pre_obj) and has_neurons(connection.post_obj):
        raise NeedsNengo(f"{why}, and its solver has weights=True")
    into_neurons = isinstance(connection.post_obj, nengo.ensemble.Neurons)
    if any(into_neurons or rule.modifies != "decoders" for rule in rules_of(connection)):
        raise NeedsNengo(f"{why}, and it learns more than decoders")
    node = context.add_filter(connection, connection.synapse, int(connection.size_out))
    context.link(node, entry["post"], synapse=0)
    entry.update(post=node, synapse=None)
    context.moved[connection, "output"] = node, "output"
