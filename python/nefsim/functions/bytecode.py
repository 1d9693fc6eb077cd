"""What can be told about a function from its instructions, which exist even where its source does not."""

import dis
import functools
import gc
import sys
import traceback
from collections.abc import Iterator
from types import CellType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from .terms import Untranslatable

_TESTED_PYTHONS = (3, 11), (3, 12), (3, 13), (3, 14)  # another may have instructions that do what these cannot
_FORBIDDEN = {
    "DELETE_GLOBAL": "deletes the global {}",
    "DELETE_DEREF": "deletes the variable {}",
    "DELETE_ATTR": "deletes the attribute {}",
    "IMPORT_NAME": "imports {}",
    "LOAD_BUILD_CLASS": "defines a class",
    "MATCH_CLASS": "has a match statement",
    "MATCH_MAPPING": "has a match statement",
    "MATCH_SEQUENCE": "has a match statement",
}
# These have side effects even on a read-only copy, or reach what lies behind a stand-in.
_FORBIDDEN_ATTRIBUTES = {"tofile", "dump", "setflags", "resize", "ctypes", "base", "flags", "gi_frame", "format"}
_FORBIDDEN_ATTRIBUTES |= {"_term", "_memory", "_stands_for", "_original", "_kind"}
_ATTRIBUTE_USES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "STORE_ATTR")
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
def globals_used(code: CodeType) -> frozenset[str]:
    """Raises Untranslatable if the code has an instruction that could escape its stand-ins."""
    if sys.version_info[:2] not in _TESTED_PYTHONS or sys.implementation.name != "cpython":
        raise Untranslatable("is not translated under this Python, with which nefsim has not been tested")
    names = set()
    for part in _nested(code):
        before, after_none = "", False
        for instruction in dis.get_instructions(part):
            operation, argument = instruction.opname, instruction.argval
            if operation in _FORBIDDEN:
                raise Untranslatable(_FORBIDDEN[operation].format(argument))
            if before == "PUSH_EXC_INFO" and operation != "WITH_EXCEPT_START":
                raise Untranslatable("has a try statement")
            if operation in _ATTRIBUTE_USES and (argument.startswith("__") or argument in _FORBIDDEN_ATTRIBUTES):
                raise Untranslatable(f"uses the attribute {argument}")
            if operation == "IS_OP" and not (after_none or before == "LOAD_COMMON_CONSTANT"):  # as in any(...) of 3.14
                raise Untranslatable("compares with `is`")
            if operation in ("LOAD_GLOBAL", "STORE_GLOBAL"):
                names.add(argument)
            before, after_none = operation, operation == "LOAD_CONST" and argument is None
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
