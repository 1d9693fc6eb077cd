"""Starts, translates and describes the parts of a network that are written in Python."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from .convert import Conversion, Part
from .convert.conversion import Step
from .convert.places import place_of
from .convert.seeds import SEED_LIMIT
from .functions import Translation, Translator
from .functions.pointers import remembering_texts, transcoded
from .hosts import HostFunctionError, HostFunctionWarning

MOST_NAMED = 10
_DRAWING = re.compile(r"random|\.(rand|randn|randint|normal|standard_normal|uniform|gauss)\b")


def start(conversion: Conversion, rng: np.random.RandomState) -> tuple[dict[Part, Step], dict[str, int]]:
    """The step of each part for a new run, and the values of the parameters that hold seeds."""
    started, seeds, turns = {}, {}, conversion.turns
    if turns is not None:
        turns.reset()
    for taker in conversion.stream_takers:
        if isinstance(taker, int):
            rng.randint(SEED_LIMIT, size=taker)
        elif isinstance(taker, str):
            seeds[taker] = int(rng.randint(SEED_LIMIT))
        elif isinstance(taker, Part):
            started[taker] = taker.start(rng)
        elif turns is not None:
            turns.start(taker, rng)
    return {part: started[part] if part in started else part.start(rng) for part in conversion.parts}, seeds


def translate(steps: dict[Part, Step], translator: Translator) -> dict[Part, Translation]:
    def of(part: Part) -> Translation:
        if part.reason or part.is_noise:
            return Translation(reason=part.reason or "has Nengo's samples")
        private = [id(part.state), *map(id, part.state.values())] if part.state else []
        return translator.translate(steps[part], part.signature, private=private)

    return {part: of(part) for part in steps}


def make_words(conversion: Conversion, found: dict[Part, Translation], steps: dict[Part, Step], count: int) -> bool:
    """Has functions of time add to their vocabularies as they would in so many steps. Tells whether there are any."""
    traces = {part: each.trace for part, each in found.items() if each.trace and each.trace.found.new_words}
    makers = conversion.in_order([part for part, trace in traces.items() if part.size_in == 0 and not trace.states])
    calls = [remembering_texts(steps[part]) for part in makers]
    for step in range(1, count + 1 if makers else 0):
        for call in calls:
            call(step * conversion.document["dt"])
    for part in makers:  # those that come only later
        for word, vocabulary in traces[part].found.new_words:
            vocabulary.parse(word)
    return bool(makers)


def describe(part: Part, reason: str) -> str:
    return f"{part.owner}{place_of((transcoded(part.source) or [part.source])[0])}: its {part.role} {reason}"


def advice(part: Part, reason: str) -> str | None:
    if "float32" in reason:
        return 'precision="float64" would let it run on the device'
    if "may do anything" in reason:
        return "it can run on the device once that other one does, or is marked"
    if part.function is None or part.is_marked_pure or reason.startswith(("changes something", "uses something")):
        return None
    if part.size_out == 0:
        return "mark it with @nefsim.monitor if it changes nothing that the network reads"
    if part.size_in == 0 and _DRAWING.search(reason):
        return "a WhiteNoise process needs no call in every step"
    if part.size_in == 0 and not reason.startswith(("changes", "sets", "keeps", "uses time.")):
        return "mark it with @nefsim.pure if its result depends on t alone"
    return None


def report_cost(reasons: dict[Part, str], slow: Sequence[Part], if_python_code: str, stacklevel: int) -> None:
    if not slow or if_python_code == "none":
        return
    lines = ["These call Python in every step, which is much slower than staying on the device:"]
    told = dict.fromkeys((describe(part, reasons[part]), advice(part, reasons[part])) for part in slow)
    lines += [f"  {what}; {remedy}" if remedy else f"  {what}" for what, remedy in list(told)[:MOST_NAMED]]
    if len(told) > MOST_NAMED:
        lines.append(f"  and {len(told) - MOST_NAMED} more")
    lines.append("After a run, sim.print_python_calls() lists them all with their cost.")
    if if_python_code == "error":
        raise HostFunctionError("\n".join(lines))
    warnings.warn("\n".join(lines), HostFunctionWarning, stacklevel=stacklevel + 1)
