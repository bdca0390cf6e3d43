"""Functions, classes and modules. A script keeps state in them, and an edit shows in them."""

import dis
import functools
import sys
import types
from typing import Any

from baselines_compat.checkpoints.objects import loaded_code
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.support import frames

_DEFAULTS = ("__defaults__", "__kwdefaults__")


class Named(Kind):
    """What a module defines, and a new object refers to. It is found again among the modules that are loaded."""

    reason = "which is defined on the way"

    def read(self, obj: Any) -> Fields:
        return {}

    def blueprint(self, obj: Any) -> list | None:
        return loaded_code.address_of(obj)

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return loaded_code.at_address(*blueprint)


class Namespace(Named):
    """A class or a module."""

    def read(self, obj: Any) -> Fields:
        fields: Fields = {"__bases__": obj.__bases__} if isinstance(obj, type) else {}
        for name, value in vars(obj).items():
            if isinstance(value, classmethod | staticmethod | property):
                fields[name] = value.fget if isinstance(value, property) else value.__func__
            elif isinstance(value, types.FunctionType) or not name.startswith(("__", "_abc_")):
                fields[name] = value
        return fields

    def write(self, obj: Any, name: str, value: Any) -> None:
        old = vars(obj).get(name)
        if isinstance(value, types.FunctionType) and isinstance(old, classmethod | staticmethod | property):
            value = old.getter(value) if isinstance(old, property) else type(old)(value)
        if name != "__bases__" and (value is not old or value is None):
            setattr(obj, name, value)

    def delete(self, obj: Any, name: str) -> None:
        if name in vars(obj):
            delattr(obj, name)


class Function(Kind):
    """A new function is made from code that the process has loaded, and shares the variables that it closes over."""

    compared = False
    made_from = "__closure__"
    reason = "which is compiled on the way"

    def read(self, obj: Any) -> Fields:
        return {"__closure__": obj.__closure__} if obj.__closure__ else {}

    def blueprint(self, obj: Any) -> list | None:
        if not (module := loaded_code.module_with(obj.__globals__)):
            return loaded_code.address_of(obj)  # As for the methods that `namedtuple` and `attrs` write.
        return [module, loaded_code.digest(obj.__code__), obj.__module__, obj.__name__, obj.__qualname__]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        if len(blueprint) < 5:
            return loaded_code.at_address(*blueprint[:2])
        home, digest, module, name, qualname, *cells = blueprint
        function = types.FunctionType(loaded_code.find(home, digest), vars(sys.modules[home]), name, None, *cells)
        function.__module__, function.__qualname__ = module, qualname
        return function


class Cell(Kind):
    """A variable that functions share, perhaps with a call that is still running. `Closure` has its value."""

    def read(self, obj: Any) -> Fields:
        return {}

    def blueprint(self, obj: Any) -> list:
        return list(frames.owner_of(obj) or ())

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return frames.cell_of(*blueprint) if blueprint else types.CellType()


class Globals(Kind):
    """The global variables that a function or a generator names."""

    def read(self, obj: Any) -> Fields:
        code, variables = _scope(obj)
        return {name: variables[name] for name in _global_names(code) if name in variables}

    def write(self, obj: Any, name: str, value: Any) -> None:
        _scope(obj)[1][name] = value

    def delete(self, obj: Any, name: str) -> None:
        _scope(obj)[1].pop(name, None)


class Closure(Kind):
    def read(self, obj: Any) -> Fields:
        cells = zip(obj.__code__.co_freevars, obj.__closure__ or (), strict=True)
        filled = {name: cell.cell_contents for name, cell in cells if cell != types.CellType()}
        return filled | {name: getattr(obj, name) for name in _DEFAULTS}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name in _DEFAULTS:
            setattr(obj, name, value)
        else:
            obj.__closure__[obj.__code__.co_freevars.index(name)].cell_contents = value


class Code(Kind):
    """A function's code never changes, but it shows an edit: in the numbers that it holds, or in its steps."""

    def read(self, obj: Any) -> Fields:
        blocks = list(loaded_code.blocks(obj.__code__))
        numbers = tuple(value for block in blocks for value in block.co_consts if type(value) in (int, float))
        steps, small = zip(*map(_split_off_small_ints, blocks), strict=True)
        return {"steps": steps, "numbers": sum(small, numbers)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        """A new function has been made with its code."""


def _scope(obj: Any) -> tuple[types.CodeType, dict[str, Any]]:
    is_function = isinstance(obj, types.FunctionType)
    return (obj.__code__, obj.__globals__) if is_function else (obj.gi_code, obj.gi_frame.f_globals)


@functools.cache
def _global_names(code: types.CodeType) -> frozenset[str]:
    steps = (step for block in loaded_code.blocks(code) for step in dis.get_instructions(block))
    names = {step.argval for step in steps if step.opname.endswith("_GLOBAL")}
    return frozenset(name for name in names if not name.startswith("__loop_"))  # Those are the runner's hooks.


@functools.cache
def _split_off_small_ints(code: types.CodeType) -> tuple[tuple, tuple[int, ...]]:
    """A block's steps, and the numbers up to 255, which Python keeps among those from 3.14 on."""
    steps, load = bytearray(code.co_code), dis.opmap.get("LOAD_SMALL_INT")
    places = [at + 1 for at in range(0, len(steps), 2) if steps[at] == load]
    for at in places:
        steps[at] = 0
    return (bytes(steps), code.co_names), tuple(code.co_code[at] for at in places)
