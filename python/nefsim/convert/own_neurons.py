"""Puts a user's neuron type on the device: as the built-in type whose step it has, or else as equations."""

import inspect
import re
from dataclasses import dataclass
from typing import Any

import nengo
import numpy as np

from ..functions import Signature, Translation
from .context import Context
from .conversion import Array, Equations, Json, Step
from .host_neurons import first_state, stages_of, write_gain_bias
from .kinds import home_of, steps_like

_TRIAL_STEPS = 250
_NO_RATE = "1"  # Python then finds the decoders
_TAKEN = re.compile(r"t|x|J|dt|input|output|type|description|last_|[psv]\d+_|table_\w{16}")


def _built_in_twin(neuron_type: Any) -> Any | None:
    base = steps_like(neuron_type)
    if base is None:
        return None
    names = inspect.signature(base).parameters.keys() - {"initial_state"}
    fields = {name: getattr(neuron_type, name) for name in names}
    if "base_type" in fields:
        fields["base_type"] = _built_in_twin(fields["base_type"])
    return None if fields.get("base_type", base) is None else base(**fields)


def _write_use(context: Context, ensemble: Any, entry: Json, use: Json) -> None:
    def build() -> None:
        write_gain_bias(context, ensemble, entry)
        states = [first_state(stage, entry["n_neurons"], entry["seed"]) for stage in stages_of(ensemble.neuron_type)]
        first = {name: each for state in states for name, each in state.items() if isinstance(each, np.ndarray)}
        entry["neuron_type"] = use | {"initial_state": {name: context.objects.array(first[name]) for name in first}}

    context.defer(ensemble, build)


def write_built_in_twin(context: Context, ensemble: Any, entry: Json) -> bool:
    """If it differs from a built-in type only in what the build does."""
    neuron_type = ensemble.neuron_type
    twin = _built_in_twin(neuron_type)
    if twin is None or not context.objects.is_native(twin):
        return False
    _write_use(context, ensemble, entry, context.objects.typed(twin, initial_state=None))
    same = [
        getattr(getattr(neuron_type, name), "__func__", None) is getattr(type(twin), name)
        for name in ("rates", "current")
    ]
    if not all(same) or hasattr(twin, "base_type"):
        context.own_rates.add(ensemble)
    return True


@dataclass
class _Trial:
    """Some neurons of a type, in Python."""

    step: Step
    arrays: dict[str, Array]  # the states, "output" and "rate_out"


def _trial(neuron_type: Any, count: int, dt: float, dtype: type = np.float64) -> _Trial | None:
    stages, calls = stages_of(neuron_type), []
    arrays: dict[str, Array] = {}
    drawn = np.random.get_state()  # these draws are not Nengo's
    states = [first_state(stage, count, 0) for stage in stages]
    np.random.set_state(drawn)
    if len(stages) > 2 or any(
        np.shape(state[name]) != (count,) or _TAKEN.fullmatch(name) for state in states for name in state
    ):
        return None
    for stage, state, output in zip(stages, states, ["rate_out", "output"][-len(stages) :], strict=True):
        state = {name: np.array(each) for name, each in state.items()}  # Nengo keeps integers and truths too
        state |= {name: each.astype(dtype) for name, each in state.items() if each.dtype == np.float64}
        arrays |= state | {output: np.zeros(count, dtype)}
        calls.append((stage, arrays[output], tuple(state.items())))

    def step(t: float, current: Array, neurons: Any = tuple(calls), dt: float = dt) -> Array:
        for stage, output, state in neurons:
            stage.step(dt, current, output, **dict(state))
            current = output
        return current

    return _Trial(step, arrays)


def _suits_float32(neuron_type: Any, count: int, dt: float) -> bool:
    """A time that is counted down to just 0, as in a refractory period, may end a step later or earlier."""

    def total(dtype: type) -> float:
        trial = _trial(neuron_type, count, dt, dtype)
        current: Array = np.geomspace(40, 0.5, count).astype(dtype)
        return float(trial and sum(np.abs(trial.step(0, current)).sum(dtype=float) for _ in range(_TRIAL_STEPS)) or 0)

    with np.errstate(all="ignore"):
        return bool(np.isclose(total(np.float32), total(np.float64), rtol=0.005, equal_nan=True))


def _rate(context: Context, neuron_type: Any, count: int) -> str | None:
    """Its rate curve as an expression of J, if it has one of Nengo's. Our builder can then solve for decoders."""
    kind, plain = type(neuron_type), nengo.neurons.NeuronType
    steps = {plain.rates: kind.step, nengo.LIFRate.rates: nengo.LIFRate.step}
    steps[nengo.SpikingRectifiedLinear.rates] = nengo.RectifiedLinear.step
    if kind.current is not plain.current or vars(neuron_type).keys() & {"rates", "current", "step"}:
        return None
    step = steps.get(kind.rates)

    def rate(current: Array, neurons: Any = neuron_type, step: Any = step) -> Array:
        output = np.zeros_like(current)
        step(neurons, 1.0, current, output)
        return output

    found = context.translator.translate(rate, Signature(False, count, count, per_neuron=True), trusted=True)
    if found.text is None or found.tables or {home_of(kind.rates), home_of(kind.current)} != {plain.__module__}:
        return None
    return re.sub(r"\bx\b", "J", found.text)


def _definition(context: Context, trial: _Trial, found: Translation) -> Json:
    trace = found.require_trace()
    names: dict[Any, str] = {id(array): name for name, array in trial.arrays.items()} | {
        id(trial.arrays["output"]): "last_"
    }
    read = set(re.findall(r"s\d+_", " ".join([trace.text, *trace.steps, *trace.new_states])))
    states = [(names[each.place.key], each.name, new) for each, new in zip(trace.states, trace.new_states, strict=True)]
    states = [(name, old, new) for name, old, new in states if name != "last_" or old in read]
    steps = ["x = J", *(f"{old} = {name}" for name, old, _ in states), *trace.steps]
    return {
        "kind": "neuron",
        "parameters": {name: context.objects.array(table) for name, table in trace.tables.items()},
        "state": {name: 0 for name, _, _ in states},
        "inputs": list(trace.given),
        "step": [*steps, *(f"{name} = {new}" for name, _, new in states)],
        "output": trace.text,
    }


def _translate(context: Context, ensemble: Any) -> Equations | str:
    neuron_type, count = ensemble.neuron_type, int(ensemble.n_neurons)
    trial = _trial(neuron_type, count, context.dt)
    if trial is None:
        return "has a state other than a number for each neuron, or one with a name that equations use, such as x"
    private = [id(array) for array in trial.arrays.values()]
    found = context.translator.translate(trial.step, Signature(True, count, count, per_neuron=True), private=private)
    if found.text is None:
        return found.reason
    trace = found.require_trace()
    if outer := [each.place.name for each in trace.states if each.place.key not in private]:
        return f"changes {outer[0]}, which its ensembles share"
    if context.is_single and not _suits_float32(neuron_type, count, context.dt):
        return "gives other rates in float32"
    types = context.conversion.document.setdefault("types", {})
    name = f"{re.sub('[^A-Za-z0-9]', '', type(neuron_type).__name__)}_equations_{len(types) + 1}"
    types[name] = _definition(context, trial, found) | {"rate": _rate(context, neuron_type, count) or _NO_RATE}
    node = (
        context.add_node(f"{name} parameters", {"output": f"zeros({count * len(trace.given)})"})
        if trace.given
        else None
    )
    context.conversion.equations.append(Equations(neuron_type, name, node, trial.step, private, trace))
    return context.conversion.equations[-1]


def write_equations(context: Context, ensemble: Any, entry: Json) -> str | None:
    """Or else gives the reason, which completes "its step ..."."""
    count = int(ensemble.n_neurons)
    key = id(ensemble.neuron_type), count
    if reason := context.python_neurons.get(key[0]):
        return reason
    if key not in context.equations:
        context.equations[key] = _translate(context, ensemble)
    equations = context.equations[key]
    if isinstance(equations, str):
        return equations
    _write_use(context, ensemble, entry, {"type": equations.name})
    if context.conversion.document["types"][equations.name]["rate"] == _NO_RATE:
        context.own_rates.add(ensemble)
    for k, given in enumerate(equations.trace.given):
        post = f"{context.conversion.names[ensemble]}.neurons.{given}"
        context.link(f"{equations.node}[{k * count}:{(k + 1) * count}]", post)
    return None


def disturbed_types(context: Context, has_operators: bool) -> dict[int, str]:
    """By their ids, those with equations that read what something may change within a run, and the reason."""
    readers = [each for each in context.conversion.equations if each.trace.found.changeable]
    disturbed = {
        id(each.neuron_type): f"{each.trace.found.changeable}, while operators may do anything"
        for each in readers
        if has_operators
    }
    for part in context.conversion.parts if readers else ():
        if part.is_noise or part.is_marked_pure:
            continue
        trace = part.function and context.translator.translate(part.function, part.signature).trace
        for each in readers:
            if not trace or trace.found.disturbs(each.trace.found):
                disturbed[id(each.neuron_type)] = f"{each.trace.found.changeable}, while {part.owner} may do anything"
    return disturbed
