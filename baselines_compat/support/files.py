"""Files that are either whole or absent, and files that people move, change or delete."""

import contextlib
import errno
import functools
import io
import itertools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from baselines_compat.support.errors import UserError

PARTIAL = ".partial"
_OF_RUNS = ("run.json", "progress.csv", "*monitor.csv", "*.zip", "*.pkl")


def sync(path: str | os.PathLike) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError:
        if not os.path.isdir(path):  # Some network file systems cannot sync a folder.
            raise
    finally:
        os.close(descriptor)


def _require_writable(path: str | os.PathLike) -> None:
    """Renaming needs only the folder's permission, but a file that is read-only must stay as it is."""
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))


def _copy_access(source: Path, target: Path) -> None:
    """Give `target` the group, mode and access list of `source`. Where that fails, it stays private."""
    found = source.stat()
    with contextlib.suppress(OSError):
        os.chown(target, -1, found.st_gid)
    with contextlib.suppress(OSError):
        os.removexattr(target, "system.posix_acl_access")  # It came from the folder.
    with contextlib.suppress(OSError):
        if target.stat().st_gid == found.st_gid:
            shutil.copystat(source, target)
            target.touch()
        else:
            target.chmod(found.st_mode & 0o707)


@contextlib.contextmanager
def replacing(path: str | os.PathLike, mode: str = "wb", follow_symlinks: bool = True) -> Iterator[IO[Any]]:
    """A new file that takes the place and the permissions of `path` once it is complete and on the disk.

    Other hard links keep the old content, so a run's files never change a copy of its folder.
    """
    target = Path(os.path.realpath(path) if follow_symlinks else path)
    aside = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}{PARTIAL}")
    text: dict[str, Any] = {} if "b" in mode else {"newline": "", "encoding": "utf-8"}
    _require_writable(path)
    try:
        is_new = not target.exists()
        with open(aside, mode, opener=functools.partial(os.open, mode=0o666 if is_new else 0o600), **text) as file:
            yield file
        sync(aside)
        with contextlib.suppress(FileNotFoundError):
            _copy_access(target, aside)
        os.replace(aside, target)
        sync(target.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        aside.unlink(missing_ok=True)


@contextlib.contextmanager
def _overwriting(path: Path, mode: str) -> Iterator[IO[Any]]:
    """Content that goes into the very file at `path` once it is complete."""
    _require_writable(path)
    content: Any = io.BytesIO() if "b" in mode else io.StringIO(newline="")
    yield content
    with open(path, "r+b") as file:
        file.write(content.getvalue() if "b" in mode else content.getvalue().encode())
        file.truncate()
    sync(path)


def check_writable(folder: Path) -> None:
    """Make a folder, or refuse it before any work is done for nothing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(f"cannot write to the folder {folder}: {error.strerror}.") from None


def _is_stream(path: Path) -> bool:
    # The standard output may lead to an ordinary file, to which the shell goes on writing.
    return (path.exists() and not path.is_file()) or path in (Path("/dev/stdout"), Path("/dev/stderr"))


def _cannot_be_replaced(path: Path) -> bool:
    """Whether a new file would lose this one's other names or its owner, or could not be made."""
    if not path.exists():
        return False
    found = path.stat()
    return found.st_nlink > 1 or found.st_uid != os.geteuid() or not os.access(path.resolve().parent, os.W_OK)


def check_output(path: Path, flag: str) -> None:
    if os.path.isfile(path) and any(map(Path(path).resolve().match, _OF_RUNS)):
        raise UserError(
            f"{flag} would replace {path}, which has the name of a model or a run's log. Name another file."
        )
    if path.is_dir():
        raise UserError(f"{flag} {path} is a folder. Name a file.")
    if not path.exists():
        check_writable(path.resolve().parent)
    elif not _is_stream(path) and not os.access(path, os.W_OK):
        raise UserError(f"{flag} {path} is read-only. Name another file.")


def output(path: str | os.PathLike, mode: str = "wb") -> contextlib.AbstractContextManager[IO[Any]]:
    """A file that the user has named. It ends up as after a plain write, but an error leaves it as it was."""
    path = Path(path)
    if _is_stream(path):
        return open(path, mode.replace("w", "a"), encoding=None if "b" in mode else "utf-8")
    return _overwriting(path, mode) if _cannot_be_replaced(path) else replacing(path, mode)


def content(path: Path) -> bytes:
    """A missing file is as good as an empty one."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def identity(path: Path) -> int | None:
    """The inode that a name leads to now."""
    try:
        return path.stat().st_ino
    except OSError:
        return None


def present_path(descriptor: int) -> Path | None:
    """Where an open file or folder is now, or None if it has been deleted."""
    with contextlib.suppress(OSError):
        path = Path(os.readlink(f"/proc/self/fd/{descriptor}"))
        # NFS gives such a name to a file that is deleted while it is open.
        if identity(path) == os.fstat(descriptor).st_ino and not path.name.startswith(".nfs"):
            return path
    return None


def create_first(paths: Iterable[Path], create: Callable[[Path], None] = lambda path: open(path, "x").close()) -> Path:
    """Make the first of an endless series of files that does not exist, even if other jobs try the same."""
    for path in paths:
        with contextlib.suppress(FileExistsError):
            create(path)
            break
    return path


def numbered(path: Path, label: str) -> Path:
    """Make an empty file called PATH.LABEL-N, which no reader takes for a log."""
    return create_first(Path(f"{path}.{label}-{number}") for number in itertools.count(1))


def set_aside(path: Path, found: bytes) -> Path:
    """Keep what someone had made of a file under another name. It is the file itself, if that still holds `found`."""
    aside = numbered(path, "edited")
    if content(path) == found:
        return path.replace(aside)
    aside.write_bytes(found)
    return aside
