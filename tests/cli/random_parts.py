"""The types that random networks are made of. Values keep signals near 1 and filters stable."""


def typed(name, **fields):
    return {"type": name, **fields}


USER_TYPES = {
    "Leaky": {
        "kind": "neuron",
        "parameters": {"tau": 0.01},
        "inputs": ["ge"],
        "state": {"v": 0.1},
        "step": ["v += dt * (J - v + ge * (1 - v)) / tau"],
        "output": "100 * max(v, 0)",
        "rate": "100 * max(J, 0)",
    },
    "Counter": {
        "kind": "neuron",
        "state": {"phase": 0.123},
        "step": ["phase += 97 * dt * clip(J, 0, 9)", "spike = phase > 1", "phase -= spike"],
        "output": "spike / dt",
    },
    "Delta": {
        "kind": "learning_rule",
        "traces": {"p": {"of": "pre", "synapse": typed("Alpha", tau=0.003)}},
        "size_in": "post",
        "delta": "-1e-6 * dt * error * p - dt * w",
    },
    "STDP": {
        "kind": "learning_rule",
        "parameters": {"rate": 1e-9},
        "traces": {"a": {"of": "pre", "synapse": 0.02}, "b": {"of": "post", "synapse": 0.01}},
        "delta": "rate * dt * (post * a - pre * b)",
    },
}

# Each with whether it gives whole spikes, and the states that can be probed.
NEURONS = [
    (typed("LIF"), True, ["voltage", "refractory_time"]),
    (typed("LIF", tau_rc=0.03, min_voltage=-1, amplitude=0.5), True, ["voltage"]),
    (typed("LIF", initial_state={"voltage": typed("Uniform", low=0.1, high=0.4)}), True, ["refractory_time"]),
    (typed("LIFRate"), False, []),
    (typed("RectifiedLinear"), False, []),
    (typed("SpikingRectifiedLinear"), True, ["voltage"]),
    (typed("Sigmoid"), False, []),
    (typed("Tanh"), False, []),
    (typed("AdaptiveLIF"), True, ["adaptation"]),
    (typed("AdaptiveLIFRate", tau_n=0.1), False, ["adaptation"]),
    (typed("Izhikevich"), True, ["recovery"]),
    (typed("RegularSpiking", base_type="Tanh"), True, ["rate_out", "voltage"]),
    (typed("StochasticSpiking", base_type="LIFRate"), True, ["rate_out"]),
    (typed("PoissonSpiking", base_type="Sigmoid"), True, ["rate_out"]),
    (typed("Leaky", tau=0.02), False, ["v"]),
    (typed("Counter"), False, ["phase"]),
]

# Some occur often, so that the compiler finds equal filters to merge and share.
SYNAPSES = [
    *[0.005] * 6,
    0,
    typed("Lowpass", tau=0.02),
    *[typed("Alpha", tau=0.004)] * 2,
    typed("Triangle", t=0.004),
    typed("LinearFilter", num=[0.2, 0.1], den=[1, -0.6], analog=False),
    *[
        typed("LinearFilter", num=[0.002, 1], den=[5e-5, 0.012, 1], method=method)
        for method in ("zoh", "euler", "bilinear", "backward_diff")
    ],
]

SOLVERS = [
    "Lstsq",
    "LstsqNoise",
    "LstsqMultNoise",
    typed("LstsqL2", reg=0.05),
    "LstsqL2nz",
    typed("LstsqL1", l1=1e-3, l2=1e-3),
    "LstsqDrop",
    "Nnls",
    "NnlsL2",
    "NnlsL2nz",
    "NoSolver",
]

NOISE_LAWS = [
    typed("Gaussian", mean=0, std=0.2),
    typed("Uniform", low=-0.3, high=0.3),
    typed("Uniform", low=-1, high=2, integer=True),
    typed("Exponential", scale=0.2, high=0.5),
    typed("PDF", x=[-0.5, 0, 0.3], p=[0.2, 0.5, 0.3]),
    typed("UniformHypersphere"),
    typed("SqrtBeta", n=3, m=2),
    typed("SubvectorLength", dimensions=8, subdimensions=2),
    typed("CosineSimilarity", dimensions=6),
]

INTERPOLATIONS = ["zero", "nearest", "linear", "slinear", "quadratic", "cubic"]
REDUCTIONS = ["mean", "sum", "min", "max", "rms", "last"]

# Smooth, so that rounding cannot flip them. Each with its size, or None for that of x.
FUNCTIONS = [("tanh(x)", None), ("sin(2 * x[::-1])", None), (["tanh(sum(x))", "cos(x[0] * x[-1])"], 2)]

# Each with its fields, and the sizes of its inputs and outputs.
PREBUILT = [
    (
        typed("EnsembleArray", n_neurons=17, n_ensembles=9, ens_dimensions=2, outputs={"product": "x[0] * x[1]"}),
        {"input": 18, "neuron_input": 153},
        {"output": 18, "product": 9},
    ),
    (typed("Product", n_neurons=30, dimensions=3), {"input_a": 3, "input_b": 3}, {"output": 3}),
    (
        typed("CircularConvolution", n_neurons=20, dimensions=9, invert_b=True),
        {"input_a": 9, "input_b": 9},
        {"output": 9},
    ),
    (typed("BasalGanglia", dimensions=3, n_neurons_per_ensemble=20), {"input": 3}, {"output": 3}),
    (typed("Thalamus", dimensions=10, n_neurons_per_ensemble=15), {"input": 10}, {"output": 10}),
    (typed("InputGatedMemory", n_neurons=25, dimensions=2), {"input": 2, "gate": 1, "reset": 1}, {"output": 2}),
    (
        typed(
            "AssociativeMemory",
            input_vectors="eye(3)",
            n_neurons=20,
            inhibitable=True,
            default_output=[0.1, 0.2, 0.3],
            wta=True,
            threshold_output=True,
        ),
        {"input": 3, "inhibit": 1},
        {"output": 3},
    ),
]

# Each with what it changes, the attributes that can be probed, and what its input holds a value for.
RULES = [
    (typed("PES"), "decoders", ["error", "activities", "delta"], "dimensions"),
    (typed("PES", learning_rate=1e-5), "weights", ["error"], "dimensions"),
    (typed("PES", learning_rate=1e-6, pre_synapse=None), "neurons", ["delta"], "dimensions"),
    (typed("RLS", learning_rate=1e-4), "decoders", ["inv_gamma", "pre_filtered"], "dimensions"),
    (typed("BCM", learning_rate=1e-11), "weights", ["theta", "post_filtered"], None),
    (typed("Oja", learning_rate=1e-8), "neurons", ["delta"], None),
    (typed("Voja"), "encoders", ["scaled_encoders", "delta"], "gate"),
    ([typed("BCM", learning_rate=1e-11), typed("Oja", learning_rate=1e-8)], "neurons", [], None),
    (typed("Delta"), "decoders", [], "dimensions"),
    (typed("STDP"), "neurons", [], None),
]
