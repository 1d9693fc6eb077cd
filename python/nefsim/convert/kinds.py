"""Tells whether an object does just what one of Nengo's own types does. Only then can the library take its place."""

import functools
import inspect
from typing import Any

import nengo
from nengo.utils import least_squares_solvers

from .. import _core

_MODULES = (
    nengo.neurons,
    nengo.synapses,
    nengo.solvers,
    least_squares_solvers,
    nengo.dists,
    nengo.processes,
    nengo.transforms,
    nengo.learning_rules,
)
_BUILT_IN = {(module.__name__, name) for module in _MODULES for name in (*_core.type_names(), "NoTransform")}
# Neither the build nor a step depends on these. The effect of __init__ shows in the fields.
_INERT = set(dir(object)) - {"__class__", "__getattribute__"}
_INERT |= {"__module__", "__dict__", "__weakref__", "__annotations__", "__slotnames__", "__setstate__"}
_INERT |= {"__firstlineno__", "__static_attributes__", "_argreprs", "_paramdict", "_param_init_order"}
_INERT |= {"probeable", "spiking", "max_rates_intercepts", "filt", "filtfilt", "evaluate", "combine"}
_INERT |= {"apply", "run", "run_steps", "trange", "ntrange"}


def home_of(function: Any) -> str:
    """The name of the module whose text defines it. Unlike `__module__`, a wrapper does not inherit that."""
    return str(getattr(function, "__globals__", {}).get("__name__"))


def _is_patched(kind: type) -> bool:
    """Whether the class has been given a method from elsewhere."""
    for name in vars(kind).keys() - _INERT:
        value = vars(kind)[name]
        function = getattr(value, "fget", None) or getattr(value, "__func__", value)
        if isinstance(value, type):
            if value.__module__ != kind.__module__ or _is_patched(value):
                return True
        elif callable(function) and home_of(function) != kind.__module__:
            return True
    return False


def _matters(base: type, name: str, value: Any) -> bool:
    """Whether a subclass's attribute hides one of `base`. Nengo's code never looks for a new name."""
    if name in _INERT or not hasattr(base, name):
        return False
    hidden = inspect.getattr_static(base, name, None)
    if isinstance(hidden, nengo.params.Parameter):  # we read a field as Nengo does, but only once
        is_read_once = issubclass(base, nengo.learning_rules.LearningRuleType | nengo.transforms.Transform)
        return not (is_read_once or isinstance(value, nengo.params.Parameter))
    return value is not hidden


@functools.cache
def _base_of_class(kind: type, ignored: frozenset[str] = frozenset()) -> tuple[type | None, frozenset[str]]:
    """Also gives the names that an instance must not hide."""
    base = next((each for each in kind.__mro__ if (each.__module__, each.__name__) in _BUILT_IN), None)
    if base is None or any(map(_is_patched, base.__mro__[:-1])):
        return None, frozenset()
    added = [vars(each) for each in kind.__mro__ if each not in base.__mro__]
    if any(
        _matters(base, name, value) for attributes in added for name, value in attributes.items() if name not in ignored
    ):
        return None, frozenset()
    return base, frozenset(name for name in dir(base) if name not in _INERT and name not in ignored)


def forget_classes() -> None:
    """A class may have been patched since the last conversion."""
    _base_of_class.cache_clear()


def built_in_base(thing: Any, ignored: frozenset[str] = frozenset()) -> type | None:
    """Nengo's type that `thing` counts as, if neither its class nor the instance adds anything that could matter."""
    base, names = _base_of_class(thing.__class__, ignored)
    hidden = names.intersection(getattr(thing, "__dict__", ()))
    if hidden == {"negative"} and hasattr(thing, "base_type") and thing.negative == thing.base_type.negative:
        return base  # Nengo sets that itself
    return None if hidden else base


def steps_like(neuron_type: Any) -> type | None:
    """Nengo's type from which it differs only during the build."""
    base: Any = built_in_base(neuron_type, frozenset({"gain_bias", "rates", "current", "state", "negative"}))
    return base if base and list(neuron_type.state) == list(base.state) else None


def type_name(thing: Any) -> str | None:
    base = built_in_base(thing)
    return base.__name__ if base else None


def is_direct(thing: Any) -> bool:
    return isinstance(thing, nengo.Ensemble) and isinstance(thing.neuron_type, nengo.Direct)


def has_neurons(thing: Any) -> bool:
    return isinstance(thing, nengo.Ensemble) and not isinstance(thing.neuron_type, nengo.Direct)
