"""Pickles for workers, which carry closures and the script's own classes."""

import io
import marshal
import types
from dataclasses import dataclass, field
from typing import Any

import cloudpickle


@dataclass
class Contents:
    """The code that pickles hold, and the modules that they name."""

    codes: list[types.CodeType] = field(default_factory=list)
    modules: set[str] = field(default_factory=set)

    def note(self, obj: Any) -> None:
        if isinstance(obj, types.CodeType):
            self.codes.append(obj)
        elif isinstance(obj, type | types.FunctionType):
            self.modules.add(obj.__module__)
        elif isinstance(obj, types.ModuleType):
            self.modules.add(obj.__name__)


class _Pickler(cloudpickle.Pickler):
    contents: Contents | None = None

    def reducer_override(self, obj: Any) -> Any:
        if self.contents:
            self.contents.note(obj)
        # cloudpickle may blank a function's file name, and a worker's traceback needs it to show the script's lines.
        if type(obj) is types.CodeType:
            return marshal.loads, (marshal.dumps(obj),)
        return super().reducer_override(obj)


def dumps(value: Any, contents: Contents | None = None) -> bytes:
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.contents = contents
    pickler.dump(value)
    return file.getvalue()
