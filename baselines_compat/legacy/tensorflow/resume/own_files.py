"""TensorFlow uses files from C, which raises no audit event. This announces them."""

import contextlib
import numbers
import os
import weakref
from collections.abc import Iterator
from typing import Any

from baselines_compat.legacy.tensorflow.api import Session, tf
from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.support import audit

_writers: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()  # Each with the process of its thread.


def flush() -> None:
    for writer, process in list(_writers.items()):
        if process == os.getpid():
            writer.flush()


@contextlib.contextmanager
def _writing(*paths: Any) -> Iterator[None]:
    for path in paths:
        audit.announce_write(os.fsdecode(path))
    yield
    for path in paths:
        audit.announce_written(os.fsdecode(path))


def _parts(prefix: Any) -> list[str]:
    """The files of one of TensorFlow's checkpoints."""
    is_path = isinstance(prefix, str | bytes | os.PathLike)
    return [os.fsdecode(prefix) + suffix for suffix in (".index", ".data-00000-of-00001") if is_path]


def watch() -> None:
    _watch_gfile()
    _watch_savers()
    _watch_writers()


def _watch_gfile() -> None:
    from tensorflow.python.lib.io import _pywrap_file_io as native

    @around(native, "WritableFile")
    def write(original: Any, path: Any, mode: bytes) -> Any:
        audit.announce_write(os.fsdecode(path))
        return original(path, mode)

    @around(native, "BufferedInputStream")
    def read(original: Any, path: Any, *rest: Any) -> Any:
        audit.announce_read(os.fsdecode(path))
        return original(path, *rest)

    @around(native, "DeleteFile")
    def delete(original: Any, path: Any) -> None:
        with _writing(path):
            original(path)

    @around(native, "RenameFile")
    def rename(original: Any, source: Any, target: Any, overwrite: bool) -> None:
        with _writing(source, target):
            original(source, target, overwrite)

    @around(native, "CopyFile")
    def copy(original: Any, source: Any, target: Any, overwrite: bool) -> None:
        audit.announce_read(os.fsdecode(source))
        with _writing(target):
            original(source, target, overwrite)


def _watch_savers() -> None:
    from tensorflow.python.checkpoint.checkpoint import TrackableSaver
    from tensorflow.python.training.py_checkpoint_reader import CheckpointReader
    from tensorflow.python.training.saver import Saver

    @around(Saver, "save")
    def save(
        original: Any, saver: Any, sess: Session, save_path: Any, global_step: Any = None, *rest: Any, **named: Any
    ) -> Any:
        prefix = os.fsdecode(save_path)
        if global_step is not None:
            if not isinstance(global_step, numbers.Integral):
                global_step = tf.train.global_step(sess, global_step)
            prefix += f"-{global_step:08d}" if saver._pad_step_number else f"-{global_step:d}"
        with _writing(*_parts(prefix)):
            return original(saver, sess, save_path, global_step, *rest, **named)

    @around(TrackableSaver, "save")
    def save_objects(original: Any, saver: Any, file_prefix: Any, checkpoint_number: Any = None, **named: Any) -> Any:
        prefix = file_prefix if checkpoint_number is None else f"{file_prefix}-{int(checkpoint_number)}"
        with _writing(*_parts(prefix)):
            return original(saver, file_prefix, checkpoint_number, **named)

    @around(Saver, "restore")
    def restore(original: Any, saver: Any, sess: Session, save_path: Any) -> None:
        for path in _parts(save_path):
            audit.announce_read(path)
        original(saver, sess, save_path)

    @around(CheckpointReader, "__init__")
    def read(original: Any, reader: Any, prefix: bytes) -> None:
        for path in _parts(prefix):
            audit.announce_read(path)
        original(reader, prefix)


def _watch_writers() -> None:
    from tensorflow.python.summary.writer.event_file_writer import EventFileWriter

    @around(EventFileWriter, "__init__")
    def open_events(original: Any, writer: Any, *args: Any, **kwargs: Any) -> None:
        original(writer, *args, **kwargs)
        audit.announce_write(os.fsdecode(writer._ev_writer.FileName()))  # C chooses the name.
        _writers[writer] = os.getpid()
