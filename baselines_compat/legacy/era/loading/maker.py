"""The steps by which a file makes objects. None calls a function or a constructor of the script's."""

import enum
import math
import types
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.legacy.era.loading import names
from baselines_compat.legacy.era.loading.names import Uncallable, title
from baselines_compat.legacy.era.loading.refusal import Refused

_BARE_MAKERS = tuple(base.__new__ for base in (object, tuple, list, dict, set, str, int, float))


class Maker:
    """For one file. `stand_ins` take the place of the functions of those names."""

    def __init__(self, **stand_ins: Callable[..., Any]) -> None:
        self._own = stand_ins | {"_reconstructor": self._reconstruct, "_rebuild_from_type_v2": self._rebuild_tensor}
        self._named: dict[int, Any] = {}
        self._uncallables: weakref.WeakSet[Uncallable] = weakref.WeakSet()

    def find(self, module: str, name: str) -> Any:
        found = self._own.get(name) or names.find(module, name)
        if isinstance(found, Uncallable):
            self._uncallables.add(found)
        else:
            self._named[id(found)] = found
        return found

    def call(self, function: Any, args: Sequence[Any]) -> Any:
        # An object that the file has made may be callable too, as a model is.
        for part in (function, *args):
            if callable(part) and id(part) not in self._named and not isinstance(part, Uncallable):
                raise Refused(f"calls an object of {title(type(part))}")
        if isinstance(function, Uncallable) and issubclass(function.cls, enum.Enum):
            members = [member for member in function.cls.__members__.values() if (member.value,) == tuple(args)]
            return members[0] if members else function()
        return function(*args)

    def new(self, named: Any, args: Sequence[Any]) -> Any:
        """An object on which no constructor has run."""
        if id(named) in self._named:
            return named.__new__(named, *args)
        cls = named.cls
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return tuple.__new__(cls, args)
        if cls.__new__ not in _BARE_MAKERS:
            raise Refused(f"calls {title(cls)}.__new__")
        return cls.__new__(cls, *args)

    def _reconstruct(self, named: Any, base: type, content: Any) -> Any:
        """Protocols 0 and 1 make objects through this function of `copyreg`."""
        if base is object:
            return self.new(named, ())
        made = self.new(named, content if base is tuple else ())
        if base in (list, dict):
            base.__init__(made, content)  # type: ignore[misc]
        elif base is not tuple:
            raise Refused(f"derives a class from {title(base)}")
        return made

    def _rebuild_tensor(self, function: Any, cls: Any, args: tuple, state: Any) -> Any:
        """torch's function for a tensor with attributes calls its first argument."""
        return names.find("torch._tensor", "_rebuild_from_type_v2")(self.call, cls, (function, args), state)

    def set_state(self, made: Any, state: Any) -> Any:
        """Returns `made`, or the object that takes its place."""
        if isinstance(made, np.dtype):
            return _checked_dtype(made, state)
        if id(made) in self._named or isinstance(made, Uncallable | enum.Enum | types.BuiltinFunctionType):
            raise Refused(f"alters {title(made)}")
        if isinstance(made, np.ndarray) and isinstance(state[-1], list) and len(state[-1]) != math.prod(state[-4]):
            raise Refused("has an array with too few or too many items")
        if hasattr(type(made), "__setstate__"):
            type(made).__setstate__(made, state)
            return made
        attributes, slots = state if isinstance(state, tuple) else (state, None)
        if attributes:
            vars(made).update(attributes)
        for name, value in (slots or {}).items():
            slot = getattr(type(made), name, None)
            if not isinstance(slot, types.MemberDescriptorType):
                raise Refused(f"sets {title(type(made))}.{name}")
            slot.__set__(made, value)
        return made

    def check_container(self, made: Any, *methods: str) -> None:
        """The file is about to add items through these methods, which must be Python's own."""
        for name in methods:
            method = getattr(type(made), name, None)
            is_builtin = isinstance(method, types.MethodDescriptorType | types.WrapperDescriptorType)
            if not is_builtin or name in getattr(made, "__dict__", ()):
                raise Refused(f"calls {title(type(made))}.{name}")

    def finish(self) -> None:
        """Call this once nothing but the result is left of the file. The script would call a class that it holds."""
        for kept in self._uncallables:
            raise Refused(f"holds the class {title(kept.cls)} as a value")


def _checked_dtype(dtype: np.dtype, state: tuple) -> np.dtype:
    """numpy trusts the flags in a state, which can pass raw bytes off as objects. So the type is described anew."""
    unchecked: Any = np.dtype(dtype, copy=True)
    unchecked.__setstate__(state)
    return np.dtype(unchecked.subdtype or np.lib.format.descr_to_dtype(np.lib.format.dtype_to_descr(unchecked)))
