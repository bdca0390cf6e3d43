"""Libraries' objects of which only a part is state."""

import functools
import os
import sys
from typing import Any

from baselines_compat.checkpoints.objects import classes, loaded_code
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Tool(Kind):
    """It holds no state, but the script cannot go on without it. A new one is lost, unless a module has it."""

    def read(self, obj: Any) -> Fields:
        return {}

    def blueprint(self, obj: Any) -> list | None:
        homes = sys.modules.keys() & {classes.module_of(type(obj)), "sys", "pandas"}
        found = ([home, name] for home in homes for name, one in vars(sys.modules[home]).items() if one is obj)
        return min(found, default=None)

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return loaded_code.at_address(*blueprint)


class Writer(Kind):
    """TensorBoard's. A new one is opened again on its folder."""

    def read(self, obj: Any) -> Fields:
        return {}

    def blueprint(self, obj: Any) -> list:
        return [os.fspath(vars(obj).get("log_dir") or obj.logdir), obj.all_writers is None]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        folder, is_closed = blueprint
        stock = {base.__name__: base for base in cls.__mro__}["SummaryWriter"]
        stock.__init__(made := object.__new__(cls), folder)
        if is_closed:
            made.close()
        return made


class Progress(Kind):
    """A tqdm bar. A loop may ask it how far it has come."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {name: vars(obj)[name] for name in ("iterable", "n", "total") if name in vars(obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        setattr(obj, name, value)
        if name == "n":
            obj.initial = obj.last_print_n = value  # Its rate counts from here.

    def blueprint(self, obj: Any) -> list:
        return [getattr(obj, "desc", None), obj.disable]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        made = cls.__new__(cls)
        sys.modules["tqdm"].tqdm.__init__(made, desc=blueprint[0], disable=blueprint[1])
        return made


class Scripted(Kind):
    """A TorchScript module keeps its parameters and attributes in C++."""

    reason = "which is compiled on the way"

    def read(self, obj: Any) -> Fields:
        torch = sys.modules["torch"]
        found = torch._C._jit_debug_module_iterators(obj._c)["named_attributes_r"]
        return {name: value for name, value in found if not isinstance(value, torch._C.ScriptModule)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        *path, last = name.split(".")
        functools.reduce(lambda module, part: module.getattr(part), path, obj._c).setattr(last, value)


class Distribution(Kind):
    """One of scipy's. All but its stream follows from its name, and its own pickle protocol would run a text."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {"_random_state": obj._random_state}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj._random_state = value

    def blueprint(self, obj: Any) -> list | None:
        name = obj.name
        return [name] if type(vars(sys.modules["scipy.stats"]).get(name)) is type(obj) else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        stock = vars(classes.loaded_module("scipy.stats"))[blueprint[0]]
        return type(stock)(**stock._updated_ctor_param())
