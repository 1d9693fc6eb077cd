"""What the parts of the converter share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import nengo
import numpy as np
from nengo.exceptions import BuildError

from ..functions import Pure, Signature, Translator
from .conversion import Conversion, HostNode, Json, Step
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


def refusal(member: Any, what: str) -> Exception:
    error: Exception = BuildError(f"nefsim cannot build {member}: {what}")
    return error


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
        # Attributes that are probed elsewhere, as (target, attr), or nowhere, and then the reason.
        self.moved: dict[tuple[Any, str], tuple[str, str] | str] = {}
        self.harmless: list[Callable[[], bool]] = []  # for each host without side effects: whether that still holds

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

    def link(self, pre: str, post: str, **fields: Any) -> None:
        """A connection that the network does not have. It passes the value on at once, unless `fields` differ."""
        self.conversion.document["connections"].append({"pre": pre, "post": post, "synapse": None, **fields})

    def add_node(self, label: str, entry: Json) -> str:
        return self.top.add("nodes", label, "node", entry)

    def host(self, name: str, entry: Json, owner: Any, reason: str, start: Callable[..., Step]) -> HostNode:
        self.conversion.hosts.append(HostNode(name, entry, owner, reason, start))
        return self.conversion.hosts[-1]

    def host_process(self, name: str, entry: Json, owner: Any, role: str, process: Any) -> None:
        shapes = (entry["size_in"],), (entry["size_out"],)
        dt = self.dt

        def start(stream: np.random.RandomState) -> Step:
            state = process.make_state(*shapes, dt)
            step: Step = process.make_step(*shapes, dt, process.get_rng(stream), state)
            return step

        self.host(name, entry, owner, f"its {role}, a {type(process).__name__}, is written in Python", start)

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
            if found.bindings:
                self.conversion.guards.append(
                    lambda: (
                        (rebound := found.rebound())
                        and f"{rebound} was replaced after the function of {owner} was compiled; make a new Simulator"
                    )
                )
            return
        step: Step = function if signature.has_time else lambda _, x: function(x)
        reason = found.reason if signature.size_out > 0 else "is called only for its side effects"
        host = self.host(name, entry, owner, f"its function {reason}", lambda _: step)
        host.is_marked_pure = isinstance(function, Pure)
        host.ahead = host.is_marked_pure and signature.size_in == 0 and signature.size_out > 0
        if host.is_marked_pure:
            self.harmless.append(lambda: True)
        elif found.harmless:
            self.harmless.append(found.harmless)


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
