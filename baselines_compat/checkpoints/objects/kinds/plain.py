"""Instances and containers."""

import collections
import copy
import types
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.support import state

CONTAINERS = (list, set, bytearray, collections.deque)
_BUILTINS = (*CONTAINERS, dict, collections.OrderedDict, collections.defaultdict, types.SimpleNamespace, object)
_OVERRIDDEN = "inherited state_dict()"  # Ours, where a subclass has its own.


class Attributes(Kind):
    """A class of ours says which of its own attributes are state."""

    def read(self, obj: Any) -> Fields:
        return state.state_dict(obj)

    def write(self, obj: Any, name: str, value: Any) -> None:
        state.load_state_dict(obj, {name: value})

    def delete(self, obj: Any, name: str) -> None:
        vars(obj).pop(name, None)

    def blueprint(self, obj: Any) -> list | None:
        return [] if state.can_be_remade(obj) and not isinstance(obj, types.FunctionType) else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return _first_builtin(cls).__new__(cls)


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
        ours = state.layout(type(obj)).author
        if ours and type(obj).state_dict is ours.state_dict:
            return {"state_dict()": obj.state_dict()}
        # `load_state_dict` may empty a list before it reads the saved one, so the two must not be the same.
        fields = {"state_dict()": copy.deepcopy(obj.state_dict())}
        return fields | ({_OVERRIDDEN: ours.state_dict(obj)} if ours else {})

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == _OVERRIDDEN:
            state.layout(type(obj)).author.load_state_dict(obj, value)
        else:
            obj.load_state_dict(value)


def _first_builtin(cls: type) -> Any:
    return next(base for base in cls.__mro__ if base in _BUILTINS)
