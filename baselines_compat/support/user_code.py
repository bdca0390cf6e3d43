"""Whose code a file or a module is: the user's, ours, or that of Python or an installed package.

A run of a sweep imports this as Python starts, so it imports no library.
"""

import contextlib
import functools
import os
import sys

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_OUR_FOLDERS = ("/baselines_compat/", "/launchers/")
_recorded: dict[str, set[str]] = {}


def package_of(module: str | None) -> str:
    """The first part of a dotted name."""
    return str(module).partition(".")[0]


def is_ours(module: str | None) -> bool:
    return package_of(module) == "baselines_compat"


def is_users_file(path: str) -> bool:
    """Whether a file is the user's own, and so neither ours, Python's, nor installed."""
    return not (path.startswith(_STANDARD_LIBRARY) or installed_package(path) or is_our_file(path))


def is_users_module(name: str | None) -> bool:
    """Whether a loaded module is the script, or one of the Python files that came with it."""
    file = getattr(sys.modules.get(str(name)), "__dict__", {}).get("__file__")
    return name == "__main__" or (isinstance(file, str) and _is_users_source(file))


@functools.cache
def _is_users_source(path: str) -> bool:
    return path.endswith(".py") and is_users_file(path)


def is_users_package(name: str) -> bool:
    """Whether an installed package is the user's own: plain Python, copied by hand or installed from a checkout."""
    file = _file_of(name)
    return file.endswith(".py") and _is_plain_install(file) and not is_from_an_index(name)


def is_from_an_index(name: str) -> bool:
    """Whether an installer put a loaded package where it is, as `pip install --target` may do beside the script."""
    file = _file_of(name)
    return bool(file) and _is_from_an_index(file.rpartition(os.sep + name)[0], name)


def _file_of(name: str) -> str:
    return getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""


@functools.cache
def _is_plain_install(file: str) -> bool:
    folder, name = installed_package(file) or ("", "")
    compiled = (own for _, _, files in os.walk(os.path.join(folder, name)) for own in files if own.endswith(".so"))
    # The system's packages in dist-packages need not say which files are theirs.
    return bool(folder) and not folder.endswith("dist-packages") and not any(compiled)


@functools.cache
def _is_from_an_index(folder: str, name: str) -> bool:
    # A checkout has an .egg-info of its own.
    endings = (".dist-info", ".egg-info") if folder.endswith(_INSTALL_FOLDERS) else ".dist-info"
    entries = [entry for entry in os.listdir(folder) if entry.endswith(endings)] if os.path.isdir(folder) else []
    entries.sort(key=lambda entry: name.lower() not in entry.lower())
    records = (os.path.join(folder, entry) for entry in entries)
    if not (record := next((record for record in records if _lists(record, name)), None)):
        return False
    origin = _text(record, "direct_url.json")
    # A package manager's build folder has been deleted.
    source = origin.partition('"file://')[2].partition('"')[0]
    return not ('"vcs_info"' in origin or ('"dir_info"' in origin and os.path.isdir(source)))


def _lists(record: str, name: str) -> bool:
    files = "\n" + _text(record, "RECORD")
    return f"\n{name}/" in files or f"\n{name}.py," in files or name in _text(record, "top_level.txt").split()


def _text(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def installed_package(path: str) -> tuple[str, str] | None:
    """For an installed file, the folder that it was installed into, and the name of its top-level package."""
    parts = path.split(os.sep)
    for at in reversed(range(len(parts) - 1)):
        if parts[at] in _INSTALL_FOLDERS:
            return os.sep.join(parts[: at + 1]), package_of(parts[at + 1])
    # `pip install --target` fills a folder of any name, which may hold the user's own files too.
    path = os.path.normpath(path)
    for folder in _absolute(tuple(entry for entry in sys.path if isinstance(entry, str))):
        if path.startswith(folder) and (entry := path[len(folder) :].partition(os.sep)[0]) in _installed_in(folder):
            return os.path.dirname(folder), package_of(entry)
    return None


@functools.cache
def _absolute(folders: tuple[str, ...]) -> list[str]:
    """Each ends in a slash."""
    with contextlib.suppress(FileNotFoundError):  # The working folder may have been deleted.
        folders = tuple(map(os.path.abspath, folders))
    return [os.path.join(folder, "") for folder in folders]


def _installed_in(folder: str) -> set[str]:
    """The names in a folder that an installer's records list."""
    if folder not in _recorded:
        # The set is there before any file is opened, since the hooks that watch files ask whose they are.
        names = _recorded[folder] = set()
        with contextlib.suppress(OSError):
            names.update(entry for entry in os.listdir(folder) if entry.endswith(".dist-info"))
        for record in list(names):
            lines = _text(os.path.join(folder, record), "RECORD").splitlines()
            names.update(line.partition(",")[0].partition("/")[0] for line in lines)
    return _recorded[folder]


def is_our_file(path: str) -> bool:
    # The user's own folders may have the names of our packages.
    return any(folder in path and _holds_us(path.rpartition(folder)[0]) for folder in _OUR_FOLDERS)


@functools.cache
def _holds_us(folder: str) -> bool:
    return os.path.isfile(f"{folder}/baselines_compat/_finder.py")
