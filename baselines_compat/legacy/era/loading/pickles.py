"""Stands in for the module `pickle`. Each step that could call something is left to a `Maker`."""

import io
import pickle
import sys
from typing import IO, Any

from baselines_compat.legacy.era.loading.maker import Maker
from baselines_compat.legacy.era.loading.names import Uncallable
from baselines_compat.legacy.era.loading.refusal import Refused
from baselines_compat.legacy.era.today import today


class Unpickler(pickle._Unpickler):
    """The unpickler in Python, since the steps of the one in C cannot be replaced."""

    stack: list[Any]
    metastack: list[list[Any]]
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

    def _append(self: Any) -> None:
        self._maker.check_container(self.stack[-2], "append")
        self.load_append()

    def _appends(self: Any) -> None:
        self._maker.check_container(self.metastack[-1][-1], "extend")
        self.load_appends()

    def _setitem(self: Any) -> None:
        self._maker.check_container(self.stack[-3], "__setitem__")
        self.load_setitem()

    def _setitems(self: Any) -> None:
        self._maker.check_container(self.metastack[-1][-1], "__setitem__")
        self.load_setitems()

    def _additems(self: Any) -> None:
        self._maker.check_container(self.metastack[-1][-1], "add", "update")
        self.load_additems()

    dispatch = dict(pickle._Unpickler.dispatch) | {
        pickle.REDUCE[0]: _reduce,
        pickle.NEWOBJ[0]: _newobj,
        pickle.NEWOBJ_EX[0]: _newobj_ex,
        pickle.BUILD[0]: _build,
        pickle.BINPERSID[0]: _binpersid,
        pickle.APPEND[0]: _append,
        pickle.APPENDS[0]: _appends,
        pickle.SETITEM[0]: _setitem,
        pickle.SETITEMS[0]: _setitems,
        pickle.ADDITEMS[0]: _additems,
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
