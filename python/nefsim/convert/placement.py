"""Decides which of the parts that are written in Python run on the device, and completes the document."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..functions import Trace, Translation
from .conversion import Conversion, Json, Part
from .objects import Objects

_LARGEST_SAMPLED = 32


@dataclass
class Placement:
    reasons: dict[Part, str]  # of those that stay in Python
    ahead: set[Part]  # among those: they are called a block of steps early
    traces: dict[Part, Trace]  # of the others
    is_known: bool  # all that the parts do

    @property
    def waited_for(self) -> list[Part]:
        return [part for part in self.reasons if part not in self.ahead]


def place(found: dict[Part, Translation], staying: dict[Part, str]) -> Placement:
    """`staying` are to be in Python in any case."""
    effects = {part: each.trace.found for part, each in found.items() if each.trace}
    unknown = [part for part in found if part not in effects and not (part.is_noise or part.is_marked_pure)]
    unknown += [part for part, each in effects.items() if each.new_words and part.size_in > 0]
    shared: dict[Part, str] = {}
    for writer in (part for part, each in effects.items() if each.states):
        for other in (part for part in effects if part is not writer and effects[writer].disturbs(effects[part])):
            shared.setdefault(other, f"uses something that {writer.owner} changes")
            shared.setdefault(writer, f"changes something that {other.owner} uses")
    placement = Placement({}, set(), {}, not unknown)
    for part, each in found.items():
        changeable = effects[part].changeable if unknown and part in effects else None
        reason = each.reason or shared.get(part) or staying.get(part)
        reason = reason or (changeable and f"{changeable}, while {unknown[0].owner} may do anything")
        if not reason:
            placement.traces[part] = each.require_trace()
            continue
        placement.reasons[part] = reason
        if part.size_in == 0 < part.size_out and (
            part.is_noise or part.is_marked_pure or not (unknown or part in shared)
        ):
            placement.ahead.add(part)
    return placement


def _unpacking(vector: str, start: int, shapes: Iterable[tuple[str, tuple[int, ...]]]) -> tuple[list[str], int]:
    steps = []
    for name, shape in shapes:
        end = start + math.prod(shape)
        values = f"{vector}[{start}:{end}]" if shape else f"{vector}[{start}]"
        steps.append(f"{name} = reshape({values}, {shape[0]}, {shape[1]})" if len(shape) == 2 else f"{name} = {values}")
        start = end
    return steps, start


def is_sampled(trace: Trace) -> bool:
    """Whether its states come to the host in every step, which spares a wait for them. Larger ones are fetched."""
    return trace.state_size <= _LARGEST_SAMPLED


def node_of(part: Part, trace: Trace, frozen: bool = False) -> Json:
    """After its own input it takes the given values, and then a version and values for its states.

    It loads those whenever the version is new. They are all in `kept`.
    """
    steps, size = _unpacking("x", part.size_in, trace.given.items())
    entry: Json = {"size_out": max(part.size_out, 1), "output": trace.text}
    if trace.states:
        entry["state"] = {"kept": f"zeros({trace.state_size})"}
        if not frozen:
            entry["state"]["version"] = 0
            steps += [f"kept = x[{size + 1}:] if x[{size}] != version else kept", f"version = x[{size}]"]
            size += 1 + trace.state_size
        steps += _unpacking("kept", 0, ((each.name, each.form.shape) for each in trace.states))[0]
    steps += [f"x = x[:{part.size_in}]"] * (size > part.size_in > 0) + trace.steps
    if trace.states:
        steps += [f"new_{k} = {text}" for k, text in enumerate(trace.new_states)]
        is_matrix = [len(each.form.shape) == 2 for each in trace.states]
        flat = [f"reshape(new_{k}, 1, -1)[0]" if each else f"new_{k}" for k, each in enumerate(is_matrix)]
        steps.append(f"kept = [{', '.join(flat)}]")
    return {"size_in": size, **entry} | ({"step": steps} if steps else {})


@dataclass
class Layout:
    """A whole document, and the names in it that a run needs."""

    document: Json
    parameters: dict[Part, str] = field(default_factory=dict)  # the nodes that hold them
    states: dict[Part, str] = field(default_factory=dict)  # the probes that show them
    inputs: dict[str, str] = field(default_factory=dict)  # by a node: the one before it, which gathers its input


def lay_out(
    conversion: Conversion, placement: Placement, gathered: Collection[str] = (), frozen: bool = False
) -> Layout:
    """The nodes `gathered` get their input through another."""
    objects = Objects(conversion)
    sections = {key: conversion.document[key].copy() for key in ("nodes", "connections", "probes")}
    layout, links = Layout(conversion.document | sections), []

    def add(section: str, kind: str, entry: Json) -> str:
        name = f"{kind}#{numbers[part]}"  # no label gives that
        sections[section][name] = entry
        return name

    numbers = {part: number for number, part in enumerate(conversion.parts)}
    for part in conversion.parts:
        part.entry.clear()
        trace = placement.traces.get(part)
        if trace is None:  # the builder replaces the output
            part.entry.update(
                size_in=part.size_in, size_out=max(part.size_out, 1), output=f"zeros({max(part.size_out, 1)})"
            )
        else:
            part.entry.update(node_of(part, trace, frozen))
            objects.add_tables(trace.tables)
        if trace and trace.states and frozen:
            first: list[Any] = [each.read() for each in trace.states]
            part.entry["state"]["kept"] = objects.array(np.concatenate(first, axis=None))
        elif trace and trace.states:
            reduction = {} if is_sampled(trace) else {"reduce": "last"}
            layout.states[part] = add("probes", "state", {"target": part.name, "attr": "kept", **reduction})
        if extra := part.entry["size_in"] - part.size_in:
            layout.parameters[part] = add("nodes", "parameters", {"output": f"zeros({extra})"})
            links.append({"pre": layout.parameters[part], "post": f"{part.name}[{part.size_in}:]", "synapse": None})
        if part.size_in > 0 and (extra or part.name in gathered):
            layout.inputs[part.name] = add("nodes", "input", {"size_in": part.size_in})
            links.append({"pre": layout.inputs[part.name], "post": f"{part.name}[:{part.size_in}]", "synapse": None})
    for k, entry in enumerate(sections["connections"] if layout.inputs else ()):
        name, bracket, index = entry["post"].partition("[")
        if name in layout.inputs:
            sections["connections"][k] = entry | {"post": layout.inputs[name] + bracket + index}
    sections["connections"] += links
    return layout
