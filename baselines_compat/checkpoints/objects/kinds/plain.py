"""Instances and containers."""

import collections
import copy
import types
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind

CONTAINERS = (list, set, bytearray, collections.deque)
_BUILTINS = (*CONTAINERS, dict, collections.OrderedDict, collections.defaultdict, types.SimpleNamespace, object)


class Attributes(Kind):
    """A class of ours lists in `UNTRACKED` the attributes that are saved otherwise, or need no saving."""

    def read(self, obj: Any) -> Fields:
        untracked = _untracked(obj)
        return {name: value for name, value in vars(obj).items() if name not in untracked}

    def write(self, obj: Any, name: str, value: Any) -> None:
        vars(obj)[name] = value

    def delete(self, obj: Any, name: str) -> None:
        vars(obj).pop(name, None)

    def blueprint(self, obj: Any) -> list | None:
        return None if _untracked(obj) or isinstance(obj, types.FunctionType) else []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return _first_builtin(cls).__new__(cls)


class PublicAttributes(Attributes):
    def read(self, obj: Any) -> Fields:
        return {name: value for name, value in vars(obj).items() if not name.startswith("_")}

    def blueprint(self, obj: Any) -> None:
        return None


class Slots(Attributes):
    def read(self, obj: Any) -> Fields:
        members = [member for base in type(obj).__mro__ if "__slots__" in vars(base) for member in vars(base).values()]
        names = [member.__name__ for member in members if isinstance(member, types.MemberDescriptorType)]
        return {name: getattr(obj, name) for name in names if hasattr(obj, name)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        object.__setattr__(obj, name, value)

    def delete(self, obj: Any, name: str) -> None:
        object.__delattr__(obj, name)


class Items(Kind):
    """A list, a deque, a set or a bytearray."""

    def read(self, obj: Any) -> Fields:
        if isinstance(obj, bytearray):
            return {"": bytes(obj)}
        return {"": tuple(sorted(obj, key=repr) if isinstance(obj, set) else obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        builtin = _first_builtin(type(obj))
        builtin.clear(obj)
        (builtin.update if isinstance(obj, set) else builtin.extend)(obj, value)

    def blueprint(self, obj: Any) -> list:
        return [(), obj.maxlen] if isinstance(obj, collections.deque) else []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        builtin = _first_builtin(cls)
        made = builtin.__new__(cls)
        builtin.__init__(made, *blueprint)
        return made


class Entries(Items):
    """A dict, as its keys and its values."""

    def read(self, obj: Any) -> Fields:
        factory = {"default_factory": obj.default_factory} if isinstance(obj, collections.defaultdict) else {}
        builtin = _first_builtin(type(obj))  # A subclass may show more than it holds.
        return {"": (tuple(builtin.keys(obj)), tuple(builtin.values(obj)))} | factory

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "default_factory":
            obj.default_factory = value
            return
        builtin = _first_builtin(type(obj))
        builtin.clear(obj)
        for key, entry in zip(*value, strict=True):
            builtin.__setitem__(obj, key, entry)


class StateDict(Kind):
    """What an object gives of itself. It is written after all other kinds, and so has the last word."""

    compared = False

    def read(self, obj: Any) -> Fields:
        # `load_state_dict` may empty a list before it reads the saved one, so the two must not be the same.
        return {"state_dict()": copy.deepcopy(obj.state_dict())}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.load_state_dict(value)


def _untracked(obj: Any) -> frozenset[str]:
    return frozenset(name for base in type(obj).__mro__ for name in vars(base).get("UNTRACKED", ()))


def _first_builtin(cls: type) -> Any:
    return next(base for base in cls.__mro__ if base in _BUILTINS)
