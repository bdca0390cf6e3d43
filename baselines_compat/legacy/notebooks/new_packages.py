"""Lets a notebook import what it has just installed, without the restart that Colab would have needed."""

import importlib
import os
import site
import sysconfig
from typing import Any

from baselines_compat.legacy.era import own


class NewPackages:
    """A finder that finds nothing. It only looks, before each import, whether site-packages has changed."""

    def __init__(self) -> None:
        self._folder = sysconfig.get_path("purelib")
        self._changed = self._time()
        self._known = self._entries()

    def _time(self) -> int:
        return os.stat(self._folder).st_mtime_ns if os.path.isdir(self._folder) else 0

    def _entries(self) -> set[str]:
        return set(os.listdir(self._folder)) if self._changed else set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if path is None and (changed := self._time()) != self._changed:
            self._changed, before = changed, self._known
            self._known = self._entries()
            importlib.invalidate_caches()
            own.forget()
            for entry in sorted(self._known - before):
                if entry.endswith(".pth"):  # As from `pip install -e`.
                    site.addpackage(self._folder, entry, None)
