"""The command line itself, and the commands other than `run`."""

import json
import re

import pytest

MODEL = {
    "duration": 0.05,
    "parameters": {"n": 40},
    "nodes": {"u": {"output": 0.5}},
    "ensembles": {"a": {"n_neurons": "n", "dimensions": 1}, "idle": {"n_neurons": 10, "dimensions": 1}},
    "connections": [{"pre": "u", "post": "a"}],
    "probes": {"value": {"target": "a", "synapse": 0.01}},
}


@pytest.fixture
def no_platform(tmp_path_factory):
    return {"OCL_ICD_VENDORS": tmp_path_factory.mktemp("vendors"), "OCL_ICD_FILENAMES": None}


def test_version(nefsim):
    assert re.fullmatch(r"nefsim \d+\.\d+\.\d+\n", nefsim("--version").stdout)


@pytest.mark.parametrize("command", ["run", "check", "plan", "devices", "cache"])
def test_help_has_examples_and_the_manual_has_every_option(nefsim, command):
    assert command in nefsim("--help").stdout
    text = nefsim(command, "--help").stdout
    assert f"Examples:\n  nefsim {command}" in text
    manual = (nefsim.examples.parent / "docs/reference/command-line.md").read_text()
    assert [option for option in re.findall(r"--[a-z-]+", text) if option not in manual] == []


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "no command"),
        ("rnu m.json", "did you mean 'run'?"),
        ("run", "MODEL is required"),
        ("run absent.json", "absent.json"),
        ("run m.json other.json", "does not take 'other.json'"),
        ("run m.json --profiel", "did you mean '--profile'?"),
        ("run m.json --profile=all", "--profile is 'all', but must be split or members"),
        ("run m.json --force=no", "--force takes no value"),
        ("run m.json --precision half", "must be float32 or float64"),
        ("run m.json --steps 1.5", "--steps is '1.5', but must be a whole number"),
        ("run m.json --seed -1", "--seed is '-1'"),
        ("run m.json --prealloc 0", "from 1 to"),
        ("run m.json -t soon", "--duration is 'soon', but must be a number"),
        ("run m.json -t 1 --steps 5", "give only one"),
        ("run m.json --set n", "KEY=VALUE"),
        ("run m.json --set size=3", "size"),
        ("run m.json --probe valeu", "did you mean 'value'?"),
        ("run m.json --load absent.h5", "absent.h5"),
    ],
)
def test_bad_command_line_writes_nothing(nefsim, words, message):
    nefsim.write(MODEL, "m.json")
    assert message in nefsim(*words.split(), code=2).stderr
    assert [path.name for path in nefsim.folder.iterdir()] == ["m.json"]


def test_check_gives_sizes_without_a_device(nefsim, no_platform):
    model = nefsim.write(MODEL)
    assert re.search(r"neurons +50\n", nefsim("check", model, env=no_platform).stdout)
    report = json.loads(nefsim("check", model, "--set", "n=90", "--json", env=no_platform).stdout)
    assert (report["neurons"], report["ensembles"], report["steps"]) == (100, 2, 50)
    assert report["sample_bytes"] == 50 * (4 + 8)
    assert report["device_bytes"] > 90 * 4


def test_check_lists_every_error_in_json(nefsim):
    model = nefsim.write({"nodes": {"a": {"outptu": 1}, "b": {"output": "2 * missing"}}})
    process = nefsim("check", model, "--json", code=2)
    errors = json.loads(process.stdout)["errors"]
    assert [("outptu" in error["message"], "missing" in error["message"]) for error in errors] == [
        (True, False),
        (False, True),
    ]
    assert all(f"{model}:{error['line']}:{error['column']}: error" in process.stderr for error in errors)


def test_json_survives_a_name_that_is_not_utf8(nefsim):
    report = json.loads(nefsim("check", "bad\udcff.json", "--json", code=2).stdout)
    assert "bad" in report["errors"][0]["message"]


def test_plan_shows_passes_and_writes_kernels(nefsim):
    model = nefsim.write(MODEL)
    text = nefsim("plan", model, "--kernels", "generated/here").stdout
    assert "dropped ensemble idle" in text and "Neurons" in text and "Region 1" in text
    assert "kernel" in (nefsim.folder / "generated/here/program.cl").read_text()
    plain = nefsim("plan", model, "--no-optimize").stdout
    assert "Passes" not in plain and "once a step" in plain


def test_devices_are_chosen_by_number_kind_or_name(nefsim):
    devices = json.loads(nefsim("devices", "--json").stdout)["devices"]
    assert sum(device["default"] for device in devices) == 1
    first = devices[0]
    assert f"0: {first['name']}" in nefsim("devices").stdout
    for wish in ("0", first["kind"], first["name"][1:].upper()):
        (chosen,) = json.loads(nefsim("devices", "--json", "--device", wish).stdout)["devices"]
        assert chosen["kind"] == first["kind"]
    message = nefsim("run", nefsim.write(MODEL), env={"NEFSIM_DEVICE": "abacus"}, code=3).stderr
    assert "'abacus', which NEFSIM_DEVICE asks for" in message and first["name"] in message


def test_measure(nefsim):
    (device,) = json.loads(nefsim("devices", "--device", "0", "--measure", "--json").stdout)["devices"]
    figures = [value for key, value in device.items() if key.endswith(("_us", "_gb_per_s"))]
    assert len(figures) == 9 and min(figures) > 0


def test_kernel_style(nefsim):
    portable = {"NEFSIM_KERNEL_STYLE": "portable"}
    assert not json.loads(nefsim("devices", "--json", env=portable).stdout)["devices"][0]["float64"]
    assert "no float64" in nefsim("run", nefsim.write(MODEL), "--precision", "float64", env=portable, code=3).stderr
    assert "cpu, gpu or portable" in nefsim("devices", env={"NEFSIM_KERNEL_STYLE": "fast"}, code=2).stderr


def test_no_platform_says_what_to_install(nefsim, no_platform):
    assert "pocl-opencl-icd" in nefsim("devices", env=no_platform, code=3).stderr
    assert "pocl-opencl-icd" in nefsim("run", nefsim.write(MODEL, "m.json"), env=no_platform, code=3).stderr
    assert [path.name for path in nefsim.folder.iterdir()] == ["m.json"]


def test_bad_model_is_reported_before_a_missing_platform(nefsim, no_platform):
    assert "nodse" in nefsim("run", nefsim.write({"nodse": {}}), env=no_platform, code=2).stderr


def test_cache_gives_the_same_bits_cold_warm_and_damaged(nefsim):
    folder = nefsim.folder / "cache"
    env = {"NEFSIM_CACHE": folder}
    cold = nefsim.run(MODEL, env=env)
    warm = nefsim.run(MODEL, env=env)
    assert (cold.report["program_cached"], cold.report["decoders_cached"]) == (False, 0)
    assert (warm.report["program_cached"], warm.report["decoders_solved"]) == (True, 0)
    assert re.search(r"programs +[1-9]\d* +entr", nefsim("cache", env=env).stdout)

    for path in folder.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9] + b"\xaa" * 9)
    damaged = nefsim.run(MODEL, env=env)
    assert not damaged.report["program_cached"]
    assert cold.data("value").tobytes() == warm.data("value").tobytes() == damaged.data("value").tobytes()

    nefsim("cache", "--clear", env=env)
    assert re.search(r"decoders +0 .*\n +programs +0 ", nefsim("cache", env=env).stdout)


def test_no_cache_needs_no_home_or_path_and_leaves_nothing_behind(nefsim):
    scratch = nefsim.folder / "scratch"
    scratch.mkdir()
    home = nefsim.write("a file, so that nothing can be made in it", "home")
    env = {"NEFSIM_CACHE": scratch / "cache", "TMPDIR": scratch, "HOME": home, "XDG_CACHE_HOME": None, "PATH": ""}
    assert nefsim.run(MODEL, "--no-cache", env=env).report["status"] == "complete"
    assert list(scratch.iterdir()) == []
