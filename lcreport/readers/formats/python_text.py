"""Dicts and lists as Python prints them, which `str(history)` saves in place of JSON."""

import ast
import math
import re
from typing import Any

LONGEST = 2**21  # characters; Python's parser takes some hundred times a text's size in memory

NAMED_LIST = re.compile(r"\s*([^\W\d][\w /@-]{0,60}?)( ?[:=] *)\[[^\]\n]*,")
_NAMED = {"nan": math.nan, "inf": math.inf}
_WRAPPERS = ("float16", "float32", "float64", "int32", "int64", "array", "tensor")


def data_in(text: str) -> Any:
    """The data as JSON would have held it, or None if the text is anything else. Nothing in it is run."""
    if len(text) > LONGEST:
        return None
    try:
        return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def named_lists(text: str) -> dict[str, Any] | None:
    """The lists in a text whose every line is like "Train loss: [0.9, 0.7]"."""
    lists = {}
    for line in filter(str.strip, text.splitlines()):
        found = NAMED_LIST.match(line)
        if not found or found[1] in lists or not isinstance(values := data_in(line[found.end(2) :]), list):
            return None
        lists[found[1]] = values
    return lists


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.Name(id=name) if name in _NAMED:
            return _NAMED[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand) if isinstance(
            number := _value(operand), int | float
        ):
            return -number
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_value(key)): _value(item) for key, item in zip(keys, values, strict=True)}
        # np.float32(0.5), array([0.5, 0.4]) and tensor(0.5, device='cuda:0')
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[inner]) if name in _WRAPPERS:
            return _value(inner)
    raise ValueError
