"""The source of the user's modules, and which of their values belong to other modules.

A value's *origin* is the dotted name under which another module has it. After `import numpy as np`, the origin of
`np.random` is "numpy.random". A value that the module has made itself has the origin None.
"""

import ast
import contextlib
import functools
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType

from baselines_compat.support import syntax
from baselines_compat.support.user_code import is_users_module, package_of

OURS = set("gym gymnasium stable_baselines baselines atari_py mujoco_py retro baselines_compat launchers".split())
# Nothing that is set in these changes what an env gives.
REPORTING = {"matplotlib", "seaborn", "tqdm", "logging", "warnings", "wandb", "optuna", "pytest", "mpi4py"}
LEARNING = {"torch", "tensorflow", "keras", "tf_keras"}
# These are known to change no other module.
LIBRARIES = OURS | REPORTING | LEARNING | {"numpy", "scipy", "pandas", "cv2", "yaml"} | sys.stdlib_module_names

# Origins that have no dotted name.
LOOKED_UP = "<a class, a module or a spec>"
DERIVED = "<made from something of another module>"

FIRST_FOLDER = os.getcwd()
_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")

Function = ast.FunctionDef | ast.Lambda


class Source:
    """A loaded module's source. `imported` has the dotted name of all that it imports."""

    def __init__(self, module: ModuleType, text: str | bytes) -> None:
        self.module, self.text, self.tree = module, text, syntax.parse(text)
        self.file: str = vars(module).get("__file__") or "<string>"
        self.guards = [statement for statement in self.tree.body if _is_guard(statement)]
        self.top = [statement for statement in self.tree.body if statement not in self.guards]
        self.imported: list[str] = []
        self._origins: dict[str, str] = {}
        nodes = list(ast.walk(self.tree))
        self._functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            self._note_import(node)
        self._follow([binding for node in nodes for binding in self._bindings(node)])

    def origin(self, node: ast.AST) -> str | None:
        """The origin of an expression's value."""
        match node:
            case ast.Name(id=name):
                return self._origins.get(name)
            case ast.Attribute(value=value, attr=name):
                owner = LOOKED_UP if name == "__class__" else self.origin(value)
                return owner and f"{owner}.{name}"
            case ast.Subscript(value=value):
                return self.origin(value)
            case ast.Call():
                return self._origin_of_result(node)
        return self._origin_by_parts(node)

    def _origin_of_result(self, call: ast.Call) -> str | None:
        name = called_name(call)
        if name in ("getattr", "vars") and call.args:
            return self.origin(call.args[0])
        if name in ("type", "spec", "import_module", "__import__"):
            return LOOKED_UP
        function = self.origin(call.func)
        if package_of(function) in LIBRARIES or is_env_class(function):
            return None
        if name in self._functions:
            return DERIVED if f"{name}()" in self._origins else None
        return self._origin_by_parts(call)

    def _origin_by_parts(self, node: ast.AST) -> str | None:
        return DERIVED if any(map(self.origin, ast.iter_child_nodes(node))) else None

    def _note_import(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                package = package_of(alias.name)
                self._origins[alias.asname or package] = alias.name if alias.asname else package
                self.imported.append(alias.name)
        elif isinstance(node, ast.ImportFrom) and (self.module.__package__ or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), self.module.__package__)
            for alias in node.names:
                for name in dir(sys.modules.get(module)) if alias.name == "*" else [alias.name]:
                    self._origins[alias.asname or name] = f"{module}.{name}"
                self.imported.append(f"{module}.{alias.name}")

    def _bindings(self, node: ast.AST) -> list[tuple[str, ast.AST]]:
        """Each name that the node gives a value, with that value. A function's result has the name "function()"."""
        match node:
            case ast.Assign(targets=targets, value=value):
                return [(name, value) for name in _names_in(targets)]
            case ast.AnnAssign(target=target, value=ast.expr() as value) | ast.NamedExpr(target=target, value=value):
                return [(name, value) for name in _names_in([target])]
            case ast.withitem(optional_vars=ast.expr() as variable, context_expr=value):
                return [(name, value) for name in _names_in([variable])]
            case ast.For(target=variable, iter=items) | ast.comprehension(target=variable, iter=items):
                return [(name, item) for name in _names_in([variable]) for item in getattr(items, "elts", [items])]
            case ast.FunctionDef(name=name):
                return [(f"{name}()", part) for part in ast.walk(node) if isinstance(part, ast.Return | ast.Yield)]
            case ast.Call(args=args, keywords=keywords) if function := self._functions.get(called_name(node)):
                parameters = [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
                return [*zip(parameters, args, strict=False), *((str(each.arg), each.value) for each in keywords)]
        return []

    def _follow(self, bindings: list[tuple[str, ast.AST]]) -> None:
        """Pass origins on from name to name, whatever the lines' order or scope, until no name gains one."""
        while True:
            unknown = [(name, value) for name, value in bindings if name not in self._origins]
            found = {name: origin for name, value in unknown if (origin := self.origin(value))}
            if not found:
                return
            self._origins |= found


@functools.cache
def source_of(module: ModuleType) -> Source | None:
    """None if it cannot be read, as in a notebook."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        if file := vars(module).get("__file__"):
            # A notebook's JSON would parse, as a dictionary that changes nothing.
            return None if "__cell__" in vars(module) else Source(module, Path(FIRST_FOLDER, file).read_bytes())
        return Source(module, sys.orig_argv[sys.orig_argv.index("-c") + 1])
    return None


def users_source(name: str) -> Source | None:
    """The source of a loaded module, if it is one that came with the script."""
    is_users = name != "__main__" and is_users_module(name) and package_of(name) not in LIBRARIES
    return source_of(sys.modules[name]) if is_users else None


def with_imports(names: Iterable[str], skipped: Iterable[str] = ()) -> Iterator[str]:
    """These modules, their packages, and all that the user's among them import in turn."""
    seen, waiting = {"", "__main__", *skipped}, list(names)
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            yield name
            waiting.append(name.rpartition(".")[0])
            if source := users_source(name):
                waiting += source.imported


def walk(nodes: Iterable[ast.AST], enters: Callable[[Function], bool] = lambda _: False) -> Iterator[ast.AST]:
    """The nodes and all below them, without the insides of the functions that `enters` does not pick."""
    for node in nodes:
        yield node
        if not isinstance(node, Function) or enters(node):
            yield from walk(ast.iter_child_nodes(node), enters)


def called_name(call: ast.Call) -> str:
    """The last part of the name, such as "seed" for `np.random.seed(0)`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def is_env_class(origin: str | None) -> bool:
    module, _, name = (origin or "").rpartition(".")
    value = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return isinstance(value, type) and hasattr(value, "step") and hasattr(value, "reset")


def _is_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in _GUARDS


def _names_in(targets: Iterable[ast.AST]) -> Iterator[str]:
    """The names that are assigned, or whose parts are."""
    for target in targets:
        match target:
            case ast.Name(id=name):
                yield name
            case ast.Attribute(value=whole) | ast.Subscript(value=whole) | ast.Starred(value=whole):
                yield from _names_in([whole])
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                yield from _names_in(parts)
