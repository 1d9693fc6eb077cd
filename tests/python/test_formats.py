"""nefsim.load on what earlier releases wrote. tests/cli/test_formats.py says what the files are."""

import gzip
from pathlib import Path

import h5py
import nefsim
import numpy as np
import pytest

TESTS = Path(__file__).resolve().parents[1]
FORMAT_2 = TESTS / "format_2"


def unpacked(name, folder):
    (folder / name).write_bytes(gzip.decompress((FORMAT_2 / f"{name}.gz").read_bytes()))
    return nefsim.load(folder / name)


@pytest.mark.parametrize("name", [str(path.relative_to(TESTS)) for path in sorted(TESTS.glob("format_*/*.h5"))])
def test_every_probe_is_loaded(name):
    result = nefsim.load(TESTS / name)
    with h5py.File(TESTS / name) as file:
        assert result.keys() == file.get("probes", {}).keys()
        for probe, values in result.items():
            stored, count = file["probes"][probe], np.count_nonzero(file["probes"][probe]["t"])
            if "neuron" in stored:
                np.testing.assert_array_equal(values[:, 1], stored["neuron"][:count])
            else:
                np.testing.assert_array_equal(values, stored["data"][() if result.runs else slice(count)])


def test_a_run_has_its_labels_and_the_rows_that_count(tmp_path):
    for result, steps in (nefsim.load(FORMAT_2 / "result.h5"), 60), (unpacked("cut.h5", tmp_path), 26):
        assert (result.labels["ramp"], result.units["ramp"]) == (["up", "down"], "m")
        assert result.labels["match"] == ["A * B", "B * B"]
        np.testing.assert_allclose(result["ramp"], np.outer(np.arange(1, steps + 1), [0.002, -0.002]))
        spikes = np.array([[0.01, 0], [0.028, 1], [0.03, 0], [0.05, 0]])
        np.testing.assert_allclose(result["train"], spikes[spikes[:, 0] <= steps / 1000])


def test_a_sweep_has_its_keys_and_statistics(tmp_path):
    sweep = nefsim.load(FORMAT_2 / "sweep.h5")
    assert (sweep.swept["slope"].tolist(), sweep.swept["trial"].tolist()) == ([1, 1, 3, 3], [0, 1, 0, 1])
    assert sweep.stats()["peak"] == pytest.approx([0.56, 0.68])
    assert unpacked("cut_sweep.h5", tmp_path).runs["status"].tolist() == ["pending"] * 4
    assert nefsim.load(FORMAT_2 / "fit.h5").stats()["y"] == pytest.approx([1, 3, 5], abs=0.001)
