"""Labels, columns of CSV files, and the functions for data on the device, against NumPy."""

import h5py
import numpy as np
import pytest

XS = [-2, -1.5, -0.25, 0, 0.125, 1, 1.75]
YS = [3, 1, -2, 0.5, 4, 4, -1]
WAVES = "2.2 * sin(40 * t * range(1, 12))"


@pytest.mark.parametrize("style", [None, "gpu"])
@pytest.mark.gpu
def test_functions_of_changing_values(nefsim, style):
    outputs = {
        "sums": "cumsum(x)",
        "spread": "[std(x), len(x), std(stack(x[:3], x[3:6]), 1)]",
        "curve": "interp(x, xs, ys)",
        "moving": "[interp([0.5, 3.7], cumsum(abs(x)), x), interp(1, [0, 2], x[:2])]",
        "timed": "[interp(40 * t - 2.2, xs, ys), x[permutation(11, 4)]]",
    }
    model = {
        "duration": 0.11,
        "parameters": {"xs": XS, "ys": YS},
        "nodes": {"u": {"output": WAVES}, "far": {"output": f"1000 + {WAVES}"}}
        | {name: {"size_in": 11, "output": text} for name, text in outputs.items()},
        "connections": [{"pre": "u", "post": name, "synapse": None} for name in outputs],
        "probes": {name: {"target": name} for name in ["u", "far", *outputs]}
        | {"std": {"target": "far", "reduce": "std", "every": 0.05}},
    }
    result = nefsim.run(model, "--prealloc", 7, env={"NEFSIM_KERNEL_STYLE": style})
    u, far, t = result.data("u").astype(float), result.data("far").astype(float), result.t("u")
    expected = {
        "sums": u.cumsum(1),
        "spread": np.column_stack([u.std(1), np.full(len(u), 11), u[:, :3].std(1), u[:, 3:6].std(1)]),
        "curve": np.interp(u, XS, YS),
        "moving": [[*np.interp([0.5, 3.7], abs(x).cumsum(), x), x[:2].mean()] for x in u],
        "timed": np.column_stack([np.interp(40 * t - 2.2, XS, YS), u[:, np.random.RandomState(4).permutation(11)]]),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(result.data(name), values, atol=1e-4, err_msg=name)
    np.testing.assert_allclose(result.data("std"), [far[i : i + 50].std(0) for i in (0, 50, 100)], rtol=1e-5)


def labelled(size, labels):
    return {
        "duration": 0.002,
        "parameters": {"n": size},
        "nodes": {"u": {"output": "t * range(n)"}},
        "probes": {"u": {"target": "u", "labels": labels, "unit": "µV"}},
    }


@pytest.mark.parametrize("size", [2, 5000])
def test_labels_are_stored(nefsim, size):
    labels = [f"<größe, {i}>" for i in range(size)]
    result = nefsim.run(labelled(size, labels))
    with h5py.File(result.path) as file:
        assert list(file["probes/u"].attrs["labels"]) == labels
        assert file["probes/u"].attrs["unit"] == file["probes/u/data"].attrs["units"] == "µV"
    assert "complete" in nefsim("show", result.path).stdout


def test_labels_pass_through_shards(nefsim):
    model = nefsim.write(labelled(2, ["a", "b"]))
    varied = 'probes.u.labels=[["a", "b"], ["a", "c"]]'
    for shard in range(2):
        nefsim("sweep", model, "--vary", varied, "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    nefsim("merge", "0.h5", "1.h5", "-o", "all.h5")
    for name, labels in {"1.h5": ["a", "c"], "all.h5": ["a", "1"]}.items():
        with h5py.File(nefsim.folder / name) as file:
            assert list(file["probes/u"].attrs["labels"]) == labels


def with_columns(nefsim, text, columns):
    nefsim.write(text, "d.csv")
    return nefsim.write({"parameters": {"d": {"file": "d.csv", "columns": columns}}})


@pytest.mark.parametrize(
    "text",
    [
        'name,x,2020,note\nann,1.5,2,"a, b"\nbo,-3,4,\n',
        "Saved;2024\n\nname;X;2020\nann;1,5;2\nbo;-3;4\n",
        '"x"\t"2020"\t"kind"\n"a"\t1.5\t2\t"p"\n"b"\t-3\t4\t"q"\n',
    ],
)
def test_columns_by_their_headings(nefsim, text):
    result = nefsim.run(with_columns(nefsim, text, ["2020", "x"]), "--steps", 1)
    assert result.read("parameters/d").tolist() == [[2, 1.5], [4, -3]]


def test_headings_with_blanks_and_a_row_of_totals(nefsim):
    result = nefsim.run(with_columns(nefsim, "Name,Top Speed\na,1\nb,2\nTotal,3\n", "top_speed"), "--steps", 1)
    assert result.read("parameters/d").tolist() == [1, 2, 3]
    assert 'line 4 has "Total"' in result.process.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,sped\na,1\n", "did you mean 'sped'"),
        ("speed,speed\n1,2\n", '2 columns have the heading "speed"'),
        ("name,speed\na,1\nb,\n", 'line 3 has no value for "speed"'),
        ("name,speed\na,1\nb,fast\n", '"fast" in line 3 is not a finite number'),
        ("name,speed\na,1\nb,c,2\n", "line 3 has 3 cells, but the header has 2"),
        ("1,2\n3,4\n", "has no header"),
        ("name,speed\n", "no values"),
    ],
)
def test_bad_columns(nefsim, text, words):
    assert words in nefsim("check", with_columns(nefsim, text, "speed"), code=2).stderr
