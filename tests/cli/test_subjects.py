"""--subjects, --trials and --load-run matching."""

import json

import numpy as np
import pytest
from studies import derived_seed, formula
from sweep_files import TRIALS, contents, summary

EXACT = ("--precision", "float64")


def test_each_run_has_the_seeds_of_its_place(nefsim):
    sweep = ("sweep", TRIALS, *EXACT, "--seed", 7, "--vary", "level=0.2,0.4", "--subjects", 2, "--trials", 5)
    nefsim(*sweep, "-o", "all.h5", "--summary", "all.csv")
    swept = nefsim.result("all.h5")
    runs = summary(nefsim.folder / "all.csv")
    assert list(runs[0])[:5] == ["run", "level", "subject", "trial", "status"]
    assert [(int(run["subject"]), int(run["trial"])) for run in runs] == [(i // 5 % 2, i % 5) for i in range(20)]
    assert swept.read("runs/noise_seed").tolist() == [derived_seed(f"8/{i}") for i in range(20)]
    for i in (0, 4, 9, 18):
        seeds = {"seed": 7 + i // 5 % 2, "noise_seed": derived_seed(f"8/{i}")}
        settings = [f"--set={key}={value}" for key, value in (seeds | {"level": runs[i]["level"]}).items()]
        single = nefsim.run(TRIALS, *EXACT, *settings)
        np.testing.assert_allclose(swept.data("value")[i], single.data("value"), rtol=0, atol=1e-9)
        np.testing.assert_allclose(swept.read("learned/connections/loop")[i], single.read("learned/connections/loop"))
        assert seeds.items() <= json.loads(nefsim("show", "all.h5", "--run", i, "--json").stdout).items()

    for shard in range(3):
        nefsim(*sweep, "--shard", f"{shard}/3", "-o", f"{shard}.h5")
    nefsim("merge", "0.h5", "1.h5", "2.h5", "-o", "merged.h5")
    assert contents(nefsim.folder / "merged.h5") == contents(swept.path)


@pytest.mark.parametrize("process", ["WhiteNoise", {"type": "WhiteSignal", "period": 1, "high": 50}])
@pytest.mark.gpu
def test_runs_that_are_copied_equal_those_that_are_planned(nefsim, process):
    """Trials are stamped from one plan where that is right. With another key after the noise's, none is."""
    model = formula(process, a=0)
    model["nodes"] |= {"u": {"output": process, "size_out": 1}, "fixed": {"output": {"type": "WhiteNoise", "seed": 3}}}
    noisy = {"neuron_type": {"type": "PoissonSpiking", "base_type": "LIFRate"}, "noise": "WhiteNoise"}
    model["ensembles"] = {"e": {"n_neurons": 8, "dimensions": 1, **noisy}}
    model["probes"] |= {"e": {"target": "e.neurons"}, "fixed": {"target": "fixed"}}
    sweep = ("sweep", nefsim.write(model), "--steps", 40, "--vary", "noise_seed=range(40)")
    nefsim(*sweep, "-o", "stamped.h5")
    nefsim(*sweep, "--vary", "a=0", "-o", "planned.h5")
    stamped, planned = (nefsim.result(name).probes() for name in ("stamped.h5", "planned.h5"))
    assert all(np.array_equal(stamped[name], planned[name]) for name in planned)
    assert [len(np.unique(stamped[name], axis=0)) for name in ("y", "e", "fixed")] == [40, 40, 1]


def test_expressions_see_both_keys_unless_the_model_hides_them(nefsim):
    counts = ("--subjects", 2, "--trials", 9, "--force", "-o", "all.h5")
    nefsim("sweep", nefsim.write(formula("1 + 10 * subject + (trial == 7)")), *counts)
    assert nefsim.result("all.h5").data("y").ravel().tolist() == [1 + 10 * (i // 9) + (i % 9 == 7) for i in range(18)]
    nefsim("sweep", nefsim.write(formula("10 * subject + trial", trial=5)), *counts)
    assert nefsim.result("all.h5").data("y").ravel().tolist() == [5] * 9 + [15] * 9
    assert nefsim.result("all.h5").read("runs/keys/trial").tolist() == [*range(9)] * 2


@pytest.mark.parametrize(
    ("option", "key"),
    [("--subjects", key) for key in ("subject", "seed", "noise_seed")]
    + [("--trials", "trial"), ("--trials", "noise_seed")],
)
def test_an_option_goes_with_no_key_that_it_sets(nefsim, option, key):
    message = nefsim("sweep", TRIALS, option, 2, "--vary", f"{key}=1,2", "-o", "all.h5", code=2).stderr
    assert option in message
    assert f"'{key}'" in message
    assert not (nefsim.folder / "all.h5").exists()


def test_brains_that_share_their_noise_get_a_warning(nefsim):
    sweep = ("sweep", nefsim.write(formula("1 + trial")), "-q")
    assert "same noise" in nefsim(*sweep, "--vary", "seed=1,2", "--vary", "noise_seed=1,2").stderr
    assert nefsim(*sweep, "--table", nefsim.write("seed,noise_seed\n1,1\n2,2\n", "pairs.csv")).stderr == ""
    assert nefsim(*sweep, "--vary", "seed=1,2", "--trials", 2).stderr == ""


def test_each_run_starts_from_what_its_match_learned(nefsim):
    nefsim("sweep", TRIALS, *EXACT, "--vary", "level=0.1,0.5", "--subjects", 3, "-o", "trained.h5")
    test = ("sweep", TRIALS, *EXACT, "--load", "trained.h5", "--load-run", "matching", "--no-learning")
    process = nefsim(
        *test, "--vary", "tau=0.02,0.03", "--vary", "level=5e-1,0.10", "--subjects", 3, "--trials", 4, "-o", "tested.h5"
    )
    assert process.stderr == ""
    trained, tested = (nefsim.result(name).read("learned/connections/loop") for name in ("trained.h5", "tested.h5"))
    assert len(np.unique(trained, axis=0)) == 6
    assert np.array_equal(tested, trained[np.repeat([3, 4, 5, 0, 1, 2] * 2, 4)])

    assert (
        "finds 2 runs of 'trained.h5' with subject=0\n  it also varies level"
        in nefsim(*test, "--subjects", 3, code=2).stderr
    )
    assert (
        "no run of 'trained.h5' with level=0.1, subject=3"
        in nefsim(*test, "--vary", "level=0.1", "--subjects", 4, code=2).stderr
    )
    assert "matching" in nefsim("run", *test[1:], code=2).stderr
