"""Figures are read back through their own ticks, as a person would read them."""

import base64
import io
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from studies import CHOICE, formula, rows_of
from viewing import MODEL, ODD_NAME, unfinished

SVG = "{http://www.w3.org/2000/svg}"


class Panel:
    def __init__(self, group):
        self.group = group
        self.name = group.find(SVG + "title").text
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
        return [(self._values("x", path[:, 0]), self._values("y", path[:, 1], baseline=2.5)) for path in paths]

    def picture(self):
        """The brightness of each pixel, with row 0 at the bottom."""
        address = self.group.find(SVG + "image").get("{http://www.w3.org/1999/xlink}href")
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("L"))[::-1]


def plotted(nefsim, *arguments):
    """Name -> panel."""
    nefsim("plot", *arguments, "-o", "figure.svg")
    root = ElementTree.parse(nefsim.folder / "figure.svg").getroot()
    assert not re.search(r"\b(nan|inf)\b", (nefsim.folder / "figure.svg").read_text().split("base64")[0])
    return {panel.name: panel for panel in map(Panel, root.iter(SVG + "g"))}


def caption(nefsim):
    root = ElementTree.parse(nefsim.folder / "figure.svg").getroot()
    return " ".join(text.text for text in root if text.get("class") == "caption")


def test_each_kind_of_probe(nefsim):
    panels = plotted(nefsim, nefsim.run(MODEL).path)
    assert panels.keys() == MODEL["probes"].keys() - {ODD_NAME} | {ODD_NAME.replace("\uffff", "\ufffd")}

    assert {"time (s)", "pair"} <= set(panels["pair"].texts)
    assert panels["pair"].labels("legend") == ["pair[0]", "pair[1]"]
    for offset, (t, values) in enumerate(panels["pair"].points("line")):
        assert t == pytest.approx(np.arange(1, 11) / 100, abs=1e-4)
        assert values == pytest.approx(2 * t + offset, abs=2e-3)

    for name in ("spikes", "dense"):
        ((t, neurons),) = panels[name].points("spikes")
        assert t[::2] == pytest.approx(0.004 * np.arange(1, 26), abs=1e-4)
        assert neurons.reshape(-1, 2).mean(axis=1) == pytest.approx(1, abs=0.01)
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
    assert {"slope", "top", "duration:"} <= set(panels["top"].texts)
    assert panels["top"].labels("legend") == ["0.05", "0.1"]
    for duration, (slopes, tops) in zip((0.05, 0.1), panels["top"].points("marks"), strict=True):
        assert slopes == pytest.approx([1, 2, 4], abs=0.05), "they stand a little apart"
        assert tops == pytest.approx(slopes.round() * duration, abs=1e-3)
    assert any(text.startswith("run 0 only") for text in panels["spikes"].texts)

    assert panels["pair[1]"].labels("legend")[-1] == "4, 0.1"
    t, means = panels["pair[1]"].points("line")[-1]
    assert means == pytest.approx(4 * t + 1, abs=2e-3)
    assert caption(nefsim) == "Mean and 95% confidence interval over runs. 30 runs."

    top = plotted(nefsim, "all.h5", "--probe", "top", "--against", "duration")["top"]
    assert top.labels("legend") == ["1", "2", "4"]
    assert plotted(nefsim, "all.h5", "--run", 29)["top"].labels("value") == ["0.4"]
    assert "did you mean 'slope'" in nefsim("plot", "all.h5", "--against", "slop", code=2).stderr


@pytest.fixture(scope="module")
def study(module_nefsim):
    """A sweep of decisions, of which some timed out."""
    vary = ("--vary", "coherence=0,0.1,0.4", "--vary", "bound=0.4,0.55", "--subjects", 4, "--trials", 10)
    module_nefsim("sweep", CHOICE, *vary, "-t", 0.3, "-o", "all.h5", "--summary", "all.csv")
    runs = pd.read_csv(module_nefsim.folder / "all.csv")
    assert 0 < runs.stopped.mean() < 1
    return module_nefsim.folder / "all.h5", runs


@pytest.mark.parametrize("per", ["subject", "run"])
def test_bands_are_those_of_stats(nefsim, study, per):
    path, runs = study
    options = (path, "--probe", "rt", "--by", "coherence", "--where", "stopped", "--per", per)
    table = pd.DataFrame(rows_of(nefsim, *options))
    sample = runs[runs.stopped == 1].groupby(["coherence", per]).rt.mean().groupby("coherence")
    for band, ends in {
        "ci": (table["rt.low"], table["rt.high"]),
        "sd": (table.rt - table["rt.sd"], table.rt + table["rt.sd"]),
        "range": (sample.min(), sample.max()),
    }.items():
        panel = plotted(nefsim, *options, "--band", band)["rt"]
        assert panel.points("whiskers")[0][1] == pytest.approx(np.column_stack(ends).ravel(), abs=1e-4)
        assert panel.points("marks")[0][1] == pytest.approx(table.rt.to_numpy(), abs=1e-4)
    assert "rt (s)" in panel.texts
    assert not panel.items("timed-out")
    assert f"{(runs.stopped == 0).sum()} of 240 runs left out" in caption(nefsim)


def test_runs_that_timed_out_are_marked_and_a_share_stays_below_1(nefsim, study):
    path, runs = study
    assert "--where stopped" in nefsim("plot", path, "-o", "figure.svg").stderr
    panels = plotted(nefsim, path)
    assert f"Includes {(runs.stopped == 0).sum()} that timed out" in caption(nefsim)
    assert all(y == pytest.approx(0.55, abs=0.01) for _, y in panels["rt"].points("timed-out"))
    assert "timed out" in panels["rt"].labels("legend")
    assert max(row["correct.high"] for row in rows_of(nefsim, path)) > 1.01
    assert max(y.max() for _, y in panels["correct"].points("whiskers")) == pytest.approx(1, abs=1e-3)
    assert "0.4 (right)" in panels["side"].labels("legend")
    assert not panels["evidence"].items("band"), "six would hide one another"


def test_histograms_and_maps(nefsim, study):
    path, runs = study
    panels = plotted(nefsim, path, "--histogram", "--by", "bound", "--where", "stopped")
    assert "evidence" not in panels
    for (_, own), (x, y), (choices, shares) in zip(
        runs[runs.stopped == 1].groupby("bound"),
        panels["rt"].points("line"),
        panels["correct"].points("columns"),
        strict=True,
    ):
        edges = x[::2].round(3) - 1e-5
        assert y[1:-1:2] == pytest.approx(np.histogram(own.rt, edges)[0] / len(own), abs=1e-3)
        assert (choices[-1].round(), shares[-1]) == pytest.approx((1, own.correct.mean()), abs=1e-3)

    panel = plotted(nefsim, path, "--against", "coherence", "--against", "bound")["rt"]
    assert (panel.labels("x"), panel.labels("y")) == (["0", "0.1", "0.4"], ["0.4", "0.55"])
    means = runs.groupby(["bound", "coherence"]).rt.mean().to_numpy()
    assert [float(text) for text in panel.labels("value")] == pytest.approx(means, abs=1e-3)


def test_data_stands_beside_the_model(nefsim, study):
    path, runs = study
    data = nefsim.write("coherence;side[left];rt.q0.9\n0;0,5;0,6\n0,3;0,125;\n", "data.csv")
    panels = plotted(nefsim, path, "--overlay", data, "--by", "coherence")
    for name, points in {"side": [(0, 0.5), (0.3, 0.125)], "rt.q0.9": [(0, 0.6)]}.items():
        centres = [(x[:4].mean(), y[:4].mean()) for x, y in panels[name].points("data")]
        np.testing.assert_allclose(centres, points, atol=1e-3)
    quantiles = runs.groupby("coherence").rt.quantile(0.9).to_numpy()
    assert panels["rt.q0.9"].points("marks")[0][1] == pytest.approx(quantiles, abs=1e-3)


def test_a_fit_has_its_targets_and_its_loss(nefsim):
    target = ("--target", nefsim.write("c,y\n1,2\n2,4\n", "data.csv"), "--free", "a=1:2.5", "--generations", 4)
    nefsim("fit", nefsim.write(formula("a * c", a=1, c=1)), *target, "-o", "fit.h5")
    panels = plotted(nefsim, "fit.h5")
    assert [y[:4].mean() for _, y in panels["y"].points("data")] == pytest.approx([2, 4], abs=1e-3)
    assert panels["loss"].labels("x") == ["1", "2", "3", "4"]
    assert caption(nefsim).startswith(f"Fitted: a = {nefsim.result('fit.h5').read('parameters/a'):.4g}.")


def test_a_raster_is_sorted_by_tuning_and_its_data_are_not(nefsim):
    cells = {"n_neurons": 4, "dimensions": 1, "encoders": [[1], [-1], [1], [-1]], "intercepts": [-0.5, 0.5, 0.5, 0.2]}
    model = {
        "duration": 0.1,
        "ensembles": {"cells": cells},
        "probes": {"p": {"target": "cells.neurons", "events": True}},
    }
    result = nefsim.run(model)
    assert set(result.read("probes/p/neuron")) == {0}
    assert plotted(nefsim, result.path)["p"].points("spikes")[0][1].mean() == pytest.approx(2, abs=0.01)


def test_formats_have_their_size_and_keep_text_as_text(nefsim, study):
    title = "a <b> & (c) \\ größe"
    options = (
        study[0],
        "--probe",
        "rt",
        "--size",
        "127x63.5",
        "--title",
        title,
        "--ylabel",
        "speed",
        "--xlabel",
        "dots",
    )
    for name in ("f.PNG", "f.pdf", "f.eps") * 2:  # an earlier figure is replaced
        nefsim("plot", *options, "-o", name)
    with Image.open(nefsim.folder / "f.PNG") as image:
        assert (image.size, round(image.info["dpi"][0])) == ((1500, 750), 300)
        assert 0.005 < (np.asarray(image.convert("L")) < 128).mean() < 0.2
    text = subprocess.check_output(["pdftotext", "-bbox", nefsim.folder / "f.pdf", "-"], text=True)
    assert '<page width="360.000000" height="180.000000">' in text
    assert all(f">{word}<" in text for word in ("größe", "(c)", "speed", "dots"))
    root = ElementTree.parse(nefsim.folder / "f.eps").getroot()
    assert (root.get("width"), root.get("height"), root.find(SVG + "text").text) == ("127mm", "63.5mm", title)
    paper = nefsim.write("%PDF-1.4 a paper", "paper.pdf")
    assert "--force" in nefsim("plot", *options, "-o", paper, code=2).stderr
    assert paper.read_text().endswith("paper")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--size", "90"), "WxH in millimetres"),
        (("--size", "20x20"), "too small"),
        (("--band", "se"), "--band is 'se'"),
        (("--where", "rt > 9"), "no run meets"),
        (("--against", "bound", "--against", "bound"), "twice"),
        (("--histogram", "--probe", "evidence"), "no metric"),
        (("--run", 0, "--where", "stopped"), "needs all the runs"),
        (("--overlay", "none.csv"), "none.csv"),
    ],
)
def test_bad_options(nefsim, study, options, message):
    assert message in nefsim("plot", study[0], *options, "-o", "figure.svg", code=2).stderr
    assert not (nefsim.folder / "figure.svg").exists()


@pytest.mark.parametrize("how", ["running", "interrupted"])
def test_unfinished_files(nefsim, how):
    with unfinished(nefsim, how):
        (t, values), _ = plotted(nefsim, "run.h5")["pair"].points("line")
    assert f"Unfinished: {how} at " in caption(nefsim)
    assert 0.19 < t.max() < 2000
    assert values == pytest.approx(2 * t, abs=0.01 * values.max())


def test_what_cannot_be_drawn(nefsim):
    assert "no probes" in nefsim("plot", nefsim.run({"nodes": {"u": {"output": 1}}}).path, code=2).stderr
