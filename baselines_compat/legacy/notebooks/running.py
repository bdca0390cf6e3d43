"""Runs a notebook under the runner, in the runner's own process."""

import bisect
import contextlib
import importlib.machinery
import importlib.util
import linecache
import os
import re
import sys
import traceback
from types import ModuleType, SimpleNamespace
from typing import Any

from baselines_compat.legacy.era.compiling import compile_own
from baselines_compat.legacy.notebooks import colab, commands, parameters, script
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say

_EXTRA = "Run: pip install 'baselines-compat[notebook]'"


def _without_ipython(cell: str) -> str:
    plain = re.sub(r"(?m)^%(matplotlib|tensorflow_version 1)\b.*", "", cell)
    if magic := re.search(r"(?m)^\s*([%!][%a-z]|get_ipython\(\)\.).*", plain):
        raise UserError(f"The notebook's line {magic[0].strip()!r} needs IPython. {_EXTRA}")
    return plain


def print_error(kind: Any, error: Any, trace: Any) -> None:
    """Python's own printer would quote lines of the notebook's JSON."""
    traceback.print_exception(error)
    if hasattr(error, "failed_cell"):
        say(error.failed_cell)


class Notebook:
    """Making one reads the flags in `sys.argv`, and prepares the process."""

    def __init__(self, path: str, cells: list[str]) -> None:
        self._name, self._path = path, os.path.abspath(path)
        self._module = ModuleType("__main__")
        # With this spec, a worker of `multiprocessing` does not run the file as Python.
        vars(self._module).update(__file__=self._path, __spec__=importlib.machinery.ModuleSpec("__main__", None))
        has_ipython = importlib.util.find_spec("IPython") is not None
        if has_ipython:
            from baselines_compat.legacy.notebooks import shell

            cells = [script.translated("".join(colab.tidy([cell])), shell.transform) for cell in cells]
        else:
            cells = list(map(_without_ipython, cells))
        self.text, self._starts = script.joined(parameters.applied(cells, path))
        linecache.cache[self._path] = (
            len(self.text),
            None,
            [f"{line}\n" for line in self.text.split("\n")],
            self._path,
        )
        if has_ipython:
            vars(self._module)["__cell__"] = shell.start(self._module)
        else:
            say(f"Without IPython, the cells' values are not shown. {_EXTRA}")
            commands.put_on_path()
            vars(self._module)["__cell__"] = SimpleNamespace(end=lambda names: None, close=lambda: None)
        sys.modules["__main__"] = self._module

    def run(self) -> None:
        sys.path.insert(1, "")  # As in a kernel, so that imports follow `%cd`.
        try:
            with contextlib.closing(vars(self._module)["__cell__"]):
                exec(compile_own(self.text, self._path, "script"), vars(self._module))
        except Exception as error:
            places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
            places += [(error.filename or "", error.lineno or 0)] if isinstance(error, SyntaxError) else []
            line = next((line for file, line in places if file == self._path), 0)
            if cell := bisect.bisect_left(self._starts, line):
                line -= self._starts[cell - 1]
                vars(error)["failed_cell"] = f"Code cell {cell} of {self._name} has failed, at its line {line}."
            raise
