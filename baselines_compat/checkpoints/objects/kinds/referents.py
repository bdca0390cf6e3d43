"""Go-betweens, which hold nothing but what they lead to."""

import csv
import functools
import gc
import types
import weakref
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind

_DIALECT = ("delimiter", "doublequote", "escapechar", "lineterminator", "quotechar", "quoting", "skipinitialspace")


class Referents(Kind):
    """A partial call, a compiled method, a weak reference, a view of a dict, or a CSV reader or writer."""

    made_from = ""

    def read(self, obj: Any) -> Fields:
        if isinstance(obj, functools.partial):
            return {"": (obj.func, obj.args, obj.keywords)}
        if isinstance(obj, weakref.ref):
            return {"": (weakref.ref.__call__(obj), obj.__callback__)}
        if hasattr(obj, "__self__"):
            return {"": obj.__self__}
        # The others show it in no other way.
        parts = (part for part in gc.get_referents(obj) if not isinstance(part, type | list))
        return {"": tuple(part for part in parts if part is not getattr(obj, "dialect", None))}

    def blueprint(self, obj: Any) -> list:
        if hasattr(obj, "dialect"):
            return [[getattr(obj.dialect, name) for name in _DIALECT]]
        return [obj.__name__ if hasattr(obj, "__self__") else None]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        detail, parts = blueprint
        if issubclass(cls, functools.partial):
            return functools.partial.__new__(cls, parts[0], *parts[1], **parts[2])
        if issubclass(cls, weakref.ref):
            return weakref.ref.__new__(cls, *parts) if parts[0] is not None else weakref.ref.__new__(cls, set())
        if cls is types.MappingProxyType:
            return cls(*parts)
        if cls.__module__ == "_csv":
            dialect = dict(zip(_DIALECT, detail, strict=True))
            is_reader = cls.__name__ == "reader"
            return csv.reader(*parts, **dialect) if is_reader else csv.writer(parts[0].__self__, **dialect)
        if detail is None:
            views = {"keys": parts[0].keys, "values": parts[0].values, "items": parts[0].items}
            return views[cls.__name__.rpartition("_")[2]]()
        return getattr(parts, detail)
