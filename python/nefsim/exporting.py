"""Saves a Nengo network as a model file."""

import json
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np


def _layout(value: Any, indent: str = "") -> str:
    """JSON with a line for each member."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    text = json.dumps(value, allow_nan=False)
    if len(text) <= 100 or not any(isinstance(item, dict) for item in items):
        return text
    inner = indent + "  "
    keys = [json.dumps(key) + ": " for key in value] if isinstance(value, dict) else [""] * len(value)
    lines = ",\n".join(inner + key + _layout(item, inner) for key, item in zip(keys, items, strict=True))
    return f"{text[0]}\n{lines}\n{indent}{text[-1]}"


def export(
    network: Any, path: str | os.PathLike[str], *, dt: float = 0.001, duration: float = 1.0, seed: int | None = None
) -> dict[Any, str]:
    """Writes `network` as a model for `nefsim run` and `nefsim sweep`, and returns the name of each of its objects.

    Large arrays go into a folder beside the file: `model-arrays` for `model.json`. `seed` is the simulator's, which
    seeds the noise. Functions keep the present values of the variables that they read. If some parts can run only in
    Python, Nengo's BuildError names them all, and nothing is written.
    """
    from nengo.exceptions import BuildError  # here, since the package works without Nengo

    from .convert import convert
    from .convert.placement import lay_out, place
    from .functions import Translator
    from .parts import describe, make_words, start, translate

    file = Path(path)
    conversion = convert(network, dt, seed, frozen=True, array_folder=f"{file.stem}-arrays/")
    steps, _ = start(conversion, np.random.RandomState(conversion.document["noise_seed"]))
    found = translate(steps, Translator(frozen=True))
    if make_words(conversion, found, steps, round(duration / dt)):
        found = translate(steps, Translator(frozen=True))
    placement = place(found, {})
    if placement.reasons:
        parts = "".join(f"\n  {describe(part, why)}" for part, why in placement.reasons.items())
        raise BuildError(f"A model file cannot hold Python, so these parts cannot be exported:{parts}")
    stateful = {part: steps[part] for part, trace in placement.traces.items() if trace.states}
    in_float32 = translate(stateful, Translator(frozen=True, is_single=True))
    if parts := "".join(f"\n  {describe(part, each.reason)}" for part, each in in_float32.items() if each.reason):
        warnings.warn(f"Run this model with --precision float64, for the sake of these parts:{parts}", stacklevel=2)
    document = {"duration": float(duration), **lay_out(conversion, placement, frozen=True).document}
    text = _layout({key: value for key, value in document.items() if value not in ({}, [])})
    for name, array in conversion.arrays.items():
        (file.parent / name).parent.mkdir(exist_ok=True)
        np.save(file.parent / name, array)
    file.write_text(text + "\n", encoding="utf-8")
    return conversion.names
