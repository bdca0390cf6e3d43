"""Whether a script was written for TensorFlow 1 or 2. The names that its code uses tell, before any of it builds."""

import ast
import contextlib
import functools
import importlib.util
import linecache
import os
import re
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder

from baselines_compat.legacy.era import own
from baselines_compat.support.errors import UserError

VARIABLE = "BASELINES_COMPAT_TENSORFLOW"
# What sets a program up or runs it, and that TensorFlow 2 has only under `compat.v1`.
_ONLY_IN_1 = re.compile(
    r"(tf|tensorflow)\.((Interactive)?Session|placeholder|contrib|set_random_seed|get_default_session|app|logging"
    r"|enable_eager_execution|ConfigProto|Summary|summary\.FileWriter|train\.\w+Optimizer)|stable_baselines"
)
# Code for TensorFlow 1 lacked these, or could run them only with one of the above.
_SIGNS_OF_2 = re.compile(
    r"(tf|tensorflow)\.(GradientTape|function|optimizers|summary\.create_file_writer|random\.set_seed"
    r"|compat\.(v2|v1\.(enable_v2_behavior|(en|dis)able_eager_execution)))"
)


@functools.cache
def is_2() -> bool:
    if chosen := os.environ.get(VARIABLE):
        if chosen not in ("1", "2"):
            raise UserError(f"{VARIABLE} must be 1 or 2, and is {chosen!r}.")
        return chosen == "2"
    names = _names_in_own_code()
    if any(map(_ONLY_IN_1.fullmatch, names)):
        return False
    return any(map(_SIGNS_OF_2.fullmatch, names)) or (".numpy" in names and "torch" not in names)


def _names_in_own_code() -> set[str]:
    """The dotted names in the script's loaded modules, and in all of its own that those may import."""
    namespaces = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    waiting = [(each.get("__file__"), each.get("__package__")) for each in namespaces if own.is_own_namespace(each)]
    names: set[str] = set()
    seen = {None}
    while waiting:
        file, package = waiting.pop()
        for node in () if file in seen else _nodes(str(file)):
            if isinstance(node, ast.Attribute):
                names.update((_dotted(node), f".{node.attr}"))
            elif isinstance(node, ast.Import | ast.ImportFrom):
                for name in set(_imported(node, package)) - names:
                    names.add(name)
                    waiting += _own_source(name)
        seen.add(file)
    return names


def _nodes(file: str) -> Iterator[ast.AST]:
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        yield from ast.walk(ast.parse("".join(linecache.getlines(file))))  # It has a notebook's cells too.


def _dotted(node: ast.expr) -> str:
    return f"{_dotted(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _imported(node: ast.Import | ast.ImportFrom, package: str | None) -> Iterator[str]:
    """Each name that a statement imports, and the packages above it."""
    with contextlib.suppress(ImportError):
        above = []
        if isinstance(node, ast.ImportFrom):
            above = importlib.util.resolve_name("." * node.level + (node.module or ""), package).split(".")
        for alias in node.names:
            parts = above + alias.name.split(".")
            yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))


def _own_source(name: str) -> list[tuple[str, str]]:
    """The file and the package of a module, if it is the script's own. Nothing is imported."""
    folders: list[str] | None = sys.path
    for part in name.split("."):
        if not folders or not (spec := PathFinder.find_spec(part, folders)):
            return []
        folders = list(spec.submodule_search_locations or ()) if spec.origin else [f"{at}/{part}" for at in folders]
    if not (spec and spec.origin and own.is_own_namespace({"__file__": spec.origin, "__name__": name})):
        return []
    return [(spec.origin, name if folders else name.rpartition(".")[0])]
