"""What a Nengo network becomes: a model document, its arrays, and the parts that Python must compute."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = dict[str, Any]
Step = Callable[..., Any]


@dataclass(eq=False)
class HostNode:
    """A node whose output Python computes. Functions, processes, synapses and neuron types all take this form."""

    name: str  # full and dotted
    entry: Json  # in the document, where it has only "size_in" and "size_out"; either may be 0
    owner: Any  # the Nengo object that it serves
    operator: type  # the class of the operator with which Nengo would compute it
    reason: str  # why it cannot run on the device, such as "its function uses print"
    # Called at every reset, with the run's random stream. Gives `step(t)`, or `step(t, x)` if `size_in` is above 0.
    start: Callable[[np.random.RandomState], Step]
    # It has no input and no side effects, so it may be evaluated ahead, up to the end of the present run.
    ahead: bool = False
    is_marked_pure: bool = False

    @property
    def size_in(self) -> int:
        return int(self.entry["size_in"])

    @property
    def size_out(self) -> int:
        return int(self.entry["size_out"])


@dataclass
class Guard:
    """Watches something that Nengo would read in every step, and of which the device has a copy."""

    objection: Callable[[range], str | None]  # why the copy does not hold for these steps
    is_quick: bool  # it can be asked in every step


@dataclass
class Conversion:
    document: Json  # plain data, ready for json.dumps
    arrays: dict[str, Array] = field(default_factory=dict)  # by the name in {"file": name}; C order
    hosts: list[HostNode] = field(default_factory=list)  # in the order of their calls
    names: dict[Any, str] = field(default_factory=dict)  # node, ensemble, connection or probe -> full name
    seeds: dict[Any, int] = field(default_factory=dict)  # of those, and of networks
    # What was drawn or solved in Python, where the builder's own record would differ from Nengo's.
    tunings: dict[Any, Any] = field(default_factory=dict)  # ensemble -> sampling.Tuning
    eval_points: dict[Any, Array] = field(default_factory=dict)  # by connection, like the next two
    solver_info: dict[Any, Any] = field(default_factory=dict)
    weights: dict[Any, Array] = field(default_factory=dict)
    # Who takes from the simulator's random stream, in turn: a process in Python, the parameter that holds the seed of
    # a process on the device, or so many processes that have no use for their seeds.
    stream_takers: list[HostNode | str | int] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    reset_objection: Callable[[], str | None] = lambda: None  # as a guard's, for what Nengo reads at a reset
    # Unless all hold at the start of a run, one function might see another's side effects too early.
    ahead_conditions: list[Callable[[], bool]] = field(default_factory=list)
