"""Semantic pointers: the algebra against NumPy, what is built, and the errors."""

import json

import h5py
import numpy as np
import pytest

D = 12
WORDS = {"dimensions": D, "words": ["B", "A"], "unitary": ["X"], "max_similarity": 1}


def bind(a, b):
    return np.fft.irfft(np.fft.rfft(a) * np.fft.rfft(b), len(a))


def inverse(a):
    return a[-np.arange(len(a))]


def power(a, exponent):
    return np.fft.irfft(np.fft.rfft(a) ** exponent, len(a))


def labels(result, probe):
    with h5py.File(result.path) as file:
        return list(file["probes"][probe].attrs["labels"])


def vocabulary_of(nefsim, vocabulary, *arguments):
    """The rows of `words`, and the warnings."""
    model = {"vocabulary": vocabulary, "nodes": {"u": {"output": "t"}}, "probes": {"u": {"target": "u"}}}
    result = nefsim.run(model, "--steps", 1, *arguments)
    return result.read("parameters/words"), result.process.stderr


@pytest.mark.parametrize("size", [64, 53])
def test_words_are_unit_vectors_apart(nefsim, size):
    words, warnings = vocabulary_of(nefsim, {"dimensions": size, "words": 8, "unitary": ["X", "Y"]})
    products = words @ words.T
    assert np.diag(products) == pytest.approx(np.ones(10))
    assert np.triu(products, 1).max() < 0.1
    assert warnings == ""
    coefficients = np.fft.rfft(words[8:])
    assert np.abs(coefficients) == pytest.approx(np.ones_like(coefficients.real))
    assert coefficients[:, [0, -1] if size % 2 == 0 else [0]] == pytest.approx(1)


def test_a_word_follows_from_the_seed_and_its_name(nefsim):
    free = {"dimensions": 8, "words": ["B", "A"], "max_similarity": 1}
    b, a = vocabulary_of(nefsim, free)[0]
    assert vocabulary_of(nefsim, free | {"words": ["A", "C", "B"]})[0][[0, 2]].tolist() == [a.tolist(), b.tolist()]
    assert vocabulary_of(nefsim, free, "--seed", 1)[0][0] != pytest.approx(b)
    fixed = [vocabulary_of(nefsim, free | {"seed": 5}, "--seed", seed)[0].tolist() for seed in (0, 1)]
    assert fixed[0] == fixed[1]


def test_crowded_words_keep_their_best_draws(nefsim):
    words, warnings = vocabulary_of(nefsim, {"dimensions": 3, "words": 10})
    assert "more alike than its max_similarity of 0.1" in warnings
    assert np.triu(words @ words.T, 1).max() < 0.8


def test_constants(nefsim):
    defined = {"C": "E * ~B - 1", "E": "normalize(A + 2 * B) / 4", "F": "~X ** 0.5 * A ** 2", "G": list(range(D))}
    defined |= {"H": "dot(A, B) * sqrt(4) * A + 0", "I": "X ** -1.5 * X * dot(1, G + 1)"}
    b, a, x, *rest = vocabulary_of(nefsim, WORDS | {"define": defined})[0]
    e = (a + 2 * b) / np.linalg.norm(a + 2 * b) / 4
    expected = [bind(e, inverse(b)) - np.eye(D)[0], e, bind(power(x, -0.5), bind(a, a)), np.arange(D)]
    np.testing.assert_allclose(rest, [*expected, 2 * (a @ b) * a, power(x, -0.5)], atol=1e-13)


@pytest.mark.gpu
def test_routes_are_exact_without_neurons(nefsim):
    """With Direct ensembles, only the number of synapses on its way tells a value from the algebra."""
    routes = {
        "plain": "-p / 2 + A",
        "inverted": "~p",
        "nested": "~(2 * ~(p * A) * B + X) - p",
        "scaled": "(s + 0.5) * A * B",
        "projected": "~(dot(~p * A + X, B) * A) * X",
        "bound": "(p + A) * ~(q - B)",
        "mixed": "(~p + q) * (s * A) + inner",
        "number": "dot(s * A, B) + dot(p, ~q) * s - 1",
    }
    model = {
        "duration": 0.2,
        "vocabulary": WORDS,
        "defaults": {"ensemble": {"neuron_type": "Direct"}},
        "nodes": {name: {"size_in": 1 if name == "number" else D} for name in routes}
        | {
            "p": {"output": {"type": "Pointers", "data": {"0": "A * X"}}},
            "q": {"output": "B + X"},
            "s": {"output": -0.7},
        },
        "networks": {"inner": {"file": nefsim.write({"nodes": {"output": {"output": "words[0]"}}}).name}},
        "routes": routes,
        "probes": {name: {"target": name} for name in routes}
        | {"similar": {"target": "plain", "similarity": ["A", "A * X"]}, "all": {"target": "q", "similarity": True}},
    }
    result = nefsim.run(model)
    b, a, x = words = result.read("parameters/words")
    p, q, s = bind(a, x), b + x, -0.7
    linear = {
        "plain": -p / 2 + a,
        "inverted": inverse(p),
        "nested": inverse(2 * bind(inverse(bind(p, a)), b) + x) - p,
        "scaled": (s + 0.5) * bind(a, b),
        "projected": (bind(inverse(p), a) + x) @ b * bind(inverse(a), x),
        "similar": np.array([a, p]) @ (-p / 2 + a),
    }
    rise = 1 - np.exp(-np.arange(200) / 5)
    for name, value in linear.items():
        np.testing.assert_allclose(result.data(name), np.outer(rise, value), atol=1e-5, err_msg=name)
    settled = {
        "bound": bind(p + a, inverse(q - b)),
        "mixed": bind(inverse(p) + q, s * a) + b,
        "number": [s * a @ b + p @ inverse(q) * s - 1],
        "all": words @ q,
    }
    for name, value in settled.items():
        np.testing.assert_allclose(result.data(name)[-1], value, atol=1e-4, err_msg=name)
    assert labels(result, "similar") == ["A", "A * X"]
    assert labels(result, "all") == ["B", "A", "X"]


@pytest.mark.gpu
def test_rules_gate_their_effects(nefsim):
    model = {
        "duration": 0.6,
        "vocabulary": {"dimensions": 16, "words": 2},
        "nodes": {"go": {"output": "t > 0.3"}, "level": {"output": 0.6}, "shown": {"output": "W1"}}
        | {"out": {"size_in": 16}, "pair": {"size_in": 2}},
        "networks": {"name": {"type": "Cleanup", "mapping": {"W1": "-W0"}, "threshold": 0.5}},
        "routes": {"name": "out"},
        "rules": {
            "wait": {"if": 0.5, "then": {"out": "W0", "pair[0]": -1}},
            "act": {"if": "go", "then": {"out": "shown", "pair[1]": "level + 0.2"}},
        },
        "defaults": {"probe": {"synapse": 0.01, "reduce": "mean", "every": 0.15}},
        "probes": {
            name: {"target": target, "similarity": True} for name, target in [("out", "out"), ("name", "name.output")]
        }
        | {"pair": {"target": "pair"}, "chosen": {"target": "rules.activities[::-1]"}},
    }
    result = nefsim.run(model)
    assert result.report["neurons"] == 2 * 550 + (800 + 40) + (50 + 40) + 50
    assert labels(result, "chosen") == ["wait", "act"]
    words = result.read("parameters/words")
    products = words @ words.T
    expected = {"chosen": np.eye(2), "out": products, "pair": [[-1, 0], [0, 0.8]], "name": [[0, 0], -products[0]]}
    for name, values in expected.items():
        np.testing.assert_allclose(result.data(name)[[1, 3]], values, atol=0.2, err_msg=name)


def model_with(**parts):
    base = {
        "parameters": {"gain": 2, "triple": [1, 2, 3]},
        "vocabulary": {"dimensions": 18, "words": ["RED", "BLUE"]},
        "nodes": {"three": {"size_in": 3}, "one": {"size_in": 1}, "subject": {"size_in": 18}, "fixed": {"output": 1}},
        "probes": {"p": {"target": "one"}},
    }
    return base | {key: base.get(key, {}) | part for key, part in parts.items()}


@pytest.mark.parametrize(
    ("parts", "neurons", "ensembles"),
    [
        ({"networks": {"n": {"type": "State"}}}, 900, 3),
        ({"networks": {"n": {"type": "State", "subdimensions": 1, "neurons_per_dimension": 5}}}, 90, 18),
        ({"networks": {"n": {"type": "State", "subdimensions": 18}}}, 900, 2),
        ({"networks": {"n": {"type": "State", "subdimensions": 6, "represent_cc_identity": False}}}, 900, 3),
        ({"networks": {"n": {"type": "Bind"}, "m": {"type": "Compare"}}}, 8000 + 3600, 80 + 36),
        ({"networks": {"n": {"type": "Cleanup"}, "m": {"type": "Scalar", "n_neurons": 7}}}, 107, 3),
        ({"routes": {"one": "one * one + one * one + dot(subject * RED, BLUE)"}}, 400, 4),
        ({"rules": {"r{i}": {"for": {"i": "range(3)"}, "if": "i / 4", "then": {"subject": "RED"}}}}, 1650, 18),
    ],
)
def test_what_is_built(nefsim, parts, neurons, ensembles):
    report = json.loads(nefsim("check", nefsim.write(model_with(**parts)), "--json").stdout)
    assert (report["neurons"], report["ensembles"], report["warnings"]) == (neurons, ensembles, [])


def route(text, target="subject"):
    return {"routes": {target: text}}


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (
            route("RED * BLEU"),
            "routes.subject: unknown word 'BLEU', at column 7 of \"RED * BLEU\"\n  did you mean 'BLUE'?",
        ),
        (route("subjct"), "did you mean 'subject'?"),
        (route("RED + gain"), "the scalar 2 stands where a pointer is wanted"),
        (route("one"), "a scalar stands where a pointer is wanted"),
        (route("RED", "one"), "a pointer stands where a scalar is wanted"),
        (route("three"), "the member 'three' has 3 values, but a scalar has 1 and a pointer of this vocabulary 18"),
        (route("triple"), "the parameter 'triple' has 3 values"),
        (route("RED", "three"), "takes 3 values, but a scalar has 1 and a pointer of this vocabulary 18"),
        (route(1, "fixed"), "a node that takes no input"),
        (route("one * subject"), "write a rule"),
        (route("subject ** 2"), "only for constants"),
        (route("normalize(subject)"), "only for constants"),
        (route("normalize(RED - RED)"), "length 0"),
        (route("RED / BLUE"), "only a constant scalar can divide"),
        (route("RED * 10 ** 400"), "not finite"),
        (route("(-1 * (1 + 0 * RED)) ** 0.5"), "no power 0.5"),
        (route("abs(RED * BLUE)"), "only on numbers, and not on 'RED'"),
        (route("RED") | {"nodes": {"RED": {"output": 1}}}, "'RED' is both a member and a word"),
        ({"rules": {"go": {"if": "RED"}}}, "rules.go.if: a pointer stands where"),
        ({"rules": {"go": {"if": 1, "then": {"subjet": "RED"}}}}, "did you mean 'subject'?"),
        ({"rules": {"go": {"for": {"i": [0, 1]}, "if": 1}}}, "which another rule has"),
        ({"rules": {"go": {"if": 1}}, "nodes": {"rules": {"output": 1}}}, '"rules", which is taken'),
        ({"vocabulary": {"define": {"A": "B", "B": "~A"}}}, "depends on itself: A -> B -> A"),
        ({"vocabulary": {"define": {"A": [1, 2]}}}, "is 2 values, but the vocabulary has 18 dimensions"),
        ({"vocabulary": {"define": {"A": "subjects"}}}, "without members"),
        ({"vocabulary": {"unitary": ["RED"]}}, "is a word already"),
        ({"vocabulary": {"words": "RED; BLUE"}}, "write a list of words"),
        ({"vocabulary": {"dimensions": "len(RED)"}}, "depends on itself"),
        ({"parameters": {"RED": 1}}, "is a parameter already"),
        ({"networks": {"n": {"type": "State", "subdimensions": 4}}}, "does not divide the vocabulary's 18"),
        ({"networks": {"n": {"type": "Cleanup", "mapping": ["RAD"]}}}, "did you mean 'RED'?"),
        ({"networks": {"n": {"vocabulary": {"dimensions": 18, "define": {"A": "RED"}}}}}, "of an outer vocabulary"),
        ({"probes": {"p": {"target": "three", "similarity": True}}}, "18 dimensions, but three gives 3 values"),
    ],
)
def test_errors(nefsim, parts, words):
    errors = nefsim("check", nefsim.write(model_with(**parts)), code=2).stderr
    assert words in errors
    assert errors.count("error:") == 1


def test_a_sweep_varies_sizes_and_stimuli(nefsim):
    model = {
        "duration": 0.003,
        "vocabulary": {"dimensions": 8, "words": 2, "max_similarity": 1},
        "nodes": {"u": {"output": {"type": "Pointers", "data": {"0": 0, "0.002": "W0"}}}},
        "probes": {"p": {"target": "u", "similarity": True, "reduce": "last"}},
    }
    varied = ["vocabulary.words=2,3", "vocabulary.dimensions=8,9", "nodes.u.output.data.0.002=W0,2 * W1"]
    nefsim("sweep", nefsim.write(model), *(f"--vary={one}" for one in varied), "-o", "s.h5")
    result = nefsim.result("s.h5")
    assert labels(result, "p") == ["W0", "W1", "W2"]
    assert result.data("p")[0::2, 0, 0] == pytest.approx(np.ones(4))
    assert result.data("p")[1::2, 0, 1] == pytest.approx(np.full(4, 2))


def test_a_bad_default_is_reported_once_for_each_thing_that_was_written(nefsim):
    model = {
        "vocabulary": {"dimensions": 64},
        "defaults": {"ensemble": {"max_rates": 900}},
        "networks": {"memory": {"type": "State"}},
    }
    stderr = nefsim("check", nefsim.write(model), code=2).stderr
    assert stderr.count("error:") == 1
    assert "error: networks.memory: max_rates asks for rates up to 900 Hz" in stderr
