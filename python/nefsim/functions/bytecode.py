"""What can be told about a function from its instructions, which exist even where its source does not."""

import dis
import functools
import gc
import sys
import traceback
from collections.abc import Iterator
from types import CellType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from .branches import Untranslatable

_FORBIDDEN = {
    "STORE_GLOBAL": "sets the global {}",
    "DELETE_GLOBAL": "deletes the global {}",
    "STORE_ATTR": "sets the attribute {}",
    "DELETE_ATTR": "deletes the attribute {}",
    "IMPORT_NAME": "imports {}",
    "PUSH_EXC_INFO": "has a try or with statement",
    "LOAD_BUILD_CLASS": "defines a class",
    "MATCH_CLASS": "has a match statement",
    "MATCH_MAPPING": "has a match statement",
    "MATCH_SEQUENCE": "has a match statement",
}
# These have side effects even on a read-only copy, or reach what lies behind a stand-in.
_FORBIDDEN_ATTRIBUTES = {"tofile", "dump", "setflags", "resize", "ctypes", "base", "flags", "gi_frame", "format"}
_CELL_WRITES = ("STORE_DEREF", "DELETE_DEREF")


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.lru_cache(maxsize=4096)
def _outer_writes(code: CodeType) -> frozenset[str]:
    """The variables that this code, or a function inside it, assigns as `nonlocal`."""
    return frozenset(
        instruction.argval
        for part in _nested(code)
        if any(dis.opmap[name] in part.co_code[::2] for name in _CELL_WRITES)
        for instruction in dis.get_instructions(part)
        if instruction.opname in _CELL_WRITES and instruction.argval in part.co_freevars
    )


def _globals_written(namespace: dict[str, Any]) -> set[str]:
    """The variables of a module that one of its functions assigns as `global`."""
    return {
        instruction.argval
        for thing in gc.get_referrers(namespace)
        if type(thing) is FunctionType and thing.__globals__ is namespace
        for part in _nested(thing.__code__)
        if dis.opmap["STORE_GLOBAL"] in part.co_code[::2]
        for instruction in dis.get_instructions(part)
        if instruction.opname == "STORE_GLOBAL"
    }


@functools.lru_cache(maxsize=4096)
def globals_read(code: CodeType) -> frozenset[str]:
    """Raises Untranslatable if the code has an instruction that could escape its stand-ins."""
    for name in _outer_writes(code):
        raise Untranslatable(f"sets the outer variable {name}")
    names = set()
    for part in _nested(code):
        after_none = False
        for instruction in dis.get_instructions(part):
            operation, argument = instruction.opname, instruction.argval
            if operation in _FORBIDDEN:
                raise Untranslatable(_FORBIDDEN[operation].format(argument))
            if operation in ("LOAD_ATTR", "LOAD_METHOD") and (argument[0] == "_" or argument in _FORBIDDEN_ATTRIBUTES):
                raise Untranslatable(f"uses the attribute {argument}")
            if operation == "IS_OP" and not after_none:
                raise Untranslatable("compares with `is`")
            if operation == "LOAD_GLOBAL":
                names.add(argument)
            after_none = operation == "LOAD_CONST" and argument is None
    return frozenset(names)


@functools.lru_cache(maxsize=256)
def _writes_to_come(code: CodeType, offset: int) -> frozenset[str]:
    """The variables shared with closures that a frame, now at `offset`, may yet assign."""
    instructions = list(dis.get_instructions(code))
    for instruction in reversed(instructions):  # a loop may lead back to earlier ones
        if instruction.offset >= offset and instruction.opcode in dis.hasjrel:
            offset = min(offset, instruction.argval)
    own = {each.argval for each in instructions if each.offset >= offset and each.opname in _CELL_WRITES}
    return _outer_writes(code) | own


def _assignable() -> set[int | tuple[CodeType, str]]:
    """The cells that a closure assigns, by id, and the variables that a function under way has yet to assign."""
    found: set[int | tuple[CodeType, str]] = set()
    frames = [frame for innermost in sys._current_frames().values() for frame, _ in traceback.walk_stack(innermost)]
    frames.remove(sys._getframe())  # or the cycle would keep the callers' variables alive
    for thing in gc.get_objects():
        kind = type(thing)
        if kind is FunctionType and thing.__closure__:
            written = _outer_writes(thing.__code__)
            cells = zip(thing.__code__.co_freevars, thing.__closure__, strict=True)
            found.update(id(cell) for name, cell in cells if name in written)
        elif kind is GeneratorType or kind is CoroutineType:
            frames.append(thing.gi_frame if kind is GeneratorType else thing.cr_frame)
    for frame in frames:
        if frame is not None and frame.f_code.co_cellvars:
            names = _writes_to_come(frame.f_code, frame.f_lasti)
            found.update((part, name) for name in names for part in _nested(frame.f_code))
    return found


class Rebinding:
    """Knows which variables a function could assign during a run. It searches the heap, so only when asked."""

    def __init__(self) -> None:
        self._globals: dict[int, set[str]] = {}

    @functools.cached_property
    def _outer(self) -> set[int | tuple[CodeType, str]]:
        return _assignable()

    def of_cell(self, code: CodeType, name: str, cell: CellType) -> bool:
        return id(cell) in self._outer or (code, name) in self._outer

    def of_global(self, namespace: dict[str, Any], name: str) -> bool:
        if id(namespace) not in self._globals:
            self._globals[id(namespace)] = _globals_written(namespace)
        return name in self._globals[id(namespace)]
