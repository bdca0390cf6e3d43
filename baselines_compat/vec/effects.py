"""The lines of a module that may change another module, as its source shows them.

It errs towards finding too many, since that costs only another way of starting the workers.
"""

import ast
import enum
import importlib.util
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

_ENV_LIBRARIES = {"gym", "gymnasium", "stable_baselines", "baselines", "atari_py", "baselines_compat", "launchers"}
# Scripts set these up for the learner, or for what they show. An env seldom uses them.
_LEARNER_LIBRARIES = {"torch", "tensorflow", "keras", "tf_keras", "mpi4py", "optuna", "wandb", "pytest"}
_LEARNER_LIBRARIES |= {"matplotlib", "seaborn", "pandas", "tqdm", "logging", "warnings"}
LIBRARIES = _ENV_LIBRARIES | _LEARNER_LIBRARIES | {"numpy", "scipy", "cv2", "yaml"} | sys.stdlib_module_names

_UNKNOWN = "?"  # In place of a module's name.
_PASSED_ON = ("os.environ", "sys.path", "sys.argv", "sys.std", "sys.excepthook")  # Or of no use to a worker.
_LOOK_INTO = {"getattr", "vars"}
_LOOK_UP = {"type", "spec", "import_module", "__import__"}
_CHANGE_A_CONTAINER = {"update", "setdefault", "append", "extend", "insert", "pop", "remove", "clear"}
_CHANGE_A_LIBRARY = ("seterr", "set_default_", "setrecursionlimit", "import_module", "reload")

Function = ast.FunctionDef | ast.Lambda


class Effect(enum.IntEnum):
    NONE = 0
    SETS_UP = (
        1  # It seeds a stream, sets up one of the learner's libraries, makes an object, or calls its own function.
    )
    CALLS = 2  # It calls a function of which nothing is known.
    ASSIGNS = 3


class Source:
    """A loaded module's source. `origins` has the dotted name for which each imported name, or alias, stands."""

    def __init__(self, module: ModuleType, text: str | bytes) -> None:
        self.module, self.text, self.tree = module, text, ast.parse(text)
        self.origins: dict[str, str] = {}
        self.imported: list[str] = []
        self._functions = {node.name: node for node in self.tree.body if isinstance(node, ast.FunctionDef)}
        for node in ast.walk(self.tree):
            self._note_import(node)
        for node in ast.walk(self.tree):
            self._note_aliases(node)

    def _note_import(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                self.origins[alias.asname or root] = alias.name if alias.asname else root
                self.imported.append(alias.name)
        elif isinstance(node, ast.ImportFrom) and (self.module.__package__ or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), self.module.__package__)
            for alias in node.names:
                names = dir(sys.modules.get(module)) if alias.name == "*" else [alias.name]
                self.origins |= {alias.asname or name: f"{module}.{name}" for name in names}
                self.imported.append(f"{module}.{alias.name}")

    def _note_aliases(self, node: ast.AST) -> None:
        pairs: list[tuple[Any, ast.expr]] = []
        if isinstance(node, ast.Assign):
            pairs = [(getattr(target, "id", None), node.value) for target in node.targets]
        elif isinstance(node, ast.For):
            pairs = [(getattr(node.target, "id", None), value) for value in getattr(node.iter, "elts", [node.iter])]
        elif isinstance(node, ast.Call) and (function := self._functions.get(_called(node))):
            pairs = list(zip((parameter.arg for parameter in function.args.args), node.args, strict=False))
            pairs += [(keyword.arg, keyword.value) for keyword in node.keywords]
        for name, value in pairs:
            if name and (origin := self.origin(value)):
                self.origins.setdefault(name, origin)

    def origin(self, node: ast.AST) -> str | None:
        """The dotted name of the expression's value, if that lies in another module."""
        if isinstance(node, ast.Name):
            return self.origins.get(node.id)
        if isinstance(node, ast.Attribute):
            owner = _UNKNOWN if node.attr == "__class__" else self.origin(node.value)
            return owner and f"{owner}.{node.attr}"
        if isinstance(node, ast.Subscript):
            return self.origin(node.value)
        if isinstance(node, ast.Call) and node.args and _called(node) in _LOOK_INTO:
            return self.origin(node.args[0])
        return _UNKNOWN if isinstance(node, ast.Call) and _called(node) in _LOOK_UP else None

    def effect(self, node: ast.AST) -> Effect:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return _of_assigning(self.origin(node))
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            calls = [each if isinstance(each, ast.Call) else ast.Call(each, [], []) for each in node.decorator_list]
            return max(map(self._of_call, calls), default=Effect.NONE)
        return self._of_call(node) if isinstance(node, ast.Call) else Effect.NONE

    def _of_call(self, call: ast.Call) -> Effect:
        name, origin = _called(call), self.origin(call.func)
        library = library_of(origin)
        if name in ("setattr", "delattr") and call.args:
            return _of_assigning(self.origin(call.args[0]))
        if name in _CHANGE_A_CONTAINER and library and (library in _ENV_LIBRARIES or library not in LIBRARIES):
            return Effect.ASSIGNS
        if library in ("unittest", "mock") and "patch" in str(origin):
            return Effect.ASSIGNS
        if library in LIBRARIES:
            if name.startswith(_CHANGE_A_LIBRARY):
                return Effect.CALLS
            return Effect.SETS_UP if "seed" in name else Effect.NONE
        if origin and library != _UNKNOWN:
            return Effect.SETS_UP if _is_class(origin) else Effect.CALLS
        return Effect.SETS_UP if name in (*self._functions, "exec") else Effect.NONE


def library_of(origin: str | None) -> str:
    return (origin or "").partition(".")[0]


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _of_assigning(origin: str | None) -> Effect:
    if origin is None or origin.startswith(_PASSED_ON):
        return Effect.NONE
    return Effect.SETS_UP if library_of(origin) in _LEARNER_LIBRARIES else Effect.ASSIGNS


def _is_class(origin: str) -> bool:
    module, _, name = origin.rpartition(".")
    return isinstance(getattr(sys.modules.get(module), "__dict__", {}).get(name), type)


def walk(node: ast.AST, enters: Callable[[Function], bool] = lambda _: False) -> Iterator[ast.AST]:
    """The node and all below it, without the insides of the functions that `enters` does not pick."""
    yield node
    if not isinstance(node, Function) or enters(node):
        for child in ast.iter_child_nodes(node):
            yield from walk(child, enters)
