"""Libraries that open their files in compiled code, where Python raises no audit event."""

import functools
import numbers
import os
import sys
import weakref
from collections.abc import Callable

from baselines_compat.support import audit


def _always(self: object, f: object = None, *args: object, **kwargs: object) -> list[object]:
    return [f]


def _of_hdf5(self: object, name: object = None, mode: object = "r", *args: object, **kwargs: object) -> list[object]:
    return [name] if mode == "w" else []


def _of_saver(
    self: object, sess: object, save_path: object, global_step: object = None, *args: object, **kwargs: object
) -> list[object]:
    if global_step is None:
        return [f"{save_path}.index"]
    step = global_step if isinstance(global_step, numbers.Integral) else sess.run(global_step)  # type: ignore[attr-defined]
    return [f"{save_path}-{step}.index"]


# A module, its class, the method that writes, and the files that a call with these arguments replaces.
_WRITERS: list[tuple[str, str, str, Callable[..., list[object]]]] = [
    ("torch.serialization", "_open_zipfile_writer_file", "__init__", _always),
    ("torch.jit._script", "ScriptModule", "save", _always),
    ("torch.jit._script", "RecursiveScriptModule", "save", _always),
    ("h5py._hl.files", "File", "__init__", _of_hdf5),
    ("tensorflow.python.training.saver", "Saver", "save", _of_saver),
]


def _announcing(method: Callable, files_of: Callable) -> Callable:
    @functools.wraps(method)
    def announced(self: object, *args: object, **kwargs: object) -> object:
        paths = [file for file in files_of(self, *args, **kwargs) if isinstance(file, str | os.PathLike)]
        for path in paths:
            audit.announce_write(path)
        result = method(self, *args, **kwargs)
        for path in map(os.path.abspath, paths):
            if method.__name__ == "__init__":  # The object is the open file.
                weakref.finalize(self, audit.announce_written, path)
            else:
                audit.announce_written(path)
        return result

    return announced


def _watch_loaded(*_: object) -> None:
    for writer in list(_WRITERS):
        module, name, method, files_of = writer
        if (cls := getattr(sys.modules.get(module), name, None)) and hasattr(cls, method):
            _WRITERS.remove(writer)
            setattr(cls, method, _announcing(getattr(cls, method), files_of))


@functools.cache
def watch() -> None:
    """From now on, these writers announce their files."""
    _watch_loaded()
    audit.listen(_watch_loaded, "exec")  # Each writer's library goes on to import other modules.
