"""Converts ensembles."""

import warnings
from typing import Any

import nengo
import numpy as np

from .context import Context, Place, refusal
from .conversion import Array, Json
from .guards import guard_process
from .host_neurons import add_host_neurons, first_state
from .kinds import is_direct, type_name
from .noise import add_noise, is_drawn_for_ensembles, is_noise
from .objects import Foreign
from .own_neurons import write_built_in_twin, write_equations
from .sampling import draws_differently, is_drawn, tuning_fields

# Nengo's own objects, which are also the model format's defaults. Leaving them out keeps a large document small.
_DEFAULTS = {
    "eval_points": nengo.dists.ScatteredHypersphere(),
    "encoders": nengo.dists.ScatteredHypersphere(surface=True),
    "max_rates": nengo.dists.Uniform(200, 400),
    "intercepts": nengo.dists.Uniform(-1.0, 0.9),
}


def add_ensemble(context: Context, place: Place, ensemble: Any) -> None:
    entry: Json = {"n_neurons": int(ensemble.n_neurons), "dimensions": int(ensemble.dimensions)}
    context.conversion.names[ensemble] = place.add("ensembles", ensemble.label, "ensemble", entry)
    entry["seed"] = context.conversion.seeds[ensemble]
    if is_direct(ensemble):
        entry["neuron_type"] = "Direct"
        fields = (getattr(ensemble, name) for name in ("eval_points", *tuning_fields(ensemble)))
        if any(is_drawn(each) and type_name(each) is None for each in fields):  # Nengo draws them all the same
            context.defer(ensemble, lambda: context.tuning(ensemble).drawn)
    else:
        _warn_of_unused_fields(ensemble)
        _write_tuning(context, ensemble, entry)
        try:
            _write_neuron_type(context, ensemble, entry)
        except Foreign:
            if not write_built_in_twin(context, ensemble, entry) and (why := write_equations(context, ensemble, entry)):
                add_host_neurons(context, ensemble, entry, why)
    if ensemble.noise is not None:
        _write_noise(context, ensemble, entry)


def is_native(context: Context, member: Any) -> bool:
    """Whether building a node or an ensemble runs none of the user's code."""
    if isinstance(member, nengo.Node):
        return not isinstance(member.output, nengo.Process) or context.objects.is_native(member.output)
    names = ("eval_points", "encoders", "neuron_type", "noise", *tuning_fields(member))
    return all(context.objects.is_native(getattr(member, name)) for name in names)


def _warn_of_unused_fields(ensemble: Any) -> None:
    points, count = ensemble.eval_points, ensemble.n_eval_points
    if isinstance(points, np.ndarray) and count not in (None, len(points)):
        warnings.warn(f"{ensemble} has {len(points)} eval_points, so its n_eval_points is ignored", stacklevel=2)
    for name in ("max_rates", "intercepts"):
        if ensemble.gain is not None and getattr(ensemble, name) is not getattr(nengo.Ensemble, name).default:
            message = f"{ensemble} has gain and bias, so its {name} are ignored"
            warnings.warn(message, nengo.exceptions.NengoWarning, stacklevel=2)


def _write_tuning(context: Context, ensemble: Any, entry: Json) -> None:
    objects = context.objects
    fields = {name: getattr(ensemble, name) for name in ("eval_points", "encoders", *tuning_fields(ensemble))}
    are_native = all(
        objects.is_native(each) and not draws_differently(each, entry["dimensions"]) for each in fields.values()
    )
    defaults = {
        name: objects.value(_DEFAULTS[name])
        for name in fields
        if name in _DEFAULTS and objects.is_native(_DEFAULTS[name])
    }

    def write(fields: dict[str, Any]) -> None:
        if type_name(ensemble.neuron_type) == "Sigmoid" and _has_intercepts_above_one(fields):
            fields = _with_gain_and_bias(context, ensemble)
        for name, values in fields.items():
            if (written := objects.value(values)) not in (defaults.get(name), []):  # n_eval_points may be 0
                entry[name] = written

    if are_native:
        write(fields)
    else:  # the fields share one random stream, so if one is drawn in Python then all are
        context.defer(ensemble, lambda: write(context.tuning(ensemble).drawn))
    if ensemble.radius != 1:
        entry["radius"] = float(ensemble.radius)
    if not ensemble.normalize_encoders:
        entry["normalize_encoders"] = False
    if ensemble.n_eval_points is not None:
        entry["n_eval_points"] = int(ensemble.n_eval_points)


def _has_intercepts_above_one(fields: dict[str, Any]) -> bool:
    """Nengo allows that for a Sigmoid whose maximum rate is below its midpoint, but the model format never does."""
    intercepts = fields.get("intercepts")
    return isinstance(intercepts, np.ndarray) and bool(np.any(intercepts > 1))


def _with_gain_and_bias(context: Context, ensemble: Any) -> dict[str, Any]:
    tuning = context.tuning(ensemble)
    gain, bias = tuning.gain_bias
    return {"eval_points": tuning.unit_points, "encoders": tuning.drawn["encoders"], "gain": gain, "bias": bias}


def _write_neuron_type(context: Context, ensemble: Any, entry: Json) -> None:
    """Raises Foreign, unless it is only the first state that must be drawn in Python."""
    objects, neuron_type = context.objects, ensemble.neuron_type
    if objects.is_native(neuron_type):
        entry["neuron_type"] = objects.value(neuron_type)
        return
    entry["neuron_type"] = objects.typed(neuron_type, initial_state=None)

    def draw() -> None:
        state = first_state(neuron_type, ensemble.n_neurons, entry["seed"])
        drawn = {name: values for name, values in state.items() if isinstance(values, np.ndarray)}
        entry["neuron_type"] = objects.typed(neuron_type, initial_state=drawn)

    context.defer(ensemble, draw)


def _write_noise(context: Context, ensemble: Any, entry: Json) -> None:
    noise, name = ensemble.noise, context.conversion.names[ensemble]
    is_built_in = context.objects.is_native(noise) and not isinstance(noise, nengo.synapses.Synapse)
    is_drawn_ahead = is_built_in and is_noise(noise) and not context.frozen and is_drawn_for_ensembles()
    if is_built_in:
        guard_process(context, noise, ensemble)
    if is_built_in and not is_drawn_ahead:
        seed = context.seed_from_stream(noise, ensemble)
        entry["noise"] = context.objects.typed(noise, **seed) if seed else context.objects.value(noise)
        return
    node = {"size_in": 0, "size_out": entry["dimensions" if is_direct(ensemble) else "n_neurons"]}
    source = context.add_node(f"{name} noise", node)
    if is_drawn_ahead:
        add_noise(context, source, node, ensemble, noise)
    else:
        context.add_process(source, node, ensemble, "noise", noise)
    if is_direct(ensemble):
        context.link(source, name)
        context.unprobeable[ensemble, "input"] = (
            "the input of a Direct ensemble cannot be told from noise made in Python"
        )
        return
    link = context.link(source, f"{name}.neurons")
    context.defer(ensemble, lambda: link.update(transform=context.objects.array(inverse_gain(context, ensemble))))


def inverse_gain(context: Context, ensemble: Any) -> Array:
    """Undoes what happens to input into the neurons."""
    gain = context.tuning(ensemble).gain_bias[0]
    if not np.all(gain):
        raise refusal(ensemble, "currents that are computed in Python cannot reach a neuron whose gain is 0")
    return 1 / gain
