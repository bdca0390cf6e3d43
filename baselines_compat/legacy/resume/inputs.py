"""Where a script's settings can come from: its code, its environment, and the files that it reads.

Checkpoints hold only digests of these, since a variable may be a password.
"""

import contextlib
import functools
import os
import re
import stat
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from baselines_compat.legacy.resume import sources
from baselines_compat.legacy.resume.sources import Outline, Statement, digest
from baselines_compat.support import audit
from baselines_compat.support.user_code import is_ours, is_users_file

# These say where a job runs, and not what it does.
_ABOUT_THE_PLACE = re.compile(
    r"SLURMD?_(?!ARRAY_TASK_ID|CPUS|NTASKS|PROCID).*|(PMIX?|OMPI|PRTE|HYDRA|SSH|XDG|BASELINES_COMPAT)_.*"
    r"|.*_VISIBLE_DEVICES|MASTER_(ADDR|PORT)|HOSTNAME|DISPLAY|TMP(DIR)?|\w*SCRATCH\w*|SHLVL|COLUMNS|LINES"
)
_OPENERS = (audit.__name__, "pathlib", "zipfile")  # These open files for others, as do stand-ins for `open`.
_MOST_FILES = 1000
_READ_BYTES = 2**20  # Of a larger file, only the size and this much count.

_variables: dict[str, str] = {}
_asked_for: set[str] = set()
_files: dict[str, str] = {}  # By their absolute paths.
_passed_over: set[str] = set()


class Inputs(TypedDict):
    texts: dict[str, str]  # Of each module.
    outlines: dict[str, Outline]
    variables: dict[str, str]
    files: dict[str, str]


class Read(NamedTuple):
    variables: set[str]
    files: dict[str, str]


class Changes(NamedTuple):
    """What the user has changed between two starts."""

    is_edited: bool
    others: list[str]  # The variables and files that the script has read.
    renumbered: list[Statement]
    values: set[Any]  # Those that a changed variable, file or number now has.
    literals: set[Any]  # Those of all new statements.


def is_about_the_place(variable: str) -> bool:
    return _ABOUT_THE_PLACE.fullmatch(variable) is not None


def note_variable(name: str) -> None:
    _asked_for.add(name)


@functools.cache
def _start_folder() -> str:
    return os.getcwd()


@functools.cache
def _relative(path: str) -> str:
    """The script may be moved along with its files."""
    return os.path.relpath(path, _start_folder())


def watch(script: bytes) -> None:
    """Before the first line of the script, which has this text."""
    sources.script = script
    _start_folder()
    _variables.update({name: digest(value) for name, value in os.environ.items() if not is_about_the_place(name)})
    watch_files()


@functools.cache
def watch_files() -> None:
    audit.listen(_note_file, "open")


def read_here() -> Read:
    modules = {os.path.abspath(source.path): source.digest for source in sources.loaded().values()}
    return Read(_asked_for, modules | _files)


def add(read: Read) -> None:
    """What a worker has read. A module that only it has loaded counts as a file."""
    known = {os.path.abspath(source.path) for source in sources.loaded().values()}
    _asked_for.update(read.variables)
    _files.update({path: found for path, found in read.files.items() if path not in known and path not in _files})


def _note_file(event: str, arguments: tuple[Any, ...]) -> None:
    name, _, flags = arguments
    if isinstance(name, int) or len(_files) >= _MOST_FILES:
        return
    with contextlib.suppress(OSError, ValueError):
        path = os.path.abspath(os.fsdecode(name))
        if path not in _passed_over and not _is_opened_by_us():
            # Whatever the script has written is its state, and the rest counts as it was when first read.
            _passed_over.add(path)
            if flags & os.O_ACCMODE == os.O_RDONLY and _may_hold_settings(path):
                _files[path] = digest(_head(path) + b"%d" % os.path.getsize(path))


def _is_opened_by_us() -> bool:
    frame: Any = sys._getframe(2)
    while frame and (str(frame.f_globals.get("__name__")).startswith(_OPENERS) or frame.f_code.co_name == "open"):
        frame = frame.f_back
    return frame is not None and is_ours(frame.f_globals.get("__name__"))


def _may_hold_settings(path: str) -> bool:
    is_other = path.startswith(("/proc/", "/sys/", "/dev/", "/etc/")) or path.endswith((".py", ".pyc"))
    return not is_other and "/.cache/" not in path and is_users_file(path) and stat.S_ISREG(os.stat(path).st_mode)


def _head(path: str) -> bytes:
    with audit.unseen(), open(path, "rb") as file:
        return file.read(_READ_BYTES)


def now() -> Inputs:
    modules = sources.loaded()
    return Inputs(
        texts={name: source.digest for name, source in modules.items()},
        outlines={name: source.outline for name, source in modules.items()},
        variables=_variables,
        files={_relative(path): found for path, found in _files.items()},
    )


def as_values(words: Iterable[Any]) -> set[Any]:
    """Such that a number equals the text that it was read from."""
    values: set[Any] = set()
    for word in map(str, words):
        try:
            values.add(float(word))
        except ValueError:
            values.add(word)
    return values


def changes(before: Inputs, after: Inputs) -> Changes:
    modules = sources.loaded()
    edited = _differing(before["texts"], after["texts"])
    renumbered = [own for name in edited for own in modules[name].renumbered_since(before["outlines"][name])]
    new = [own for name in edited for own in modules[name].new_since(before["outlines"][name])]
    variables = sorted({name for name, _ in before["variables"].items() ^ after["variables"].items()})
    files = _differing(before["files"], after["files"])
    words: list[Any] = [number for own in renumbered for number in own.numbers]
    words += [os.environ[name] for name in variables if name in os.environ]
    for path in files:
        with contextlib.suppress(OSError, UnicodeError):
            words += re.findall(r"[\w.+/-]+", _head(os.path.join(_start_folder(), path)).decode())
    others = [f"${name}" for name in variables if name in _asked_for] + files
    literals = as_values(value for own in new for value in own.numbers + own.texts)
    return Changes(bool(edited), others, renumbered, as_values(words), literals)


def _differing(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [name for name, value in after.items() if before.get(name, value) != value]
