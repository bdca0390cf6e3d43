"""Puts hooks into the loops of the user's modules, as they are compiled. Line numbers stay as they are."""

import ast
import collections
import copy
import sys
from collections.abc import Iterator
from typing import Any

from baselines_compat.legacy.era import compiling

# SITE is the loop's `Site`. A loop that is not being watched calls nothing.
_ENDING = """\
    else:
        if not (SITE.loop and SITE.is_skipped()):
            ELSE
        else:
            SKIPPED
    if SITE.loop:
        SITE.finish()
finally:
    if SITE.loop:
        SITE.leave()
"""
_FOR = f"""
SITE.entries += 1
try:
    for TARGET in (SITE.iterate(SOURCE) if SITE.entries >= SITE.watch_from else SOURCE):
        BODY
{_ENDING}"""
_WHILE = f"""
SITE.entries += 1
try:
    if SITE.entries >= SITE.watch_from:
        SITE.enter()
    while (not SITE.alarm or SITE.turn()) and SOURCE:
        BODY
{_ENDING}"""
# A loop that had ended by a `return` is skipped with the same value.
_RETURN = "return SITE.returning(SOURCE) if SITE.loop else SOURCE"
_RETURN_AGAIN = """
if SITE.loop.returned:
    return SITE.loop.returned[0]
"""
_DEFINITION = "{} = __import__('baselines_compat.legacy.resume.loops.sites', fromlist=['named']).named({!r}, {!r})"
earlier_modules = {"__main__", "__mp_main__"}  # Those that the script has not imported.


class _Filler(ast.NodeTransformer):
    """Replaces a template's names in capitals."""

    def __init__(self, **parts: Any) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id == "SITE":
            node.id = self._parts["SITE"]
        return copy.deepcopy(self._parts[node.id]) if node.id in ("TARGET", "SOURCE") else node

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self._parts[node.value.id] if isinstance(node.value, ast.Name) else self.generic_visit(node)


def _filled(template: str, at: ast.stmt, **parts: Any) -> list[Any]:
    """The template's own code stands as if at the start of a statement."""
    tree = ast.parse(template)
    for node in ast.walk(tree):
        vars(node).update(lineno=at.lineno, end_lineno=at.lineno, col_offset=at.col_offset)
        vars(node).update(end_col_offset=at.col_offset)
    return _Filler(**parts).visit(tree).body


def _returns_in(node: ast.AST) -> Iterator[ast.Return]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child
        elif not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            yield from _returns_in(child)


def _given_to_numba(tree: ast.Module) -> set[str]:
    """The functions that numba may compile. It reads their bytecode, and would not understand the hooks."""

    def compiles(callee: ast.expr) -> bool:
        return any(word in ast.unparse(callee) for word in ("jit", "vectorize", "numba"))

    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and any(map(compiles, node.decorator_list)):
            names.add(node.name)
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Name) and compiles(node.func):
            names.add(node.args[0].id)
    return names


class _Rewriter(ast.NodeTransformer):
    def __init__(self, module: str, left_alone: set[str]) -> None:
        self.definitions: list[ast.stmt] = []
        self._module = module
        self._scope: list[str] = []
        self._left_alone = left_alone
        self._uses: collections.Counter[str] = collections.Counter()

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        if node.name not in self._left_alone:
            self._scope.append(node.name)
            self.generic_visit(node)
            self._scope.pop()
        return node

    visit_ClassDef = visit_FunctionDef

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        """A coroutine is left alone, since others run between its turns."""
        return node

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        variables = [name.id for name in ast.walk(node.target) if isinstance(name, ast.Name)]
        site = self._define("_".join(["for", *variables]), f"for {ast.unparse(node.target)} in", node.iter, node)
        return self._fill(_FOR, node, SITE=site, TARGET=node.target, SOURCE=node.iter)

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        return self._fill(_WHILE, node, SITE=self._define("while", "while", node.test, node), SOURCE=node.test)

    def _define(self, kind: str, opening: str, source: ast.expr, node: ast.stmt) -> str:
        """A site's name has no line number in it, so that it outlasts an edit elsewhere."""
        stem = ".".join([*self._scope, kind])
        self._uses[stem] += 1
        name = f"{self._module}-{stem}.{self._uses[stem]}"
        variable = f"__loop_{stem.replace('.', '__')}_{self._uses[stem]}__"
        header = f"{opening} {ast.unparse(source)}"
        self.definitions += _filled(_DEFINITION.format(variable, name, header), node)
        return variable

    def _fill(self, template: str, node: ast.For | ast.While, **parts: Any) -> list[ast.stmt]:
        self.generic_visit(node)
        returns = list(_returns_in(node))
        for statement in returns:
            value = statement.value or ast.copy_location(ast.Constant(None), statement)
            statement.value = _filled(_RETURN, statement, SITE=parts["SITE"], SOURCE=value)[0].value
        skipped = _filled(_RETURN_AGAIN if returns else "pass", node, **parts)
        return _filled(
            template, node, BODY=node.body, ELSE=node.orelse or _filled("pass", node), SKIPPED=skipped, **parts
        )


def _is_preamble(statement: ast.stmt) -> bool:
    """The docstring and the imports from `__future__` must stay first."""
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or (isinstance(statement, ast.ImportFrom) and statement.module == "__future__")


def add_hooks(tree: ast.Module, module: str) -> None:
    rewriter = _Rewriter(module, _given_to_numba(tree))
    rewriter.visit(tree)
    first = next((at for at, statement in enumerate(tree.body) if not _is_preamble(statement)), 0)
    tree.body[first:first] = rewriter.definitions


def install() -> None:
    """From now on, for the script and each of the user's modules."""
    earlier_modules.update(sys.modules)
    compiling.rewriters.append(add_hooks)
