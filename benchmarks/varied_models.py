"""Seeded models that vary in shape, to find what nefsim is slow on."""

import math
import random
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

SPIKING: list[Any] = [
    *["LIF"] * 4,
    "AdaptiveLIF",
    "SpikingRectifiedLinear",
    {"type": "PoissonSpiking", "base_type": "LIFRate"},
    {"type": "StochasticSpiking", "base_type": "RectifiedLinear"},
    {"type": "RegularSpiking", "base_type": "LIFRate"},
]
RATES: list[Any] = ["LIFRate", "RectifiedLinear", "AdaptiveLIFRate", "Sigmoid", "Tanh"]
SYNAPSES: list[Any] = [
    *[0.005, 0.02, 0.1] * 2,
    {"type": "Alpha", "tau": 0.01},
    {"type": "Triangle", "t": 0.03},
    {"type": "LinearFilter", "num": [1], "den": [1e-6, 3e-4, 0.03, 1]},
]
NODE_FUNCTIONS = [
    "tanh(x)",
    "x / (norm(x) + 1)",
    "exp(x) / sum(exp(x))",
    "tanh(cconv(x, x))",
    "sin(x + t) * cos(3 * x)",
    "clip(x - mean(x), -1, 1)",
]


def gaussian(std: float) -> Json:
    return {"type": "Gaussian", "mean": 0, "std": std}


@dataclass
class Port:
    name: str
    size: int
    scale: float = 1  # brings its values to about 1
    neurons: int = 0  # if it is an ensemble


class Generator:
    """Chains parts of random kinds and sizes, and may close the chain into a loop."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.model: Json = {"seed": seed, "nodes": {}, "ensembles": {}, "networks": {}, "connections": [], "probes": {}}

    def size(self, low: int, high: int) -> int:
        return round(math.exp(self.random.uniform(math.log(low), math.log(high))))

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def add(self, kind: str, **fields: object) -> str:
        name = f"{kind[:3]}_{len(self.model[kind])}"
        self.model[kind][name] = fields
        return name

    def connect(self, pre: Port, post: Port, gain: float = 1, **fields: object) -> None:
        is_matrix = pre.size != post.size or self.chance(0.3)
        transform = gaussian(gain * pre.scale / math.sqrt(pre.size)) if is_matrix else gain * pre.scale
        given = {"pre": pre.name, "post": post.name, "transform": transform, "synapse": self.random.choice(SYNAPSES)}
        self.model["connections"].append(given | fields)

    def ensemble(self, neurons: int, dimensions: int, kinds: list[Any]) -> Port:
        fields: Json = {"neuron_type": self.random.choice(kinds), "n_eval_points": 500}
        if self.chance(0.15):
            fields["noise"] = {"type": "WhiteNoise", "dist": gaussian(0.01)}
        return Port(self.add("ensembles", n_neurons=neurons, dimensions=dimensions, **fields), dimensions, 1, neurons)

    def layer(self, neurons: int) -> Port:
        kind = self.random.choice(["LIF", "LIF", "SpikingRectifiedLinear", "Sigmoid", "Tanh"])
        name = self.add("ensembles", n_neurons=neurons, dimensions=1, neuron_type=kind, gain=1, bias=1.2)
        return Port(f"{name}.neurons", neurons, 0.002)

    def stimulus(self) -> Port:
        size = self.size(1, 64)
        outputs: list[Any] = [
            f"sin(linspace(1, 9, {size}) * t)",
            {"type": "WhiteSignal", "period": 2, "high": 5},
            {"type": "WhiteNoise", "dist": gaussian(0.02)},
        ]
        return Port(self.add("nodes", output=self.random.choice(outputs), size_out=size), size)

    def decoded(self, pre: Port) -> Port:
        own = self.ensemble(self.size(20, 4000), self.size(1, 100), SPIKING + RATES)
        self.connect(pre, own)
        if self.chance(0.5):
            self.connect(own, own, 0.5, function="x * x")
        return own

    def crowd(self, pre: Port) -> Port:
        kinds, dimensions = [self.random.choice(SPIKING + RATES)], self.size(1, 4)
        members = [self.ensemble(self.size(20, 200), dimensions, kinds) for _ in range(self.size(4, 40))]
        self.connect(pre, members[0])
        fan_in = self.size(1, 4)
        for place, member in enumerate(members[1:]):
            for source in [members[place], *self.random.sample(members, fan_in - 1)]:
                self.connect(source, member, 1 / fan_in)
        return members[-1]

    def array(self, pre: Port) -> Port:
        count, dimensions = self.size(4, 64), self.size(1, 4)
        fields = {"n_neurons": self.size(20, 200), "n_ensembles": count, "ens_dimensions": dimensions}
        name = self.add("networks", type="EnsembleArray", neuron_type=self.random.choice(SPIKING), **fields)
        self.connect(pre, Port(f"{name}.input", count * dimensions))
        return Port(f"{name}.output", count * dimensions)

    def function(self, pre: Port) -> Port:
        size = self.size(1, 4000)
        own = Port(self.add("nodes", size_in=size, output=self.random.choice(NODE_FUNCTIONS)), size)
        self.connect(pre, own, synapse=None)
        return own

    def dense(self, pre: Port) -> Port:
        own = self.layer(self.size(30, 2500))
        self.connect(pre, own, synapse=self.random.choice([None, 0.005]))
        if self.chance(0.5):
            self.connect(own, own, transform=gaussian(own.scale / math.sqrt(own.size)))
        return own

    def sparse(self, pre: Port) -> Port:
        own, fan_in = self.layer(self.size(500, 20000)), self.size(3, 200)
        self.connect(pre, Port(f"{own.name}[:100]", 100))
        self.connect(own, own, transform={"type": "Sparse", "fan_in": fan_in, "init": gaussian(own.scale / fan_in)})
        return Port(f"{own.name}[:200]", 200, own.scale)

    def convolution(self, pre: Port) -> Port:
        side, channels, filters = 2 * self.size(3, 16), self.size(1, 32), self.size(1, 32)
        fields: Json = {"type": "Convolution", "padding": "same", "channels_last": self.chance(0.6)}
        after = side
        if self.chance(0.2):
            fields, after = (
                fields | {"type": "ConvolutionTranspose", "strides": [2, 2], "padding": "valid"},
                2 * side + 1,
            )
        elif self.chance(0.25):
            fields["groups"] = filters = channels
        shape = [side, side, channels] if fields["channels_last"] else [channels, side, side]
        first, second = self.layer(side * side * channels), self.layer(after * after * filters)
        self.connect(pre, Port(f"{first.name}[:36]", 36))
        init = gaussian(first.scale / math.sqrt(9 * channels))
        self.connect(first, second, transform=fields | {"n_filters": filters, "input_shape": shape, "init": init})
        return Port(f"{second.name}[:36]", 36, second.scale)

    def learning(self, pre: Port) -> Port:
        rule = self.random.choice(["PES", "PES", "RLS", "BCM", "Oja", "Voja"])
        dimensions = self.size(1, 16)
        first, second = (self.ensemble(self.size(50, 1200), dimensions, ["LIF", "LIFRate"]) for _ in range(2))
        self.connect(pre, first)
        name = f"learned_{len(self.model['connections'])}"
        fields: Json = {"name": name, "pre": first.name, "post": second.name, "learning_rule_type": rule}
        if rule in ("BCM", "Oja"):
            fields["solver"] = {"type": "LstsqL2", "weights": True}
            fields["learning_rule_type"] = {"type": rule, "learning_rate": 1e-12}
        self.model["connections"].append(fields)
        if rule in ("PES", "RLS"):
            self.model["connections"].append({"pre": second.name, "post": f"{name}.learning_rule"})
        return second

    def probe(self, port: Port) -> None:
        target = f"{port.name}.neurons" if port.neurons and self.chance(0.2) else port.name
        self.add("probes", target=target, synapse=self.random.choice([None, 0.02]))

    def generate(self) -> Json:
        kinds = [self.decoded, self.crowd, self.array, self.function, self.dense, self.sparse]
        kinds = self.random.sample([*kinds, self.convolution, self.learning], self.size(1, 3))
        stimulus = self.stimulus()
        entry = Port(self.add("nodes", size_in=stimulus.size), stimulus.size)
        self.connect(stimulus, entry)
        last = entry
        for _ in range(self.size(1, 6)):
            last = self.random.choice(kinds)(last)
            if self.chance(0.2):
                self.probe(last)
        self.probe(last)
        if self.chance(0.6):
            self.connect(last, entry, 0.3)
        return self.model


def generate(seed: int) -> tuple[Json, str]:
    """A model, and the precision to run it in."""
    generator = Generator(seed)
    return generator.generate(), "float64" if generator.chance(0.2) else "float32"
