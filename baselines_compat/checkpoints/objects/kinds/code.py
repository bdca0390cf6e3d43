"""Functions, classes and modules. A script keeps state in them, and an edit shows in them."""

import dis
import functools
import gc
import types
from collections.abc import Iterator
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Namespace(Kind):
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
        setattr(obj, name, value)


class Globals(Kind):
    """The global variables that a function names."""

    def read(self, obj: Any) -> Fields:
        return {name: obj.__globals__[name] for name in _global_names(obj.__code__) if name in obj.__globals__}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.__globals__[name] = value


class Closure(Kind):
    def read(self, obj: Any) -> Fields:
        cells = zip(obj.__code__.co_freevars, obj.__closure__ or (), strict=True)
        filled = {name: cell.cell_contents for name, cell in cells if cell != types.CellType()}
        return filled | {"__defaults__": obj.__defaults__}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "__defaults__":
            obj.__defaults__ = value
        else:
            obj.__closure__[obj.__code__.co_freevars.index(name)].cell_contents = value


class Code(Kind):
    """A function's code never changes, but it shows an edit: in the numbers that it holds, or in its steps."""

    def read(self, obj: Any) -> Fields:
        blocks = list(_blocks(obj.__code__))
        numbers = tuple(value for block in blocks for value in block.co_consts if type(value) in (int, float))
        steps, small = zip(*map(_split_off_small_ints, blocks), strict=True)
        return {"steps": steps, "numbers": sum(small, numbers)}


class Referents(Kind):
    """A library's go-between, such as a decorator or a CSV writer. What it leads to may change."""

    def read(self, obj: Any) -> Fields:
        if isinstance(obj, functools.partial):
            return {"": (obj.func, obj.args, obj.keywords)}
        if hasattr(obj, "__wrapped__") or hasattr(obj, "__self__"):
            return {"": getattr(obj, "__wrapped__", None) or obj.__self__}
        # A CSV writer shows its file in no other way.
        return {"": tuple(part for part in gc.get_referents(obj) if getattr(part, "__name__", "") == "write")}


@functools.cache
def _global_names(code: types.CodeType) -> frozenset[str]:
    steps = (step for block in _blocks(code) for step in dis.get_instructions(block))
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


def _blocks(code: types.CodeType) -> Iterator[types.CodeType]:
    """A function's code, and that of the functions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _blocks(constant)
