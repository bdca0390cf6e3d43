"""The files as a restart found them. Each is saved before its first change, until the script has caught up.

The folder is the whole record, and each step is one rename, so a KILL may come at any moment.
"""

import contextlib
import errno
import os
import shutil
from pathlib import Path

from baselines_compat.legacy.resume.files import versions
from baselines_compat.support import digests


def is_folder(path: str | Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def is_bare(path: str | Path) -> bool:
    """Whether it is a folder or an empty file."""
    return is_folder(path) or (os.path.isfile(path) and not os.path.islink(path) and not versions.size_of(path))


def move(source: str | Path, target: str | Path) -> None:
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        versions.duplicate(source, target)
        os.unlink(source)


def remove(path: str | Path) -> None:
    """A folder stays unless it is empty."""
    if is_folder(path):
        with contextlib.suppress(OSError):
            os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _name(path: str) -> str:
    return f"{digests.sha256(os.fsencode(path), 16)}-{os.path.basename(path)[-50:]}"


class Found:
    def __init__(self, store: Path) -> None:
        self.folder = store / "found"
        # What the last restart took away for good, in case it held something that nobody could tell.
        self._displaced = store / "displaced"

    def saved(self, path: str) -> Path:
        return self.folder / _name(path)

    def displaced(self, path: str) -> Path:
        return self._displaced / _name(path)

    def _absence(self, path: str) -> Path:
        return self.folder / f"absent-{_name(path)}"

    def has(self, path: str) -> bool:
        return os.path.lexists(self.saved(path)) or self._absence(path).exists()

    def save(self, path: str) -> None:
        """Before a path changes."""
        if self.has(path):
            return
        if is_folder(path):
            self.saved(path).mkdir(os.stat(path).st_mode, exist_ok=True)
        elif os.path.isfile(path) or os.path.islink(path):
            versions.duplicate(path, self.saved(path))
        elif not os.path.lexists(path):
            self._absence(path).touch()

    def take_away(self, path: str) -> None:
        if not self.has(path) and os.path.lexists(path) and not is_folder(path):
            return move(path, self.saved(path))
        self.save(path)
        remove(path)

    def put_back(self, name: str, path: str) -> None:
        """Whatever is there now is displaced. `name` was the path when it was saved."""
        saved = self.saved(name)
        if is_folder(path):
            if not is_folder(saved):
                remove(path)
        elif versions.size_of(path):
            self._displaced.mkdir(exist_ok=True)
            move(path, self.displaced(path))
        else:
            remove(path)
        if is_folder(saved):
            os.makedirs(path, saved.stat().st_mode, exist_ok=True)
            saved.rmdir()
        elif os.path.lexists(saved):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            move(saved, path)
        self.forget_absence(name)

    def forget_absence(self, path: str) -> None:
        self._absence(path).unlink(missing_ok=True)

    def give_up_rest(self) -> None:
        """All that could be put back has been."""
        for rest in self.folder.iterdir():
            self._displaced.mkdir(exist_ok=True)
            remove(self._displaced / rest.name)
            rest.replace(self._displaced / rest.name)
        self.folder.rmdir()

    def give_up(self) -> None:
        """Nothing will be put back."""
        shutil.rmtree(self._displaced, ignore_errors=True)
        with contextlib.suppress(FileNotFoundError):
            self.folder.rename(self._displaced)
