"""Where each of a network's Python parts runs, as what they use changes."""

import functools
from collections.abc import Hashable
from typing import Any

from nengo.exceptions import SimulationError

from .convert import Conversion, Part
from .convert.conversion import Equations, Guard, Step
from .convert.placement import Placement, place
from .functions import Trace, Translation, Translator
from .parts import translate

_ADVICE = "make a new Simulator"


class Whereabouts:
    def __init__(self, conversion: Conversion, is_single: bool) -> None:
        self._conversion, self._is_single = conversion, is_single
        self.steps: dict[Part, Step] = {}
        self.placement = Placement({}, set(), {}, True)
        self.is_changeable = False  # something on the device uses what a script could change
        self._found: dict[Part, Translation] = {}
        self._staying: dict[Part, str] = {}  # in Python for good, with the reason

    def key(self) -> Hashable:
        return tuple(self.placement.reasons), tuple(trace.makings for trace in self.placement.traces.values())

    def traces(self) -> list[Trace]:
        return [each.trace for each in self._found.values() if each.trace]

    def start(self, steps: dict[Part, Step]) -> None:
        new = {part: "its process" for part, step in steps.items() if self.steps.get(part) is not step}
        self.steps = steps
        self._translate_again(self._changed(list(self._found)) | new, 0)

    def look_again(self, step: int, is_one_step: bool) -> str | None:
        """Names something that has changed, if the placement may now be another."""
        for each in self._conversion.equations:
            if objection := self._equations_objection(each):
                raise SimulationError(objection)
        # A single step has no room for surprises, unless the device has a copy of something.
        is_enough = not self.placement.is_known or (is_one_step and not self.is_changeable)
        changed = self._changed(list(self.placement.traces if is_enough else self._found))
        if changed:
            self._translate_again(changed, step)
        return next(iter(changed.values()), None)

    def keep_in_python(self, owner: Any, reason: str) -> None:
        if isinstance(owner, Equations):
            raise SimulationError(f"The step of {owner.neuron_type} {reason}")
        self._staying[owner] = reason
        self._place()

    def guards(self) -> list[Guard]:
        """Against the changes that Python makes within a run."""
        if self.placement.is_known:
            return []
        traces = self.placement.traces
        guards = [Guard(functools.partial(self._objection, part), trace.is_quick) for part, trace in traces.items()]
        types = self._conversion.equations
        return guards + [
            Guard(functools.partial(self._equations_objection, each), each.trace.is_quick) for each in types
        ]

    def _changed(self, parts: list[Part]) -> dict[Part, str]:
        names: dict[Trace, str | None] = {}  # parts may share one
        changed = {}
        for part in parts:
            trace = self._found[part].trace
            if trace and (name := names[trace] if trace in names else names.setdefault(trace, trace.changed())):
                changed[part] = name
        for part in parts:
            trace = self._found[part].trace
            if trace and trace.has_other_arrays and part in self.placement.traces and self._is_disturbed(trace):
                changed.setdefault(part, "an array that another function changes")
        for trace in names:
            trace.has_other_arrays = False
        return changed

    def _is_disturbed(self, trace: Trace) -> bool:
        return any(other is not trace and other.found.disturbs(trace.found) for other in self.traces())

    def _require_undisturbed_types(self, part: Part, name: str) -> None:
        """Equations cannot move to Python."""
        trace = self._found[part].trace
        for each in self._conversion.equations if not (part.is_noise or part.is_marked_pure) else ():
            if each.trace.found.changeable and (not trace or trace.found.disturbs(each.trace.found)):
                raise SimulationError(
                    f"Since {name} was changed, {part.owner} may change what the compiled step of "
                    f"{each.neuron_type} reads; {_ADVICE}"
                )

    def _translate_again(self, changed: dict[Part, str], step: int) -> None:
        before, known = self.placement, {part for part, found in self._found.items() if found.trace}
        # Of those that stay in Python only the effects matter, and more can be parameters in float64.
        for is_single in {self._is_single, False}:
            steps = {
                part: self.steps[part]
                for part in changed
                if (self._is_single and part not in self._staying) == is_single
            }
            self._found |= translate(steps, Translator(is_single=is_single))
        self._found = {part: self._found[part] for part in self.steps}
        for part, name in changed.items():
            if part in known:
                self._require_undisturbed_types(part, name)
            trace, was = self._found[part].trace, before.traces.get(part)
            # Without input, Python costs less than compiling again.
            if was and (step > 0 or part.size_in == 0) and not (trace and trace.makings == was.makings):
                self._staying[part] = f"has been compiled once, and then {name} was changed"
        self._staying |= {part: why for part, why in before.reasons.items() if part not in self._staying}
        self._place()

    def _place(self) -> None:
        self.placement = place(self._found, self._staying)
        traces = [*self.placement.traces.values(), *(each.trace for each in self._conversion.equations)]
        self.is_changeable = any(trace.found.changeable for trace in traces)

    def _objection(self, part: Part, _: range) -> str | None:
        was = self.placement.traces[part]
        if (name := was.changed()) is None:
            return None
        again = translate({part: self.steps[part]}, Translator(is_single=self._is_single))[part]
        if again.text is None or again.require_trace().makings != was.makings or again.require_trace().found.changeable:
            what = f"the {part.role} of {part.owner}"
            return f"{name} was replaced or changed within a run, after {what} was compiled; {_ADVICE}"
        was.found.watches = again.require_trace().found.watches
        return None

    def _equations_objection(self, equations: Equations, _: range | None = None) -> str | None:
        was = equations.trace
        name = was.changed()
        if was.has_other_arrays and self._is_disturbed(was):
            return f"The compiled step of {equations.neuron_type} now reads an array that a node changes; {_ADVICE}"
        was.has_other_arrays = False
        if name is None:
            return None
        again = Translator(is_single=self._is_single).translate(
            equations.step, was.signature, private=equations.private
        )
        if again.text is None or again.require_trace().makings != was.makings:
            return f"{name} was replaced or changed after the step of {equations.neuron_type} was compiled; {_ADVICE}"
        vars(was).clear()
        vars(was).update(vars(again.trace))
        return None
