"""A notebook's flags: `--lr 0.1` replaces the value in a line such as `lr = 1e-3`."""

import argparse
import ast
import contextlib
import re
from collections.abc import Callable
from typing import Any

from baselines_compat.support import syntax

_READS_ARGUMENTS = re.compile(r"(?m)^[^#\n]*(\bsys\.argv\b(?! *=)|\bparse_(known_)?args\(\)|\bflags\.DEFINE_)")


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number, True, False, None, a list or quoted") from None


def _settings(cells: list[str]) -> dict[str, tuple[int, ast.expr]]:
    """The variables that the top level assigns only once, each with its cell and its value."""
    found: dict[str, list[tuple[int, ast.expr]]] = {}
    for at, cell in enumerate(cells):
        with contextlib.suppress(SyntaxError):
            for statement in syntax.parse(cell, "").body:
                match statement:
                    case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                        found.setdefault(name, []).append((at, value))
    return {name: places[0] for name, places in found.items() if len(places) == 1 and name != "help"}


def _is_constant(value: ast.expr) -> bool:
    """Such as `int(1e5)`."""
    return all(node.id in ("int", "float", "dict") for node in ast.walk(value) if isinstance(node, ast.Name))


def applied(cells: list[str], name: str) -> list[str]:
    """The cells, with the command line's values. A notebook that reads its arguments itself is left to do so."""
    if any(map(_READS_ARGUMENTS.search, cells)):
        return cells
    settings = {key: place for key, place in _settings(cells).items() if _is_constant(place[1])}
    parser = argparse.ArgumentParser(name, description="Each flag sets a constant of the notebook.", allow_abbrev=False)
    for key, (_, value) in settings.items():
        kind: Callable[[str], Any] = str if isinstance(getattr(value, "value", None), str) else _literal
        flags = dict.fromkeys((f"--{key}", f"--{key.replace('_', '-')}"))
        help = ast.unparse(value).replace("%", "%%")
        parser.add_argument(*flags, dest=key, type=kind, default=argparse.SUPPRESS, help=help, metavar="VALUE")
    given = vars(parser.parse_args())
    lines = [cell.encode().split(b"\n") for cell in cells]
    # From the end, so that the places of the others stay right.
    for key in (key for key in reversed(settings) if key in given):
        at, value = settings[key]
        first, last = value.lineno - 1, (value.end_lineno or 0) - 1
        before, after = lines[at][first][: value.col_offset], lines[at][last][value.end_col_offset :]
        lines[at][first : last + 1] = [before + repr(given[key]).encode() + after] + [b""] * (last - first)
    return [b"\n".join(own).decode() for own in lines]
