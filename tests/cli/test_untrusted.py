"""Odd and oversized models and files: each is refused soon and by name, or else handled in full."""

import json
import os
import re
import resource
import shutil

import h5py
import numpy as np
import pytest

GIB = 1 << 30


def node(output, **fields):
    return {"nodes": {"u": {"output": output, **fields}}, "probes": {"p": {"target": "u"}}}


def connection(size=1, **fields):
    return {
        "nodes": {"u": {"output": f"t * ones({size})"}, "v": {"size_in": size}},
        "connections": [{"pre": "u", "post": "v", **fields}],
        "probes": {"p": {"target": "v"}},
    }


def repeated(count, **fields):
    return {"for": {"i": f"range({count})"}, **fields}


def refusal(nefsim, model, code=2, **options):
    """The message of `check`, which gets 2 s of processor time and 1 GiB of data."""

    def restrict():
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
        resource.setrlimit(resource.RLIMIT_DATA, (GIB, GIB))

    path = model if isinstance(model, os.PathLike) else nefsim.write(model)
    one_thread = {"OPENBLAS_NUM_THREADS": 1, "OMP_NUM_THREADS": 1}
    return nefsim("check", path, code=code, preexec_fn=restrict, env=one_thread, **options).stderr


BEYOND_LIMITS = {
    "nested JSON": ('{"description": ' + "[" * 100_000, 2, "nested more than 200 deep"),
    "nested expression": (node("(" * 100_000 + "1" + ")" * 100_000), 2, "nesting is more than 200 deep"),
    "long expression": (node("-" * 50_001 + "t"), 2, "takes 50,001 operations, and the limit is 50,000"),
    "long list": (node("[" + "t," * 50_001 + "]"), 2, "takes 50,001 operations"),
    "long steps": (node("p", state={"p": 0}, step=["p = " + "-" * 1000 + "p"] * 50), 2, "with its steps"),
    "one loop": ({"nodes": {"u{i}": repeated(3e7, output=1)}}, 2, "nodes.u{i} brings the model to 30000000 members"),
    "two loops": (
        {"parameters": {"n": 15e6}, "nodes": {name + "{i}": repeated("n", output=1) for name in "uv"}},
        2,
        "nodes.v{i} brings the model to 30000000 members",
    ),
    "nested loops": (
        {"networks": {"n{i}": repeated(5000, nodes={name + "{i}": repeated(2000, output=1) for name in "uvw"})}},
        2,
        "networks.n{i} brings the model to 30005000 members",
    ),
    "array": (node("ones(1e5, 1e5)"), 3, "nodes.u.output: 1e+10 values need 80 GB"),
    "neurons": ({"ensembles": {"a": {"n_neurons": 2**32 + 1, "dimensions": 1}}}, 3, "ensembles.a needs about"),
    "delay": (connection(delay=2**32 / 1000), 3, "connections[u -> v].delay needs about 32 GiB"),
    "Triangle": (connection(synapse={"type": "Triangle", "t": 2**32 / 1000}), 2, "Triangle with t = 4294967.296 s"),
    "wide Triangle": (connection(10_000, synapse={"type": "Triangle", "t": 999}), 3, "more than 4294967295 values"),
    "WhiteSignal": (node({"type": "WhiteSignal", "period": 2**32 / 1000, "high": 5}), 3, "shorten the period"),
    "duration": ({"duration": 1e300}, 2, "a run can have 9e+15 steps at most"),
    "index": ({**node("t"), "probes": {"p": {"target": "u[2 ** 32]"}}}, 2, "index 4294967296 is out of range"),
    "sparse index": (connection(3, transform={"type": "Sparse", "indices": [[0, 3]]}), 2, "outside of its 3 x 3"),
    "wrapped sparse index": (connection(3, transform={"type": "Sparse", "indices": [[0, 2**32]]}), 2, "4294967296"),
    "convolution": (
        connection(transform={"type": "Convolution", "n_filters": 1, "input_shape": [65536, 65536, 1]}),
        2,
        "input_shape gives an input of more than 2147483647 values",
    ),
}


@pytest.mark.parametrize("name", BEYOND_LIMITS)
def test_a_model_beyond_a_limit_is_refused_at_once(nefsim, name):
    model, code, words = BEYOND_LIMITS[name]
    assert words in refusal(nefsim, model, code)


def test_the_longest_expression_runs(nefsim):
    assert nefsim.run(node("-" * 50_000 + "t"), "--steps", 2).data("p")[:, 0] == pytest.approx([0.001, 0.002])


def test_the_compiler_has_its_stack_whatever_ulimit_says(nefsim):
    def restrict():
        resource.setrlimit(resource.RLIMIT_STACK, (512 * 1024, 512 * 1024))

    rising = "<".join(f"t + {i}" for i in range(1000))
    assert nefsim.run(node(rising), "--steps", 1, preexec_fn=restrict).data("p").tolist() == [[1]]


def test_a_decoded_function_may_be_longer(nefsim):
    model = {
        "ensembles": {"a": {"n_neurons": 10, "dimensions": 1, "n_eval_points": 10}},
        "connections": [{"pre": "a", "post": "a", "function": "-" * 50_001 + "x"}],
    }
    assert json.loads(nefsim("check", nefsim.write(model), "--json").stdout)["neurons"] == 10


def test_a_hidden_parameter_does_not_count_towards_the_members(nefsim):
    inner = {"parameters": {"n": 2}, "nodes": {"u{i}": repeated("n", output=1)}}
    nefsim.write(inner, "inner.json")
    model = {"parameters": {"n": 1e9}, "networks": {"inline": inner, "included": {"file": "inner.json"}}}
    assert json.loads(nefsim("check", nefsim.write(model), "--json").stdout)["nodes"] == 4


@pytest.mark.parametrize(("files", "copies", "words"), [(40, "a", "more than 32 files deep"), (30, "ab", "20 million")])
def test_included_files_are_bounded_in_depth_and_number(nefsim, files, copies, words):
    path = nefsim.write({})
    for _ in range(files):
        path = nefsim.write({"networks": {name: {"file": path.name} for name in copies}})
    assert words in refusal(nefsim, path)


def test_a_huge_model_file_is_not_read(nefsim):
    path = nefsim.write({})
    os.truncate(path, GIB + 1)
    assert "larger than the limit" in refusal(nefsim, path)


def test_the_memory_limit_can_be_lowered(nefsim):
    model = nefsim.write({"ensembles": {"a": {"n_neurons": 1e6, "dimensions": 1}}})
    assert "this machine has 10 MiB" in nefsim("check", model, code=3, env={"NEFSIM_MEMORY_LIMIT": "10M"}).stderr


def test_a_result_too_large_for_the_disk_is_not_begun(nefsim):
    process = nefsim("run", nefsim.write({**node("t"), "duration": 1e12}), "-o", "r.h5", code=5)
    assert "r.h5" in process.stderr
    assert not list(nefsim.folder.glob("r.h5*"))


@pytest.mark.parametrize("use", ["array", "dataset", "network"])
@pytest.mark.parametrize("name", ["pipe", "folder", "/dev/zero"])
def test_only_plain_files_are_read(nefsim, use, name):
    os.mkfifo(nefsim.folder / "pipe")
    (nefsim.folder / "folder").mkdir()
    models = {
        "array": node({"file": name}),
        "dataset": node({"file": name, "dataset": "x"}),
        "network": {"networks": {"a": {"file": name}}},
    }
    assert f"{name}': " in refusal(nefsim, models[use], timeout=60)


def test_the_model_itself_may_come_through_a_pipe(nefsim):
    reading, writing = os.pipe()
    os.write(writing, json.dumps(node(1)).encode())
    os.close(writing)
    with os.fdopen(reading) as stream:
        assert "is valid" in nefsim("check", "/dev/stdin", stdin=stream).stdout


def test_hdf5_datasets_lead_to_no_other_file(nefsim):
    os.mkfifo(nefsim.folder / "pipe")
    with h5py.File(nefsim.folder / "a.h5", "w") as file:
        file["link"] = h5py.ExternalLink("pipe", "/x")
        file["soft"] = h5py.SoftLink("/link")
        file.create_dataset("external", (3,), float, external=[("pipe", 0, 24)])
        layout = h5py.VirtualLayout((3,), float)
        layout[:] = h5py.VirtualSource("pipe", "x", (3,))
        file.create_virtual_dataset("virtual", layout)
        file["dangling"] = h5py.SoftLink("/nowhere")
        file.create_group("group")
        file.create_dataset("huge", (1 << 20, 1 << 20), float, chunks=(64, 64))
        file.create_dataset("odd", (3,), float, compression=40000, allow_unknown_filter=True)
        file.create_dataset("gzip", data=[1, 2, 3], compression="gzip", shuffle=True, fletcher32=True)
    causes = {
        "link": "is a link to '/x' of 'pipe'",
        "soft": "is a link to '/x' of 'pipe'",
        "external": "its values lie in other files",
        "virtual": "its values lie in other files",
        "dangling": "a link that leads nowhere",
        "group": "but a group of that name",
        "huge": "will not fit",
        "odd": "(40000), which this HDF5 library lacks",
        "absent": "its datasets: /external, /gzip, /huge, /odd, /virtual",
    }
    for dataset, words in causes.items():
        assert words in refusal(nefsim, node({"file": "a.h5", "dataset": dataset}), timeout=60)
    nefsim("check", nefsim.write(node({"file": "a.h5", "dataset": "gzip"})))


def test_a_dataset_in_a_format_of_the_future(nefsim):
    with h5py.File(nefsim.folder / "a.h5", "w", libver="earliest") as file:
        place = file.create_dataset("w", data=[1.0, 2.0]).id.get_offset()
    layout = b"\x03\x01" + place.to_bytes(8, "little")  # version 3, contiguous
    content = (nefsim.folder / "a.h5").read_bytes()
    (nefsim.folder / "a.h5").write_bytes(content.replace(layout, b"\x63" + layout[1:]))
    assert "in a newer format than HDF5" in refusal(nefsim, node({"file": "a.h5", "dataset": "w"}))
    assert "its datasets: /w" in refusal(nefsim, node({"file": "a.h5", "dataset": "v"}))


def assert_harmless(text):
    assert all(letter == "\n" or letter.isprintable() for letter in text), repr(text)


@pytest.mark.parametrize(
    "model",
    [
        {"\x1b[2J": 1},
        {"nodes": {"a\x9b2J": {"output": 1}}},
        node("t + \x1b"),
        node({"type": "\x1b[2J"}),
        node({"file": "\x1b[2J.csv"}),
        node({"file": "bytes.csv"}),
        {**node(1), "probes": {"p": {"target": "u\x07"}}},
    ],
)
def test_messages_escape_control_characters(nefsim, model):
    (nefsim.folder / "bytes.csv").write_bytes(b"1\n\x9b2J\n")
    process = nefsim("check", nefsim.write(model, "\x1b[2J.json"), "--json", code=2, errors="strict")
    assert_harmless(process.stdout + process.stderr)
    assert re.search(r"\\x[0-9a-f]{2}", process.stderr)


def test_names_reach_neither_code_nor_paths_nor_the_terminal(nefsim):
    name = "zq\"'*\\ #define %s %n;größe"
    cells = {"type": name, "zq_tau": 0.5}
    model = {
        "description": "zq */ \x1b[2J",
        "duration": 0.01,
        "parameters": {"zq_gain": 2},
        "types": {
            name: {
                "kind": "neuron",
                "parameters": {"zq_tau": 1},
                "state": {"zq_v": 0},
                "step": ["zq_v = zq_v + dt * J / zq_tau"],
                "output": "zq_v",
            }
        },
        "nodes": {name: {"output": "zq_gain * [t, t]"}, "zq_sum": {"size_in": 1}},
        "ensembles": {"zq_cells": {"n_neurons": 2, "dimensions": 1, "neuron_type": cells, "gain": 1, "bias": 1}},
        "connections": [
            {"pre": name + "[2 //\r\t2]", "post": "zq_cells"},
            {
                "pre": "zq_cells.neurons[:4 //\r\t2]",
                "post": "zq_sum",
                "transform": [[1, 1]],
                "learning_rule_type": "PES",
            },
        ],
        "probes": {name: {"target": name, "reduce": "last"}, "sum": {"target": "zq_sum"}},
    }
    path = nefsim.write(model, "\x1b[2J.json")
    calls = [("check",), ("plan", "--kernels", "kernels"), ("run", "-o", "\x1b[2J.h5", "--profile")]
    for command, *options in [*calls, ("run", "--profile", "--json")]:
        with nefsim.start(command, path, *options, encoding=None, errors=None) as process:  # text would hide a \r
            assert_harmless(b"".join(process.communicate()).decode())
        assert process.returncode == 0
    assert "zq" not in (nefsim.folder / "kernels" / "program.cl").read_text()
    result = nefsim.result("\x1b[2J.h5")
    assert result.data(name)[0] == pytest.approx([0.02, 0.02])
    with h5py.File(result.path) as file:
        assert [item.shape for item in file["learned/connections"].values()] == [(1, 2)]


def convolution(kind, length, kernel, stride, padding):
    shapes = {"input_shape": [length, 1], "kernel_size": [len(kernel)], "strides": [stride]}
    return {"type": kind, "n_filters": 1, "padding": padding, "init": kernel, **shapes}


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed")
@pytest.mark.parametrize("style", ["cpu", "gpu"])
def test_extreme_indices_and_shapes_stay_inside_the_buffers(nefsim, style):
    most = 2**31 - 1
    cases = {  # the connection from [1, 2, 3], and what arrives
        "stride": ({"transform": convolution("Convolution", 3, [1, 10], most, "same")}, [21]),
        "kernel": ({"transform": convolution("Convolution", 3, [1] * 99, 1, "same")}, [6, 6, 6]),
        "spread": ({"pre": "u[2]", "transform": convolution("ConvolutionTranspose", 1, [1, 2], most, "valid")}, [3, 6]),
        "corner": ({"transform": {"type": "Sparse", "indices": [[1, 2], [1, 2]], "init": 1}}, [0, 6]),
        "empty": ({"transform": {"type": "Sparse", "fan_in": 0}}, [0]),
        "step": ({"pre": "u[::-2 ** 40]"}, [3]),
        "late": ({"pre": "u[0]", "delay": 5}, [0]),
        "taps": ({"pre": "u[0]", "synapse": {"type": "Triangle", "t": 1e-9}}, [1]),
    }
    # These indices go out of range in the fourth step.
    indices = ["2 ** 32", "-2 ** 31", "1e30", "sqrt(0.003 - t)"]
    wild = [f"x[where(t > 0.0035, x[0] * {index}, 0)]" for index in indices]
    nodes = {name: {"size_in": len(values)} for name, (_, values) in cases.items()}
    model = {
        "nodes": {"u": {"output": "[1, 2, 3] * (t > 0)"}, "wild": {"size_in": 3, "output": wild}, **nodes},
        "defaults": {"connection": {"synapse": None}},
        "connections": [{"pre": "u", "post": name, **cases.get(name, [{}])[0]} for name in [*cases, "wild"]],
        "probes": {name: {"target": name} for name in cases},
    }
    log = nefsim.folder / "oclgrind.log"
    variables = {"NEFSIM_KERNEL_STYLE": style, "NEFSIM_DEVICE": None}
    result = nefsim.run(model, "--steps", 5, "--no-cache", under=["oclgrind", "--log", log], env=variables, code=4)
    assert "in node wild, " in result.process.stderr
    assert "at t = 0.004 s" in result.process.stderr
    assert log.read_text() == ""
    for name, (_, values) in cases.items():
        np.testing.assert_array_equal(result.data(name)[-1], values, name)
