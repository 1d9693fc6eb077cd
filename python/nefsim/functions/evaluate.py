"""Computes an expression from its text alone, to check a translation against the function."""

import ast
from typing import Any

import numpy as np

from .branches import Untranslatable

DEEPEST = 150  # within what the model's reader takes

_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_FUNCTIONS: dict[str, Any] = {
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "norm": np.linalg.norm,
    "ones": lambda count: np.ones(int(count)),
    "reshape": lambda array, rows, columns: np.reshape(array, (int(rows), int(columns))),
}


def parse(text: str) -> ast.expr:
    too_deep = Untranslatable("would become too deeply nested an expression")
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise too_deep from None
    level: list[ast.AST] = [tree]
    for _ in range(DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep
    return tree


def _call(name: str, arguments: list[Any]) -> Any:
    if name in ("min", "max") and len(arguments) > 1:
        return getattr(np, name)(np.broadcast_arrays(*arguments), axis=0)
    if name in ("sum", "mean", "prod") and len(arguments) > 1:
        return getattr(np, name)(arguments[0], axis=int(arguments[1]))
    return (_FUNCTIONS.get(name) or getattr(np, name))(*arguments)


def evaluate(tree: ast.expr, names: dict[str, Any]) -> Any:
    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant():
                return np.float64(node.value)  # type: ignore[arg-type]
            case ast.Name():
                return names[node.id]
            case ast.UnaryOp():
                return -value(node.operand)
            case ast.BinOp():
                return _OPERATORS[type(node.op)](value(node.left), value(node.right))
            case ast.Compare():
                return _OPERATORS[type(node.ops[0])](value(node.left), value(node.comparators[0])) * 1.0
            case ast.IfExp():
                return np.where(value(node.test), value(node.body), value(node.orelse))
            case ast.List():
                return np.hstack([value(item) for item in node.elts])
            case ast.Call(func=ast.Name(id=name)):
                return _call(name, [value(argument) for argument in node.args]) * 1.0
            case ast.Subscript(slice=ast.Slice(lower=ast.expr() as start, upper=ast.expr() as stop)):
                return value(node.value)[int(value(start)) : int(value(stop))]
            case ast.Subscript():  # wraps, since it may lie in a branch that is not taken
                array = value(node.value)
                return array[np.asarray(value(node.slice)).astype(int) % len(array)]
        raise Untranslatable("became an expression that cannot be checked")

    return value(tree)
