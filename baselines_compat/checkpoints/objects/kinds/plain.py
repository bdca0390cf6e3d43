"""Instances and containers."""

import array
import collections
import copy
import functools
import threading
import types
from typing import Any

from baselines_compat.checkpoints.objects import classes
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.envs.state import CannotRestore
from baselines_compat.support import state
from baselines_compat.support.user_code import is_users_module, is_users_package, package_of

CONTAINERS = (list, set, bytearray, collections.deque, array.array)
_DICTS = (dict, collections.OrderedDict, collections.defaultdict)
_BUILTINS = (*CONTAINERS, *_DICTS, types.SimpleNamespace, threading.local, object)
_LARGEST_SORTED_SET = 1000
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
        # `object.__new__` refuses a class that is abstract or compiled.
        try:
            return _first_builtin(cls).__new__(cls)
        except TypeError:
            raise CannotRestore from None


class LibraryAttributes(Attributes):
    """These are no settings of the user's. An object that tidies up after itself may own a handle, so none is made."""

    compared = False

    def blueprint(self, obj: Any) -> list | None:
        return None if hasattr(type(obj), "__del__") else []


class SubclassAttributes(Attributes):
    """What the user's subclass adds to a library's class, such as `Thread`."""

    def read(self, obj: Any) -> Fields:
        inherited = _inherited(obj.__class__)
        return {name: value for name, value in vars(obj).items() if name not in inherited}

    def blueprint(self, obj: Any) -> None:
        return None


class Slots(Attributes):
    def read(self, obj: Any) -> Fields:
        return {name: getattr(obj, name) for name in classes.slots_of(type(obj)) if hasattr(obj, name)}

    def blueprint(self, obj: Any) -> list:
        return []

    def write(self, obj: Any, name: str, value: Any) -> None:
        object.__setattr__(obj, name, value)

    def delete(self, obj: Any, name: str) -> None:
        object.__delattr__(obj, name)


class Items(Kind):
    """A list, a deque, a set, a bytearray or an `array.array`."""

    def read(self, obj: Any) -> Fields:
        if isinstance(obj, bytearray | array.array):
            return {"": bytes(obj)}
        return {"": tuple(_in_steady_order(obj) if isinstance(obj, set) else _first_builtin(type(obj)).__iter__(obj))}

    def write(self, obj: Any, name: str, value: Any) -> None:
        builtin = _first_builtin(type(obj))
        if builtin is array.array:
            obj[:] = array.array(obj.typecode, value)
            return
        builtin.clear(obj)
        (builtin.update if isinstance(obj, set) else builtin.extend)(obj, value)

    def blueprint(self, obj: Any) -> list:
        if isinstance(obj, array.array):
            return [obj.typecode]
        return [(), obj.maxlen] if isinstance(obj, collections.deque) else []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        builtin = _first_builtin(cls)
        if builtin is array.array:
            return builtin.__new__(cls, *blueprint)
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
        # A loop may be running over a dict whose keys have stayed.
        if not (builtin.__len__(obj) and _are_same_names(value[0], builtin.keys(obj))):
            builtin.clear(obj)
        for key, entry in zip(*value, strict=True):
            builtin.__setitem__(obj, key, entry)

    def blueprint(self, obj: Any) -> list:
        """Many a class of settings has `self.__dict__ = self`."""
        return [True] if type(obj).__dictoffset__ and vars(obj) is obj else []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        made = super().create(cls)
        if blueprint:
            object.__setattr__(made, "__dict__", made)
        return made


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


class PickledState(StateDict):
    """What an object gives to `pickle`. It is no copy, so that what it shares with other objects stays shared."""

    def read(self, obj: Any) -> Fields:
        given = obj.__getstate__()
        return {"__getstate__()": dict(given) if given is vars(obj) else given}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.__setstate__(value)


@functools.cache
def _inherited(cls: Any) -> frozenset[str]:
    bases = [base for base in cls.__mro__ if not _is_users(classes.module_of(base))]
    return frozenset(name for base in bases for name in state.assigned_by(base))


def _is_users(module: str | None) -> bool:
    return is_users_module(module) or is_users_package(package_of(module))


def _in_steady_order(members: set) -> list:
    """Texts hash differently in each process, which must not look like another setting."""
    if len(members) <= _LARGEST_SORTED_SET:
        return sorted(set.__iter__(members), key=repr)
    return sorted(members) if set(map(type, members)) == {str} else list(members)


def _are_same_names(keys: Any, others: Any) -> bool:
    return {int, str}.issuperset(map(type, [*keys, *others])) and [*keys] == [*others]


def _first_builtin(cls: type) -> Any:
    return next(base for base in cls.__mro__ if base in _BUILTINS)
