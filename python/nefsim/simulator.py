"""A simulator with the interface of Nengo's and NengoOCL's."""

import json
import os
import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, Self

import nengo
import numpy as np
from nengo.exceptions import BuildError, ReadonlyError, SimulationError, SimulatorClosed, ValidationError
from numpy.typing import NDArray

from . import _core
from .convert import convert
from .convert.seeds import default_noise_seed
from .data import SimulationData
from .devices import open_device, require_own_process
from .hosts import HostFunction, report_cost, write_stand_in
from .profile import profile_table
from .progress import showing
from .second_opinion import failing_like_nengo


@contextmanager
def errors_as(kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except _core.Error as error:
        raise kind(str(error)) from None


def one_of(choices: tuple[str, ...], value: str, name: str) -> str:
    if value not in choices:
        raise ValidationError(f"Must be one of {', '.join(map(repr, choices))} (got {value!r})", attr=name)
    return value


def block_steps(n_prealloc_probes: int | str) -> int:
    if n_prealloc_probes == "auto":
        return 0
    if not isinstance(n_prealloc_probes, int | np.integer) or not 0 < n_prealloc_probes < 2**30:
        raise ValidationError(
            f"Must be 'auto' or a number of steps (got {n_prealloc_probes!r})", attr="n_prealloc_probes"
        )
    return int(n_prealloc_probes)


class Simulator:
    """Builds a Nengo network and runs it on an OpenCL device. Use it in a `with` block, or call `close`.

    `seed` is for noise, and `optimize=False` runs the network as written, which is slow. Of `model`, only `dt` is used.
    `device` is "cpu", "gpu", a number or part of a name; failing that, the device of the PyOpenCL `context` is used.
    `precision` is "float32" or "float64", and by default $NEFSIM_PRECISION or else "float32".
    `n_prealloc_probes` is the most steps in a block. `profiling` prepares for `print_profiling`.
    `if_python_code` says what to do if Python must be called in every step: "none", "warn" or "error".
    """

    def __init__(
        self,
        network: nengo.Network,
        dt: float = 0.001,
        seed: int | None = None,
        model: Any = None,
        progress_bar: Any = True,
        optimize: bool = True,
        *,
        device: str | int | None = None,
        precision: Any = None,
        context: Any = None,
        n_prealloc_probes: int | str = "auto",
        profiling: bool | None = None,
        if_python_code: str = "warn",
    ) -> None:
        self.closed = True
        if not isinstance(network, nengo.Network):
            raise ValidationError(f"Must be a nengo.Network (got {network!r})", attr="network")
        precision = os.environ.get("NEFSIM_PRECISION", "float32") if precision is None else precision
        self.precision = one_of(("float32", "float64"), getattr(precision, "__name__", str(precision)), "precision")
        self.profiling = os.environ.get("NENGO_OCL_PROFILING", "") not in ("", "0") if profiling is None else profiling
        self.if_python_code = one_of(("none", "warn", "error"), if_python_code, "if_python_code")
        self.progress_bar = progress_bar
        self.optimize = optimize
        self._block_steps = block_steps(n_prealloc_probes)
        self._dt = float(dt if model is None else model.dt)
        self.seed = default_noise_seed(network) if seed is None else seed

        require_own_process()
        with showing(progress_bar, "Building", "Build"), errors_as(BuildError):
            self._device = open_device(device, context)
            with failing_like_nengo(network, self.dt), errors_as(BuildError):
                self._build(network)
            self._start()
        self.closed = False

    def _build(self, network: nengo.Network) -> None:
        self._conversion = conversion = convert(network, self.dt, self.seed)
        report_cost(conversion.hosts, self.if_python_code)
        for node in conversion.hosts:
            write_stand_in(node)
        text = json.dumps(conversion.document)
        self._network = _core.Network(text, conversion.arrays, conversion.hosts, self.optimize)
        conversion.arrays.clear()  # the library has its own copy
        for warning in self._network.build(self.seed):
            warnings.warn(warning, stacklevel=3)
        self.data = SimulationData(conversion, self._network)
        self.model = SimpleNamespace(dt=self.dt, toplevel=network, seeds=conversion.seeds, params=self.data)

    def _start(self) -> None:
        rng = np.random.RandomState(self.seed)
        functions = [HostFunction(node, rng) for node in self._conversion.hosts]
        float64 = self.precision == "float64"
        self._run = _core.Run(self._network, self._device, functions, float64, self._block_steps, bool(self.profiling))
        self._is_running = False
        self.data.follow(self._run)

    def __getstate__(self) -> dict[str, Any]:
        """Runs repeat exactly, so the state on the device is not stored: unpickling simulates up to it again."""
        for node in self._conversion.hosts:
            if not (node.ahead and node.is_marked_pure):  # what another reads may have changed between runs
                raise pickle.PicklingError(f"Unpickling would call the Python code of {node.owner} again in every step")
        network = self.model.toplevel
        options = {name: getattr(self, name) for name in ("dt", "seed", "precision", "profiling", "if_python_code")}
        return {
            "network": network,
            "options": options | {"optimize": self.optimize, "n_prealloc_probes": self._block_steps or "auto"},
            "document": self._conversion.document,
            "samples": self.data.all_samples(),
            "n_steps": self.n_steps,
            "progress_bar": self.progress_bar,
            "closed": self.closed,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        network, document = state["network"], state["document"]
        own_seed, network.seed = network.seed, document["seed"]
        try:
            Simulator.__init__(self, network, progress_bar=False, **state["options"])
        finally:
            network.seed = own_seed
        if self._conversion.document != document | {"noise_seed": self.seed}:
            self.close()
            raise pickle.UnpicklingError("The network was changed after its simulator had been made")
        self.run_steps(state["n_steps"])
        self.data.replace_samples(state["samples"])
        self.progress_bar = state["progress_bar"]
        if state["closed"]:
            self.close()

    def __enter__(self) -> Self:
        if self.closed:
            raise SimulatorClosed("Cannot re-open after simulator is closed")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not getattr(self, "closed", True):
            message = "Simulator was deallocated while open. Close it to free the device's memory at once."
            warnings.warn(message, ResourceWarning, stacklevel=1)

    @property
    def dt(self) -> float:
        return self._dt

    @dt.setter
    def dt(self, _value: float) -> None:
        raise ReadonlyError(attr="dt", obj=self)

    @property
    def device(self) -> str:
        """The name of the device in use."""
        return self._device.name

    @property
    def n_steps(self) -> int:
        return self._final_steps if self.closed else self._run.steps

    @property
    def time(self) -> np.float64:
        return np.float64(self.n_steps * self.dt)

    def trange(self, dt: float | None = None, sample_every: float | None = None) -> NDArray[np.float64]:
        """The times of the samples of a probe that has this `sample_every`, whose old name is `dt`."""
        if dt is not None:
            if sample_every is not None:
                raise ValidationError("Cannot specify both `dt` and `sample_every`", attr="dt", obj=self)
            warnings.warn("`dt` is deprecated. Use `sample_every` instead.", DeprecationWarning, stacklevel=2)
            sample_every = dt
        steps = np.arange(1.0, self.n_steps + 1)
        return self.dt * (steps if sample_every is None else steps[np.fmod(steps, sample_every / self.dt) < 1])

    def run(self, time_in_seconds: float, progress_bar: Any = None) -> None:
        """Simulates the whole number of steps that is nearest to this time."""
        if time_in_seconds < 0:
            raise ValidationError(f"Must be positive (got {time_in_seconds:g})", attr="time_in_seconds")
        steps = round(float(time_in_seconds) / self.dt)
        if steps == 0:
            warnings.warn(f"{time_in_seconds} results in running for 0 timesteps", stacklevel=2)
        self.run_steps(steps, progress_bar)

    def run_steps(self, steps: int, progress_bar: Any = None) -> None:
        """After Ctrl-C or an exception from a node, `data` has all whole steps, and the run can go on."""
        self._require_idle("run")
        if steps <= 0:
            return
        self._require_current()
        run, first = self._run, self._run.steps
        self._is_running = True
        try:
            bar = self.progress_bar if progress_bar is None else progress_bar
            with showing(bar, "Simulating", "Simulation", steps) as show, errors_as(SimulationError):
                stride = steps if steps == 1 or all(holds() for holds in self._conversion.ahead_conditions) else 1
                for _ in range(0, steps, stride):
                    run.advance(stride, lambda: show(run.steps - first))
                show(steps)
        finally:
            self._is_running = False
        if self._conversion.hosts:  # one of them may have replaced a function
            self._require_current()

    def step(self) -> None:
        self.run_steps(1, progress_bar=False)

    def reset(self, seed: int | None = None) -> None:
        """Goes back to time 0, with the weights as they were built. A new `seed` changes only the noise."""
        self._require_idle("be reset")
        with errors_as(BuildError):
            if seed is not None and seed != self.seed:
                self._network.build(seed)
                self.seed = seed
            self._start()

    def clear_probes(self) -> None:
        self.data.replace_samples({probe: rows[:0].copy() for probe, rows in self.data.all_samples().items()})

    def close(self) -> None:
        """Frees the device's memory. `data` stays."""
        if self.closed:
            return
        self._final_steps = self._run.steps
        self._final_profile = self._run.profile()
        self.data.let_go()
        self.closed = True
        del self._run

    def print_profiling(self, sort: int | None = None) -> None:
        """Prints the time of each kernel since the last reset, sorted by the column with this number."""
        if self.profiling:
            print(profile_table(self._final_profile if self.closed else self._run.profile(), sort))
        else:
            print("Profiling is off: pass profiling=True, or set NENGO_OCL_PROFILING=1")

    def _require_current(self) -> None:
        if reason := self._conversion.stale():
            raise SimulationError(reason)

    def _require_idle(self, action: str) -> None:
        if self.closed:
            raise SimulatorClosed(f"Simulator cannot {action} because it is closed")
        if self._is_running:
            raise SimulationError(f"Simulator cannot {action} while it is running")
        require_own_process()
