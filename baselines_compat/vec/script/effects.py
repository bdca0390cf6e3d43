"""What one line of a module may do to other modules.

A line is known to change nothing if it touches only the module's own values, and calls only the listed libraries. Any
other line may change something, which costs only another way of starting the workers.
"""

import ast
import builtins
import enum
import sys

from baselines_compat.support.user_code import package_of
from baselines_compat.vec.script.source import (
    DERIVED,
    LEARNING,
    LIBRARIES,
    OURS,
    REPORTING,
    Source,
    called_name,
    is_env_class,
)

# The modules and functions that can change anything at all.
_UNBOUNDED = {"importlib", "runpy", "ctypes", "builtins", "decimal", "exec", "eval", "__import__"}
# How the functions begin that change a library's own settings.
_SETTERS = ("set", "use_", "enable_", "disable_", "add_constructor")
_CONTAINER_METHODS = {"update", "setdefault", "append", "extend", "insert", "pop", "remove", "clear"}
_PASSED_ON = ("os.environ", "sys.path", "sys.argv", "sys.std", "sys.excepthook")  # Or of no use to a worker.


class Effect(enum.IntEnum):
    NONE = 0
    SETS_UP = 1  # It seeds a stream, or calls the module's own code.
    UNKNOWN = 2  # It may change another module.
    ASSIGNS = 3  # It does change another module.


def effect(source: Source, node: ast.AST) -> Effect:
    """That of the node itself, without those below it."""
    match node:
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return _of_assigning(source.origin(node))
        case ast.AugAssign(target=ast.Name() as name) if source.origin(name):  # `+=` changes a list in place.
            return Effect.UNKNOWN
        case ast.FunctionDef(decorator_list=decorators) | ast.ClassDef(decorator_list=decorators):
            calls = [each if isinstance(each, ast.Call) else ast.Call(each, [], []) for each in decorators]
            return max((_of_call(source, call) for call in calls), default=Effect.NONE)
        case ast.Call():
            return _of_call(source, node)
    return Effect.NONE


def _of_assigning(origin: str | None) -> Effect:
    if origin is None or origin.startswith(_PASSED_ON) or package_of(origin) in REPORTING:
        return Effect.NONE
    # Under a guard, scripts often set these up for the learner, and a fork may not be able to use them.
    return Effect.UNKNOWN if package_of(origin) in (DERIVED, *LEARNING) else Effect.ASSIGNS


def _of_call(source: Source, call: ast.Call) -> Effect:
    name, origin = called_name(call), source.origin(call.func)
    if name in ("setattr", "delattr", "__setattr__") and call.args:
        return _of_assigning(source.origin(call.args[0]) or origin)
    if origin and _is_assignment(origin):
        return _of_assigning(origin)
    is_given_module = any(source.origin(argument) in sys.modules for argument in call.args)
    if is_given_module or package_of(origin or name) in _UNBOUNDED:
        return Effect.UNKNOWN
    if origin:
        return _of_calling_other_module(origin, name)
    is_own_function = isinstance(call.func, ast.Name) and not hasattr(builtins, name)
    return Effect.SETS_UP if is_own_function else Effect.NONE


def _is_assignment(function: str) -> bool:
    """Such as `mock.patch` and `maze.WALLS.append`, but not `numpy.append`."""
    owner, _, name = function.rpartition(".")
    is_patch = package_of(function) in ("unittest", "mock") and "patch" in function
    return is_patch or (name in _CONTAINER_METHODS and owner not in LIBRARIES)


def _of_calling_other_module(origin: str, name: str) -> Effect:
    library = package_of(origin)
    if library not in LIBRARIES:
        # What making an env does to its module, it does in a worker too.
        return Effect.NONE if is_env_class(origin) else Effect.UNKNOWN
    if "seed" in name:
        return Effect.SETS_UP
    return Effect.UNKNOWN if name.startswith(_SETTERS) and library not in OURS | REPORTING else Effect.NONE
