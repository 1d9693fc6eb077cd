"""The seeds that Nengo gives to the members of a network, and to its noise."""

from typing import Any

import numpy as np

SEED_LIMIT = 2**31 - 1


def default_noise_seed(network: Any) -> int:
    return int(np.random.randint(SEED_LIMIT) if network.seed is None else network.seed + 1)


def assign_seeds(network: Any) -> dict[Any, int]:
    drawn = np.random.randint(SEED_LIMIT)  # as in Nengo, even if it is not needed
    seeds = {network: int(drawn if network.seed is None else network.seed)}
    stream = np.random.RandomState(0)
    waiting = [network]
    while waiting:
        inner = waiting.pop()
        members = [*inner.connections, *inner.ensembles, *inner.networks, *inner.nodes, *inner.probes]
        stream.seed(seeds[inner])
        for member, drawn in zip(members, stream.randint(SEED_LIMIT, size=len(members)).tolist(), strict=True):
            own = member.seed
            seeds.setdefault(member, drawn if own is None else int(own))  # it may have been added twice
        waiting += reversed(inner.networks)
    return seeds
