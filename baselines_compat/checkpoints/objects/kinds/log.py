"""Files that are open for writing. Their content and their position are restored with the script's other files."""

import gzip
import io
import os
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.logs.log_file import LogFile, open_log
from baselines_compat.support import files


class Log(Kind):
    compared = False
    always_saved = True  # Monitors that share a path may take its files in another order at each start.

    @staticmethod
    def fits(file: Any) -> bool:
        layers = _layers(file)
        is_plain = all(type(layer).__module__ in ("_io", "gzip") or type(layer) is LogFile for layer in layers)
        is_named = isinstance(layers[-1], io.FileIO) and not isinstance(layers[-1].name, int)
        return is_plain and is_named and layers[-1].mode != "rb"

    def read(self, obj: Any) -> Fields:
        own = _layers(obj)[-1]
        if isinstance(own, LogFile) and not obj.closed:
            obj.flush()
            return {"closed": False, "place": own.place()}
        return {"closed": obj.closed}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "closed" and value:
            obj.close()
        elif name == "place" and not obj.closed:
            obj.flush()
            obj.buffer.go_to(value)
        elif name == "":
            _rewrite(obj, value)

    def blueprint(self, obj: Any) -> list:
        layers = _layers(obj)
        raw, is_zipped = layers[-1], any(isinstance(layer, gzip.GzipFile) for layer in layers)
        how: dict[str, Any] = {"mode": raw.mode, "is_zipped": is_zipped, "is_buffered": obj is not raw}
        if isinstance(obj, io.TextIOWrapper):
            how |= {"errors": obj.errors, "is_buffered": not obj.line_buffering}
        if isinstance(raw, LogFile):
            how["mode"] = obj.mode
        return [_name(raw), getattr(obj, "encoding", None), obj.closed, isinstance(raw, LogFile), how]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        path, encoding, closed, is_own, *how = blueprint
        if closed and how:
            # Only its name is left, and the file itself may be gone.
            file: Any = _open(os.devnull, encoding)
            file.close()
            _layers(file)[-1].name = path
            return file
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        if is_own:
            file = open_log(path, append=bool(how) and how[0]["mode"] == "a")
        else:
            file = _open(path, encoding, **how[0] if how else {})
        if closed:
            file.close()
        return file


def _layers(file: Any) -> list[Any]:
    """From a file object down to the raw file."""
    layers = [file]
    for name in ("buffer", "fileobj", "raw"):
        try:
            layers += filter(None, [getattr(layers[-1], name, None)])
        except ValueError:  # It has been detached.
            break
    return layers


def _name(raw: Any) -> str:
    """A relative name stays so if it still holds, or a copy of the script's folder would write into the original."""
    name = os.fsdecode(raw.name)
    path = None if raw.closed or isinstance(raw, LogFile) else files.present_path(raw.fileno())
    return name if path is None or os.path.realpath(name) == str(path) else str(path)


def _open(
    path: str,
    encoding: str | None,
    mode: str = "rb+",
    is_zipped: bool = False,
    is_buffered: bool = True,
    errors: str | None = None,
) -> Any:
    """A plain file is not emptied, since it may be the user's."""
    mode = mode.replace("x", "w")
    if is_zipped:
        file = gzip.GzipFile(path, mode)
        return io.TextIOWrapper(file, encoding, errors) if encoding else file
    buffering = -1 if is_buffered else int(encoding is not None)
    mode = mode.replace("b", "") if encoding else mode
    return open(path, mode, buffering, encoding, errors, opener=_keeping)


def _keeping(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC | os.O_CREAT, 0o666)


def _rewrite(file: Any, content: bytes) -> None:
    """Checkpoints of format 1 hold a file's whole content."""
    raw = _layers(file)[-1]
    if not file.closed:
        file.flush()
    if isinstance(raw, LogFile) and raw.has_copy:
        return raw.rewrite(content)
    with open(_name(raw), "wb") as rewritten:
        rewritten.write(content)
    if not file.closed:
        file.seek(0, os.SEEK_END)
