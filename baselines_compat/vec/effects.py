"""Which lines of a module are known to leave all other modules as they are.

Such a line touches only the module's own values, and calls only the libraries that are listed here. Any other line may
change something, which costs only another way of starting the workers.
"""

import ast
import builtins
import enum
import importlib.util
import sys
from collections.abc import Callable, Iterator
from types import ModuleType

_OURS = {"gym", "gymnasium", "stable_baselines", "baselines", "atari_py", "baselines_compat", "launchers"}
# Nothing that is set in these changes what an env gives.
_REPORTING = {"matplotlib", "seaborn", "tqdm", "logging", "warnings", "wandb", "optuna", "pytest", "mpi4py"}
_LEARNING = {"torch", "tensorflow", "keras", "tf_keras"}
LIBRARIES = _OURS | _REPORTING | _LEARNING | {"numpy", "scipy", "pandas", "cv2", "yaml"} | sys.stdlib_module_names
# What those libraries offer for changing their own settings, or other modules.
_META = {"importlib", "runpy", "ctypes", "builtins", "decimal", "exec", "eval", "__import__"}
_SETTERS = ("set", "use_", "enable_", "disable_", "add_constructor")
_CONTAINERS = {"update", "setdefault", "append", "extend", "insert", "pop", "remove", "clear"}
_PASSED_ON = ("os.environ", "sys.path", "sys.argv", "sys.std", "sys.excepthook")  # Or of no use to a worker.

# Origins that have no dotted name.
_LOOKED_UP = "<a class, a module or a spec>"
_DERIVED = "<made from something of another module>"

Function = ast.FunctionDef | ast.Lambda


class Effect(enum.IntEnum):
    NONE = 0
    SETS_UP = 1  # It seeds a stream, or calls the module's own code.
    UNKNOWN = 2
    ASSIGNS = 3


class Source:
    """A loaded module's source. `origins` has the origin of each name whose value may be another module's."""

    def __init__(self, module: ModuleType, text: str | bytes) -> None:
        self.module, self.text, self.tree = module, text, ast.parse(text)
        self.origins: dict[str, str] = {}
        self.imported: list[str] = []
        nodes = list(ast.walk(self.tree))
        self._functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            self._note_import(node)
        bindings = [binding for node in nodes for binding in self._bindings(node)]
        while new := {
            name: origin for name, value in bindings if name not in self.origins if (origin := self.origin(value))
        }:
            self.origins |= new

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

    def _bindings(self, node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
        """The names that come to hold a value. That of a function's result is the function's, with brackets."""
        if isinstance(node, ast.FunctionDef):
            yield from ((f"{node.name}()", part) for part in ast.walk(node) if isinstance(part, ast.Return | ast.Yield))
        elif isinstance(node, ast.Call) and (function := self._functions.get(_called(node))):
            names = [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
            yield from zip(names, node.args, strict=False)
            yield from ((str(keyword.arg), keyword.value) for keyword in node.keywords)
        elif isinstance(node, ast.For | ast.comprehension):
            yield from (
                (name, value) for name in _bound(node.target) for value in getattr(node.iter, "elts", [node.iter])
            )
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield from ((name, node.context_expr) for name in _bound(node.optional_vars))
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from ((name, node.value) for target in targets for name in _bound(target))

    def origin(self, node: ast.AST) -> str | None:
        """Where the expression's value is from, or None if it is the module's own."""
        if isinstance(node, ast.Name):
            return self.origins.get(node.id)
        if isinstance(node, ast.Attribute):
            owner = _LOOKED_UP if node.attr == "__class__" else self.origin(node.value)
            return owner and f"{owner}.{node.attr}"
        if isinstance(node, ast.Subscript):
            return self.origin(node.value)
        if isinstance(node, ast.Call):
            name = _called(node)
            if name in ("getattr", "vars") and node.args:
                return self.origin(node.args[0])
            if name in ("type", "spec", "import_module", "__import__"):
                return _LOOKED_UP
            if library_of(callee := self.origin(node.func)) in LIBRARIES or _is_env_class(callee):
                return None
            if name in self._functions:
                return _DERIVED if f"{name}()" in self.origins else None
        return _DERIVED if any(map(self.origin, ast.iter_child_nodes(node))) else None

    def effect(self, node: ast.AST) -> Effect:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            return _of_assigning(self.origin(node))
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):  # It changes a list in place.
            return Effect.UNKNOWN if self.origin(node.target) else Effect.NONE
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            calls = [each if isinstance(each, ast.Call) else ast.Call(each, [], []) for each in node.decorator_list]
            return max(map(self._of_call, calls), default=Effect.NONE)
        return self._of_call(node) if isinstance(node, ast.Call) else Effect.NONE

    def _of_call(self, call: ast.Call) -> Effect:
        name, origin = _called(call), self.origin(call.func)
        library = library_of(origin)
        if name in ("setattr", "delattr", "__setattr__") and call.args:
            return _of_assigning(self.origin(call.args[0]) or origin)
        if library in ("unittest", "mock") and "patch" in str(origin):
            return Effect.ASSIGNS
        if name in _CONTAINERS and origin and origin.rpartition(".")[0] not in LIBRARIES:
            return _of_assigning(origin)
        if (library or name) in _META or any(self.origin(part) in sys.modules for part in call.args):
            return Effect.UNKNOWN
        if origin is None:
            return Effect.SETS_UP if isinstance(call.func, ast.Name) and not hasattr(builtins, name) else Effect.NONE
        if library not in LIBRARIES:
            # What making an env does to its module, it does in a worker too.
            return Effect.NONE if _is_env_class(origin) else Effect.UNKNOWN
        if "seed" in name:
            return Effect.SETS_UP
        return Effect.UNKNOWN if name.startswith(_SETTERS) and library not in _OURS | _REPORTING else Effect.NONE


def library_of(origin: str | None) -> str:
    return (origin or "").partition(".")[0]


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _is_env_class(origin: str | None) -> bool:
    module, _, name = (origin or "").rpartition(".")
    value = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return isinstance(value, type) and hasattr(value, "step") and hasattr(value, "reset")


def _bound(target: ast.AST) -> list[str]:
    """The names that are assigned, or whose parts are."""
    if isinstance(target, ast.Attribute | ast.Subscript | ast.Starred):
        return _bound(target.value)
    return (
        [target.id]
        if isinstance(target, ast.Name)
        else [name for part in getattr(target, "elts", ()) for name in _bound(part)]
    )


def _of_assigning(origin: str | None) -> Effect:
    if origin is None or origin.startswith(_PASSED_ON) or library_of(origin) in _REPORTING:
        return Effect.NONE
    # Under a guard, scripts often set these up for the learner, and a fork may not be able to use them.
    return Effect.UNKNOWN if library_of(origin) in (_DERIVED, *_LEARNING) else Effect.ASSIGNS


def walk(node: ast.AST, enters: Callable[[Function], bool] = lambda _: False) -> Iterator[ast.AST]:
    """The node and all below it, without the insides of the functions that `enters` does not pick."""
    yield node
    if not isinstance(node, Function) or enters(node):
        for child in ast.iter_child_nodes(node):
            yield from walk(child, enters)
