"""Files."""

import os
from pathlib import Path
from typing import Any

from baselines_compat.objects.kinds.base import Fields, Kind

LARGEST_FILE_BYTES = 2**28


class Log(Kind):
    """A file that is open for writing. A script that runs again has emptied it, so its whole content is saved."""

    compared = False
    always_saved = True  # A monitor's header goes with its clock.

    @staticmethod
    def path(file: Any) -> str:
        """The file's own name may be relative to a folder that the script has left."""
        return os.path.abspath(file.name) if file.closed else os.readlink(f"/proc/self/fd/{file.fileno()}")

    def read(self, obj: Any) -> Fields:
        if not obj.closed:
            obj.flush()
        if os.path.getsize(self.path(obj)) > LARGEST_FILE_BYTES:
            raise ValueError(f"it is larger than {LARGEST_FILE_BYTES // 2**20} MiB")
        return {"": Path(self.path(obj)).read_bytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if not obj.closed:
            obj.flush()
        with open(self.path(obj), "r+b") as file:
            file.write(value)
            file.truncate()
        if not obj.closed:
            obj.seek(0, os.SEEK_END)

    def blueprint(self, obj: Any) -> list:
        return [self.path(obj), getattr(obj, "encoding", None), obj.closed]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        path, encoding, closed = blueprint
        os.makedirs(os.path.dirname(path), exist_ok=True)
        file = open(path, "w+" if encoding else "w+b", encoding=encoding)  # noqa: SIM115
        if closed:
            file.close()
        return file
