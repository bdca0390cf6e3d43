"""The variables of the user's running functions, as objects that a `Tracker` can read and write."""

import sys
from collections.abc import Collection
from types import FrameType, SimpleNamespace
from typing import Any

from baselines_compat.checkpoints.objects.values import PRIMITIVES
from baselines_compat.legacy.era import own
from baselines_compat.legacy.resume.loops import rewriting
from baselines_compat.legacy.resume.loops.liveness import live_variables
from baselines_compat.support import frames
from baselines_compat.support.user_code import is_our_file, is_users_module

_UNBOUND = object()


class Scope:
    """One frame's local or global variables. `root` holds a copy of those that matter."""

    def __init__(self, frame: FrameType, is_global: bool, only: Collection[str] | None) -> None:
        self._frame = frame
        self._is_global = is_global
        self._only = only
        # The class's name is what messages call the variables' owner.
        owner = "script" if frame.f_globals.get("__name__") == "__main__" else frame.f_globals.get("__name__")
        self.root = type(
            str(owner) if is_global else frame.f_code.co_name, (SimpleNamespace,), {"__module__": "types"}
        )()
        # A constant that is no longer needed may still show a changed setting.
        constants = {name for name, value in self.values().items() if type(value) in PRIMITIVES}
        self._kept = self.live() | constants

    def values(self) -> dict[str, Any]:
        frame = self._frame
        is_module = frame.f_locals is frame.f_globals
        found = frame.f_globals if self._is_global else {} if is_module else frame.f_locals
        return {name: value for name, value in found.items() if name.isidentifier() and not name.startswith("__")}

    def live(self) -> set[str]:
        live = live_variables(self._frame.f_code, self._frame.f_lasti)
        if live is None:
            return set(self.values())
        return {variable.name for variable in live if variable.is_global == self._is_global}

    def read(self) -> None:
        """What was live at the entry is kept at the end too, since a `with` may hold it under no name."""
        names = self._kept | self.live() if self._only is None else self._only
        self._read = {name: value for name, value in self.values().items() if name in names}
        vars(self.root).clear()
        vars(self.root).update(self._read)

    def write(self) -> None:
        """Give the frame what a restore has changed in `root`."""
        restored = vars(self.root)
        changed = {name: value for name, value in restored.items() if value is not self._read.get(name, _UNBOUND)}
        if self._is_global:
            self._frame.f_globals.update(changed)
        else:
            frames.assign(self._frame, changed)

    def clear(self) -> None:
        """Keep no object alive between checkpoints."""
        self._read.clear()
        vars(self.root).clear()


def _is_runner(frame: FrameType) -> bool:
    return frame.f_code.co_name == "_run_script" and is_our_file(frame.f_code.co_filename)


class Variables:
    """All that a loop in `frame` and its callers may still use, or `only` the named variables of that frame."""

    def __init__(self, frame: FrameType, only: Collection[str] | None = None) -> None:
        callers = frames.outwards(frame.f_back, until=_is_runner) if only is None else ()
        stack = [frame, *(caller for caller in callers if own.is_own_namespace(caller.f_globals))]
        self.scopes = {
            f"{'globals' if is_global else 'locals'}{depth}": Scope(one, is_global, only)
            for depth, one in enumerate(stack)
            for is_global in (False, True)
        }
        self.roots: dict[str, Any] = {name: scope.root for name, scope in self.scopes.items()}
        if only is None:
            # A function may import one of the user's modules, and keep state in it.
            running = {one.f_globals.get("__name__") for one in stack if one.f_code.co_name == "<module>"}
            names = sorted(filter(is_users_module, set(sys.modules) - running - rewriting.earlier_modules))
            self.roots |= {f"module {name}": sys.modules[name] for name in names}

    def read(self) -> None:
        for scope in self.scopes.values():
            scope.read()

    def write(self) -> None:
        for scope in self.scopes.values():
            scope.write()

    def clear(self) -> None:
        for scope in self.scopes.values():
            scope.clear()


def live_in(frame: FrameType) -> dict[str, Any]:
    """The variables that a frame may still read."""
    scopes = [Scope(frame, is_global, None) for is_global in (True, False)]
    found: dict[str, Any] = {}
    for scope in scopes:
        live = scope.live()
        found |= {name: value for name, value in scope.values().items() if name in live}
    return found
