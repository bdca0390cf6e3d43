"""Whose code a file or a module is: the user's, ours, or that of Python or an installed package.

A run of a sweep imports this as Python starts, so it imports no library.
"""

import functools
import os
import sys

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_OUR_FOLDERS = ("/baselines_compat/", "/launchers/")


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


def installed_package(path: str) -> tuple[str, str] | None:
    """For an installed file, the folder that it was installed into, and the name of its top-level package."""
    parts = path.split(os.sep)
    for at in reversed(range(len(parts) - 1)):
        if parts[at] in _INSTALL_FOLDERS:
            return os.sep.join(parts[: at + 1]), package_of(parts[at + 1])
    return None


def is_our_file(path: str) -> bool:
    # The user's own folders may have the names of our packages.
    return any(folder in path and _holds_us(path.rpartition(folder)[0]) for folder in _OUR_FOLDERS)


@functools.cache
def _holds_us(folder: str) -> bool:
    return os.path.isfile(f"{folder}/baselines_compat/_finder.py")
