"""The kinds of value in an entry. Python's expressions are parsed, and never evaluated."""

import ast
import contextlib
import math
import re
import reprlib
import typing
from typing import Any

from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

_MAX_PARTS = 1000
_ACTIVATION = re.compile(r"(?:tf|tensorflow)(?:\.nn|\.math)?\.(\w+)")


def refusal(key: str, value: object, wanted: str) -> UserError:
    return UserError(f"{key} must be {wanted}, and not {reprlib.repr(value)}.")


def note_ignored(key: str, why: str) -> None:
    if launch.rank() == 0:
        say_once(f"--config ignores {key}, {why}.")


def number(key: str, value: Any, low: float = 0) -> float:
    if type(value) not in (int, float) or not low <= value < 1e300:
        raise refusal(key, value, "a number" if low == -math.inf else f"a number of {low} or more")
    return float(value)


def count(key: str, value: Any, low: int = 0, high: int = 10**13) -> int:
    if type(value) not in (int, float) or not low <= value <= high or value % 1:
        raise refusal(key, value, f"a whole number from {low} to {high:,}")
    return int(value)


def switch(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise refusal(key, value, "true or false")
    return value


def argument(key: str, value: Any, annotation: Any) -> Any:
    """A value for an old class's argument, of the first type that its annotation names."""
    kinds = typing.get_args(annotation) or (annotation,)
    if typing.get_origin(annotation) is tuple:
        if not (isinstance(value, list) and len(value) == 2 and {*map(type, value)} <= {int, float}):
            raise refusal(key, value, "two numbers, as in [-5, 5]")
        if not value[0] < value[1]:
            raise refusal(key, value, "a low number and then a higher one")
        return tuple(map(float, value))
    if (value is None and type(None) in kinds) or (value == "auto" and str in kinds) or annotation is str:
        return value
    if kinds[0] is bool:
        return switch(key, value)
    if kinds[0] is int:
        return count(key, value)
    return number(key, value, -math.inf if key in ("cliprange_vf", "target_entropy") else 0)


def first_of_linear(key: str, value: Any) -> float | None:
    """The X of `lin_X`."""
    if not isinstance(value, str):
        return None
    with contextlib.suppress(ValueError):
        if value.startswith("lin_"):
            return number(key, float(value.removeprefix("lin_")))
    raise refusal(key, value, "a number of 0 or more, or lin_ and such a number")


def keywords(key: str, value: Any) -> dict[str, Any]:
    """A mapping, which may be written as Python's `dict(a=1)` or `{'a': 1}`. `tf.nn.relu` becomes "relu"."""
    parsed = {} if value is None else value
    if isinstance(value, str):
        try:
            parsed = _literal(key, ast.parse(value.strip(), mode="eval").body)
        except UserError:
            raise
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            parsed = None
    if not (isinstance(parsed, dict) and all(isinstance(name, str) for name in parsed)):
        raise refusal(key, value, "a mapping, or text such as dict(name=1)")
    if len(parts(parsed)) > _MAX_PARTS:
        raise UserError(f"{key} has more than {_MAX_PARTS:,} parts.")
    return dict(parsed)


def parts(value: Any) -> list[Any]:
    """A value and all that it holds. The list is cut off, since YAML's aliases can make it endless."""
    found = [value]
    for part in found:
        if len(found) > _MAX_PARTS:
            break
        found += part.values() if isinstance(part, dict) else part if isinstance(part, list | tuple) else ()
    return found


def _literal(key: str, node: Any) -> Any:
    match node:
        case ast.Call(func=ast.Name(id="dict"), args=[]) if all(word.arg for word in node.keywords):
            return {word.arg: _literal(key, word.value) for word in node.keywords}
        case ast.Dict() if all(node.keys):
            return {_literal(key, name): _literal(key, item) for name, item in zip(node.keys, node.values, strict=True)}
        case ast.List() | ast.Tuple():
            return [_literal(key, item) for item in node.elts]
        case ast.Attribute() if found := _ACTIVATION.fullmatch(ast.unparse(node)):
            return found[1]
        case ast.Constant() | ast.UnaryOp():
            return ast.literal_eval(node)
    raise UserError(f"{key} has the code {reprlib.repr(ast.unparse(node))}, and none is run. Write out its value.")
