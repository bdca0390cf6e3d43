"""Stands in for the module `pickle`. Each step that could call something is left to a `Maker`."""

import io
import pickle
import sys
from collections.abc import Callable
from typing import IO, Any

from baselines_compat.legacy.era.loading.maker import Maker
from baselines_compat.legacy.era.loading.names import Uncallable
from baselines_compat.legacy.era.loading.refusal import Refused
from baselines_compat.legacy.era.today import today


def _before_mark(unpickler: Any) -> Any:
    return unpickler.metastack[-1][-1]


def _checked(step: str, container_of: Callable[[Any], Any], *methods: str) -> Callable[[Any], None]:
    """pickle's own `step`, which adds items to a container through `methods`."""

    def take(unpickler: Any) -> None:
        unpickler._maker.check_container(container_of(unpickler), *methods)
        getattr(unpickler, step)()

    return take


class Unpickler(pickle._Unpickler):
    """The unpickler in Python, since the steps of the one in C cannot be replaced."""

    stack: list[Any]
    memo: dict[int, Any]

    def load(self) -> Any:
        self._maker = Maker(_load_from_bytes=_load_storage)
        loaded = super().load()
        self.memo.clear()
        self._maker.finish()
        return loaded

    def find_class(self, module: str, name: str) -> Any:
        return self._maker.find(module, name)

    def _reduce(self) -> None:
        args = self.stack.pop()
        self.stack[-1] = self._maker.call(self.stack[-1], args)

    def _newobj(self) -> None:
        args = self.stack.pop()
        self.stack[-1] = self._maker.new(self.stack[-1], args)

    def _newobj_ex(self) -> None:
        raise Refused("passes keywords to a class's __new__")

    def _instantiate(self, named: Any, args: list[Any]) -> None:
        """For Python 2's old-style classes."""
        self.stack.append(self._maker.call(named, args) if args else self._maker.new(named, ()))

    def _build(self) -> None:
        state, made = self.stack.pop(), self.stack[-1]
        self.stack[-1] = self._maker.set_state(made, state)
        if self.stack[-1] is not made:
            key = next((key for key in reversed(self.memo) if self.memo[key] is made), -1)
            self.memo[key] = self.stack[-1]

    def _binpersid(self) -> None:
        """torch's old format wraps a module's class with its source, and warns if that has changed."""
        saved = self.stack.pop()
        wrapped = [part for part in saved if isinstance(part, Uncallable)] if isinstance(saved, tuple) else []
        if wrapped:
            saved = tuple(part.cls if part is wrapped[0] else part for part in saved)
        loaded = self.persistent_load(saved)
        self.stack.append(wrapped[0] if wrapped else loaded)

    dispatch = dict(pickle._Unpickler.dispatch) | {
        pickle.REDUCE[0]: _reduce,
        pickle.NEWOBJ[0]: _newobj,
        pickle.NEWOBJ_EX[0]: _newobj_ex,
        pickle.BUILD[0]: _build,
        pickle.BINPERSID[0]: _binpersid,
        pickle.APPEND[0]: _checked("load_append", lambda self: self.stack[-2], "append"),
        pickle.SETITEM[0]: _checked("load_setitem", lambda self: self.stack[-3], "__setitem__"),
        pickle.APPENDS[0]: _checked("load_appends", _before_mark, "extend"),
        pickle.SETITEMS[0]: _checked("load_setitems", _before_mark, "__setitem__"),
        pickle.ADDITEMS[0]: _checked("load_additems", _before_mark, "add", "update"),
    }


def load(file: IO[bytes], **options: Any) -> Any:
    return Unpickler(file, **options).load()


def refuse_torchscript(file: IO[bytes]) -> None:
    """By torch's own test, since `torch.load` hands such a file to `torch.jit.load`."""
    serialization, start = today("torch").serialization, file.tell()
    if serialization._is_zipfile(file):
        with serialization._open_zipfile_reader(file) as archive:
            if serialization._is_torchscript_zip(archive):
                raise Refused("is a TorchScript program")
        file.seek(start)


def _load_storage(data: bytes) -> Any:
    """In a plain pickle, a tensor's memory is a file of torch's."""
    refuse_torchscript(file := io.BytesIO(data))
    return today("torch").load(file, pickle_module=sys.modules[__name__], weights_only=False)
