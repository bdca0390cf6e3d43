"""A notebook's cells as one script, so that a checkpoint can tell which variables a later cell will read.

Line 12 of the third code cell is the script's line 3012. `__cell__` is the runner's `Cells`.
"""

import ast
import contextlib
import keyword
import re
from collections.abc import Callable

from baselines_compat.support import syntax

LINES = 1000
_FUTURE = re.compile(r"(?m)^from __future__ import (\([^)]*\)|[\w, ]*)")
# IPython would run these cells as text, where their loops could not be checkpointed.
_AROUND = re.compile(r"%%(time|capture)\b(.*)")
# As in `cd logs`. Whether the first word is a magic depends on the variables that exist by then.
_MAYBE_MAGIC = re.compile(r"(\w+)( +[^= ].*)?")


def translated(cell: str, transform: Callable[[str], str]) -> str:
    """`transform` is IPython's, which turns magics and `!` lines into calls."""
    code = cell.strip()
    blank = "\n" * cell[: cell.find(code)].count("\n")
    if around := _AROUND.match(code):
        return f"{blank}__cell__.{around[1]}({around[2].strip()!r})" + translated(code[around.end() :], transform)
    if (line := _MAYBE_MAGIC.fullmatch(code)) and not keyword.iskeyword(line[1]):
        return f"{blank}get_ipython().run_line({code!r})"
    return blank + transform(cell).rstrip()


def _read_by_magics(tree: ast.Module) -> list[str]:
    """The words in what IPython is given, such as `path` in `!ls $path`."""
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    given = (text for call in calls if ast.unparse(call.func).startswith("get_ipython().") for text in call.args)
    words = {word for text in given for word in re.findall(r"\w+", str(getattr(text, "value", "")))}
    return sorted(word for word in words if word.isidentifier() and not keyword.iskeyword(word))


def _with_end(code: str) -> str:
    """The cell's end shows its last value, and keeps alive the variables that its magics may read."""
    lines, names = code.encode().split(b"\n"), []
    with contextlib.suppress(SyntaxError):  # Compiling the whole script will report it.
        tree = syntax.parse(code, "")
        names = _read_by_magics(tree)
        if tree.body and isinstance(last := tree.body[-1], ast.Expr) and not code.endswith(";"):
            line, start = lines[last.lineno - 1], last.col_offset
            lines[last.lineno - 1] = line[:start] + b"__cell__.value = " + line[start:]
    return b"\n".join(lines).decode() + f"\n__cell__.end(lambda: [{', '.join(names)}])"


def joined(cells: list[str]) -> tuple[str, list[int]]:
    """The script, and the number of lines before each cell."""
    # Of all that these ask for, only lazy annotations are not the default.
    is_lazy = any("annotations" in names for cell in cells for names in _FUTURE.findall(cell))
    lines, starts = ["from __future__ import annotations" if is_lazy else ""], []
    for cell in cells:
        lines += [""] * (-len(lines) % LINES)
        starts.append(len(lines))
        lines += _with_end(_FUTURE.sub(lambda found: "pass" + "\n" * found[0].count("\n"), cell)).split("\n")
    return "\n".join(lines) + "\n", starts
