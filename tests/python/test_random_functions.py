"""Seeded random programs, most of which change their state, give the same in Python and as expressions."""

import copy
import random
from collections import deque

import numpy as np
import pytest
from nefsim.convert import Part
from nefsim.convert.placement import node_of
from nefsim.functions import Signature, Translator
from nefsim.translated import Exchange, Understudy

NUMBERS = ["t", "0.7", "GAIN", "self.level", "self.count", "self.flag", "table['a']", "total", "self.gains[1]", "n"]
VECTORS = ["x", "self.v", "self.w", "self.m[1]", "self.m[:, 0]", "self.ring[self.index]", "WEIGHTS[0]", "u", "v"]
TEMPLATES = {
    "N": [
        *("({N} + {N})", "({N} - 0.5 * {N})", "np.tanh({N} * {N})", "abs(1.0 * {N})", "max({N} + 0.0, {N} + 0.0)"),
        *("{V}[1]", "{V}[self.index % 3]", "{V}.sum()", "np.std({V})", "np.dot({V}, {V}) / 9", "np.median({V})"),
        *("({N} if {B} else {N})", "np.interp({N}, [-1, 0, 2], WEIGHTS[1])", "self.line[0]", "self.queue[-1]"),
        *("np.mean(self.queue)", "np.linalg.det(self.m)", "np.take({V}, self.count, mode='wrap')", "round(t * 0.7, 2)"),
        *("LEVELS.get(self.count, {N})", "LEVELS[self.index]", "np.einsum('i,ij,j', {V}, self.m, {V}) / 9"),
        *("float(SINGLE[self.index % 3, 1])", "BYTES[self.index] / 255", "({N} if self.since is None else self.since)"),
    ],
    "V": [
        *("({V} + {V})", "np.sin({V} * {N})", "np.roll({V}, 1)", "{V}[::-1]", "np.cumsum({V})", "np.sort({V})"),
        *("np.clip({V}, -0.5, 0.8)", "np.where({V} > {N}, {V}, 0.1)", "WEIGHTS @ {V}", "np.array([{N}, 0.5, {N}])"),
        *("{V}.copy()", "self.m.T[2]", "np.cross({V}, {V})"),
        *("np.linalg.solve(np.tanh(self.m) + 4 * np.eye(3)[::-1], {V})", "np.nan_to_num({V})", "(SINGLE @ {V})"),
        *("np.einsum('ij,i->j', WEIGHTS, {V})", "{V}[ORDER]", "({V} if self.last is None else self.last)"),
        *("({V} + self.wide)", "({V} - self.whole)", "np.full(3, self.home[0] - self.gains[0] / 2)"),
    ],
    "B": ["{N} > 0.23", "{N} < {N} + 0.011", "self.flag", "not self.flag", "self.count % 3 == 0", "np.any({V} > 0.61)"],
}
STATEMENTS = [
    *("n = {N}", "u = {V}", "v = {V}", "v = v + 1; v *= 0.5", "x *= 0.5", "u = x[::-1]; u[0] = {N}"),
    *("self.level = np.tanh(1.0 * {N})", "self.level *= 0.9", "self.count += 1", "self.flag = bool({B})"),
    *("total = np.cos(1.0 * {N})", "table['a'] = np.sin({N} + t)", "self.gains[0] = np.tanh({N} + 0.1)"),
    *("self.v = np.tanh({V})", "self.w += 0.1 * np.sin({V})", "self.w[1:] = self.w[:-1]", "self.w[self.w > 0.4] = {N}"),
    *("self.m[0] = np.tanh({V})", "self.m = np.roll(self.m, 1, axis=0)", "np.clip(self.w, -1, 0.3, out=self.w)"),
    *("self.ring[self.index] = np.tanh({V}); self.index = (self.index + 1) % 4", "self.ring[self.index, 1] *= 0.5"),
    *("self.line.append(np.tanh(1.0 * {N})); n = self.line.pop(0)", "self.queue.append(np.sin(1.0 * {N}))"),
    *("self.w[self.w < 0] *= -0.5", "self.v, self.w = self.w * 0.9, self.v * 0.9"),
    *("self.last = np.tanh({V})", "self.last = None if {B} else np.sin(x)", "self.since = None if {B} else t"),
    *("self.wide = 0.5 * self.wide + np.tanh({V})", "self.wide = 0", "self.whole = self.whole / 2 + np.tanh({V})"),
    *("self.gains = self.home", "self.gains = self.home[:]", "u = self.whole.copy(); u[0] = 0.5; u = u / 2"),
    *(
        "self.line[self.index - 1] = np.tanh(1.0 * {N}); self.index = (self.index + 1) % 4",
        "n = self.line[-self.index]",
    ),
    *("n = np.sum(self.wide + 1)", "LEVELS[self.count % 3] = np.tanh({N} + 0.1)"),
]
PROGRAM = """
class Plant:
    def __init__(self):
        self.level, self.count, self.index, self.flag, self.gains = 0, 0, 0, False, [0.3, -0.6]
        self.v, self.w, self.m, self.ring = np.ones(3), np.zeros(3), np.eye(3), np.zeros((4, 3))
        self.line, self.queue = [0, 0, 0], deque([0.5] * 3, 3)
        self.wide, self.whole, self.home, self.last, self.since = 0, np.arange(3), [0.1, 0.2], None, None

    def step(self, t, x):
        global total
        n, u, v = 0.25, x + 1, np.zeros(3)
        {}
        return 1.0 * {}

GAIN, WEIGHTS, table, total = 1.5, np.arange(9.0).reshape(3, 3) / 9, {{"a": 0.1}}, 0.0
SINGLE, BYTES, ORDER = np.float32(WEIGHTS), np.uint8([200, 9, 0, 255]), np.int32([2, 0, 0])
LEVELS = {{0: 0.5, 1: -0.2, 2: 0.1, 3: 0.9, 17: 2.0}}
plant = Plant()
"""


def fill(template, stream, depth=2):
    def part(kind):
        leaves = {"N": NUMBERS, "V": VECTORS}.get(kind)
        return stream.choice(leaves) if leaves and (depth <= 0 or stream.random() < 0.4) else None

    while "{" in template:
        kind = template[template.index("{") + 1]
        text = part(kind) or fill(stream.choice(TEMPLATES[kind]), stream, depth - 1)
        template = template.replace(f"{{{kind}}}", text, 1)
    return template


def program(seed):
    stream, lines = random.Random(seed), []
    for _ in range(stream.randint(2, 6)):
        if stream.random() < 0.3:
            lines += [fill("if {B}:", stream), "    " + fill(stream.choice(STATEMENTS), stream)]
        else:
            lines.append(fill(stream.choice(STATEMENTS), stream))
    return PROGRAM.format("\n        ".join(lines), fill("({V} + {N})", stream))


def numbers_of(scope):
    own = vars(scope["plant"]) | {"wide": scope["plant"].wide + np.zeros(3)}  # a number may come back as an array
    values = [*own.values(), *scope["LEVELS"].values(), scope["table"]["a"], scope["total"], scope["WEIGHTS"]]
    return np.concatenate([np.ravel(np.array(each, float)) for each in values])  # None is NaN


def compare(text):
    """Whether it is translated."""
    ours, theirs = scopes = [{"np": np, "deque": deque} for _ in range(2)]
    for scope in scopes:
        exec(text, scope)
    before = copy.deepcopy(numbers_of(ours))
    found = Translator().translate(ours["plant"].step, Signature(True, 3, 3))
    np.testing.assert_array_equal(numbers_of(ours), before)
    assert "other values" not in found.reason and "refused" not in found.reason, found.reason
    if found.text is None:
        return False
    part, stream = Part("", {}, 3, 3, None, object, "", None), np.random.RandomState(0)
    node, exchange = Understudy(part, found.trace), Exchange(found.trace, "", "state" if found.trace.states else None)
    for step in range(1, 25):
        if step % 8 == 0:
            for scope in scopes:
                scope["GAIN"], scope["plant"].level = -0.1 * step, 0.01 * step
                scope["WEIGHTS"][1] *= -1
        if found.trace.changed():
            return step > 1
        if node_of(part, found.trace)["size_in"] > 3 and (values := exchange.new_values()) is not None:
            node.parameters = values
        x = stream.uniform(-1, 1, 3)
        np.testing.assert_allclose(node(step * 0.05, x), theirs["plant"].step(step * 0.05, x), atol=1e-9)
        if found.trace.states:
            exchange.take_state(node.state[0].ravel(), False)
        np.testing.assert_allclose(numbers_of(ours), numbers_of(theirs), atol=1e-9)
    return True


@pytest.mark.parametrize("first", [0, 50, 100])
def test_random_programs_give_pythons_values(first):
    translated = 0
    for text in map(program, range(first, first + 50)):
        try:
            translated += compare(text)
        except AssertionError as error:
            raise AssertionError(text) from error
    assert translated > 35
