"""Reads the result files of `nefsim run` and `nefsim sweep`."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 1


class Result(dict[str, NDArray[Any]]):
    """Each probe's samples, by its name. An event probe has a row for each spike: time, neuron and, in a sweep, run."""

    def __init__(self, path: str | os.PathLike[str] = "") -> None:
        self.path = os.path.abspath(path)
        self.t: dict[str, NDArray[np.float64]] = {}  # each probe's times
        self.labels: dict[str, list[str]] = {}  # the names of its values, for each probe that has them
        self.units: dict[str, str] = {}  # likewise
        self.attrs: dict[str, Any] = {}  # status, steps, dt and so on
        self.runs: dict[str, NDArray[Any]] = {}  # of a sweep: index, status, steps and stopped
        self.swept: dict[str, NDArray[Any]] = {}  # of a sweep: each key's value in each run

    def stats(
        self, *, by: str | Iterable[str] = (), where: str = "", per: str = "", quantiles: Iterable[float] = ()
    ) -> dict[str, NDArray[Any]]:
        """The columns of `nefsim stats` with these options, ready for `pandas.DataFrame`. It reads the file anew."""
        from . import _core

        try:
            return _core.statistics(self.path, [by] if isinstance(by, str) else list(by), where, per, list(quantiles))
        except _core.Error as error:
            raise ValueError(str(error)) from None


def _plain(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value


def _columns(group: Any) -> dict[str, NDArray[Any]]:
    datasets = {name: item for name, item in group.items() if hasattr(item, "dtype")}
    return {name: (item.asstr() if item.dtype.kind in "SO" else item)[()] for name, item in datasets.items()}


def _read_probe(probe: Any, is_sweep: bool) -> tuple[NDArray[np.float64], NDArray[Any]]:
    times = probe["t"][()]  # first, since a running file gets a row's values before its time
    unwritten = np.flatnonzero(times <= 0)
    count = unwritten[0] if len(unwritten) else len(times)
    times = times[:count]
    if "data" not in probe:
        return times, np.column_stack([times, *(probe[name][:count] for name in ("neuron", "run") if name in probe)])
    return times, probe["data"][:, :count] if is_sweep else probe["data"][:count]


def _blank_unreached(result: Result, name: str) -> None:
    """In an unfinished sweep, only a run's count of steps says which of its rows are written."""
    dt = result.swept.get("dt", result.attrs["dt"])
    unreached = result.t[name] > ((result.runs["steps"] + 0.5) * dt)[:, np.newaxis]
    unreached[result.runs["status"] == "complete"] = False
    result[name][unreached] = np.nan


def load(path: str | os.PathLike[str]) -> Result:
    """Reads all probes, cut to the rows that count, so the run may be unfinished. A sweep adds an axis of runs."""
    import h5py  # here, since it is slow to import

    result = Result(path)
    with h5py.File(path, "r") as file:
        result.attrs = {name: _plain(value) for name, value in file.attrs.items()}
        version = result.attrs.get("format_version")
        if version is None:
            raise ValueError(f"{path} is not a result of nefsim")
        if version != FORMAT_VERSION:
            raise ValueError(f"{path} has format version {version}, and this nefsim reads version {FORMAT_VERSION}")
        if "runs" in file:
            result.runs = _columns(file["runs"])
            result.swept = _columns(file["runs"].get("keys", {}))
        for name, probe in file.get("probes", {}).items():
            result.t[name], result[name] = _read_probe(probe, "runs" in file)
            if "labels" in probe.attrs:
                result.labels[name] = [_plain(label) for label in probe.attrs["labels"]]
            if "unit" in probe.attrs:
                result.units[name] = _plain(probe.attrs["unit"])
            if result.runs and "data" in probe:
                _blank_unreached(result, name)
    return result
