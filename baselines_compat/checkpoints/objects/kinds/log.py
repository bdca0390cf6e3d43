"""Files."""

import os
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.logs.log_file import LogFile, open_log

LARGEST_FILE_BYTES = 2**28


class Log(Kind):
    """A file that is open for writing. A script that runs again has emptied it, so its whole content is saved."""

    compared = False
    always_saved = True  # A monitor's header goes with its clock.

    @staticmethod
    def path(file: Any) -> str:
        """The file's own name may be relative to a folder that the script has left."""
        if own := _own(file):
            return str(own.path)
        return os.path.abspath(file.name) if file.closed else os.readlink(f"/proc/self/fd/{file.fileno()}")

    @classmethod
    def is_readable(cls, file: Any) -> bool:
        own = _own(file)
        return (own is not None and own.has_copy) or os.path.isfile(cls.path(file))

    def read(self, obj: Any) -> Fields:
        if not obj.closed:
            obj.flush()
        if (own := _own(obj)) and own.has_copy:
            own.mend()
        if os.path.getsize(self.path(obj)) > LARGEST_FILE_BYTES:
            raise ValueError(f"it is larger than {LARGEST_FILE_BYTES // 2**20} MiB")
        return {"": own.content() if own and own.has_copy else Path(self.path(obj)).read_bytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if not obj.closed:
            obj.flush()
        if (own := _own(obj)) and own.has_copy:
            return own.rewrite(value)
        with open(self.path(obj), "r+b") as file:
            file.write(value)
            file.truncate()
        if not obj.closed:
            obj.seek(0, os.SEEK_END)

    def blueprint(self, obj: Any) -> list:
        # A relative name stays so, or a copy of the script's folder would write into the original.
        path = self.path(obj)
        name = os.fspath(obj.name) if os.path.realpath(obj.name) == path else path
        return [name, getattr(obj, "encoding", None), obj.closed, _own(obj) is not None]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        path, encoding, closed, is_own = blueprint
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        file = open_log(path) if is_own else open(path, "w+" if encoding else "w+b", encoding=encoding)  # noqa: SIM115
        if closed:
            file.close()
        return file


def _own(file: Any) -> LogFile | None:
    """What lies under a monitor's file or the logger's."""
    buffer = getattr(file, "buffer", None)
    return buffer if isinstance(buffer, LogFile) else None
