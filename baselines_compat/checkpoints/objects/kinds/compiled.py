"""Objects whose state lies outside their attributes, because their class is written in C."""

import copyreg
import itertools
import logging
import queue
import re
import sys
import threading
import types
import warnings
from ast import literal_eval
from collections.abc import Iterator
from typing import Any

from baselines_compat.checkpoints.objects import classes
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind

_BLANK = vars(copyreg)["__newobj__"]
_MAKERS = {maker.__name__: maker for maker in (_BLANK, iter, reversed, vars(re)["_compile"], logging.getLogger)}


class Reduced(Kind):
    """By its own pickle protocol. One that has changed is made again, but an iterator only moves if it can."""

    compared = False
    made_from = ""
    written_last = True

    @staticmethod
    def parts(obj: Any) -> tuple[Any, tuple, Any]:
        """What makes the object, with which arguments, and the state that it is then given."""
        if type(obj) is itertools.count:  # From Python 3.14, nothing in `itertools` can be pickled.
            return type(obj), literal_eval(f"{repr(obj).removeprefix('count')[:-1]},)"), None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            reduce: Any = copyreg.dispatch_table.get(type(obj))
            reduced: list[Any] = [*(reduce(obj) if reduce else obj.__reduce_ex__(2)), None]
        maker, arguments, state, *items = reduced
        if any(items):
            raise TypeError("it has items")
        # Without that method, the state is the attributes, which are another kind's.
        return maker, arguments, state if hasattr(obj, "__setstate__") else None

    @classmethod
    def fits(cls, obj: Any) -> bool:
        return cls().blueprint(obj) is not None

    def read(self, obj: Any) -> Fields:
        maker, arguments, state = self.parts(obj)
        arguments = arguments[1:] if maker is _BLANK else arguments
        return {"": (arguments, None), "position": state} if isinstance(obj, Iterator) else {"": (arguments, state)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if value is not None:
            obj.__setstate__(value)

    def blueprint(self, obj: Any) -> list | None:
        maker = self.parts(obj)[0]
        return next(([name] for name, known in _makers(type(obj)).items() if known is maker), None)

    def create(self, cls: Any, *blueprint: Any) -> Any:
        name, (arguments, state) = blueprint
        maker = _makers(cls)[name]
        made = maker(cls, *arguments) if maker is _BLANK else maker(*arguments)
        self.write(made, "", state)
        return made


def _makers(cls: type) -> dict[str, Any]:
    """All that a checkpoint can have called. Unlike a pickle, it cannot name any other function."""
    if classes.is_plain(cls) or not classes.has_pickle_protocol(cls):
        return _MAKERS
    defined = vars(sys.modules.get(str(classes.module_of(cls)), types))
    helpers = (f"__pyx_unpickle_{cls.__name__}", "newObj")  # Cython's and sklearn's.
    return _MAKERS | {"": cls} | {name: defined[name] for name in helpers if name in defined}


class Buffer(Kind):
    """Memory that holds numbers, such as a `multiprocessing.Value`'s."""

    @staticmethod
    def fits(obj: Any) -> bool:
        """An address means nothing in another process."""
        return set(memoryview(obj).format).isdisjoint("&OPXZz") and memoryview(obj).c_contiguous

    def read(self, obj: Any) -> Fields:
        return {"": memoryview(obj).tobytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        memoryview(obj).cast("B")[:] = value


class Lock(Kind):
    """It holds no state, but a new queue needs one."""

    def read(self, obj: Any) -> Fields:
        return {}

    def blueprint(self, obj: Any) -> list:
        return []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return threading.RLock() if cls.__name__ == "RLock" else threading.Lock()


class SimpleQueue(Lock):
    def read(self, obj: Any) -> Fields:
        items = tuple(obj.get_nowait() for _ in range(obj.qsize()))
        self.write(obj, "", items)
        return {"": items}

    def write(self, obj: Any, name: str, value: Any) -> None:
        while not obj.empty():
            obj.get_nowait()
        for item in value:
            obj.put(item)

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return queue.SimpleQueue()
