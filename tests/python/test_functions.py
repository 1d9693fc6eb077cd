"""Python functions become expressions that give the same values, or stay in Python for a stated reason."""

import bisect
import collections
import functools
import json
import math
import time
from math import pi, sin

import numpy as np
import pytest
from command import run_model
from nefsim.functions import Signature, Translator, bytecode, pure
from scipy.special import expit

GAIN = 3.0
MATRIX = np.arange(24.0).reshape(8, 3) / 7
CUBE = np.arange(24.0).reshape(4, 3, 2) ** 2
PAIR = collections.namedtuple("Pair", "a b")(1.0, 2.0)
WORDS = ["a", "b"]
SINGLE, BYTES = (MATRIX / 3).astype(np.float32), np.arange(250, 130, -10, np.uint8).reshape(4, 3)
LABELS = np.array([2, 0, 1], np.int32)
GOALS = collections.OrderedDict({4: [1, 2], -1: [0.5, 0], "a": 2.0, (0, 1): 3, 0: [3, 3]})


def square(value):
    return value * value


def steps(t, x):
    if t < 0.3:
        return 0
    if 0.3 <= t < 0.5 and x[0] > 0:
        return [1, x[1]]
    return x[:2] * 2


def fills_an_array(t, x):
    out = np.zeros(4)
    alias = out
    out[0] = x[2]
    out[1:3] = x[:2] ** 2
    alias += t
    return out


def changes_views(t, x):
    x *= 2
    y = np.outer(x, [1, t])
    row, flat, copy = y[1], y.ravel(), y.T.ravel()
    y += 1
    row[0] = t
    flat[flat > 1.5] *= -1
    y[int(t * 9) % 3, 1] = 7
    return np.concatenate([row, flat, copy])


def stores_in_a_literal(t, x):
    out = np.array([0.0, 1.0, 2.0])
    out[0] = x[1]
    out += x
    out[np.where(x > 0.2)] *= 3
    np.maximum(out, 0.1, out)
    return out


def stores_in_an_identity(t, x):
    pose = np.eye(4)
    pose[0, 0], pose[:3, 3] = np.cos(t), x
    return (pose @ pose)[0]


def ignores_nan(t, x):
    with np.errstate(all="ignore"):
        return [*np.nan_to_num(np.log(x)), *np.nan_to_num(x / x.round(), posinf=2, neginf=-3), *np.isinf(1 / x.round())]


def loops(t, x):
    total, parts = 0, []
    for i, value in enumerate(x):
        total += value * i
        parts.append(total)
    a, b, c = x
    return [*parts, sum(v * v for v in (a, b, c))]


class Controller:
    def __init__(self):
        self.gain = 2.5
        self.calls = 0

    def __call__(self, t, x):
        return self.scaled(x)

    def scaled(self, x):
        return self.gain * x

    @pure
    def declared(self, t, x):
        return self.gain * t

    def counts(self, t, x):
        self.calls += 1
        return self.calls


def over(value):
    return lambda t, x: value * x


TRANSLATED = {
    "math": lambda t, x: [sin(2 * pi * t), math.atan2(x[0], t), math.floor(x[1] * 3), math.trunc(x[2] * 5)],
    "numpy": lambda t, x: np.tanh(x) + np.maximum(x, 0.1) - np.clip(x, 0, np.inf) + np.square(x) * np.sign(x),
    "or gives a value": lambda t, x: [(t > 0.5 and x[0]) or 7, not t > 0.2],
    "booleans": lambda t, x: [(t > 0.2) + (t > 0.4), np.sum((x > 0) & ~(x > 0.5)), np.any(x > 0.9), -(t > 0.5)],
    "lists join": lambda t, x: [t] * 2 + [x[0]],
    "arrays add": lambda t, x: np.array([t, 1, 2]) * 2 + [1, 2, 3] + x,
    "integers": lambda t, x: [int(x[0] * 4), int(t * 10) % 3, round(x[1] * 3), x[0] // 0.3, x[1] % -0.3],
    "precedence": lambda t, x: [(-t) ** 2, -(t**2), 2**-t, (t**2) ** 3, 1 - (t - x[0]), 1 / (t * 3), (-2.0) ** 2 * t],
    "min and max": lambda t, x: [max(x[0], 0), min(t, 0.5, x[1]), max(x), x.min(), np.argmax(x), abs(x[2])],
    "NaN": lambda t, x: (
        np.array([max(t, x[0], np.log(x[1])), min(np.log(x[0]), t, x[1]), min(np.sqrt(x)), np.sqrt(x).max()]) > 0.3
    ),
    "slices": lambda t, x: np.concatenate([x[::-1], x[[2, 0]], [t], np.roll(x, 1), [1, 2]]),
    "matrices": lambda t, x: np.outer(x, [1, t]).T @ x + np.outer(x, x).sum(axis=0)[:2] + np.linalg.norm(x),
    "computed index": lambda t, x: [x[int(t * 5) - 3], (1, 5, 2)[int(t * 9) % 3], x[np.argmin(x)]],
    "guarded index": lambda t, x: x[int(t * 5)] if t < 0.5 else 0,
    "where": lambda t, x: np.where(x > 0, np.sqrt(x), x),
    "helper": lambda t, x: square(x),
    "no source": eval("lambda t, x: x[0] * x[1] if t > 0.1 else -1"),
    "default": lambda t, x, k=4: k * x,
    "closure": over(1.5),
    "partial": functools.partial(lambda k, t, x: k * t, 3),
    "declared": pure(lambda t, x: GAIN * MATRIX.dot(x)[:3] + MATRIX[int(t * 7)] + (MATRIX @ x)[-1]),
    "declared object": pure(Controller()),
    "declared method": Controller().declared,
    "branches": steps,
    "stores": fills_an_array,
    "loops": loops,
    "literal": stores_in_a_literal,
    "bounded index": lambda t, x: [lambda: x[0], lambda: 2, lambda: t][min(int(t / 0.3), 2)](),
    "more": lambda t, x: np.select([x > 0.5, x < 0], [x, 1 - x], PAIR.b) + np.convolve(x, [1, 2], "same") + expit(x),
    "views": changes_views,
    "tables": lambda t, x: [*CUBE[int(t * 3)].sum(0), CUBE[1, int(t * 2), int(t * 9) % 2], MATRIX[:, np.argmax(x)][2]],
    "interp": lambda t, x: np.interp(x, [-0.5, 0, 0.6], [1, t, 3], right=7) + np.cumsum(x),
    "order": lambda t, x: [
        *np.sort(x),
        *np.argsort(-x.round(), kind="stable"),
        *np.digitize(x, [0.5, 0, -0.5]),
        bisect.bisect([0.1, 0.5], t),
        np.median([*x, t]),
        *np.searchsorted([-0.3, 0.4], x),
        np.ptp(x),
    ],
    "spread": lambda t, x: [np.std(x), x.var(), *np.diff(x), np.average(x, weights=[1, 2, 3]), np.count_nonzero(x > 0)],
    "algebra": lambda t, x: [
        *np.cross(x, [1, t, 2]),
        *np.linalg.solve([[2, t], [x[0], 3]], x[1:]),
        np.trace(np.diag(x)),
        *np.polyval([2, t, 1], x),
        *np.vstack([x, -x]).max(axis=0),
    ],
    "inverses": lambda t, x: [
        *np.linalg.inv(np.outer(x, [1, t, 2]) + 9 * np.eye(3)[[1, 2, 0]]).ravel(),
        *np.linalg.solve([[0, 2, t], [3, 0, x[0]], [t, 0, 4]], np.outer(x, [1, 2])).ravel(),
        *np.linalg.solve(MATRIX[:3] + np.eye(3), x),
        np.linalg.det([x, [1, t, 0], x[::-1]]),
        np.linalg.det([0 * x, x, x]),
    ],
    "einsum": lambda t, x: [
        np.einsum("i,i", x, x),
        *np.einsum("ijk,j->ki", CUBE, x).ravel(),
        *np.einsum("ji, j, k", MATRIX[:3], x, [1, t]).ravel(),
        np.einsum("ii->", np.outer(x, x)),
    ],
    "take": lambda t, x: [
        np.take([1, 2, 3.5], int(t * 2)),
        *MATRIX.take(int(t * 30) - 9, axis=1, mode="wrap"),
        *np.take(x, (x * 5).astype(int), mode="clip"),
        *x.take([2, -3]),
    ],
    "dicts": lambda t, x: [
        *GOALS.get(int(t * 6) - 1, x[:2]),
        *GOALS[4 * (t > 0.5)],
        GOALS["a"] * GOALS[0, 1],
        {0: t, 1: x[0], 2: 5}[int(t * 9) % 3],
        int(t * 9) % 4 in {1, 3},
    ],
    "narrow types": lambda t, x: [
        *(SINGLE @ x + SINGLE[:, 0]),
        SINGLE[int(t * 7), 1],
        float(SINGLE[int(t * 7), 1]) * 0.1,
        *(BYTES[int(t * 3)] / 255 + LABELS * t),
        x[LABELS[int(t * 2)]],
        LABELS[int(t * 2)] == 1,
    ],
    "decimals": lambda t, x: [round(t / 4, 2), round(t * 2.5, 1), round(-t / 40, 3), round(x[0], 2), round(t, 0)],
    "keywords": lambda t, x: [
        *np.clip(x, a_min=0, a_max=t),
        *np.append([x], [-x], axis=0)[1],
        *np.split(x, [1])[1],
        *(np.linalg.norm(x, order) for order in (1, 2, np.inf)),
        math.log(t, 3),
        np.allclose(x[:1], 0, atol=0.5),
    ],
    "identity": stores_in_an_identity,
    "nan_to_num": ignores_nan,
    "elementwise": lambda t, x: (
        (np.round(x, 2) + np.trunc(3 * x) + np.fmod(x, 0.3) + np.sinc(x) + np.cbrt(x) + np.logaddexp(x, t))
        * (np.heaviside(x, 0.5) + np.arctanh(x / 2) + np.exp2(x) + np.full(3, t) + np.linspace(t, 2, 3))
    ),
}
TIMES = np.arange(1, 51) * 0.02


def signal(t):
    return np.sin(t * np.array([7, 11, 17]))


def size_of(function):
    with np.errstate(all="ignore"):
        return np.size(function(0.9, signal(0.9)))


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    model = {"dt": 0.02, "parameters": {}, "nodes": {"u": {"output": "sin(t * [7, 11, 17])"}}, "connections": []}
    for name, function in TRANSLATED.items():
        found = Translator(frozen=True).translate(function, Signature(True, 3, size_of(function)))
        assert found.text, f"{name}: {found.reason}"
        model["parameters"].update({key: table.tolist() for key, table in found.tables.items()})
        model["nodes"][name] = {"size_in": 3, "step": found.trace.steps, "output": found.text}
        model["connections"].append({"pre": "u", "post": name, "synapse": None})
    model["probes"] = {name: {"target": name} for name in TRANSLATED}
    path = tmp_path_factory.mktemp("functions") / "model.json"
    path.write_text(json.dumps(model))
    return run_model(path)


@pytest.mark.parametrize("name", TRANSLATED)
def test_expression_gives_pythons_values(simulated, name):
    function = TRANSLATED[name]
    with np.errstate(all="ignore"):
        wanted = [np.broadcast_to(function(t, signal(t)), size_of(function)) for t in TIMES.tolist()]
    np.testing.assert_allclose(simulated[name], np.array(wanted, dtype=float), atol=1e-12)


def catches(t, x):
    try:
        return 1 / (t - 1)
    except ZeroDivisionError:
        return 0


def shares_memory():
    whole = np.zeros(3)
    part = whole[:1]

    def step(t, x):
        whole[:] += x
        return part

    return step


def keeps_an_alias():
    now, before = np.zeros(3), np.zeros(3)

    def step(t, x):
        nonlocal before
        now[:] += x
        change, before = now - before, now
        return change[0]

    return step


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda t, x: x, "can return an array of shape (3,)"),
        (lambda t, x: WORDS.append("c") or 0, "changes the length of WORDS"),
        (lambda t, x: WORDS.reverse() or 0, "changes WORDS, which does not always hold numbers"),
        (lambda t, x: len(np.nonzero(x)[0]), "Selection"),
        (lambda t, x: [lambda: 1, lambda: 2][min(int(t - 1), 1)](), "a list's index"),
        (lambda t, x: x[x > 0].sum(), "a mask has selected"),
        (lambda t, x: setattr(square, "last", t) or 0, "uses setattr"),
        (pure(Controller().counts), "is marked pure, but changes self.calls"),
        (shares_memory(), "arrays that share memory"),
        (keeps_an_alias(), "and in another variable"),
        (lambda t, x: SINGLE[int(t), 0] > 0.1, "float32"),
        (lambda t, x: SINGLE[int(t), 0] * GAIN, "float32"),
        (lambda t, x: np.sinc(SINGLE[int(t), 0]), "sinc"),
        (lambda t, x: np.full_like(SINGLE[int(t)], t)[0], "float32"),
        (lambda t, x: BYTES[int(t) % 4, 0] + 100, "short integers"),
        (lambda t, x: np.argsort(x)[0], "argsort"),
        (lambda t, x: np.einsum("i->i", x)[0], "einsum"),
        (lambda t, x: np.random.rand(), "uses np.random.rand"),
        (lambda t, x: time.time(), "uses time.time"),
        (lambda t, x: print(t) or 0 if t > 100 else 0, "uses print"),
        (lambda t, x: (x[0] > 0) + (x[1] > 0), "NumPy's booleans"),
        (lambda t, x: ~(t > 1), "applies ~"),
        (lambda t, x: (t > 1) is True, "compares with `is`"),
        (lambda t, x: (int(t * 1000) * 1103515245) % 7, "too large"),
        (lambda t, x: {0.5: 1}.get(t, 0), "dict"),
        (lambda t, x: len(f"{t}"), "text"),
        (lambda t, x: len([1] * int(t)), "a number and a list"),
        (lambda t, x: np.float32(t), "uses np.float32"),
        (lambda t, x: None if t > 50 else 1, "None"),
        (lambda t, x: abs((t - 1) ** 0.5), "other values"),
        (lambda t, x: np.inf, "no finite value"),
        (catches, "try"),
    ],
)
def test_what_is_not_provably_pure_stays_in_python(function, reason):
    found = Translator().translate(function, Signature(True, 3, 1))
    assert found.text is None
    assert reason in found.reason
    assert WORDS == ["a", "b"] and MATRIX.any()


def test_a_variable_is_constant_only_after_its_last_assignment():
    level = 1

    def read(t):
        return level * t

    assert "can be assigned again" in Translator().translate(read, Signature(True, 0, 1)).trace.found.changeable
    level = 2
    assert Translator().translate(read, Signature(True, 0, 1)).text == "2 * t"


def test_functions_with_the_same_code_keep_their_own_constants():
    translator = Translator()
    texts = [translator.translate(over(k), Signature(True, 1, 1), trusted=True).text for k in (1, 2, 2, 0.5)]
    assert texts == ["1 * x", "2 * x", "2 * x", "0.5 * x"]


@pytest.mark.parametrize(
    "script",
    [
        "deadline = math.inf\ndef read(t): return t < deadline",
        "policy = math.sin\ndef read(t): return policy(t)\ndef switch():\n global policy\n policy = math.cos",
    ],
)
def test_a_global_that_only_looks_constant_is_changeable(script):
    scope = {"math": math}
    exec(script, scope)
    assert (
        "can be assigned again" in Translator().translate(scope["read"], Signature(True, 0, 1)).trace.found.changeable
    )


def test_replacing_a_helper_is_found_out(monkeypatch):
    found = Translator().translate(TRANSLATED["helper"], Signature(True, 3, 3))
    assert found.trace.changed() is None
    monkeypatch.setitem(globals(), "square", abs)
    assert found.trace.changed() == "square"


def test_nothing_is_translated_under_a_python_that_has_not_been_tested(monkeypatch):
    monkeypatch.setattr(bytecode, "_TESTED_PYTHONS", ())
    assert "has not been tested" in Translator().translate(lambda t: 3 * t, Signature(True, 0, 1)).reason
