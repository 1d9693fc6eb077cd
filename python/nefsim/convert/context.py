"""What the parts of the converter share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import nengo
import numpy as np
from nengo.builder.operator import SimPyFunc
from nengo.builder.processes import SimProcess
from nengo.exceptions import BuildError

from ..functions import Pure, Signature, Translation, Translator
from .conversion import Conversion, Guard, HostNode, Json, Step
from .kinds import type_name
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


class Context:
    def __init__(self, conversion: Conversion, array_folder: str, frozen: bool) -> None:
        self.conversion = conversion
        self.dt: float = conversion.document["dt"]
        self.top = Place(conversion.document)
        self.objects = Objects(conversion, array_folder)
        self.translator = Translator()
        self.frozen = frozen
        # Ensembles whose neurons run in Python: the ensemble that holds their activities.
        self.activities: dict[Any, str] = {}
        self.first_states: dict[Any, list[dict[str, Any]]] = {}  # of those, for each stage of the type
        self.moved: dict[tuple[Any, str], tuple[str, str]] = {}  # attributes that are probed elsewhere: target, attr
        self.unprobeable: dict[tuple[Any, str], str] = {}  # attributes that are nowhere, with the reason
        self.harmless: list[Callable[[], bool]] = []  # for each host without side effects: whether that still holds
        self.stream_users: dict[Any, HostNode | str] = {}  # by the member, as in `Conversion.stream_takers`
        self.deferred: list[tuple[Any, Callable[[], object]]] = []
        self._guarded: set[int] = set()  # the ids of translations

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

    def host(
        self, name: str, entry: Json, owner: Any, operator: type, reason: str, start: Callable[..., Step]
    ) -> HostNode:
        self.conversion.hosts.append(HostNode(name, entry, owner, operator, reason, start))
        return self.conversion.hosts[-1]

    def host_process(self, name: str, entry: Json, owner: Any, role: str, process: Any) -> None:
        shapes = (entry["size_in"],), (entry["size_out"],)
        dt, first_state = self.dt, {}
        self.defer(owner, lambda: first_state.update(process.make_state(*shapes, dt, dtype=np.dtype(np.float64))))

        def start(stream: np.random.RandomState) -> Step:
            state = {key: np.array(value) for key, value in first_state.items()}
            step: Step = process.make_step(*shapes, dt, process.get_rng(stream), state)
            return step

        reason = f"its {role}, a {type(process).__name__}, is written in Python"
        self.stream_users[owner] = self.host(name, entry, owner, SimProcess, reason, start)

    def seed_from_stream(self, process: Any, owner: Any) -> Json:
        """The field that gives an unseeded WhiteSignal Nengo's seed. Other noise is drawn differently anyway.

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
        self.host_process(name, entry, owner, "synapse", synapse)
        return name

    def translate(self, function: Any, signature: Signature, name: str, entry: Json, owner: Any) -> None:
        """Makes `function` the output of the node `entry`: as an expression if it can be, or else on the host."""
        found = self.translator.translate(function, signature, self.frozen)
        if found.text is not None and signature.size_out > 0:
            entry["output"] = found.text
            self.objects.add_tables(found.tables)
            if found.trace and id(found) not in self._guarded:
                self._guarded.add(id(found))
                self.conversion.guards.append(Guard(lambda _: _objection(found, owner), found.trace.is_quick))
            return
        step: Step = function if signature.has_time else lambda _, x: function(x)
        reason = found.reason if signature.size_out > 0 else "is called only for its side effects"
        host = self.host(name, entry, owner, SimPyFunc, f"its function {reason}", lambda _: step)
        host.is_marked_pure = isinstance(function, Pure)
        host.ahead = host.is_marked_pure and signature.size_in == 0 and signature.size_out > 0
        if host.is_marked_pure:
            self.harmless.append(lambda: True)
        elif found.trace:
            self.harmless.append(lambda: found.rebound() is None)


def _objection(found: Translation, owner: Any) -> str | None:
    name = found.rebound()
    return name and f"{name} was replaced or changed after the function of {owner} was compiled; make a new Simulator"


def rules_of(connection: Any) -> list[Any]:
    rules = connection.learning_rule_type
    if isinstance(rules, nengo.learning_rules.LearningRuleType):
        return [rules]
    return list(rules.values() if isinstance(rules, dict) else rules or ())


def _position(rule: Any, user: Any) -> int:
    for position, kind in enumerate(rules_of(rule.connection)):
        if kind is rule.learning_rule_type:
            return position
    raise refusal(user, f"{rule.connection} no longer has the rule {rule.learning_rule_type}")
