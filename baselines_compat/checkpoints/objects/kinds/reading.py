"""Files that are open for reading, and files in memory."""

import io
import os
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Reader(Kind):
    """How far a file has been read."""

    compared = False

    @staticmethod
    def fits(file: Any) -> bool:
        return file.readable() and file.seekable() and not file.writable()

    def read(self, obj: Any) -> Fields:
        try:
            return {"position": obj.tell()}
        except OSError:
            # Going through the lines of a text turns `tell` off, until it has been read from its start in another way.
            left = len(obj.read())
            obj.seek(0)
            length = len(obj.read())
            obj.seek(0)
            obj.read(length - left)
            return {"position": obj.tell()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.seek(value)

    def blueprint(self, obj: Any) -> list | None:
        is_plain = type(getattr(obj, "buffer", obj)) is io.BufferedReader and isinstance(obj.name, str | os.PathLike)
        return [os.fspath(obj.name), getattr(obj, "encoding", None)] if is_plain else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        path, encoding = blueprint
        if not os.path.isfile(path):
            raise KeyError(path)
        return open(path, "r" if encoding else "rb", encoding=encoding)


class MemoryFile(Reader):
    def read(self, obj: Any) -> Fields:
        return {"": (obj.getvalue(), obj.tell())}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.seek(0)
        obj.truncate()
        obj.write(value[0])
        obj.seek(value[1])

    def blueprint(self, obj: Any) -> list:
        return []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return io.StringIO() if cls is io.StringIO else io.BytesIO()
