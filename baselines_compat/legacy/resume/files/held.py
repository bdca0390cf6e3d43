"""The files that the script holds open in this process."""

import contextlib
import fcntl
import functools
import gc
import glob
import gzip
import io
import logging
import os
import stat
import sys
import weakref
import zlib
from typing import Any, NamedTuple

from baselines_compat.legacy.resume.files.events import watch
from baselines_compat.legacy.resume.files.journal import ANYTHING
from baselines_compat.legacy.resume.files.watcher import Change, is_chart
from baselines_compat.logs.log_file import LogFile
from baselines_compat.support import audit

# Each may lie over those that follow it.
_LAYERS = (io.TextIOWrapper, gzip.GzipFile, io.BufferedWriter, io.BufferedRandom, io.FileIO)
_CHART_WRITERS = (
    ("tensorboard.summary.writer.event_file_writer", "EventFileWriter"),
    ("tensorboardX.event_file_writer", "EventFileWriter"),
    ("tensorflow.python.summary.writer.event_file_writer", "EventFileWriter"),
)
_GZIP_FIELDS = ("crc", "size", "offset")


class Holding(NamedTuple):
    """How one file is open."""

    path: str
    appends: bool  # Whether it only grows, and others may append too.
    place: int | None = None  # None at its end.
    gzip_sums: list[int] | None = None


def instances(*classes: type) -> list[Any]:
    """Looks at every object, which takes a while."""
    objects = gc.get_objects()
    wanted = {cls for cls in set(map(type, objects)) if issubclass(cls, classes)}
    return [obj for obj in objects if type(obj) in wanted] if wanted else []


def _descriptors() -> dict[int, str]:
    """Those that write to files that may be the script's."""
    found = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            writes = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
            if writes and (path := watch().scope.file(descriptor)):
                found[descriptor] = path
    return found


def held_by_others() -> set[str]:
    """The files that the user's other processes on this machine have open for writing.

    A lock would reach further, but would block a script that locks its own file.
    """
    paths = set()
    for link in glob.glob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if not link.startswith(f"/proc/{os.getpid()}/") and os.lstat(link).st_mode & stat.S_IWUSR:
                paths.add(os.readlink(link))
    return paths


def _descriptor_of(file: Any) -> int | None:
    with contextlib.suppress(OSError, ValueError, AttributeError):
        return None if file.closed else file.fileno()
    return None


def _appends(descriptor: int) -> bool:
    return bool(fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND)


def _flush(file: Any) -> None:
    if isinstance(file, gzip.GzipFile):
        file.flush(zlib.Z_FULL_FLUSH)  # What follows then needs nothing that the compressor remembers.
    elif isinstance(file, LogFile):
        file.settle()
    else:
        file.flush()


class _OpenFiles:
    def __init__(self) -> None:
        self._searched: set[Any] = set()
        self._layers: list[weakref.ref] = []
        self._chart_writers: list[weakref.ref] = []

    def _search(self, descriptors: dict[int, str]) -> None:
        """Only if a file has been opened since the last time."""
        watcher = watch()
        signs = {(*pair, watcher.serial_of(pair[0])) for pair in descriptors.items()} | watcher.charts
        if signs <= self._searched:
            return
        self._searched = signs
        writers = tuple(filter(None, (getattr(sys.modules.get(module), name, None) for module, name in _CHART_WRITERS)))
        found = instances(*_LAYERS, *writers)
        self._layers = [weakref.ref(file) for layer in _LAYERS for file in found if isinstance(file, layer)]
        self._chart_writers = [weakref.ref(writer) for writer in found if isinstance(writer, writers)]

    def all(self) -> dict[int, tuple[str, list[Any]]]:
        """Each descriptor's path and objects, outermost first."""
        descriptors = _descriptors()
        self._search(descriptors)
        found: dict[int, tuple[str, list[Any]]] = {descriptor: (path, []) for descriptor, path in descriptors.items()}
        for file in (reference() for reference in self._layers):
            if (descriptor := _descriptor_of(file)) in found:
                found[descriptor][1].append(file)
        return found

    def flush(self) -> None:
        opened = self.all()
        for writer in filter(None, (reference() for reference in self._chart_writers)):
            with contextlib.suppress(Exception):  # It has been closed.
                writer.flush()
        for _, layers in opened.values():
            for file in layers:
                _flush(file)


_open_files = _OpenFiles()


def _holding(descriptor: int, path: str, layers: list[Any]) -> Holding:
    if zipped := [file for file in layers if isinstance(file, gzip.GzipFile)]:
        return Holding(path, _appends(descriptor), None, [getattr(zipped[0], name) for name in _GZIP_FIELDS])
    if _appends(descriptor) or is_chart(path):
        return Holding(path, appends=not any(isinstance(file, LogFile) and file.has_copy for file in layers))
    place = os.lseek(descriptor, 0, os.SEEK_CUR)
    with contextlib.suppress(OSError):
        place = layers[0].tell() if layers else place
    return Holding(path, False, None if place == os.fstat(descriptor).st_size else place)


def adopt() -> None:
    """Follow the files that were opened before anything was watched."""
    watcher = watch()
    with audit.unseen():
        for path, layers in _open_files.all().values():
            if layers and watcher.before(Change.APPEND, path):
                watcher.follow(layers[0], path)


def pause() -> list[Holding]:
    """Empty every buffer, and end this process's journal."""
    _open_files.flush()
    watcher, opened = watch(), _open_files.all()
    own = watcher.journal.paths.keys() | watcher.known.keys()
    holdings = {fd: _holding(fd, path, layers) for fd, (path, layers) in opened.items() if path in own}
    unseen = [holding.path for fd, holding in holdings.items() if not (_appends(fd) or watcher.has_seen_all(fd))]
    watcher.begin_journal()
    for path in [
        *unseen,
        *watcher.with_children,
        *(holding.path for holding in holdings.values() if is_chart(holding.path)),
    ]:
        watcher.journal.claim(path, ANYTHING)
    return [*holdings.values(), *(Holding(path, False) for path in watcher.with_children)]


def end_children() -> bool:
    """No jump can take a child process along, and it would write over the restored file. Returns if there were any."""
    ends = [end for reference in watch().with_children.values() if (end := reference())]
    for end in ends:
        end()
    return bool(ends)


def go_on(paths: set[str], saved: list[Holding]) -> None:
    """These files have been restored, and were open in this way."""
    watcher = watch()
    watcher.left.clear()
    saved = list(saved)
    _open_delayed_logs({holding.path for holding in saved})
    for descriptor, (path, layers) in _open_files.all().items():
        for log in (file for file in layers if isinstance(file, LogFile)):
            log.take_up(is_restored=path in paths)
        if path not in paths:
            continue
        holding = next((holding for holding in saved if holding.path == path), None)
        if holding is not None:
            saved.remove(holding)
        _go_to(descriptor, layers, holding or Holding(path, False))
        if follower := watcher.followers.get(descriptor):
            follower.go_on()


def _open_delayed_logs(held: set[str]) -> None:
    """A logging handler that waits for its first record would then empty its file."""
    for handler in [reference() for reference in vars(logging)["_handlerList"]]:
        is_waiting = isinstance(handler, logging.FileHandler) and handler.stream is None and "w" in handler.mode
        if is_waiting and os.path.realpath(handler.baseFilename) in held:
            handler.setStream(open(handler.baseFilename, "a", encoding=handler.encoding, errors=handler.errors))  # noqa: SIM115


def _go_to(descriptor: int, layers: list[Any], holding: Holding) -> None:
    for at, file in enumerate(layers):
        if isinstance(file, gzip.GzipFile):
            vars(file).update(zip(_GZIP_FIELDS, holding.gzip_sums or (), strict=False))
            return _go_to(descriptor, layers[at + 1 :], holding)
    seek = layers[0].seek if layers else functools.partial(os.lseek, descriptor)
    seek(0, os.SEEK_END)  # That also drops what was read ahead.
    if holding.place is not None:
        seek(holding.place, os.SEEK_SET)
