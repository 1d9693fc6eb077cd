"""Writes the fuzzers' first inputs and dictionaries, from the examples, the manual and the tests: seeds.py FOLDER"""

import hashlib
import io
import json
import re
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
NUMBERS = ["0", "-1", "0.5", "1e-300", "1e308", "1e999", "2147483647", "4294967296", "18446744073709551615", "nan"]
STRING = r'"((?:[^"\\\n]|\\.)*)"'
USES_FILES = {
    "parameters": {"w": {"file": "row.csv"}, "r": {"sample": "Uniform", "shape": [2, 3]}}
    | {"a": {"file": "table.csv", "columns": ["a", "t"]}},
    "nodes": {"u": {"output": {"type": "Piecewise", "data": {"file": "table.csv"}}}},
    "networks": {"part_{i}": {"for": {"i": "range(2)"}, "file": "part.json", "parameters": {"n": "i + 1"}}},
    "connections": [{"pre": "u", "post": "part_0.input", "delay": 0.002}],
}
USES_POINTERS = {
    "parameters": {"n": 2, "cue": "W1", "gains": [1, 2]},
    "vocabulary": {"dimensions": 4, "words": "n", "unitary": ["X"], "define": {"A": "X ** 0.5", "B": [1, 0, 0, 2]}}
    | {"max_similarity": 0.5},
    "nodes": {"u": {"output": {"type": "Pointers", "data": {"0": "normalize(A + cue)", "0.1": 1}}}},
    "networks": {
        "s": {"type": "State", "feedback": 1, "subdimensions": 2, "feedback_synapse": 0.05},
        "plain": {"type": "State", "represent_cc_identity": False, "neurons_per_dimension": 3},
        "k": {"type": "Scalar"},
        "b": {"type": "Bind", "unbind_left": True, "unbind_right": True},
        "c": {"type": "Compare"},
        "m": {"type": "Cleanup", "mapping": {"A * B": "~W0"}, "wta": True},
        "part": {"file": "part.json"},
    },
    "routes": {"b.input_a": "~(u * A) / 2 - dot(s, B) * X", "c.input_b": "s * ~m", "part": "k * dot(b, s.output)"},
    "rules": {"r{i}": {"for": {"i": "range(n)"}, "if": "gains[i] * c", "then": {"s": "W{i}", "m": "u + 1", "k": "c"}}},
    "probes": {
        "p": {"target": "s.output", "similarity": True},
        "q": {"target": "rules.activities[::-1]", "unit": "Hz"},
    },
}
USES_EVENTS = {
    "parameters": {"place": "linspace(0, 1, 4)"},
    "types": {
        "Cell": {"kind": "neuron", "parameters": {"r": 0.002}, "state": {"v": 0, "g": 0}, "inputs": ["exc"]}
        | {"step": ["g += exc * dt", "v = v if resting else v + J"], "spike": "v > 1", "reset": ["v = 0"]}
        | {"refractory": "r"},
        "Rule": {"kind": "learning_rule", "parameters": {"rate": 0.1}, "state": {"a": 0}, "size_in": 1}
        | {"on_pre": ["a = a * exp(-elapsed) + 1", "sent = w * a"], "on_post": ["w += rate * a * error"]}
        | {"output": "sent"},
    },
    "nodes": {
        "p": {"output": {"type": "PoissonSpikes", "rate": [1, 2, 3, 4], "seed": 1}},
        "s": {"output": {"type": "SpikeTrain", "events": [[0.001, 3], [0.002, 0]]}, "size_out": 4},
        "f": {"output": {"type": "SpikeTrain", "events": {"file": "spikes.csv", "columns": ["time", "index"]}}}
        | {"size_out": 4},
    },
    "ensembles": {"c": {"n_neurons": 4, "dimensions": 1, "neuron_type": "Cell", "gain": 1, "bias": 0}},
}
SYNAPSES = [
    {"transform": {"type": "Sparse", "total": 5, "self": False, "repeats": False, "init": "row - column"}},
    {"transform": {"type": "Sparse", "fan_out": 2, "procedural": True, "init": 1}, "delay": "dt * (1 + row)"},
    {"transform": {"type": "Sparse", "probability": "exp(-abs(place[row] - place[column]))"}, "pre": "c.neurons.v"},
    {"transform": {"type": "Sparse", "fan_in": 2}, "pre": "s"}
    | {"delay": {"type": "Gaussian", "mean": 0.002, "std": 0.001, "low": "dt", "high": 0.004}},
    {"transform": {"type": "Sparse", "indices": [[0, 1], [2, 3]], "init": [1, 2]}, "delay": [0.001, 0.002], "pre": "f"}
    | {"learning_rule_type": {"type": "Rule", "rate": "row / 4", "initial_state": {"a": [1, 2]}}},
    {"transform": "ones(4, 4)", "pre": "p", "learning_rule_type": "Rule", "delay": 0.002},
]
SETTINGS = ["n=3", "rules.r0.if=0.5", 'vocabulary.define={"A": "W0"}', "networks.s.feedback=null", "seed=trial"]


def texts(*patterns):
    return [path.read_text() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def models():
    for text in texts("models/*.json", "tests/cli/models/*.json"):
        yield text
        # Small models are quick to read and fit the fuzzer's memory.
        yield re.sub(r"\s+", " ", re.sub(r"(?<![\d.])\d{2,}", "4", re.sub(r'"description": ' + STRING + ",", "", text)))
    for text in texts("docs/*/*.md"):
        for block in re.findall(r"```jsonc?\n(.*?)```", text, re.DOTALL):
            yield block if block.startswith("{") else "{" + block + "}"
    for text in texts("tests/model/*.cpp", "tests/builder/*.cpp"):
        for members in re.findall(r'R"\((.*?)\)"', text, re.DOTALL) + re.findall(STRING, text):
            if re.match(r"""\s*['"]\w+['"]:""", members):
                yield "{" + members.replace("'", '"') + "}"
    for synapses in SYNAPSES:
        connection = {"name": "w", "pre": "c.neurons", "post": "c.neurons.exc", "synapse": None, "delay": "dt"}
        probes = {"e": {"target": "c.neurons", "events": True}, "m": {"target": "c.neurons[:2]", "reduce": "std"}}
        probes["m"] |= {"labels": ["a", "b"], "unit": "Hz"}
        if "learning_rule_type" in synapses:
            probes["w"] = {"target": "w", "attr": "entries"}
        yield json.dumps(USES_EVENTS | {"connections": [connection | synapses], "probes": probes})
    yield json.dumps(USES_POINTERS)
    yield from (f"{json.dumps(USES_POINTERS)}\n--set {setting}" for setting in SETTINGS)
    yield json.dumps(USES_FILES)
    yield json.dumps(USES_FILES).encode("utf-16")


def expressions():
    for text in texts("tests/expr/*.cpp", "models/*.json"):
        yield from (found for found in re.findall(STRING, text) if re.search(r"[-+*(\[<:]", found))
    yield "p = p + dt * x\nq = m[1] * sin(t)\np -= q\np[x[0]] if t < 1 else outer(p, q)[1:, ::-1]"
    yield from ("stopped and rt < 1", "a.b[left] + probes.n * parameters.n", "parts[1][A * B] > nodes.u.output[0]")
    yield from ("0.1,0.2", '"LIF", {"type": "Tanh"},', "[[1, 2], [3, 4]]", "linspace(0, 1, 3)", "1:2", "1e-5:pi:log")
    yield from ("len(v) * std(v)", "interp(x, cumsum(abs(v)), v)", "stack(v, permutation(4, 1))")


def arrays():
    for kind in ("?", "u1", ">i2", "<i4", ">u8", "<f2", ">f4", "<f8", "g"):
        for shape, order, version in (((), "C", (1, 0)), ((3,), "C", (2, 0)), ((2, 3, 2), "F", (3, 0))):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.ones(shape, kind, order), version)
            yield file.getvalue()


def tables():
    yield from texts("tests/model/data/*.csv")
    for text in (
        "Title\n\na,b\n1,2.5\n-3e2,4\n",
        'sep=;\r\n"a";"b"\r\n1,5;"2"\r\n',
        "# note\n1 2\n3  4",
        "1\t2\n\n3\t4\n",
        "time,index,remark\n0.002,1,first\n0.001,0,\n",
        "n,kind,rt,rt.error,rt.q0.5,probes.n,a.b[left]\n1,LIF,0.3,0.01,NA,4,true\n2,Tanh,0.4,,1,,0\n",
        ',nodes.u.output,runs,failed,timed_out,n,parts[0][A * B]\n0,"[1, 2]",1,0,0,1,5%\n',
    ):
        yield from (text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"))


def words(pattern, source):
    return sorted({word for text in texts(source) for word in re.findall(pattern, text)})


def main(folder):
    functions = words(r'"([a-z]\w*)"', "lib/expr/*.cpp") + ["**", "//", "<=", "==", "::", " if ", " else ", "[[", "]]"]
    keys = [f'"{word}"' for word in words(r'"(\w+)"', "schemas/*.json")]
    keys += ["~", "normalize(", "W0", "W{i}", "words", "rules.utilities", ".output", "subject", "trial"]
    keys += ["resting", "elapsed", "error", "row", "column", ".neurons.v", ".neurons.exc", "spikes.csv"]
    study = ["rt", "a.b", "[left]", "parts", "probes.", "parameters.", "nodes.u.output", "kind"]
    targets = {
        "model": (models(), keys + functions + [".neurons", ".learning_rule", "{i}", "loop.json", "null", "\\u001b"]),
        "expression": (expressions(), functions + study + ["stopped", "steps", ":log"]),
        "npy": (arrays(), ["'descr'", "'shape'", "'fortran_order'", "True", "False", "(0,)", "L"]),
        "csv": (tables(), ["sep=", '""', "inf", "1.234,5", "%", "time", "index", ".error", ".q0.5", "#N/A", *study]),
    }
    for name, (seeds, dictionary) in targets.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            content = seed.encode() if isinstance(seed, str) else seed
            (folder / name / hashlib.sha1(content).hexdigest()).write_bytes(content)
        (folder / f"{name}.dict").write_text("".join(json.dumps(word) + "\n" for word in dictionary + NUMBERS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
