"""Definitions and code in the modules that this process has loaded. A checkpoint names them, and holds none."""

import functools
import gc
import inspect
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any

from baselines_compat.checkpoints.objects import classes
from baselines_compat.support import digests

# Where things that name no module are defined, such as ufuncs.
_USUAL_HOMES = ("builtins", "numpy", "os", "scipy.special", "torch")
_found: dict[str, types.CodeType] = {}


def address_of(obj: Any) -> list[str] | None:
    """The module and the dotted name that lead to an object. For some, a class's name takes the module's place."""
    if isinstance(obj, types.ModuleType):
        real = ([name, ""] for name, module in list(sys.modules.items()) if module is obj)
        return next(real, None if type(obj) is types.ModuleType else [classes.name_of(type(obj)), obj.__name__])
    names = [getattr(obj, "__qualname__", None), getattr(obj, "__name__", None), str(obj).rpartition(".")[2]]
    for module in (classes.module_of(getattr(obj, "__objclass__", obj)), *_USUAL_HOMES):
        for name in filter(None, names):
            if _look_up(sys.modules.get(str(module)), name) is obj:
                return [str(module), name]
    return [classes.name_of(obj), ""] if isinstance(obj, type) and "<locals>" not in obj.__qualname__ else None


def at_address(module: str, name: str) -> Any:
    """Raises KeyError if the script has not defined it yet."""
    if ":" not in module:
        found = _look_up(classes.loaded_module(module), name)
    else:
        found = _view(module, name) if name else classes.Loaded().find(module)
    if found is None:
        raise KeyError(f"{module}.{name}")
    return found


def _view(class_name: str, name: str) -> types.ModuleType | None:
    """An old script sees some modules through objects that are not in `sys.modules`."""
    kin = [cls for cls in types.ModuleType.__subclasses__() if classes.name_of(cls) == class_name]
    return next((view for view in gc.get_referrers(*kin) if type(view) in kin and view.__name__ == name), None)


def _look_up(owner: Any, dotted: str) -> Any:
    """This runs no property, and no module's `__getattr__`, which may import."""
    for name in filter(None, dotted.split(".")):
        owner = inspect.getattr_static(owner, name, None)
        owner = owner.__func__ if type(owner) in (staticmethod, classmethod) else owner
    return owner


def module_with(global_variables: dict[str, Any]) -> str | None:
    """The name of the module that has these, which code from `exec` or from a pickle may lack."""
    name = global_variables.get("__name__", "")
    return name if getattr(sys.modules.get(name), "__dict__", None) is global_variables else None


def blocks(code: types.CodeType) -> Iterator[types.CodeType]:
    """A function's code, and that of the functions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from blocks(constant)


@functools.cache
def digest(code: types.CodeType) -> str:
    """Of what the code does, wherever it stands in its file."""
    arguments = (code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_varnames, code.co_freevars)
    content = (code.co_name, code.co_code, code.co_names, arguments, list(map(_describe, code.co_consts)))
    return digests.sha1(repr(content), 16)


def _describe(constant: Any) -> Any:
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return digest(constant) if isinstance(constant, types.CodeType) else repr(constant)


def find(module: str, wanted: str) -> types.CodeType:
    """Look in a module's functions and in its code that is running. Raises KeyError if it has been edited."""
    if wanted not in _found:
        names = vars(classes.loaded_module(module))
        codes = {user.__code__ for user in gc.get_referrers(names) if type(user) is types.FunctionType}
        codes |= {frame.f_code for frame, _ in traceback.walk_stack(None) if frame.f_globals is names}
        _found.update({digest(block): block for code in codes for block in blocks(code)})
    return _found[wanted]
