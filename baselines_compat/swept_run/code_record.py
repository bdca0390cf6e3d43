"""Which of the user's files a run of a sweep has loaded, noted by each of its processes as it loads them.

Each line of the record is JSON: a file's name and its digest, which is null for a file that the run has written.
Python imports this as it starts, so it imports no library.
"""

import contextlib
import functools
import json
import os
import sys

from baselines_compat.support import digests
from baselines_compat.support.audit import listen, unseen
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_users_file

VARIABLE = "BASELINES_COMPAT_CODE"  # A sweep sets it to the record's path and to the folder that names are relative to.
_SETTINGS = (".yml", ".yaml", ".json", ".toml", ".ini", ".cfg", ".gin")
_MAX_SETTINGS_BYTES = 2**20  # A larger file holds data.


def loaded_modules() -> list[str]:
    """The files of the user's modules in this process."""
    paths = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return [path for path in paths if isinstance(path, str) and os.path.isabs(path) and is_users_file(path)]


def digest(path: str) -> str | None:
    """None where there is no such file."""
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return digests.sha256(file.read(), 12)
    return None


def line(name: str, found: str | None) -> str:
    return json.dumps([name, found]) + "\n"


def _entry(text: str, place: str) -> tuple[str, str | None]:
    with contextlib.suppress(ValueError):
        match json.loads(text):
            case [str(name), str() | None as found]:
                return name, found
    raise UserError(
        f"{place} is damaged, so an edit of the run's code could go unseen. Delete that line if you have "
        "edited nothing since the run began, or use another --log-dir."
    )


def read(record: str | os.PathLike) -> dict[str, str]:
    """Each input's digest. One that has changed in the course of the run has several, joined by +."""
    digests: dict[str, set[str | None]] = {}
    with contextlib.suppress(FileNotFoundError), open(record, encoding="utf-8-sig", errors="replace") as lines:
        for number, text in enumerate(lines, 1):
            if text.strip():
                name, found = _entry(text, f"Line {number} of {record}")
                digests.setdefault(name, set()).add(found)
    return {name: "+".join(sorted(map(str, own))) for name, own in digests.items() if None not in own}


class _Recorder:
    def __init__(self, record: str, root: str) -> None:
        self._record = record
        self._root = root
        self._own_folder = os.path.join(os.path.dirname(record), "")
        self._seen: set[tuple[str, bool]] = set()

    def on_event(self, event: str, args: tuple) -> None:
        if event == "exec":
            self._note(getattr(args[0], "co_filename", ""), (".py", ".ipynb"), is_written=False)
        elif event == "import":
            self._note(args[1], (".so",), is_written=False)
        elif event == "open":
            is_written = bool(args[2] & (os.O_WRONLY | os.O_RDWR))
            self._note(args[0], (*_SETTINGS, ".py") if is_written else _SETTINGS, is_written)
        elif event == "os.rename":
            self._note(args[1], (*_SETTINGS, ".py"), is_written=True)

    def _note(self, file: object, endings: tuple[str, ...], is_written: bool) -> None:
        if not isinstance(file, str | os.PathLike) or not (given := os.fsdecode(file)).endswith(endings):
            return
        with contextlib.suppress(OSError):  # A failure must not cost the run.
            path = os.path.abspath(given)
            if (path, is_written) in self._seen or path.startswith(self._own_folder) or not is_users_file(path):
                return
            self._seen.add((path, is_written))
            name = os.path.relpath(path, self._root)
            if is_written:
                self._append(line(name, None))
            elif self._is_input(path, name) and (found := digest(path)):
                self._append(line(name, found))

    @staticmethod
    def _is_input(path: str, name: str) -> bool:
        # Libraries keep their caches in hidden folders.
        is_hidden = any(part.startswith(".") for part in name.split(os.sep) if part != os.pardir)
        is_settings = os.path.isfile(path) and not is_hidden and os.path.getsize(path) <= _MAX_SETTINGS_BYTES
        return is_settings or not path.endswith(_SETTINGS)

    def _append(self, text: str) -> None:
        with unseen(), open(self._record, "a+") as record:
            record.seek(0)
            if text not in record.readlines():
                record.write(text)


@functools.cache
def keep() -> None:
    """From now on, in this process."""
    listen(_Recorder(*json.loads(os.environ[VARIABLE])).on_event, "exec", "import", "open", "os.rename")
