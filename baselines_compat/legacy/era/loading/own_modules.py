"""The one import that a file may cause: that of a module of the user's project, for a class that it defines.

A script that plays a whole model often leaves it to pickle to import the model's class.
"""

import ast
import importlib
import sys
from pathlib import Path

from baselines_compat.support import syntax
from baselines_compat.support.user_code import is_users_file

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.Pass)


def import_for_class(module: str, name: str) -> None:
    """Import the module, if it defines that class and is no program."""
    if module in sys.modules or (source := _source_of(module)) is None:
        return
    statements = syntax.parse(source.read_bytes(), str(source)).body
    has_class = any(isinstance(node, ast.ClassDef) and node.name == name for node in statements)
    if has_class and all(map(_only_defines, statements)):
        importlib.import_module(module)


def _source_of(module: str) -> Path | None:
    """It must lie beside the script, or in a package that the script has imported. A downloaded folder is neither."""
    package, _, stem = module.rpartition(".")
    if package:
        folders = list(getattr(sys.modules.get(package), "__dict__", {}).get("__path__", ()))
    else:
        script = vars(sys.modules["__main__"]).get("__file__")
        folders = [Path(script).resolve().parent] if script else []
    paths = [Path(folder, f"{stem}.py") for folder in folders if stem.isidentifier()]
    return next((path for path in paths if path.is_file() and is_users_file(str(path))), None)


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        return all(map(_only_defines, node.orelse))
    if isinstance(node, ast.If):
        return all(map(_only_defines, node.body + node.orelse))
    if isinstance(node, ast.Try):
        handling = [statement for handler in node.handlers for statement in handler.body]
        return all(map(_only_defines, node.body + handling + node.orelse + node.finalbody))
    return isinstance(node, _DEFINITIONS) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
