"""The kinds of state that an object can hold. Each is read as named fields, and written back field by field."""

import collections
import copy
import dis
import functools
import hashlib
import json
import os
import pickle
import random
import sys
import types
from typing import Any

import numpy as np

from baselines_compat.objects.values import dtype_from, dtype_name

Fields = dict[str, Any]
LARGEST_FILE_BYTES = 2**28
CONTAINERS = (list, set, bytearray, collections.deque)
_BUILTINS = (*CONTAINERS, dict, collections.OrderedDict, collections.defaultdict, types.SimpleNamespace, object)


class Kind:
    """An object may be of several kinds, as a subclass of `list` with attributes is."""

    # Whether a field that differs from one start of the script to the next is worth telling the user.
    compared = True

    def read(self, obj: Any) -> Fields:
        raise NotImplementedError

    def write(self, obj: Any, name: str, value: Any) -> None:
        raise NotImplementedError

    def delete(self, obj: Any, name: str) -> None:
        """The object has lost this field."""

    def blueprint(self, obj: Any) -> list | None:
        """The arguments of `create`, as JSON. None where only the script can make such an object."""
        return None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        """An empty object, made without running its class's code."""
        raise NotImplementedError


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


class Namespace(Kind):
    """One of the script's classes or modules."""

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


class Partial(Kind):
    """Its parts cannot be replaced, but they may change within."""

    def read(self, obj: Any) -> Fields:
        return {"func": obj.func, "args": obj.args, "keywords": obj.keywords}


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
        return {"": (tuple(obj), tuple(obj.values()))} | factory

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "default_factory":
            obj.default_factory = value
            return
        builtin = _first_builtin(type(obj))
        builtin.clear(obj)
        for key, entry in zip(*value, strict=True):
            builtin.__setitem__(obj, key, entry)


class Array(Kind):
    def read(self, obj: Any) -> Fields:
        return {"": tuple(obj.flat) if obj.dtype == object else obj.tobytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        flat = np.fromiter(value, object, len(value)) if obj.dtype == object else np.frombuffer(value, obj.dtype)
        obj[...] = flat.reshape(obj.shape)

    def blueprint(self, obj: Any) -> list:
        # The order of a sum, and so its rounding, follows the layout.
        return [obj.shape, dtype_name(obj.dtype), "F" if np.isfortran(obj) else "C"]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, order = blueprint
        return np.empty(shape, dtype_from(dtype), order)


class Tensor(Kind):
    def read(self, obj: Any) -> Fields:
        return {"": obj.detach().cpu().numpy().tobytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        array = np.frombuffer(value, obj.detach().cpu().numpy().dtype).reshape(obj.shape)
        obj.data.copy_(sys.modules["torch"].tensor(array))

    def blueprint(self, obj: Any) -> list:
        return [list(obj.shape), dtype_name(obj.detach().cpu().numpy().dtype), str(obj.device), obj.requires_grad]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, device, requires_grad = blueprint
        zeros = np.zeros(shape, dtype_from(dtype))
        return sys.modules["torch"].tensor(zeros, device=device, requires_grad=requires_grad)


class Stream(Kind):
    """A random stream of Python's, numpy's or torch's."""

    compared = False

    def read(self, obj: Any) -> Fields:
        state: Any
        if isinstance(obj, np.random.Generator):
            state = obj.bit_generator.state
        elif isinstance(obj, np.random.RandomState):
            state = obj.get_state(legacy=False)
        else:
            state = obj.getstate() if isinstance(obj, random.Random) else obj.get_state()
        return {"": json.dumps(state, default=lambda array: array.tolist())}

    def write(self, obj: Any, name: str, value: Any) -> None:
        state = json.loads(value)
        if isinstance(obj, np.random.Generator):
            obj.bit_generator.state = state
        elif isinstance(obj, random.Random):
            obj.setstate((state[0], tuple(state[1]), state[2]))
        else:
            obj.set_state(state if isinstance(obj, np.random.RandomState) else obj.get_state().new_tensor(state))

    def blueprint(self, obj: Any) -> list | None:
        if isinstance(obj, np.random.Generator | np.random.RandomState):
            return [type(obj._bit_generator).__name__]  # type: ignore[union-attr]
        return [] if isinstance(obj, random.Random) else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        engines = {engine.__name__: engine for engine in np.random.BitGenerator.__subclasses__()}
        return cls(*(engines[name]() for name in blueprint))  # type: ignore[abstract]


class Log(Kind):
    """A file that is open for writing. A script that runs again has emptied it, so its whole content is saved."""

    compared = False

    def read(self, obj: Any) -> Fields:
        if not obj.closed:
            obj.flush()
        if os.path.getsize(obj.name) > LARGEST_FILE_BYTES:
            raise ValueError(f"it is larger than {LARGEST_FILE_BYTES // 2**20} MiB")
        with open(obj.name, "rb") as file:
            return {"": file.read()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if not obj.closed:
            obj.flush()
        with open(obj.name, "r+b") as file:
            file.write(value)
            file.truncate()
        if not obj.closed:
            obj.seek(0, os.SEEK_END)


class Simulation(Kind):
    """One of MuJoCo's structs. Envs read positions that the last step derived, so the state alone is not enough."""

    compared = False

    def read(self, obj: Any) -> Fields:
        # A plugin's entries are addresses, and the other three are large and fixed.
        names = [name for name in dir(obj) if not name.startswith(("_", "plugin", "mesh_", "tex_", "bvh_"))]
        members = {name: getattr(obj, name) for name in names}
        arrays = {name: member.tobytes() for name, member in members.items() if isinstance(member, np.ndarray)}
        return arrays | {name: members[name] for name in ("time", "timestep", "opt") if name in members}

    def write(self, obj: Any, name: str, value: Any) -> None:
        member = getattr(obj, name)
        if isinstance(value, float):
            setattr(obj, name, value)
        # Arrays whose size follows the contacts are filled anew in each step.
        elif isinstance(value, bytes) and len(value) == member.nbytes and member.flags.writeable:
            member[...] = np.frombuffer(value, member.dtype).reshape(member.shape)


class Table(Kind):
    """A library's data, such as a DataFrame. It cannot be restored, but it is seen to need that only if it changes."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {"": hashlib.sha1(pickle.dumps(obj), usedforsecurity=False).hexdigest()}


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


@functools.cache
def _global_names(code: types.CodeType) -> frozenset[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL")}
    return frozenset(own).union(*(_global_names(inner) for inner in code.co_consts if type(inner) is types.CodeType))
