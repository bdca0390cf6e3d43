"""The one place where the user's source becomes code, for scripts, modules and the cells of notebooks."""

import ast
import contextlib
import functools
import importlib.machinery
import runpy
from collections.abc import Callable
from types import CodeType
from typing import Any

from baselines_compat.legacy.era import own
from baselines_compat.support import syntax

# Each changes the tree of a module of the user's, whose name it is given. Cached bytecode is then not used.
rewriters: list[Callable[[ast.Module, str], None]] = []


def compile_own(source: str | bytes, path: str, module: str) -> CodeType:
    tree = syntax.parse(source, path)
    for rewrite in rewriters:
        rewrite(tree, module)
    # What was added may take the code past Python's limit of nested blocks.
    with contextlib.suppress(SyntaxError):
        return compile(tree, path, "exec", dont_inherit=True)
    return compile(syntax.parse(source, path), path, "exec", dont_inherit=True)


@functools.cache
def install() -> None:
    """Without rewriters, a module that compiles today is loaded as ever."""
    loader = importlib.machinery.SourceFileLoader
    todays = loader.get_code

    def get_code(self: Any, name: str) -> CodeType | None:
        if not (rewriters and own.is_own_namespace({"__file__": self.path, "__name__": name})):
            with contextlib.suppress(SyntaxError):
                return todays(self, name)
        return compile_own(self.get_data(self.path), self.path, name)

    loader.get_code = get_code  # type: ignore[method-assign, assignment]
    # `run_path` has no loader.
    vars(runpy)["compile"] = lambda source, path, mode: compile_own(source, path, "script")
