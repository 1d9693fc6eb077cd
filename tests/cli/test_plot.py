"""Figures are read back through their own ticks, as a person would read them."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from viewing import MODEL, ODD_NAME, unfinished

SVG = "{http://www.w3.org/2000/svg}"


class Panel:
    def __init__(self, group):
        self.group = group
        self.texts = [text.text for text in group.iter(SVG + "text")]

    def items(self, kind):
        return [item for item in self.group if item.get("class") == kind]

    def labels(self, kind):
        return [item.text for item in self.items(kind)]

    def _values(self, axis, pixels, baseline=0):
        ticks = self.items(axis)
        places = [float(tick.get(axis)) - baseline for tick in ticks]
        return np.polyval(np.polyfit(places, [float(tick.text) for tick in ticks], 1), pixels)

    def points(self, kind):
        """For each path of that kind, its x and its y in the units of the axes."""
        paths = [np.array(re.findall(r"[ML]([\d.-]+) ([\d.-]+)", path.get("d")), float) for path in self.items(kind)]
        return [(self._values("x", path[:, 0]), self._values("y", path[:, 1], baseline=5)) for path in paths]

    def picture(self):
        """The brightness of each pixel, with row 0 at the bottom."""
        address = self.group.find(SVG + "image").get("{http://www.w3.org/1999/xlink}href")
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("L"))[::-1]


def plotted(nefsim, *arguments):
    """Title -> panel."""
    nefsim("plot", *arguments, "-o", "figure.svg")
    root = ElementTree.parse(nefsim.folder / "figure.svg").getroot()
    assert not re.search(r"\b(nan|inf)\b", (nefsim.folder / "figure.svg").read_text().split("base64")[0])
    return {panel.texts[0]: panel for panel in map(Panel, root.iter(SVG + "g"))}


def test_each_kind_of_probe(nefsim):
    panels = plotted(nefsim, nefsim.run(MODEL).path)
    assert panels.keys() == MODEL["probes"].keys() - {ODD_NAME} | {ODD_NAME.replace("\uffff", "\ufffd")}

    assert {"time (s)", "output"} <= set(panels["pair"].texts)
    assert panels["pair"].labels("legend") == ["[0]", "[1]"]
    for offset, (t, values) in enumerate(panels["pair"].points("line")):
        assert t == pytest.approx(np.arange(1, 11) / 100, abs=1e-4)
        assert values == pytest.approx(2 * t + offset, abs=2e-3)

    for name in ("spikes", "dense"):
        ((t, neurons),) = panels[name].points("spikes")
        assert t == pytest.approx(0.004 * np.arange(1, 26), abs=1e-4)
        assert neurons == pytest.approx(1, abs=0.01)
        assert panels[name].labels("y") == ["0", "1", "2"], "silent neurons have a row too"

    assert np.all(np.diff(panels["wide"].picture()[8::17, 0].astype(int)) > 0), "each index is brighter than the last"
    assert panels["top"].labels("value") == ["0.2"]
    assert "no samples" in panels["never"].texts


def test_ten_million_samples_keep_their_peaks(nefsim):
    arguments = ("--steps", 10_000_000, "--set", "peak_at=4321.5", "--probe", "blip", "--probe", "spikes")
    result = nefsim.run(MODEL, *arguments, "--precision", "float64")
    panels = plotted(nefsim, result.path)
    assert (nefsim.folder / "figure.svg").stat().st_size < 100_000
    ((t, values),) = panels["blip"].points("line")
    stored = result.data("blip")
    assert stored.max() > 7 and stored.min() < -4
    assert (values.min(), values.max()) == pytest.approx((stored.min(), stored.max()), abs=0.02)
    assert t[values.argmax()] == pytest.approx(4321.5, abs=2)

    assert {"2,500,000 spikes", "firing rate (Hz)"} <= set(panels["spikes"].texts)
    assert panels["spikes"].labels("scale")[-1] in ("200", "250")
    assert [set(row) for row in panels["spikes"].picture()[[0, 100, 199]] > 128] == [{True}, {False}, {True}]


def test_a_heat_map_keeps_a_lone_peak_and_a_lone_dip(nefsim):
    output = "5 + (arange(1000) == 777) * (abs(t - 2.5) < dt / 2) - (arange(1000) == 111) * (abs(t - 7.5) < dt / 2)"
    model = {"duration": 10, "nodes": {"u": {"output": output}}, "probes": {"u": {"target": "u"}}}
    picture = plotted(nefsim, nefsim.run(model).path)["u"].picture()
    usual = picture[0, 0]
    assert np.argwhere(picture > usual).tolist() == [[777 // 5, 179]]
    assert np.argwhere(picture < usual).tolist() == [[111 // 5, 539]]


def test_a_heat_map_keeps_peaks_between_two_baselines(nefsim):
    output = "(arange(20) >= 10) + 0.9 * ((arange(20) == 5) - (arange(20) == 15)) * (abs(t - 2.501) < dt / 2)"
    probes = {"u": {"target": "u"}, "parts": {"target": "clock", "reduce": "last", "every": 4.5}}
    nodes = {"u": {"output": output}, "clock": {"output": "t + zeros(20)"}}
    panels = plotted(nefsim, nefsim.run({"duration": 10, "nodes": nodes, "probes": probes}).path)
    picture = panels["u"].picture()[5::10]
    assert np.argwhere(picture != picture[:, :1]).tolist() == [[5, 180], [15, 180]]
    edges = np.flatnonzero(np.diff(panels["parts"].picture()[0])) + 1
    assert edges.tolist() == [4.5 * 72, 9 * 72]


def test_rasters_count_every_spike_and_show_the_window(nefsim):
    cells = MODEL["ensembles"]["cells"] | {"bias": [0, 2500, 0]}
    cells["neuron_type"] = cells["neuron_type"] | {"amplitude": 0.5}
    probes = {
        "dense": {"target": "cells.neurons"},
        "events": {"target": "cells.neurons", "events": True},
        "sampled": {"target": "cells.neurons", "sample_every": 0.003},
        "late": {"target": "cells.neurons", "events": True, "start": 10, "end": 20},
    }
    model = nefsim.write({"duration": 30, "ensembles": {"cells": cells}, "probes": probes})
    panels = plotted(nefsim, nefsim.run(model).path)
    assert "75,000 spikes" in panels["dense"].texts
    assert "75,000 spikes" in panels["events"].texts
    assert "25,000 spikes in the sampled steps" in panels["sampled"].texts
    assert panels["sampled"].labels("scale") == panels["events"].labels("scale")
    assert (panels["late"].labels("x")[0], panels["late"].labels("x")[-1]) == ("10", "20")

    types = '["SpikingRectifiedLinear", {"type": "RectifiedLinear", "amplitude": 0.7}]'
    model = nefsim.write({"ensembles": {"cells": cells}, "probes": {"dense": probes["dense"]}})
    nefsim("sweep", model, "--vary", f"ensembles.cells.neuron_type={types}", "-t", 1, "-o", "all.h5")
    assert plotted(nefsim, "all.h5", "--run", 0)["dense"].items("spikes")
    ((_, silent), (_, rates), _) = plotted(nefsim, "all.h5", "--run", 1)["dense"].points("line")
    assert (silent.mean(), rates.mean()) == pytest.approx((0, 1750), abs=2)


def test_the_mean_of_runs_is_not_smoothed_over_time(nefsim):
    nefsim("sweep", nefsim.write(MODEL), "--vary", "seed=0,1", "-t", 200, "--probe", "blip", "-o", "all.h5")
    ((t, mean),) = plotted(nefsim, "all.h5")["blip"].points("line")
    assert (mean[t > 1].min(), mean[t > 1].max()) == pytest.approx((-1, 1), abs=0.02)
    assert mean.max() > 9


def test_a_sweep_has_metrics_against_its_parameter(nefsim):
    vary = ("--vary", "slope=1,2,4", "--vary", "duration=0.05,0.1", "--vary", "seed=range(5)")
    nefsim("sweep", nefsim.write(MODEL), *vary, "-o", "all.h5")
    panels = plotted(nefsim, "all.h5")
    assert {"slope", "greatest output", "duration"} <= set(panels["top"].texts)
    assert panels["top"].labels("legend") == ["0.05", "0.1"]
    for duration, (slopes, tops) in zip((0.05, 0.1), panels["top"].points("marks"), strict=True):
        assert slopes == pytest.approx([1, 2, 4], abs=0.01)
        assert tops == pytest.approx(slopes * duration, abs=1e-3)
    assert any(text.startswith("run 0 only") for text in panels["spikes"].texts)

    # Two elements leave colours for the slopes, and none for the durations.
    assert "mean and range of 30 runs, over all duration" in panels["pair"].texts
    t, means = panels["pair"].points("line")[-1]
    assert means == pytest.approx(4 * t + 1, abs=2e-3)

    top = plotted(nefsim, "all.h5", "--probe", "top", "--against", "duration")["top"]
    assert top.labels("legend") == ["1", "2", "4"]
    assert plotted(nefsim, "all.h5", "--run", 29)["top"].labels("value") == ["0.4"]
    assert "did you mean 'slope'" in nefsim("plot", "all.h5", "--against", "slop", code=2).stderr


def test_repeats_give_mean_and_deviation(nefsim):
    nefsim("sweep", nefsim.write(MODEL), "--vary", "peak_at=1,2", "--vary", "slope=range(11)", "-o", "many.h5")
    top = plotted(nefsim, "many.h5", "--probe", "top", "--against", "peak_at")["top"]
    assert "22 runs, with mean ± SD, over all slope" in top.texts
    tops = 0.1 * np.arange(11)
    ((_, ends),) = top.points("whiskers")
    assert ends[:2] == pytest.approx(tops.mean() + tops.std(ddof=1) * np.array([-1, 1]), abs=2e-3)


@pytest.mark.parametrize("how", ["running", "interrupted"])
def test_unfinished_files(nefsim, how):
    with unfinished(nefsim, how):
        (t, values), _ = plotted(nefsim, "run.h5")["pair"].points("line")
    assert f"({how} at " in (nefsim.folder / "figure.svg").read_text()
    assert 0.19 < t.max() < 2000
    assert values == pytest.approx(2 * t, abs=0.01 * values.max())


def test_what_cannot_be_drawn(nefsim):
    assert "only format" in nefsim("plot", nefsim.run(MODEL).path, "-o", "figure.png", code=2).stderr
    assert "no probes" in nefsim("plot", nefsim.run({"nodes": {"u": {"output": 1}}}).path, code=2).stderr
