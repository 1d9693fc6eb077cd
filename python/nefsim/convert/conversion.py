"""What a Nengo network becomes: a model document, its arrays, and the parts that Python must compute."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..functions import Pure, Signature, Trace

if TYPE_CHECKING:
    from .turns import Turns

Array = NDArray[np.float64]
Json = dict[str, Any]
Step = Callable[..., Any]


@dataclass(eq=False)
class Part:
    """A node whose output is written in Python. Processes, synapses, neurons and operators take this form too."""

    name: str  # full and dotted
    entry: Json  # in the document, which `lay_out` completes
    size_in: int  # either may be 0
    size_out: int
    owner: Any  # the Nengo object that it serves
    operator: type  # the class of the operator with which Nengo would compute it
    role: str  # completes "its ...", as in "function"
    # Called at every reset, with the run's random stream. Gives `step(t)`, or `step(t, x)` if `size_in` is above 0.
    start: Callable[[np.random.RandomState], Step]
    reason: str = ""  # why there is no use in trying to translate it
    source: Any = None  # the user's code, for messages
    function: Any = None  # what `start` gives, if that is always the same
    has_time: bool = True  # or else its step takes only x
    state: dict[str, Any] = field(default_factory=dict)  # the arrays of a process
    is_noise: bool = False  # `start` gives `noise.Draws`

    @property
    def signature(self) -> Signature:
        return Signature(self.has_time, self.size_in, self.size_out)

    @property
    def is_marked_pure(self) -> bool:
        return isinstance(self.function, Pure)


@dataclass(eq=False)
class Equations:
    """A user's neuron type that has been translated, for one number of neurons."""

    neuron_type: Any
    name: str  # in the document
    node: str | None  # that holds its parameters
    step: Step  # the function that was traced
    private: list[int]  # the ids of that one's arrays
    trace: Trace


@dataclass
class Guard:
    """Watches something that Nengo would read in every step, and of which the device has a copy."""

    objection: Callable[[range], str | None]  # why the copy does not hold for these steps
    is_quick: bool  # it can be asked in every step


@dataclass
class Conversion:
    document: Json  # plain data, ready for json.dumps
    arrays: dict[str, Array] = field(default_factory=dict)  # by the name in {"file": name}; C order
    array_folder: str = ""  # with which those names begin
    parts: list[Part] = field(default_factory=list)
    in_order: Callable[[list[Part]], list[Part]] = list  # puts some of those in the order of their calls
    equations: list[Equations] = field(default_factory=list)
    monitors: dict[Any, str] = field(default_factory=dict)  # node -> the probe that has its input
    turns: "Turns | None" = None  # of the members that Nengo has built
    # The target and the attr of a probe on this attribute of a member.
    observable: Callable[[Any, str], tuple[str, str] | None] = lambda thing, attr: None
    # The states that Python has, by their signals' keys.
    host_arrays: dict[tuple[Any, str], Any] = field(default_factory=dict)
    whole_weights: set[Any] = field(default_factory=set)  # connections whose matrix in the document is not Nengo's
    names: dict[Any, str] = field(default_factory=dict)  # node, ensemble, connection or probe -> full name
    seeds: dict[Any, int] = field(default_factory=dict)  # of those, and of networks
    # What was drawn or solved in Python, where the builder's own record would differ from Nengo's.
    tunings: dict[Any, Any] = field(default_factory=dict)  # ensemble -> sampling.Tuning
    eval_points: dict[Any, Array] = field(default_factory=dict)  # by connection, like the next two
    solver_info: dict[Any, Any] = field(default_factory=dict)
    weights: dict[Any, Array] = field(default_factory=dict)
    # Who takes from the simulator's random stream, in turn: a process in Python, the parameter that holds the seed of
    # a process on the device, so many processes that have no use for their seeds, or one of Nengo's operators.
    stream_takers: list[Any] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    reset_objection: Callable[[], str | None] = lambda: None  # as a guard's, for what Nengo reads at a reset
