"""A simulator with the interface of Nengo's and NengoOCL's."""

import functools
import json
import os
import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType, SimpleNamespace
from typing import Any, Self

import nengo
import numpy as np
from nengo.exceptions import BuildError, ReadonlyError, SimulationError, SimulatorClosed, ValidationError
from numpy.typing import NDArray

from . import _core
from .convert import convert
from .data import SimulationData
from .devices import open_device, require_own_process
from .hosts import report_cost, start, write_stand_in
from .profile import plan_table, profile_table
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


def raise_first(objections: Iterable[str | None]) -> None:
    for objection in filter(None, objections):
        raise SimulationError(objection)


def _noted_as_step(step: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(step)
    def call(self: "Simulator", *arguments: Any, **keywords: Any) -> Any:
        before, self._is_in_step = self._is_in_step, True
        try:
            return step(self, *arguments, **keywords)
        finally:
            self._is_in_step = before

    return call


class Simulator:
    """Builds a Nengo network and runs it on an OpenCL device. Use it in a `with` block, or call `close`.

    `seed` is for noise, and `optimize=False` runs the network as written, which is slow. Of `model`, only `dt` is used.
    `device` is "cpu", "gpu", a number or part of a name; failing that, the device of the PyOpenCL `context` is used.
    `precision` is "float32" or "float64", and by default $NEFSIM_PRECISION or else "float32".
    `n_prealloc_probes` is the most steps in a block. `profiling` prepares for `print_profiling`.
    `if_python_code` says what to do if Python must be called in every step: "none", "warn" or "error".
    """

    _is_in_step = False

    def __init_subclass__(cls, **keywords: Any) -> None:
        """A subclass's `step` may call `run_steps`, as NengoOCL's does. That must then not call it again."""
        super().__init_subclass__(**keywords)
        if isinstance(step := vars(cls).get("step"), FunctionType):
            cls.step = _noted_as_step(step)  # type: ignore[method-assign]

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
        self._is_running = False
        self._built_with: tuple[int, dict[str, int]] | None = None  # the seeds

        require_own_process()
        with showing(progress_bar, "Building", "Build") as self._show_build, errors_as(BuildError):
            self._device = open_device(device, context)
            with failing_like_nengo(network, self.dt), errors_as(BuildError):
                self._convert(network, seed, model)
            self.closed = False
            try:
                self._first_reset()
            except BaseException:
                self.closed = True
                raise
        del self._show_build

    def _convert(self, network: nengo.Network, seed: int | None, model: Any) -> None:
        if len(getattr(model, "operators", ())) > 1:
            raise BuildError(f"nefsim cannot run the operators that {model} already holds")
        builder = getattr(model, "builder", nengo.builder.Builder)
        self._conversion = conversion = convert(network, self.dt, seed, optimize=self.optimize, builder=builder)
        self.seed: int = conversion.document["noise_seed"]
        report_cost(conversion.hosts, self.if_python_code)
        for node in conversion.hosts:
            write_stand_in(node)
        hosts = [(node.name, node.ahead) for node in conversion.hosts]
        self._network = _core.Network(self.optimize, self._device)
        self._network.describe(json.dumps(conversion.document), conversion.arrays, hosts, set())
        conversion.arrays.clear()  # the library has its own copy
        self.data = SimulationData(conversion, self._network)
        self.model = SimpleNamespace(dt=self.dt, toplevel=network, seeds=conversion.seeds, params=self.data)
        self.model.probes = [member for member in conversion.names if isinstance(member, nengo.Probe)]

    def _first_reset(self) -> None:
        """Nengo calls a subclass's `reset` here, but one written for release 0.1.0 need not be ready for that."""
        try:
            self.reset(seed=self.seed)
        except (AttributeError, TypeError) as error:
            if not (self._is_replaced("reset") or self._is_replaced("clear_probes")):
                raise
            if not hasattr(self, "_run"):
                self._start(self.seed)
            warnings.warn(f"The reset that __init__ calls, as Nengo's does, was cut short: {error!r}", stacklevel=3)

    def _build(self, seed: int, process_seeds: dict[str, int]) -> None:
        began = time.perf_counter()
        with failing_like_nengo(self.model.toplevel, self.dt), errors_as(BuildError):
            found = self._network.build(seed, process_seeds, getattr(self, "_show_build", lambda doing: None))
        if self._built_with is None:
            self.data.build_seconds = time.perf_counter() - began
            for warning in found:
                warnings.warn(warning, stacklevel=6)
        self._built_with = seed, process_seeds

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
        if state["n_steps"]:
            self._advance(state["n_steps"])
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
            self._require_idle("run")
        else:
            self.run_steps(steps, progress_bar=progress_bar)

    def run_steps(self, steps: int, progress_bar: Any = None) -> None:
        """After Ctrl-C or an exception from a node, `data` has all whole steps, and the run can go on."""
        self._require_idle("run")
        if steps <= 0:
            return
        bar = self.progress_bar if progress_bar is None else progress_bar
        with showing(bar, "Simulating", "Simulation", steps) as show:
            if (self._is_replaced("step") or self._is_replaced("_probe")) and not self._is_in_step:
                for done in range(1, steps + 1):
                    self.step()
                    show(done)
            else:
                self._advance(steps, show)

    def step(self) -> None:
        self._require_idle("run")
        self._advance(1)
        self._probe()

    def _probe(self) -> None:
        """Subclasses of Nengo's simulator extend this to act after every step."""

    def _is_replaced(self, method: str) -> bool:
        return getattr(getattr(self, method), "__func__", None) is not _OWN_METHODS[method]

    def _advance(self, steps: int, show: Callable[[int], None] = lambda done: None) -> None:
        conversion, run, first = self._conversion, self._run, self._run.steps
        span = range(first + 1, first + steps + 1)
        raise_first(guard.objection(span) for guard in conversion.guards)
        self._is_running = True
        try:
            with errors_as(SimulationError):
                stride = steps if steps == 1 or all(holds() for holds in conversion.ahead_conditions) else 1
                for _ in range(0, steps, stride):
                    run.advance(stride, lambda: show(run.steps - first))
                show(steps)
        finally:
            self._is_running = False
        for warning in run.new_warnings():
            warnings.warn(warning, stacklevel=4)
        if conversion.hosts:  # one of them may have changed something
            raise_first(guard.objection(span) for guard in conversion.guards)

    def reset(self, seed: int | None = None) -> None:
        """Goes back to time 0, with the weights as they were built. A new `seed` changes only the noise."""
        self._require_idle("be reset")
        if self._built_with is not None:
            raise_first([self._conversion.reset_objection()])
        self._start(self.seed if seed is None else seed)
        self.clear_probes()  # as in Nengo, for a subclass that extends it

    def _start(self, seed: int) -> None:
        rng = np.random.RandomState(seed)
        functions, process_seeds = start(self._conversion, rng)
        if (seed, process_seeds) != self._built_with:
            self._build(seed, process_seeds)
        self.seed, self.rng = seed, rng
        float64 = self.precision == "float64"
        with errors_as(BuildError):
            self._run = _core.Run(
                self._network,
                self._device,
                functions,
                float64,
                self._block_steps,
                bool(self.profiling),
                bool(self.progress_bar),
            )
        self.data.follow(self._run)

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

    def print_plans(self) -> None:
        """Prints the kernels, and the members that each serves."""
        print(plan_table(self._final_profile if self.closed else self._run.profile()))

    def _require_idle(self, action: str) -> None:
        if self.closed:
            raise SimulatorClosed(f"Simulator cannot {action} because it is closed")
        if self._is_running:
            raise SimulationError(f"Simulator cannot {action} while it is running")
        require_own_process()


_OWN_METHODS = dict(vars(Simulator))  # as they are before any patch
