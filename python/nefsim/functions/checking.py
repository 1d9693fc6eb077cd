"""Compares a translation with its function."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .terms import Untranslatable
from .trace import Trace

_TRIAL_TIMES = (0.001, 0.002, 0.037, 0.1, 0.25, 0.333, 0.5, 0.731, 1.0, 1.618, 2.5, 7.003)


@contextmanager
def _restoring(trace: Trace) -> Iterator[None]:
    """The trace has shown that the function changes nothing else."""
    before = [(each.place, each.place.get(), copy.copy(each.place.get())) for each in trace.states]
    try:
        yield
    finally:
        for place, thing, contents in before:
            if place.get() is not thing and place.put is not None:
                place.put(thing)
            if place.key not in trace.found.changed_in_place:
                continue
            if isinstance(thing, np.ndarray):
                thing[...] = contents
            elif hasattr(thing, "extend"):
                thing.clear()
                thing.extend(contents)


def _agree(ours: Any, theirs: Any) -> bool:
    return theirs is not None and np.allclose(ours, theirs, rtol=1e-9, atol=1e-12, equal_nan=True)


def check(function: Callable[..., Any], trace: Trace) -> None:
    """Raises Untranslatable unless they agree in a dozen steps."""
    from .. import _core  # here, since marking functions and reading results need no OpenCL

    signature, stream, is_defined = trace.signature, np.random.RandomState(0), False
    variables = [("x", (signature.size_in or 1,)), *trace.given.items()]
    variables += [(each.name, each.form.shape) for each in trace.states]
    try:
        program = _core.Program(variables, trace.steps, [trace.text, *trace.new_states], trace.tables)
        given = trace.given_values([each.place.get() for each in trace.parameters])
        with _restoring(trace):
            for trial, t in enumerate(_TRIAL_TIMES):
                x = stream.uniform(-1 if trial % 3 else 0, 1, signature.size_in) * (1 + trial % 4)
                x *= 10 ** (trial % 3) if signature.per_neuron else 1
                states = [each.read() for each in trace.states]
                if any(each is None for each in states):
                    raise Untranslatable("keeps values that are not finite, or that change their shape")
                try:
                    returned = function(*signature.arguments(t, x.copy()))
                except (ArithmeticError, LookupError, ValueError):
                    continue  # outside of its domain, where the run stops too
                wanted = np.asarray(returned if signature.size_out else 0).ravel()
                output, *new = program(t, [x if x.size else np.zeros(1), *given, *states])
                if not all(map(_agree, [output, *new], [wanted, *(each.read(finite=False) for each in trace.states)])):
                    raise Untranslatable("gives other values than its translation would")
                is_defined = is_defined or bool(np.isfinite(wanted).all())
    except _core.Error as error:
        raise Untranslatable(f"would become an expression that is refused: {str(error).splitlines()[0]}") from None
    if not is_defined:
        raise Untranslatable("has no finite value at any point where its translation was to be checked")
