"""The script's own class or function that an old file holds as pickled code. That code is compared, and never run.

The names, numbers and plain global values of the two must match. Operators and their order are not compared.
"""

import sys
import types
from typing import Any

from baselines_compat.legacy.policies.code_words import words_of
from baselines_compat.support.old_pickles import parts_of
from baselines_compat.support.safe_pickle import Foreign, name_of
from baselines_compat.support.user_code import is_users_module

_SHORTEST_CALL = 12  # The bytes of such a function's code in Python 3.6 and 3.7.


def _name(stored: Any) -> str:
    """A pickle has a module's classes and functions by their paths, and a script's as calls that make them again."""
    if isinstance(stored, type):
        return name_of(stored)
    made = stored.args[0] if isinstance(stored, Foreign) and stored.args else None
    if is_function(stored) and isinstance(made, Foreign) and made.args:
        # A code object has its file's name, and then its own.
        return ["", *(arg for arg in getattr(made.args[0], "args", ()) if isinstance(arg, str))][-1]
    return next((arg for arg in getattr(made, "args", ()) if isinstance(arg, str)), "")


def is_function(stored: Any) -> bool:
    return name_of(stored) == "_fill_function"


def globals_and_defaults(function: Foreign) -> tuple[dict[str, Any], Any]:
    """Early releases of cloudpickle passed these one by one."""
    state = function.args[1]
    return (state["globals"], state["defaults"]) if len(function.args) == 2 else (state, function.args[2])


def code_objects(stored: Any) -> list[tuple]:
    """The fields of each, from its bytecode on. Its constants and its names come next."""
    calls = [part.args for part in parts_of(stored) if isinstance(part, Foreign) and bytes in map(type, part.args)]
    return [args[list(map(type, args)).index(bytes) :] for args in calls]


def _is_same_value(own: Any, stored: Any, seen: set[int]) -> bool:
    """Anything but plain values and the script's functions is taken on trust."""
    if is_function(stored) and not is_from_library(stored):
        return isinstance(own, types.FunctionType) and _is_same_function(own, stored, seen)
    if isinstance(stored, list | tuple):
        is_alike = isinstance(own, list | tuple) and len(own) == len(stored)
        return is_alike and all(_is_same_value(*pair, seen) for pair in zip(own, stored, strict=True))
    return not isinstance(stored, int | float | str) or (isinstance(own, int | float | str) and own == stored)


def _is_same_function(own: types.FunctionType, stored: Foreign, seen: set[int]) -> bool:
    if id(stored) in seen:
        return True
    seen.add(id(stored))
    used, defaults = globals_and_defaults(stored)
    return (
        words_of(own.__code__) ^ words_of(stored.args[0].args[0]) <= {"AssertionError"}
        and _is_same_value(own.__defaults__, defaults, seen)
        and all(_is_same_value(own.__globals__.get(name), value, seen) for name, value in used.items())
    )


def is_same(own: Any, stored: Any) -> bool:
    if getattr(own, "__name__", None) != _name(stored):
        return False
    if isinstance(stored, type):
        # The folder that the script runs from decides the packages in a path.
        return str(getattr(stored, "path", "")).split(".")[-2] == own.__module__.rpartition(".")[2]
    if not isinstance(own, type):
        return _is_same_value(own, stored, set())
    members = {name: member for name, member in stored.args[-1].items() if name == "__init__" or name[:2] != "__"}
    methods = {name for name, member in vars(own).items() if isinstance(member, types.FunctionType)}
    return methods <= stored.args[-1].keys() and all(
        _is_same_value(vars(own).get(name), member, set()) for name, member in members.items() if name[:4] != "_abc"
    )


def function_for(stored: Any) -> types.FunctionType | None:
    """The function among the script's modules, if there is exactly one."""
    name = _name(stored)
    found = [vars(module).get(name) for key, module in list(sys.modules.items()) if is_users_module(key)]
    same = {own for own in found if isinstance(own, types.FunctionType) and is_same(own, stored)}
    return same.pop() if len(same) == 1 else None


def only_passes_on(stored: Any, name: str | None) -> bool:
    """Whether a script's function is no more than `return tf.nn.<name>(x)`."""
    match code_objects(stored):
        case [(bytecode, _, names, *_)]:
            return names in (("tf", "nn", name), ("tf", name)) and len(bytecode) <= _SHORTEST_CALL
    return False


def is_from_library(stored: Any) -> bool:
    """Whether a function is TensorFlow's or an old library's own."""
    modules = [part["module"] for part in parts_of(stored) if isinstance(part, dict) and "module" in part]
    paths = [getattr(stored, "path", "")] if isinstance(stored, type) else modules
    return bool(paths) and all(str(path).startswith(("tensorflow", "stable_baselines")) for path in paths)
