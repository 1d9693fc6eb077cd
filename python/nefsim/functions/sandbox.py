"""Copies a function so that all it can reach is stand-ins and read-only copies. Running the copy changes nothing."""

import functools
import inspect
import math
import operator
import re
from collections.abc import Callable, Iterable
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any, SupportsIndex

import numpy as np

from . import terms
from .branches import Untranslatable
from .bytecode import Rebinding, globals_read
from .library import stand_in_for
from .marker import Pure
from .values import Table, Value, refusal, term_of

_MISSING = object()
_IMMUTABLE = (bool, int, float, str, range, type(None), np.float64, np.int64, np.bool_)
_FIXED_MODULES = (math, np, np.linalg)
_FIXED_NUMBERS = {name: getattr(math, name) for name in ("pi", "e", "tau", "inf")}  # as in `from math import pi`
_SPA_EXTRACTOR = ("nengo_spa.modules.transcode", "SpArrayExtractor")
_LARGEST_WATCHED = 1 << 16  # values of a writable array; a larger one holds data, and not switches
_changes_outer = refusal("changes a list or dict that outlives the call")


def _is_code(thing: Any) -> bool:
    return isinstance(thing, FunctionType | Pure) or stand_in_for(thing) is not None


def _makings(function: FunctionType) -> list[Any]:
    keywords = function.__kwdefaults__ or {}
    outer = (cell.cell_contents for cell in function.__closure__ or ())
    return [function.__code__, function.__defaults__, *keywords, *keywords.values(), *outer]


class Opaque:
    """Stands in for anything else. It can be passed on, and `attribute` may let its attributes be read."""

    def __init__(self, name: str, attribute: Callable[[str], Any] | None = None) -> None:
        self._name = name
        self._attribute = attribute

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise Untranslatable(f"uses {self._name}")

    def __getattr__(self, name: str) -> Any:
        return self._attribute(name) if self._attribute and name[0] != "_" else self._refuse()

    __bool__ = __eq__ = __ne__ = __hash__ = __repr__ = __len__ = __iter__ = __getitem__ = __setitem__ = _refuse

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._attribute("__call__")(*arguments, **keywords) if self._attribute else self._refuse()


class FrozenList(list[Any]):
    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        if not isinstance(index, Value):
            return super().__getitem__(index)
        if all(type(item) is float for item in self):
            return Value(terms.indexed(term_of(self), index._term))
        if index._term.kind != terms.Kind.INT or index._term.choices is not None:
            return super().__getitem__(index)
        return Value(terms.indexed(self._as_table(), index._term), shared=True)

    def _as_table(self) -> terms.Term:
        if not all(isinstance(item, int | float | np.ndarray) and not isinstance(item, bool) for item in self):
            raise Untranslatable("picks from a list of things other than numbers by an index without a known range")
        return term_of(self)

    append = extend = insert = pop = remove = clear = sort = reverse = _changes_outer
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _changes_outer


class FrozenDict(dict[Any, Any]):
    pop = popitem = clear = update = setdefault = __setitem__ = __delitem__ = __ior__ = _changes_outer


class Sandbox:
    """With `trusted`, whatever the function reads is taken as it is now. `stand_ins` are things, each with its own."""

    def __init__(self, trusted: bool, rebinding: Rebinding, stand_ins: Iterable[tuple[Any, Any]] = ()) -> None:
        self.changeable: str | None = None  # the first thing read that something could change
        # Whether each thing that it reads is still the same, by the id of what holds the thing, and its name.
        self.watches: dict[tuple[int, str], Callable[[], bool]] = {}
        self.largest_watched = 0  # the most values that one of those compares
        self._trusted = trusted
        self._rebinding = rebinding
        self._copies = {id(pair[0]): pair for pair in stand_ins}

    def _note(self, name: str, why: str) -> None:
        if not self._trusted and self.changeable is None:
            self.changeable = f"reads {name}, {why}"

    def _watch(self, holder: Any, name: str, is_same: Callable[[], bool]) -> None:
        self.watches[id(holder), name] = is_same

    def _watch_items(self, holder: Any, name: str, look: Callable[[], list[Any]]) -> None:
        before = look()
        self._watch(holder, name, lambda: len(now := look()) == len(before) and all(map(operator.is_, now, before)))

    def admit(self, thing: Any, name: str) -> Any:
        if type(thing) in _IMMUTABLE:
            return thing
        if id(thing) not in self._copies:
            self._copies[id(thing)] = thing, Opaque(name)  # in case it contains itself
            self._copies[id(thing)] = thing, stand_in_for(thing) or self._copy(thing, name)
        return self._copies[id(thing)][1]

    def _copy(self, thing: Any, name: str) -> Any:
        kind: Any = type(thing)
        if kind is FunctionType:
            return self._copy_function(thing, name)
        if kind is Pure:
            return Sandbox(True, self._rebinding).admit(thing.__wrapped__, name)
        if kind is MethodType:
            return functools.partial(self.admit(thing.__func__, name), self.admit(thing.__self__, "self"))
        if kind is functools.partial:
            self._watch_items(thing, f"a keyword of {name}", lambda: [*thing.keywords, *thing.keywords.values()])
            keywords = {key: self.admit(value, key) for key, value in thing.keywords.items()}
            return functools.partial(self.admit(thing.func, name), *self.admit(thing.args, name), **keywords)
        if kind is tuple:
            return tuple(self.admit(item, name) for item in thing)
        if kind in (list, dict, np.ndarray):
            return self._copy_container(thing, name)
        if (kind.__module__, kind.__name__) == _SPA_EXTRACTOR:
            return functools.partial(self._pointer_vector, thing)
        if isinstance(thing, ModuleType):
            return Opaque(name, functools.partial(self._read_module, thing, name))
        is_plain = kind.__getattribute__ is object.__getattribute__ and hasattr(thing, "__dict__")
        return Opaque(name, functools.partial(self._read_attribute, thing, name) if is_plain else None)

    def _copy_container(self, thing: Any, name: str) -> Any:
        is_read_only = isinstance(thing, np.ndarray) and not thing.flags.writeable and thing.base is None
        if not is_read_only:
            self._note(name, "whose contents can be changed")
        if isinstance(thing, list):
            self._watch_items(thing, name, thing.copy)
            return FrozenList(self.admit(item, name) for item in thing)
        if isinstance(thing, dict):
            self._watch_items(thing, name, lambda: [*thing, *thing.values()])
            return FrozenDict({self.admit(key, name): self.admit(value, name) for key, value in thing.items()})
        if thing.dtype.hasobject:
            return Opaque(name)
        if is_read_only or thing.size <= _LARGEST_WATCHED:  # an earlier view can still change a read-only array
            contents = thing.tobytes()
            self._watch(thing, name, lambda: thing.tobytes() == contents)
            self.largest_watched = max(self.largest_watched, thing.size)
        table = thing.view(Table)
        table.setflags(write=False)
        return table

    def _copy_function(self, function: FunctionType, name: str) -> Any:
        code = function.__code__
        try:
            names = globals_read(code)
        except Untranslatable as why:
            return refusal(str(why) if len(self._copies) == 1 else f"calls {name}, which {why}")
        if function.__globals__.get("__name__", "").split(".")[0] in ("numpy", "scipy", "random"):
            return Opaque(name)  # only the library's own name would mean anything in a message
        scope: dict[str, Any] = {"__builtins__": {}}
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, scope, closure=cells)
        self._copies[id(function)] = function, copy
        defaults = function.__defaults__ or ()
        parameters = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
        copy.__defaults__ = tuple(map(self.admit, defaults, parameters))
        copy.__kwdefaults__ = {key: self.admit(value, key) for key, value in (function.__kwdefaults__ or {}).items()}
        self._watch_items(function, f"the code, a default or an outer variable of {name}", lambda: _makings(function))
        for each in sorted(names):
            scope[each] = self._read_global(function, each)
        for each, cell, own in zip(code.co_freevars, function.__closure__ or (), cells, strict=True):
            if not self._trusted and self._rebinding.of_cell(code, each, cell):
                self._note(each, "which can be assigned again")
            own.cell_contents = self.admit(cell.cell_contents, each)
        return copy

    def _bind(self, name: str, namespace: dict[str, Any], key: str, look_up: Callable[[], Any]) -> Any:
        """Modules and functions count as constants, unless a function assigns them. Other replacing is found out."""
        thing = look_up()
        if thing is _MISSING:
            raise Untranslatable(f"uses {name}, which is not defined")
        self._watch(namespace, name, lambda: look_up() is thing)
        if not self._trusted and not self._is_fixed(thing, namespace, key):
            self._note(f"the global {name}", "which can be assigned again")
        return self.admit(thing, name)

    def _is_fixed(self, thing: Any, namespace: dict[str, Any], key: str) -> bool:
        if isinstance(thing, ModuleType):
            return True
        is_constant = _is_code(thing) or (type(thing) is float and thing == _FIXED_NUMBERS.get(key))
        return is_constant and not self._rebinding.of_global(namespace, key)

    def _read_global(self, function: Any, name: str) -> Any:
        own, built_in = function.__globals__, function.__builtins__
        return self._bind(name, own, name, lambda: own.get(name, built_in.get(name, _MISSING)))

    def _read_module(self, module: ModuleType, name: str, attribute: str) -> Any:
        if module in _FIXED_MODULES:
            thing = getattr(module, attribute)
            self._watch(module, f"{name}.{attribute}", lambda: getattr(module, attribute) is thing)
            return self.admit(thing, f"{name}.{attribute}")
        own = vars(module)
        return self._bind(f"{name}.{attribute}", own, attribute, lambda: own.get(attribute, _MISSING))

    def _read_attribute(self, thing: Any, name: str, attribute: str) -> Any:
        found = inspect.getattr_static(thing, attribute, _MISSING)
        full_name = name if attribute == "__call__" else f"{name}.{attribute}"
        self._watch(thing, full_name, lambda: inspect.getattr_static(thing, attribute, _MISSING) is found)
        if type(found) is FunctionType and vars(thing).get(attribute) is not found:
            return functools.partial(self.admit(found, full_name), self.admit(thing, name))
        if type(found) is Pure:
            return self.admit(getattr(thing, attribute), full_name)
        if found is _MISSING or (hasattr(type(found), "__get__") and type(found) is not FunctionType):
            raise Untranslatable(f"uses {full_name}")
        self._note(full_name, "which can be assigned again")
        return self.admit(found, full_name)

    def _pointer_vector(self, extractor: Any, result: Any) -> Any:
        """What nengo_spa's Transcode makes of a function's result. A vocabulary never changes a pointer that it has."""
        if not isinstance(result, str):
            return result
        unknown = [key for key in re.findall(r"\b[A-Z]\w*", result) if key not in extractor.vocab]
        if unknown and not self._trusted:  # its vector would depend on the order in which the run asks for such names
            raise Untranslatable(f"names {unknown[0]}, which is not yet in the vocabulary")
        return extractor(result)
