"""What the parts of the converter share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import nengo
import numpy as np
from nengo.builder.operator import SimPyFunc
from nengo.builder.processes import SimProcess
from nengo.exceptions import BuildError

from ..functions import Translator
from .conversion import Conversion, Equations, Json, Part, Step
from .kinds import type_name
from .members import rules_of
from .names import Names, index_text
from .objects import Objects
from .sampling import Tuning


@dataclass
class Place:
    """A network of the document."""

    entry: Json
    prefix: str = ""
    names: Names = field(default_factory=Names)

    def add(self, section: str, label: Any, kind: str, entry: Json) -> str:
        """Returns the member's full name."""
        name = self.names.take(label, kind)
        self.entry.setdefault(section, {})[name] = entry
        return self.prefix + name


def refusal(member: Any, what: str) -> BuildError:
    return BuildError(f"nefsim cannot build {member}: {what}")


class NeedsNengo(Exception):
    """Only Nengo's builder can build the member that is being converted. The message says why."""


class Context:
    def __init__(self, conversion: Conversion, frozen: bool, is_single: bool, python_neurons: dict[int, str]) -> None:
        self.conversion = conversion
        self.dt: float = conversion.document["dt"]
        self.top = Place(conversion.document)
        self.objects = Objects(conversion)
        self.translator = Translator(frozen, is_single)
        self.frozen, self.is_single = frozen, is_single
        self.python_neurons = python_neurons  # the ids of types that are not to be translated, with the reason
        self.equations: dict[tuple[int, int], Equations | str] = {}  # by a type's id and a count; or why there are none
        self.own_rates: set[Any] = set()  # ensembles whose rate curve only Python knows
        # Ensembles whose neurons run in Python: the ensemble that holds their activities.
        self.activities: dict[Any, str] = {}
        self.neuron_reasons: dict[Any, str] = {}  # why those do
        self.first_states: dict[Any, list[dict[str, Any]]] = {}  # of those, for each stage of the type
        self.moved: dict[tuple[Any, str], tuple[str, str]] = {}  # attributes that are probed elsewhere: target, attr
        self.unprobeable: dict[tuple[Any, str], str] = {}  # attributes that are nowhere, with the reason
        self.stream_users: dict[Any, Part | str] = {}  # by the member, as in `Conversion.stream_takers`
        self.deferred: list[tuple[Any, Callable[[], object]]] = []

    def defer(self, member: Any, work: Callable[[], object]) -> None:
        """For work that may run a user's code. That may draw from np.random, so it is done in Nengo's order."""
        self.deferred.append((member, work))

    def tuning(self, ensemble: Any) -> Tuning:
        tunings = self.conversion.tunings
        if ensemble not in tunings:
            tunings[ensemble] = Tuning(ensemble, self.conversion.seeds[ensemble])
        tuning: Tuning = tunings[ensemble]
        return tuning

    def reference(self, thing: Any, index: Any, user: Any, reading: bool = False) -> str:
        """Names `thing[index]` for the connection or probe `user`, which is `reading` its output or not."""
        suffix = ""
        if isinstance(thing, nengo.ensemble.Neurons):
            thing, suffix = thing.ensemble, ".neurons"
        elif isinstance(thing, nengo.connection.LearningRule):
            thing, suffix = thing.connection, f".learning_rule.{_position(thing, user)}"
        name = (reading and self.activities.get(thing)) or self.conversion.names.get(thing)
        if name is None:
            raise refusal(user, f"{thing} is not in the model, or has no output")
        return name + suffix + index_text(index)

    def link(self, pre: str, post: str, **fields: Any) -> Json:
        """A connection that the network does not have. It passes the value on at once, unless `fields` differ."""
        entry = {"pre": pre, "post": post, "synapse": None, **fields}
        self.conversion.document["connections"].append(entry)
        return entry

    def add_node(self, label: str, entry: Json) -> str:
        return self.top.add("nodes", label, "node", entry)

    def part(
        self,
        name: str,
        entry: Json,
        owner: Any,
        operator: type,
        role: str,
        start: Callable[..., Step],
        reason: str = "",
    ) -> Part:
        part = Part(name, entry, entry["size_in"], entry["size_out"], owner, operator, role, start, reason)
        self.conversion.parts.append(part)
        return part

    def add_function(self, function: Any, has_time: bool, name: str, entry: Json, owner: Any) -> None:
        part = self.part(name, entry, owner, SimPyFunc, "function", lambda _: function)
        part.function = part.source = function
        part.has_time = has_time

    def add_process(self, name: str, entry: Json, owner: Any, role: str, process: Any) -> None:
        shapes = (entry["size_in"],), (entry["size_out"],)
        dt, first_state, shown = self.dt, {}, self.conversion.host_arrays
        self.defer(owner, lambda: first_state.update(process.make_state(*shapes, dt, dtype=np.dtype(np.float64))))

        def start(stream: np.random.RandomState) -> Step:
            part.state = {key: restored(part.state.get(key), value) for key, value in first_state.items()}
            shown.update({(process, f"_state_{key}"): array for key, array in part.state.items()})
            part.source = process.make_step(*shapes, dt, process.get_rng(stream), part.state)
            step: Step = part.source
            return step

        part = self.part(name, entry, owner, SimProcess, f"{role}, a {type(process).__name__},", start)
        self.stream_users[owner] = part

    def seed_from_stream(self, process: Any, owner: Any) -> Json:
        """The field that gives an unseeded WhiteSignal Nengo's seed.

        In a file, such a seed would keep `--noise-seed` from giving other trials.
        """
        if self.frozen or process.seed is not None or type_name(process) != "WhiteSignal":
            return {}
        parameter = self.stream_users[owner] = f"seed_{len(self.stream_users)}"
        self.conversion.document["parameters"][parameter] = 0
        return {"seed": parameter}

    def add_filter(self, owner: Any, synapse: Any, size: int) -> str:
        """A node that applies a user's synapse. What reads it must add the step of delay that a synapse has."""
        entry = {"size_in": size, "size_out": size}
        name = self.add_node(f"{self.conversion.names[owner]} synapse", entry)
        self.add_process(name, entry, owner, "synapse", synapse)
        return name

    def observable(self, thing: Any, attr: str) -> tuple[str, str] | None:
        if (thing, attr) in self.unprobeable:
            return None
        return self.moved.get(
            (thing, attr), (self.reference(thing, None, thing, attr in ("output", "decoded_output")), attr)
        )


def restored(array: Any, first: Any) -> Any:
    """As in Nengo, a reset keeps the arrays of states, since a script may hold them."""
    if np.shape(array) != np.shape(first) or array is None:
        return np.array(first)
    array[...] = first
    return array


def _position(rule: Any, user: Any) -> int:
    for position, kind in enumerate(rules_of(rule.connection)):
        if kind is rule.learning_rule_type:
            return position
    raise refusal(user, f"{rule.connection} no longer has the rule {rule.learning_rule_type}")
