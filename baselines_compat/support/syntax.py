"""Parses the user's source, in which `async` and `await` may be ordinary names, as they were up to Python 3.6."""

import ast
import contextlib
import importlib.util
import re

# The parser sees these in their place. They are as long, so columns stay right.
_DISGUISES = {"async": "aSyNc", "await": "aWaIt"}
_NAMES = r"\basync\b(?![ \t]+(def|for|with)\b)"
# torch has renamed the argument `async` of these methods.
_COPYING = {"cuda", "copy_", "type"}


def parse(source: str | bytes, path: str = "<unknown>") -> ast.Module:
    try:
        return ast.parse(source, path)
    except SyntaxError:
        with contextlib.suppress(SyntaxError, UnicodeError):
            return _with_old_names(source if isinstance(source, str) else importlib.util.decode_source(source), path)
        raise


def _with_old_names(text: str, path: str) -> ast.Module:
    """Only the parser objects to the names. So the tree has them as they were written, as `getattr` needs."""
    names = _NAMES if re.search(r"\basync[ \t]+def\b", text) else rf"{_NAMES}|\bawait\b"
    tree = ast.parse(re.sub(names, lambda name: _DISGUISES[name[0]], text), path)
    nodes = list(ast.walk(tree))
    for node in nodes:
        vars(node).update({field: _undisguised(value) for field, value in ast.iter_fields(node)})
    of_torch = _COPYING - {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in of_torch:
            for keyword in node.keywords:
                keyword.arg = "non_blocking" if keyword.arg == "async" else keyword.arg
    return tree


def _undisguised(value: object) -> object:
    if isinstance(value, list):
        return list(map(_undisguised, value))
    for name, disguise in _DISGUISES.items():
        if isinstance(value, str):
            value = value.replace(disguise, name)
        elif isinstance(value, bytes):
            value = value.replace(disguise.encode(), name.encode())
    return value
