"""Copies a function so that all it can reach is stand-ins. Running the copy changes nothing else."""

import collections
import functools
import inspect
import math
import operator
import sys
from collections.abc import Callable, Hashable, Iterable
from types import CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .bytecode import Rebinding, globals_used
from .findings import CONSTANT, Findings, Slot
from .library import stand_in_for
from .marker import Pure
from .pointers import pointer_stand_in
from .stand_ins import Access, Dict, Opaque, sequence_like
from .terms import Term, Untranslatable
from .values import Table, refusal
from .variables import MUTABLES, SEQUENCES, Place

MISSING = object()
_IMMUTABLE: tuple[type, ...] = (bool, int, float, str, range, type(None), type(...), np.float64, np.int64, np.bool_)
_IMMUTABLE += (np.float32, np.int32)
_FIXED_MODULES = (math, np, np.linalg)
_FIXED_NUMBERS = {name: getattr(math, name) for name in ("pi", "e", "tau", "inf")}  # as in `from math import pi`
_LIBRARIES = ("numpy", "scipy", "random")  # only their own names would mean anything in a message
_LARGEST_WATCHED = 1 << 16  # values of a writable array; a larger one holds data, and not switches
_MOST_ITEM_PARAMETERS = 16
_ASSIGNED, _FILLED = "which can be assigned again", "whose contents can be changed"


def _is_code(thing: Any) -> bool:
    return isinstance(thing, FunctionType | Pure | type) or thing is super or stand_in_for(thing) is not None


def _is_same(now: Any, before: Any) -> bool:
    return now is before or (type(now) is type(before) in _IMMUTABLE and bool(now == before))


def _is_plain(kind: type, method: str) -> bool:
    return any(getattr(kind, method) is getattr(plain, method) for plain in (object, SimpleNamespace))


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def _item(holder: Any, key: Hashable, name: str, others: Any = None) -> Place:
    """Of a dict, or else of `others`."""
    others = others or {}

    def put(value: Any) -> None:
        holder[key] = value

    return Place((id(holder), key), name, lambda: holder.get(key, others.get(key, MISSING)), put)


class Sandbox:
    """With `trusted`, whatever the function reads is taken as it is now. `stand_ins` are things, each with its own."""

    def __init__(
        self, trusted: bool, rebinding: Rebinding, findings: Findings, stand_ins: Iterable[tuple[Any, Any]] = ()
    ) -> None:
        self._trusted, self._rebinding, self._found = trusted, rebinding, findings
        self._copies = {id(pair[0]): pair for pair in stand_ins}
        self._spaces: dict[int, dict[Any, Any]] = {}  # the copies of globals and of attributes
        self._cells: dict[int, CellType] = {}
        self._slots: list[Slot] = []
        self._checks: list[Callable[[], str | None]] = []  # each tells what must not have been done

    def new_states(self) -> dict[str, Term]:
        """After a call of the copy."""
        for complaint in filter(None, (check() for check in self._checks)):
            raise Untranslatable(complaint)
        return self._found.new_states(self._slots)

    def _note(self, name: str, why: str, holder: Any = None) -> bool:
        is_changeable = not self._trusted and id(holder) not in self._found.private
        if is_changeable and self._found.changeable is None:
            self._found.changeable = f"uses {name}, {why}"
        return is_changeable

    def _watch(self, key: Hashable, name: str, is_same: Callable[[], bool]) -> None:
        self._found.watches[key, name] = is_same

    def _watch_items(self, holder: Any, name: str, look: Callable[[], list[Any]]) -> None:
        before = look()
        self._watch(id(holder), name, lambda: len(now := look()) == len(before) and all(map(operator.is_, now, before)))

    def _hold(self, place: Place, is_changeable: bool, look: Callable[[], Any] | None = None) -> Any:
        """The stand-in for what is at `place`. `look` tells what is there in the copy, if that can be replaced."""
        thing, found = place.get(), self._found
        if thing is MISSING:
            raise Untranslatable(f"uses {place.name}, which is not defined")
        kind = type(thing)
        found.places.add(place.key)
        if kind in MUTABLES:
            found.mutables[place.key] = thing
            if kind is not np.ndarray or thing.flags.writeable or thing.base is not None:
                is_changeable |= self._note(place.name, _FILLED, thing)
        # Only as a parameter does an array show whether it is written.
        first = found.variable(place, thing, is_changeable or (kind is np.ndarray and thing.flags.writeable))
        if first is CONSTANT:
            self._watch(place.key, place.name, lambda: _is_same(place.get(), thing))
            first = self._shared(thing, place.name)
        items = list(first) if kind in SEQUENCES and not isinstance(first, Opaque) else None
        self._slots.append(Slot(place, first, look or (lambda: first), items))
        return first

    def admit(self, thing: Any, name: str) -> Any:
        if type(thing) in MUTABLES:
            if (key := -id(thing)) not in self._copies:
                self._copies[key] = thing, self._hold(Place(id(thing), name, lambda: thing), False)
            return self._copies[key][1]
        return self._shared(thing, name)

    def _shared(self, thing: Any, name: str) -> Any:
        if type(thing) in _IMMUTABLE:
            return thing
        if id(thing) not in self._copies:
            self._copies[id(thing)] = thing, Opaque(Access(name))  # in case it contains itself
            self._copies[id(thing)] = thing, stand_in_for(thing) or self._copy(thing, name)
        return self._copies[id(thing)][1]

    def _copy(self, thing: Any, name: str) -> Any:
        kind: Any = type(thing)
        if kind is FunctionType:
            return self._copy_function(thing, name)
        if kind is Pure:
            return self._copy_marked(thing, name)
        if kind is MethodType:
            return functools.partial(self.admit(thing.__func__, name), self.admit(thing.__self__, "self"))
        if kind is functools.partial:
            self._watch_items(thing, f"a keyword of {name}", lambda: [*thing.keywords, *thing.keywords.values()])
            keywords = {key: self.admit(value, key) for key, value in thing.keywords.items()}
            return functools.partial(self.admit(thing.func, name), *self.admit(thing.args, name), **keywords)
        if kind in SEQUENCES:
            return self._copy_sequence(thing, name)
        if kind.__bases__ == (tuple,) and hasattr(thing, "_fields"):
            named: Any = collections.namedtuple("Named", thing._fields)  # type: ignore[misc]
            return named._make(self.admit(item, name) for item in thing)
        if kind in (dict, collections.OrderedDict):
            return self._copy_dict(thing, name)
        if kind is np.ndarray:
            return self._copy_array(thing, name)
        if thing is super:
            return self._super
        if (pointers := pointer_stand_in(thing, self._note_new_word)) is not None:
            return pointers
        if isinstance(thing, ModuleType):
            return Opaque(Access(name, functools.partial(self._read_module, thing, name)))
        if not _is_plain(kind, "__getattribute__") and kind.__getattribute__ is not type.__getattribute__:
            return Opaque(Access(name))
        read, write = (functools.partial(each, thing, name) for each in (self._read_attribute, self._set_attribute))
        return Opaque(Access(name, read, write if _is_plain(kind, "__setattr__") else None, thing))

    def _note_new_word(self, word: str, vocabulary: Any) -> None:
        self._found.new_words.append((word, vocabulary))
        self._found.obstacle = f"names {word}, which is not yet in the vocabulary"

    def _copy_marked(self, marked: Pure, name: str) -> Any:
        """What it reads is neither watched nor changed."""
        found = Findings({}, new_words=self._found.new_words)
        inner = Sandbox(True, self._rebinding, found)

        def check() -> str | None:
            self._found.obstacle = found.obstacle or self._found.obstacle
            changed = [slot for slot in inner._slots if slot.is_changed()]
            return f"is marked pure, but changes {changed[0].place.name}" if changed else None

        self._checks += [check, lambda: next(filter(None, (each() for each in inner._checks)), None)]
        return inner.admit(marked.__wrapped__, name)

    def _copy_sequence(self, thing: Any, name: str) -> Any:
        if type(thing) is tuple or len(thing) > _MOST_ITEM_PARAMETERS:
            self._watch_items(thing, name, lambda: list(thing))
            self._found.largest_watched = max(self._found.largest_watched, len(thing))
            return sequence_like(thing, [self.admit(item, name) for item in thing])
        length, is_changeable = len(thing), not self._trusted and id(thing) not in self._found.private
        self._watch(id(thing), name, lambda: len(thing) == length)

        def item(k: int) -> Place:
            return Place((id(thing), k), f"{name}[{k}]", lambda: thing[k] if k < len(thing) else MISSING)

        return sequence_like(thing, [self._hold(item(k), is_changeable) for k in range(length)])

    def _copy_dict(self, thing: dict[Any, Any], name: str) -> Any:
        if not all(type(part) in _IMMUTABLE for key in thing for part in (key if type(key) is tuple else [key])):
            return Opaque(Access(name))
        is_changeable, keys = self._note(name, _FILLED, thing), list(thing)
        self._watch(id(thing), name, lambda: list(thing) == keys)
        copy = Dict()
        for key in keys:
            copy[key] = self._hold(
                _item(thing, key, f"{name}[{key!r}]"), is_changeable, functools.partial(copy.get, key)
            )
        self._checks.append(lambda: None if list(copy) == keys else f"changes the keys of {name}")
        return copy

    def _copy_array(self, thing: Any, name: str) -> Any:
        if thing.dtype.hasobject:
            return Opaque(Access(name))
        is_read_only = not thing.flags.writeable and thing.base is None
        if is_read_only or thing.size <= _LARGEST_WATCHED:  # an earlier view can still change a read-only array
            contents = thing.tobytes()
            self._watch(id(thing), name, lambda: thing.tobytes() == contents)
            self._found.largest_watched = max(self._found.largest_watched, thing.size)
        elif not self._trusted:
            self._found.obstacle = f"reads {name}, which is too large to be watched for changes"
        table = thing.view(Table)
        table.setflags(write=False)
        return table

    def _copy_function(self, function: FunctionType, name: str) -> Any:
        code = function.__code__
        if function.__globals__.get("__name__", "").split(".")[0] in _LIBRARIES:
            return Opaque(Access(name))
        try:
            names = globals_used(code)
        except Untranslatable as why:
            return refusal(str(why) if len(self._copies) == 1 else f"calls {name}, which {why}")
        outer = [
            (each, cell, id(cell) not in self._cells)
            for each, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
        ]
        cells = tuple(self._cells.setdefault(id(cell), CellType()) for _, cell, _ in outer)
        copy = FunctionType(code, self._space(function.__globals__), closure=cells)
        self._copies[id(function)] = function, copy
        defaults, keywords = function.__defaults__ or (), function.__kwdefaults__ or {}
        parameters = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
        copy.__defaults__ = tuple(map(self.admit, defaults, parameters))
        copy.__kwdefaults__ = {key: self.admit(value, key) for key, value in keywords.items()}

        def makings() -> list[Any]:
            now = function.__kwdefaults__ or {}
            return [function.__code__, function.__defaults__, *now, *now.values()]

        self._watch_items(function, f"the code or a default of {name}", makings)
        self._checks.append(lambda: f"sets an attribute of {name}" if vars(copy) else None)
        for each in sorted(names):
            self._read_global(function.__globals__, each, each, getattr(function, "__builtins__", None))
        for (each, cell, is_new), own in zip(outer, cells, strict=True):
            if is_new:
                is_changeable = not self._trusted and each != "__class__" and self._rebinding.of_cell(code, each, cell)
                place = Place(
                    id(cell),
                    each,
                    functools.partial(_contents, cell),
                    functools.partial(setattr, cell, "cell_contents"),
                )
                own.cell_contents = self._hold(
                    place, is_changeable and self._note(each, _ASSIGNED), functools.partial(_contents, own)
                )
        return copy

    def _space(self, holder: Any) -> dict[Any, Any]:
        return self._spaces.setdefault(id(holder), {"__builtins__": {}})

    def _read_global(self, namespace: dict[str, Any], key: str, name: str, built_in: Any = None) -> Any:
        space = self._space(namespace)
        if key not in space:
            place = _item(namespace, key, name, built_in)
            is_changeable = not self._trusted and not self._is_fixed(place.get(), namespace, key)
            is_changeable = is_changeable and self._note(f"the global {name}", _ASSIGNED)
            space[key] = None  # a function that calls itself gets its copy below
            space[key] = self._hold(place, is_changeable, functools.partial(space.get, key))
        return space[key]

    def _is_fixed(self, thing: Any, namespace: dict[str, Any], key: str) -> bool:
        """Modules and functions count as constants, unless a function assigns them. Other replacing is found out."""
        if isinstance(thing, ModuleType) or key not in namespace:
            return True
        is_constant = _is_code(thing) or (type(thing) is float and thing == _FIXED_NUMBERS.get(key))
        return is_constant and not self._rebinding.of_global(namespace, key)

    def _read_module(self, module: ModuleType, name: str, attribute: str) -> Any:
        if module not in _FIXED_MODULES:
            return self._read_global(vars(module), attribute, f"{name}.{attribute}")
        thing = getattr(module, attribute)
        self._watch(id(module), f"{name}.{attribute}", lambda: getattr(module, attribute) is thing)
        return self.admit(thing, f"{name}.{attribute}")

    def _super(self, kind: Any = None, instance: Any = None) -> Opaque:
        if kind is None:
            frame = sys._getframe(1)
            kind, instance = frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]]
        thing, later = instance._stands_for.thing, type(instance._stands_for.thing).__mro__
        later = later[later.index(kind._stands_for.thing) + 1 :]

        def read(attribute: str) -> Any:
            def look() -> Any:
                return next((vars(each)[attribute] for each in later if attribute in vars(each)), MISSING)

            return self._bound(thing, "self", f"super().{attribute}", look)

        return Opaque(Access("super()", read))

    def _bound(self, thing: Any, name: str, full_name: str, look: Callable[[], Any]) -> Any:
        """What a method or a property of `thing`'s class gives."""
        found = look()
        self._watch(id(thing), full_name, lambda: look() is found)
        kind, is_class = type(found), isinstance(thing, type)
        if kind is staticmethod or (kind is FunctionType and is_class):
            return self.admit(getattr(found, "__func__", found), full_name)
        if kind is classmethod:
            return functools.partial(
                self.admit(found.__func__, full_name), self.admit(thing if is_class else type(thing), name)
            )
        if kind is FunctionType:
            return functools.partial(self.admit(found, full_name), self.admit(thing, name))
        if kind is property and not is_class:
            return self.admit(found.fget, full_name)(self.admit(thing, name))
        if kind is Pure:
            return self.admit(found.__get__(None if is_class else thing), full_name)
        raise Untranslatable(f"uses {full_name}")

    def _read_attribute(self, thing: Any, name: str, attribute: str) -> Any:
        holder = thing if isinstance(thing, type) else getattr(thing, "__dict__", thing)
        space, full_name = self._space(holder), name if attribute == "__call__" else f"{name}.{attribute}"
        if attribute in space:
            return space[attribute]
        found = inspect.getattr_static(thing, attribute, MISSING)
        is_field = any(
            (each.__module__, each.__name__) == ("nengo.params", "Parameter") for each in type(found).__mro__
        )
        is_own = isinstance(holder, dict) and holder.get(attribute, MISSING) is found
        is_stored = is_own or is_field or type(found) is MemberDescriptorType or not hasattr(type(found), "__get__")
        if attribute == "__call__" and (is_stored or isinstance(thing, type)):
            raise Untranslatable(f"uses {name}")
        if found is MISSING or not is_stored:
            return self._bound(thing, name, full_name, lambda: inspect.getattr_static(thing, attribute, MISSING))
        put = functools.partial(setattr, thing, attribute)
        place = Place((id(holder), attribute), full_name, lambda: getattr(thing, attribute, MISSING), put)
        is_changeable = not (is_field and found.readonly) and self._note(full_name, _ASSIGNED)
        space[attribute] = self._hold(place, is_changeable, functools.partial(space.get, attribute))
        return space[attribute]

    def _set_attribute(self, thing: Any, name: str, attribute: str, value: Any) -> None:
        holder = getattr(thing, "__dict__", thing)
        on_class = inspect.getattr_static(type(thing), attribute, None)
        if type(on_class) is property and on_class.fset is not None:
            self._watch(id(thing), f"{name}.{attribute}", lambda: inspect.getattr_static(thing, attribute) is on_class)
            self.admit(on_class.fset, f"{name}.{attribute}")(self.admit(thing, name), value)
            return
        is_stored = type(on_class) is MemberDescriptorType or not hasattr(type(on_class), "__get__")
        if not is_stored or inspect.getattr_static(thing, attribute, MISSING) is MISSING:
            raise Untranslatable(f"sets {name}.{attribute}, which does not hold numbers yet")
        self._read_attribute(thing, name, attribute)
        self._space(holder)[attribute] = value
