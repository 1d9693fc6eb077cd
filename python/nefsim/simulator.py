"""A simulator with the interface of Nengo's and NengoOCL's."""

import functools
import os
import pickle
import warnings
import weakref
from collections.abc import Callable, Iterator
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
from .execution import Execution, Options
from .profile import plan_table, profile_table, python_table
from .progress import showing
from .second_opinion import failing_like_nengo
from .signals import SignalIndex, Signals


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

    `seed` is for noise, and `optimize=False` runs the network as written, which is slow.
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
        network: nengo.Network | None,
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
        if network is None and model is not None:
            network = nengo.Network(add_to_container=False)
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
        self._is_started = False

        require_own_process()
        with showing(progress_bar, "Building", "Build") as show, errors_as(BuildError):
            self._device = open_device(device, context)
            with failing_like_nengo(network, self.dt), errors_as(BuildError):
                self._convert(network, seed, model)
            self._execution.show_build, self.closed = show, False
            try:
                self._first_reset()
            except BaseException:
                self.closed = True
                raise
        self._execution.show_build = lambda doing: None

    def _convert(self, network: nengo.Network, seed: int | None, model: Any) -> None:
        is_single, tells = self.precision == "float32", bool(self.progress_bar)
        self._conversion = conversion = convert(
            network, self.dt, seed, optimize=self.optimize, is_single=is_single, model=model
        )
        self._network = network
        self.seed: int = conversion.document["noise_seed"]
        options = Options(self.optimize, is_single, self._block_steps, bool(self.profiling), tells, self.if_python_code)
        self._execution = Execution(conversion, self._device, options)
        self.data = SimulationData(self._execution)
        self._execution.sample_taker = weakref.WeakMethod(self.data.all_samples)
        self._signals = Signals(self._execution, self.data)
        if conversion.turns and network in conversion.turns.members:
            self.model = conversion.turns.model
            return
        self.model = SimpleNamespace(dt=self.dt, toplevel=network, seeds=conversion.seeds, params=self.data)
        self.model.probes, self.model.sig = self.data.probes, SignalIndex(self._signals)
        self.model.step, self.model.time = self._signals.step, self._signals.time

    def _first_reset(self) -> None:
        """Nengo calls a subclass's `reset` here, but one written for release 0.1.0 need not be ready for that."""
        try:
            self.reset(seed=self.seed)
        except (AttributeError, TypeError) as error:
            if not (self._is_replaced("reset") or self._is_replaced("clear_probes")):
                raise
            if not self._is_started:
                self._start(self.seed)
            warnings.warn(f"The reset that __init__ calls, as Nengo's does, was cut short: {error!r}", stacklevel=3)

    def __getstate__(self) -> dict[str, Any]:
        """Runs repeat exactly, so the state on the device is not stored: unpickling simulates up to it again."""
        placement, network = self._execution.where.placement, self._network
        unsafe = [
            part
            for part in placement.reasons
            if not (part.is_noise or (part in placement.ahead and part.is_marked_pure))
        ]
        unsafe += [part for part, trace in placement.traces.items() if trace.found.changeable]
        for owner in [*(part.owner for part in unsafe), *self._conversion.monitors]:  # what it uses may have changed
            raise pickle.PicklingError(f"Unpickling would need the Python code of {owner} again in every step")
        if self._execution.is_edited or self._signals.is_written:
            raise pickle.PicklingError("Unpickling would lose the changes that were made between steps")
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
        return self._final_steps if self.closed else self._execution.run.steps

    @property
    def signals(self) -> Signals | None:
        """As in Nengo, `signals[model.sig[member][name]]` is an array that can be read and written between steps."""
        return None if self.closed else self._signals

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
        execution = self._execution
        try:
            self._signals.before_steps()
            execution.is_running = True
            try:
                execution.advance(steps, show)
                show(steps)
            except BaseException:
                execution.is_running = False
                if execution.is_whole:  # or else a write to a stale array would undo these steps
                    self._signals.refresh()
                raise
            execution.is_running = False
            self._signals.after_steps()
        except _core.Error as error:
            raise SimulationError(str(error)) from None
        for warning in execution.run.new_warnings():
            warnings.warn(warning, stacklevel=4)

    def reset(self, seed: int | None = None) -> None:
        """Goes back to time 0, with the weights as they were built. A new `seed` changes only the noise."""
        self._require_idle("be reset")
        if self._is_started and (objection := self._conversion.reset_objection()):
            raise SimulationError(objection)
        self._start(self.seed if seed is None else seed)
        self.clear_probes()  # as in Nengo, for a subclass that extends it

    def _start(self, seed: int) -> None:
        self._signals.before_reset()
        with failing_like_nengo(self._network, self.dt), errors_as(BuildError):
            self.rng = self._execution.start(seed)
            self.data.follow()
            self._signals.after_reset()
        self.seed, self._is_started = seed, True

    def clear_probes(self) -> None:
        self.data.replace_samples({probe: rows[:0].copy() for probe, rows in self.data.all_samples().items()})

    def close(self) -> None:
        """Frees the device's memory. `data` stays."""
        if self.closed:
            return
        self._final_steps = self._execution.run.steps
        self._final_profile = self._execution.run.profile()
        self._final_calls = self._execution.python_calls()
        self.data.let_go()
        self.closed = True
        del self._execution.run

    def print_profiling(self, sort: int | None = None) -> None:
        """Prints the time of each kernel since the last reset, sorted by the column with this number."""
        if self.profiling:
            print(profile_table(self._final_profile if self.closed else self._execution.run.profile(), sort))
        else:
            print("Profiling is off: pass profiling=True, or set NENGO_OCL_PROFILING=1")

    def print_plans(self) -> None:
        """Prints the kernels, and the members that each serves."""
        print(plan_table(self._final_profile if self.closed else self._execution.run.profile()))

    def print_python_calls(self) -> None:
        """Prints each part that runs in Python, with its place, the reason, and its time since the last reset."""
        print(python_table(self._final_calls if self.closed else self._execution.python_calls(), self.n_steps))

    def _require_idle(self, action: str) -> None:
        if self.closed:
            raise SimulatorClosed(f"Simulator cannot {action} because it is closed")
        if self._execution.is_running:
            raise SimulationError(f"Simulator cannot {action} while it is running")
        require_own_process()


_OWN_METHODS = dict(vars(Simulator))  # as they are before any patch
