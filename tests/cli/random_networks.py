"""Seeded random models that draw on every feature. `python3 random_networks.py SEED` prints one.

They are short and their loops are weak, so that rounding is not amplified.
"""

import json
import math
import random
import sys
from dataclasses import dataclass

import random_parts as parts
from random_parts import typed

# So many seeds in a row, from a multiple of this, go through every list of options.
SEEDS_IN_A_ROUND = 12


@dataclass
class Port:
    """Something to connect. Only a connection to a higher rank may lack a synapse, so every loop has one."""

    name: str
    size: int
    rank: int
    kind: str = "passthrough"  # or "node", "ensemble", "neurons"
    neurons: int = 0

    @property
    def scale(self):
        """What brings its values to about 1."""
        return 1e-3 if self.kind == "neurons" else 1


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.decks = {}
        self.sources, self.sinks = [], []
        self.rank = 0
        # The first round probes every inner value. Later ones mostly let the compiler keep them out of memory.
        self.observant = seed < SEEDS_IN_A_ROUND
        self.model = {"seed": seed, "duration": 0.061, "types": parts.USER_TYPES, "connections": []}
        self.model.update(nodes={}, ensembles={}, networks={}, probes={})

    def deal(self, deck, options):
        """The next option of a shuffled deck. The seeds of a round start at places spread evenly over it."""
        if deck not in self.decks:
            order = list(range(len(options)))
            random.Random(f"{deck} {self.seed // SEEDS_IN_A_ROUND}").shuffle(order)
            start = self.seed % SEEDS_IN_A_ROUND * len(options) // SEEDS_IN_A_ROUND
            self.decks[deck] = order[start:] + order[:start]
        self.decks[deck].append(self.decks[deck].pop(0))
        return options[self.decks[deck][-1]]

    def chance(self, probability):
        return self.random.random() < probability

    def numbers(self, *shape, scale=1):
        if not shape:
            return float(f"{self.random.uniform(-scale, scale):.4g}")
        return [self.numbers(*shape[1:], scale=scale) for _ in range(shape[0])]

    def size(self):
        return self.random.choice([1, 1, 2, 3, 3, 5, 9, 17, 33])

    def synapse(self):
        return self.deal("synapse", parts.SYNAPSES)

    def add(self, section, spec):
        self.rank += 1
        name = f"{section[:3]}{self.rank}"
        self.model[section][name] = spec
        return name

    def probe(self, target, **fields):
        self.model["probes"][f"p{len(self.model['probes'])}"] = {"target": target, **fields}

    def connect(self, pre, post, **fields):
        name = f"c{len(self.model['connections'])}"
        self.model["connections"].append({"name": name, "pre": pre, "post": post, **fields})
        return name

    # Members

    def add_node(self, spec, size_in, size_out):
        name = self.add("nodes", {**spec, "size_in": size_in} if size_in else spec)
        self.sources.append(Port(name, size_out, self.rank, "node" if spec else "passthrough"))
        if size_in:
            self.sinks.append(Port(name, size_in, self.rank))
        return name

    def noise(self, size):
        law = self.deal("law", [*parts.NOISE_LAWS, typed("Choice", options=self.numbers(3, size), weights=[1, 2, 1])])
        white = typed("WhiteNoise", dist=law, scale=False)
        filtered = typed("FilteredNoise", dist=law, scale=False, synapse=typed("Alpha", tau=0.003))
        return self.deal("noise", [white, filtered, typed("BrownNoise", dist=law)])

    def add_inputs(self):
        size = self.size()
        self.add_node({"output": self.noise(size), "size_out": size}, 0, size)
        size = self.size()
        self.add_node({"output": self.numbers(size)}, 0, size)
        size = self.size()
        self.add_node({"output": f"0.7 * sin({self.random.randint(20, 90)} * t + arange({size}))"}, 0, size)
        size = self.size()
        knots = {str(time): self.numbers(size) for time in (0.0032, 0.0113, 0.0297, 0.0405, 0.0551)}
        processes = [
            typed("WhiteSignal", period=0.05, high=100),
            typed("WhiteSignal", period=0.2, high=50, y0=0),
            typed("PresentInput", inputs=self.numbers(3, size), presentation_time=0.007),
            *[typed("Piecewise", data=knots, interpolation=kind) for kind in parts.INTERPOLATIONS],
        ]
        self.add_node({"output": self.deal("process", processes), "size_out": size}, 0, size)

    def add_passthroughs(self):
        size = self.size()
        chain = [self.add_node({}, size, size) for _ in range(self.random.randint(1, 3))]
        for pre, post in zip(chain, chain[1:], strict=False):
            self.connect(pre, post, synapse=None)

    def add_function_node(self):
        size = self.size()
        plant = {"state": {"p": self.numbers(size)}, "step": ["pull = tanh(x) - p", "p += 50 * dt * pull"]}
        synapse = {"output": typed("Alpha", tau=0.002), "size_out": size}
        spec = self.deal("node", [{"output": "tanh(x) * cos(30 * t)"}, synapse, {**plant, "output": "p"}])
        name = self.add_node(spec, size, size)
        if "state" in spec:
            self.probe(name, attr="p")

    def tuning(self, count, dimensions):
        options = [
            {},
            {"radius": 1.5, "encoders": typed("UniformHypersphere", surface=True)},
            {"eval_points": typed("ScatteredHypersphere", method="tfww")},
            {"intercepts": typed("Samples", samples=self.numbers(count, scale=0.5))},
            {"encoders": typed("Choice", options=self.numbers(4, dimensions))},
            {"gain": 1.9, "bias": f"linspace(0.7, 2.3, {count})"},
            {"noise": self.noise(count)},
        ]
        common = {
            "intercepts": typed("Uniform", low=-0.9, high=0.5),
            "max_rates": typed("Uniform", low=210, high=380),
            "n_eval_points": max(200, 2 * count),
        }
        return {**common, **self.deal("tuning", options)}

    def add_ensemble(self, count, neuron=None):
        neuron_type, spikes, states = neuron or self.deal("neuron", parts.NEURONS)
        if neuron_type["type"] in ("Izhikevich", "Counter"):
            count = min(count, 33)  # their rate curves are measured by simulation
        dimensions = self.random.choice([1, 1, 2, 3, 5, 11])
        spec = {"n_neurons": count, "dimensions": dimensions, "neuron_type": neuron_type}
        name = self.add("ensembles", {**spec, **self.tuning(count, dimensions)})
        ensemble = Port(name, dimensions, self.rank, "ensemble", count)
        neurons = Port(f"{name}.neurons", count, self.rank, "neurons")
        self.sources += [ensemble, neurons] if self.chance(0.5) else [ensemble]
        self.sinks += [ensemble, neurons] if self.chance(0.5) else [ensemble]
        if neuron_type["type"] == "Leaky":
            self.connect(self.sources[2].name + "[0]", f"{neurons.name}.ge", transform=[[0.3]] * count)
        if self.chance(0.4) or (self.observant and not neuron):
            for state in states:
                self.probe(neurons.name, attr=state)
        if spikes and self.chance(0.5):
            self.probe(neurons.name + self.random.choice(["", "[::3]"]), events=True)
        attributes = [(name, "input"), (name, "scaled_encoders"), (neurons.name, "input"), (neurons.name, "output")]
        if self.chance(0.5):
            target, attribute = self.deal("attribute", attributes)
            self.probe(target, attr=attribute)
        return ensemble

    def add_direct(self):
        size = self.size()
        name = self.add("ensembles", {"n_neurons": 1, "dimensions": size, "neuron_type": "Direct"})
        self.sources.append(Port(name, size, self.rank, "node"))
        self.sinks.append(Port(name, size, self.rank))

    def add_network(self):
        ring = {
            "nodes": {"input": {"size_in": 3}, "output": {"size_in": 3}},
            "ensembles": {"cell{i}": {"for": {"i": "range(3)"}, "n_neurons": "21 + 8 * i", "dimensions": 1}},
            "connections": [
                {"for": {"i": "range(3)"}, "pre": "input[i]", "post": "cell{i}", "synapse": None},
                {"for": {"i": "range(3)"}, "pre": "cell{i}", "post": "cell{(i + 1) % 3}", "transform": 0.3},
                {"for": {"i": "range(3)"}, "pre": "cell{i}", "post": "output[i]", "synapse": None},
            ],
        }
        spec, inputs, outputs = self.deal("network", [*parts.PREBUILT, (ring, {"input": 3}, {"output": 3})])
        name = self.add("networks", spec)
        self.sinks += [Port(f"{name}.{port}", size, self.rank) for port, size in inputs.items()]
        self.sources += [Port(f"{name}.{port}", size, self.rank) for port, size in outputs.items()]

    # Connections

    def part(self, port, repeats=False, count=None):
        """A reference to some of a port's values, and their number."""
        if count is None and not repeats and self.chance(0.5):
            return port.name, port.size
        count = count or self.random.randint(1, min(port.size, 40))
        if repeats:
            return f"{port.name}[{self.random.choices(range(port.size), k=count)}]", count
        if self.chance(0.3):
            return f"{port.name}[{self.random.sample(range(port.size), count)}]", count
        step = self.random.randint(1, port.size // count)
        start = self.random.randint(0, port.size - 1 - (count - 1) * step)
        return f"{port.name}[{start}:{start + (count - 1) * step + 1}:{step}]", count

    def elementwise(self, source, sink, gain):
        repeats = self.chance(0.5)
        count = self.random.randint(1, min(source.size, sink.size, 40)) + repeats
        options = [self.numbers(scale=gain), self.numbers(count, scale=gain), *[None] * (gain == 1)]
        fields = {"transform": self.random.choice(options)}
        return self.part(source, repeats, count)[0], self.part(sink, repeats, count)[0], fields

    def matrix(self, source, sink, gain):
        (pre, columns), (post, rows), fields = self.part(source), self.part(sink), {}
        if source.kind in ("node", "ensemble") and self.chance(0.5):
            fields["function"], size = self.deal("function", parts.FUNCTIONS)
            columns = size or columns
        scale = gain / math.sqrt(columns)
        uniform = typed("Uniform", low=-scale, high=scale)
        options = [typed("Gaussian", mean=0, std=scale / 2), typed("Dense", shape=[rows, columns], init=uniform)]
        if rows * columns <= 200:
            options.append(self.numbers(rows, columns, scale=scale))
        if source.kind != "ensemble":
            pairs = [[self.random.randrange(rows), self.random.randrange(columns)] for _ in range(7)]
            init = typed("Gaussian", mean=0, std=gain / 4)
            sparse = [{"indices": pairs}, {"fan_in": 3}, {"probability": min(1, 5 / columns)}]
            options += [typed("Sparse", init=init, **self.deal("sparse", sparse))] * 2
        return pre, post, {**fields, "transform": self.random.choice(options)}

    def join(self, source, sink):
        forward = source.rank < sink.rank
        gain = source.scale * (1 if forward else 0.3)
        pre, post, fields = (self.elementwise if self.chance(0.4) else self.matrix)(source, sink, gain)
        fields["synapse"] = None if forward and self.chance(0.4) else self.synapse()
        if 5 <= source.neurons <= 70:
            fields["solver"] = self.deal("solver", parts.SOLVERS)
        if self.chance(0.15):
            fields.update(delay=self.random.choice([0.001, 0.003, 0.012]), synapse=self.random.choice([None, 0.005]))
        name = self.connect(pre, post, **fields)
        if "delay" not in fields and self.chance(0.1):
            self.probe(name, attr=self.random.choice(["output", "input"]))

    def add_convolution(self):
        length, channels, last = self.random.choice([[7], [5, 4], [3, 6]]), 2, self.chance(0.5)
        kernel = [self.random.randint(1, 3) for _ in length]
        strides = [self.random.randint(1, 2) for _ in length]
        options = [(kind, same) for kind in ("Convolution", "ConvolutionTranspose") for same in (False, True)]
        kind, same = self.deal("convolution", options)
        reach = [1 if same else taps for taps in kernel]
        axes = list(zip(length, reach, strides, strict=True))
        if kind == "Convolution":
            output, fields = [(n - q) // s + 1 for n, q, s in axes], {"groups": self.random.randint(1, 2)}
        else:
            output, fields = [(n - 1) * s + q for n, q, s in axes], {}
        fields.update(n_filters=4, kernel_size=kernel, strides=strides, padding="same" if same else "valid")
        fields.update(input_shape=[*length, channels] if last else [channels, *length], channels_last=last)
        image = self.add_node({}, channels * math.prod(length), channels * math.prod(length))
        size = 4 * math.prod(output)
        features = self.add_node({}, size, size)
        transform = typed(kind, init=typed("Uniform", low=-0.3, high=0.3), **fields)
        self.connect(image, features, transform=transform, synapse=self.random.choice([None, 0.005]))
        self.probe(features)

    def add_solved_connection(self, pre, post):
        """Full weights, or a table of targets."""
        matrix = {"transform": self.numbers(post.size, pre.size, scale=0.5 / pre.size)}
        table = {"eval_points": self.numbers(90, pre.size), "function": self.numbers(90, post.size, scale=0.3)}
        weights = [{**matrix, "solver": typed(name, weights=True)} for name in ("LstsqL2", "NnlsL2")]
        name = self.connect(pre.name, post.name, **self.deal("solved", [table, *weights]))
        if self.chance(0.3):
            self.probe(name, attr="weights", sample_every=0.02)

    def add_learning(self, pre, post):
        rule, changes, attributes, error = self.deal("rule", parts.RULES)
        ends = ".neurons" if changes == "neurons" else ""
        fields = {"transform": self.numbers(post.size, pre.size, scale=0.5 / pre.size), "learning_rule_type": rule}
        if changes == "neurons":
            fields["transform"] = typed("Gaussian", mean=0, std=1e-4 / pre.neurons)
        if changes == "weights":
            fields["solver"] = typed("LstsqL2", weights=True)
        name = self.connect(pre.name + ends, post.name + ends, **fields)
        if error:
            source = post.name + "[0]" * (error == "gate")
            self.connect(source, f"{name}.learning_rule", transform=0.3, synapse=self.random.choice([None, 0.005]))
        if self.chance(0.4) or self.observant:
            for attribute in attributes:
                self.probe(f"{name}.learning_rule", attr=attribute, sample_every=0.01)
        if self.chance(0.5):
            self.probe(name, attr="weights", sample_every=0.02)

    # Observation

    def add_probe(self, source):
        options = [
            {},
            {"synapse": 0.005},
            {"synapse": typed("Alpha", tau=0.004)},
            {"sample_every": 0.0025},
            {"start": 0.01, "end": 0.043},
            {"reduce": "mean", "every": 0.009, "start": 0.004, "sample_every": 0.002},
            *[{"reduce": reduction} for reduction in parts.REDUCTIONS],
        ]
        self.probe(self.part(source)[0], **(self.deal("probe", options) if self.chance(0.7) else {}))

    def generate(self):
        self.add_inputs()
        small = [self.add_ensemble(self.random.choice([7, 16, 31, 50, 65])) for _ in range(2)]
        steps = [self.add_passthroughs, self.add_passthroughs, self.add_function_node, self.add_network]
        steps.append(lambda: self.add_ensemble(self.deal("count", [1, 2, 3, 9, 63, 129, 257, 515, 701])))
        steps.append(lambda: self.add_ensemble(self.random.randint(1, 300), parts.NEURONS[0]))
        steps.append(self.deal("extra", [self.add_convolution, self.add_convolution, self.add_direct]))
        self.random.shuffle(steps)
        for step in steps:
            step()
        self.add_solved_connection(*self.random.sample(small, 2))
        self.add_learning(*small)
        for sink in self.sinks:
            self.join(self.random.choice([source for source in self.sources if source.rank < sink.rank]), sink)
        for source in [*small, *self.random.choices(self.sources, k=self.random.randint(0, 8))]:
            self.join(source, self.random.choice(self.sinks))
        for source in [small[1], *self.random.sample(self.sources, len(self.sources) * 2 // 3)]:
            self.add_probe(source)
        if self.deal("stop", [False, False, True]):
            self.model["stop"] = {"target": small[0].name, "synapse": 0.01, "when": "t + 0.005 * tanh(x[0]) > 0.0452"}
        return self.model


def random_network(seed):
    return Generator(seed).generate()


if __name__ == "__main__":
    print(json.dumps(random_network(int(sys.argv[1])), indent=1))
