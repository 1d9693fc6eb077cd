"""What Nengo's builder would be asked to build, and in which order."""

from collections.abc import Iterator
from typing import Any

import nengo


def build_order(network: Any) -> Iterator[Any]:
    """A member that was added twice comes twice."""
    yield from (network, *network.ensembles, *network.nodes)
    for inner in network.networks:
        yield from build_order(inner)
    yield from (*network.connections, *network.probes)


def member_of(end: Any) -> Any:
    if isinstance(end, nengo.ensemble.Neurons):
        return end.ensemble
    return end.connection if isinstance(end, nengo.connection.LearningRule) else end


def ends_of(member: Any) -> list[Any]:
    if isinstance(member, nengo.Connection):
        return [member_of(member.pre_obj), member_of(member.post_obj)]
    return [member_of(member.obj)] if isinstance(member, nengo.Probe) else []


def rules_of(connection: Any) -> list[Any]:
    rules = connection.learning_rule_type
    if isinstance(rules, nengo.learning_rules.LearningRuleType):
        return [rules]
    return list(rules.values() if isinstance(rules, dict) else rules or ())


def processes_of(member: Any) -> list[Any]:
    """Synapses are processes too. The member's own comes before those of its learning rules."""
    if isinstance(member, nengo.Node):
        found = [member.output]
    elif isinstance(member, nengo.Ensemble):
        found = [member.noise]
    else:
        found = [member.synapse] if isinstance(member, nengo.Connection | nengo.Probe) else []
    for rule in rules_of(member) if isinstance(member, nengo.Connection) else ():
        found += [getattr(rule, name, None) for name in ("pre_synapse", "post_synapse", "theta_synapse")]
    return [each for each in found if isinstance(each, nengo.Process)]
