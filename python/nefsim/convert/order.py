"""Gives Python's calls, and the processes that take a seed from the simulator, the order that they have in Nengo."""

import dis
import inspect
from typing import Any

import nengo
import numpy as np
from nengo.builder.processes import SimProcess

from .context import Context
from .conversion import Part
from .members import processes_of
from .sketch import Turn, leading_to, step_order

_MOST_OPTIMIZED = 64  # members; with more, the trials would take too long
_MOST_SKETCHED = 1000  # members; with more, Nengo's optimizer leaves the seeds of later processes to chance anyway
_OPTIMIZER_TRIALS = 40  # nearly always, the first few settle it


def _as_optimized(turns: list[Turn], members: list[Any]) -> list[Turn]:
    """Nengo's optimizer orders some calls by chance. Two change places here only if it always makes them."""
    always_before = np.ones((len(turns), len(turns)), bool)
    for _ in range(_OPTIMIZER_TRIALS):
        places = {turn: place for place, turn in enumerate(step_order(members, optimize=True))}
        if not places.keys() >= set(turns):  # it has merged neurons
            return turns
        found = np.array([places[turn] for turn in turns])
        always_before &= found[:, None] < found
        if not np.tril(always_before).any():
            return turns
    left, order = list(range(len(turns))), []
    while left:
        order.append(next(each for each in left if not always_before[left, each].any()))
        left.remove(order[-1])
    return [turns[each] for each in order]


def order_calls(hosts: list[Part], members: list[Any], optimize: bool) -> list[Part]:
    if len(hosts) < 2:
        return hosts
    by_turn = {(host.owner, host.operator, 0): host for host in hosts}
    is_small = len(members) <= _MOST_OPTIMIZED
    sketched = members if is_small else leading_to([host.owner for host in hosts], members)
    turns = [turn for turn in step_order(sketched) if turn in by_turn]
    if optimize and is_small and sum(not _is_source(host.owner) for host in hosts) > 1:
        turns = _as_optimized(turns, members)
    return list(dict.fromkeys([*(by_turn[turn] for turn in turns), *hosts]))


def _is_source(member: Any) -> bool:
    """Those come first in a step, in the order of the build."""
    return isinstance(member, nengo.Node) and member.size_in == 0


def _may_use_its_seed(user: Any, process: Any) -> bool:
    if process.seed is not None:
        return False
    if isinstance(user, str) or not inspect.ismethod(process.make_step):
        return True
    code = getattr(process.make_step, "__code__", None)
    if code is None or code.co_argcount < 5:
        return True
    rng = code.co_varnames[4]  # newer Pythons have instructions that name two variables
    return any(rng in np.ravel(np.array(each.argval, object)) for each in dis.get_instructions(code))


def order_stream(context: Context, members: list[Any]) -> None:
    """Each process without a seed, every synapse too, takes one from the simulator's stream when its turn comes."""
    users = {(member, SimProcess, 0): user for member, user in context.stream_users.items()}
    for member, ops in context.conversion.turns.processes.items() if context.conversion.turns else ():
        users |= {(member, SimProcess, k): op for k, op in enumerate(ops)}
    processes = {(member, SimProcess, k): each for member in members for k, each in enumerate(processes_of(member))}
    first = [turn for turn in processes if _is_source(turn[0])]
    first += [turn for turn in processes if isinstance(turn[0], nengo.Ensemble)]
    late = [turn for turn in users if turn in processes and not _is_source(turn[0])]
    is_late = any(_may_use_its_seed(users[turn], processes[turn]) for turn in late)
    if is_late and len(members) <= _MOST_SKETCHED:
        first = [turn for turn in step_order(members) if turn in processes]
    takers = context.conversion.stream_takers
    idle = 0
    for turn in dict.fromkeys([*first, *processes]):
        if turn in users:
            takers += [idle, users[turn]]
            idle = 0
        elif not context.conversion.turns or turn[0] not in context.conversion.turns.members:
            idle += processes[turn].seed is None
    takers.append(idle)
