"""The text of the user's modules, as statements whose numbers can be told from the rest."""

import ast
import functools
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from baselines_compat.support import digests, syntax
from baselines_compat.support.frames import outwards
from baselines_compat.support.user_code import is_users_module

_BODIES = ("body", "orelse", "handlers", "finalbody", "cases")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# For each shape of statement, a digest of the numbers of each one that has it.
Outline = dict[str, list[str]]

script = b""  # As it was at its start. Its path may be relative, and it may change the working directory.


def digest(data: str | bytes) -> str:
    return digests.sha256(data, 10)


class Statement(NamedTuple):
    """Of a compound statement, only the header."""

    scope: tuple[str, ...]  # The functions and classes that it is in.
    line: int
    loop_end: int  # The last line of the outermost loop around it in its scope, or else its own last line.
    shape: str  # A digest of all but its numbers.
    numbers: tuple[Any, ...]
    texts: tuple[str, ...]
    names: frozenset[str]


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path, self._bytes = path, content
        self.text = self._bytes.decode(errors="replace")
        self.digest = digests.sha256(self._bytes)

    @functools.cached_property
    def statements(self) -> list[Statement]:
        try:
            return list(_statements(syntax.parse(self._bytes), (), 0))
        except (SyntaxError, ValueError):  # Someone has begun to edit it since it was imported.
            return []

    @functools.cached_property
    def outline(self) -> Outline:
        found: Outline = {}
        for statement in self.statements:
            if statement.numbers or statement.texts:
                found.setdefault(statement.shape, []).append(digest(repr(statement.numbers)))
        return found

    def new_since(self, before: Outline) -> list[Statement]:
        return [own for own in self.statements if digest(repr(own.numbers)) not in before.get(own.shape, ())]

    def renumbered_since(self, before: Outline) -> list[Statement]:
        """The statements in which nothing but a number has been edited."""
        earlier = {shape: iter(old) for shape, old in before.items() if len(old) == len(self.outline.get(shape, ()))}
        kept = [own for own in self.statements if own.shape in earlier]
        return [own for own in kept if next(earlier[own.shape]) != digest(repr(own.numbers))]


def _statements(parent: ast.AST, scope: tuple[str, ...], loop_end: int) -> Iterator[Statement]:
    for node in (node for body in _BODIES for node in getattr(parent, body, ())):
        inner, end = ((*scope, node.name), 0) if isinstance(node, _DEFINITIONS) else (scope, loop_end)
        if isinstance(node, ast.For | ast.While):
            end = end or node.end_lineno or 0
        if isinstance(node, ast.stmt):
            yield _statement(node, inner, end)
        yield from _statements(node, inner, end)


def _statement(node: ast.stmt, scope: tuple[str, ...], loop_end: int) -> Statement:
    shape: list[Any] = [scope, type(node).__name__]
    numbers, texts, names = [], [], set()
    last = node.lineno
    parts = [value for field, value in ast.iter_fields(node) if field not in _BODIES]
    while parts:
        match part := parts.pop():
            case list():
                parts += part
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                parts.append(ast.Constant(-number))
            case ast.Constant(value=value) if type(value) in (int, float):
                numbers.append(value)
                shape.append(0)
            case ast.Constant(value=value):
                texts.append(str(value))
                shape.append(str(value))
                names.update(re.findall(r"(?<=:)\w+$", str(value)))  # An env's entry point.
            case ast.AST():
                last = max(last, getattr(part, "end_lineno", 0))
                shape.append(type(part).__name__)
                parts += [value for _, value in ast.iter_fields(part)]
            case str():
                names.add(part)
                shape.append(part)
    return Statement(
        scope, node.lineno, loop_end or last, digest(repr(shape)), tuple(numbers), tuple(texts), frozenset(names)
    )


@functools.cache
def _read(path: str, is_script: bool) -> Source:
    try:
        return Source(path, script if is_script else Path(path).read_bytes())
    except OSError:
        return Source(path, b"")


def loaded() -> dict[str, Source]:
    """By the names of their modules. Each file is read only once, as Python reads it."""
    return _loaded(len(sys.modules), getattr(sys.modules["__main__"], "__file__", None))


@functools.lru_cache(maxsize=1)
def _loaded(count: int, main: str | None) -> dict[str, Source]:
    modules = {name: sys.modules[name] for name in list(sys.modules) if is_users_module(name) and name != "__mp_main__"}
    files = {name: file for name, module in modules.items() if (file := vars(module).get("__file__"))}
    is_script = not getattr(modules["__main__"].__spec__, "origin", None)
    return {name: _read(file, name == "__main__" and is_script) for name, file in files.items()}


def in_use(sources: Mapping[str, Source], frame: FrameType | None) -> set[Statement]:
    """The statements that may have run before the loop in `frame`, or may run in it.

    A function or a class is in use if such a statement has its name.
    """
    running = [(one.f_code.co_filename, one.f_code.co_name, one.f_lineno) for one in outwards(frame)]
    by_owner: dict[str | None, list[Statement]] = {}
    owners: list[str | None] = [None]
    for source in sources.values():
        ends = {}
        for line in (line for file, _, line in running if Path(file).name == Path(source.path).name):
            if earlier := [own for own in source.statements if own.line <= line]:
                ends[earlier[-1].scope] = earlier[-1].loop_end
                owners += earlier[-1].scope[:1]
        for own in source.statements:
            if own.line <= ends.get(own.scope, own.line):
                by_owner.setdefault(own.scope[0] if own.scope else None, []).append(own)
    found: set[Statement] = set()
    while owners:
        for own in by_owner.pop(owners.pop(), ()):
            found.add(own)
            owners += own.names
    return found
