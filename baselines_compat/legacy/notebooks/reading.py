"""Tells a notebook from a script, and both from a file that only happens to be valid Python."""

import ast
import importlib.util
import json
import re
from pathlib import Path

from baselines_compat.support import syntax
from baselines_compat.support.errors import UserError


def code_cells(path: Path) -> list[str] | None:
    """None for a script. Google Drive keeps notebooks without a suffix, so the content counts too."""
    content = path.read_bytes() if path.is_file() else b""
    try:
        document = json.loads(content)
    except ValueError as error:
        if path.suffix.lower() == ".ipynb":
            raise UserError(f"{path} is not a whole notebook: {error}.") from None
        if re.search(rb"(?m)^get_ipython\(\)\.", content):  # Jupyter has exported it, and it fails as plain Python.
            return [importlib.util.decode_source(content)]
        if content and path.suffix != ".py" and _does_nothing(content):
            raise UserError(f"{path} is neither a Python script nor a notebook.") from None
        return None
    try:
        return _cells(document, path)
    except (AttributeError, KeyError, TypeError):
        raise UserError(f"{path} is JSON, but not a notebook.") from None


def _does_nothing(content: bytes) -> bool:
    """As with YAML or INI, which Python may read as annotations and assignments."""
    try:
        tree = syntax.parse(content, "")
    except (SyntaxError, ValueError):  # Python says so itself, unless it is an archive or bytecode.
        return False
    return not any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom | ast.Raise) for node in ast.walk(tree))


def _cells(notebook: dict, path: Path) -> list[str]:
    if notebook["nbformat"] not in (3, 4):
        raise UserError(f"{path} has nbformat {notebook['nbformat']!r}. Save it in Jupyter as format 4.")
    metadata = notebook.get("metadata", {})
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    if language and not language.lower().startswith("python"):
        raise UserError(f"{path} is a notebook in {language}, and not in Python.")
    sheets, key = (notebook["worksheets"], "input") if notebook["nbformat"] == 3 else ([notebook], "source")
    every = [cell for sheet in sheets for cell in sheet["cells"]]
    if unknown := {cell["cell_type"] for cell in every} - {"code", "markdown", "raw", "heading", "html"}:
        raise UserError(f"{path} has a cell of the unknown type {unknown.pop()!r}.")
    cells = ["".join(cell[key]) for cell in every if cell["cell_type"] == "code"]
    if not any(map(str.strip, cells)):
        raise UserError(f"{path} has no code to run.")
    return cells
