"""Serves the old import names on demand, and wakes the era in the script that imports them, and in its children.

A `.pth` file loads this at every start of Python, so it imports only what is loaded already or built in.
The rest is loaded when it is needed, and never imports this module.
"""

import atexit
import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

ROOTS = ("gym", "stable_baselines", "baselines", "atari_py", "mujoco_py", "retro")
MODES = ("auto", "force", "off")
# `legacy.era.children` sets these to the `sys.prefix` of a script that has its era.
_RUNNER, _ERA = "BASELINES_COMPAT_RUNNER", "BASELINES_COMPAT_ERA"
_IMPORTERS = ("importlib._bootstrap", "_frozen_importlib", "runpy")


class OldNames:
    def mode(self) -> str:
        mode = os.environ.get("BASELINES_COMPAT") or "auto"
        if mode not in MODES:
            raise ImportError(f"BASELINES_COMPAT is {mode!r}. Set it to one of {', '.join(MODES)}.")
        return mode

    def installed(self, name: str, path: "Any" = None) -> "ModuleSpec | None":
        """The real package. A bare folder of that name is not one."""
        specs = (
            finder.find_spec(name, path)
            for finder in sys.meta_path
            if finder is not self and hasattr(finder, "find_spec")
        )
        return next((spec for spec in specs if spec is not None and spec.origin is not None), None)

    def serves(self, root: str) -> bool:
        if root == "retro" and not self.installed("stable_retro"):
            return False
        if self.mode() == "force":
            return True
        if self.mode() == "off" and not _is_set(_RUNNER):
            return False
        if real := self.installed(root):
            # Today's scripts import stable-retro by this name too, but they have no era.
            is_old = _is_set(_RUNNER) or (root == "retro" and _is_set(_ERA))
            return is_old and _load("legacy.names.releases").is_release(real.origin)
        return True

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name == "mpi4py.MPI" and (library := _load("parallel.library")):
            return library.find(lambda: self.installed(name, path))
        if name == "pip._internal.cli.main" and _is_set("BASELINES_COMPAT_NOTEBOOK"):
            return (commands := _load("legacy.notebooks.commands")) and commands.spec_as(name)
        root = name.partition(".")[0]
        if root not in ROOTS:
            return None
        if name != root:
            if not hasattr(sys.modules.get(root), "_served_by_baselines_compat"):
                return None
        elif not self.serves(root):
            return None
        serving = __import__("baselines_compat.legacy.names.serving", fromlist=["spec_for"])
        spec = serving.spec_for(name)
        # A program that only asks `importlib.util.find_spec` gets the bare answer.
        if sys._getframe(3).f_globals.get("__name__") not in _IMPORTERS:
            return spec
        if spec is None and not path:
            raise serving.missing(name)
        if name == root:
            if self.mode() != "force":
                _load("legacy.names.own_copies").refuse_overlooked(root)
            _load("legacy.runner").on_first_old_import(root, sys._getframe())
        return spec


class MovedModules:
    """Serves the module names in earlier releases' pickles. As the last finder, it is asked only where others fail."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        moved = _load("support.moved") if name.startswith("baselines_compat.") else None
        return moved and moved.spec_for(name)


def install() -> OldNames:
    """Put the finder first, ahead of any folder called `baselines` in the working directory."""
    for finder in sys.meta_path:
        if type(finder).__module__ == __name__:  # By name, as this module may be loaded twice.
            return finder  # type: ignore[return-value]
    sys.meta_path.insert(0, OldNames())
    sys.meta_path.append(MovedModules())
    if os.environ.get("BASELINES_COMPAT") != "off":
        atexit.register(_explain_error)
    if _is_set(_RUNNER) or _is_set(_ERA):
        _wake_at_own_import()
    return install()


def _is_set(variable: str) -> bool:
    return os.environ.get(variable) == sys.prefix


def _load(name: str) -> "Any":
    """None in a program that has taken this package off its path, as pip does for a build."""
    try:
        __import__(f"baselines_compat.{name}")
    except ImportError:
        return None
    return sys.modules[f"baselines_compat.{name}"]


def _wake_at_own_import() -> None:
    """Begin the era at the first import by a script's own code. A program such as pip never gets that far."""
    real_import = builtins.__import__
    start_up = getattr(sys.modules.get("site"), "__spec__", None)
    is_watching = True

    def import_(name: str, *args: "Any", **kwargs: "Any") -> "Any":
        nonlocal is_watching
        # The path is not final while Python starts, nor where a worker imports `sys` to set it.
        if is_watching and name != "sys" and not getattr(start_up, "_initializing", False):
            is_watching = False
            own = _load("legacy.era.own")
            if own and own.is_own(sys._getframe()):
                if builtins.__import__ is import_:
                    builtins.__import__ = real_import
                _load("legacy.runner").begin_era()
                return builtins.__import__(name, *args, **kwargs)
            is_watching = own is not None
        return real_import(name, *args, **kwargs)

    builtins.__import__ = import_


def _explain_error() -> None:
    """Python keeps the error that ended it. Reading that at the exit leaves `sys.excepthook` to others."""
    error = getattr(sys, "last_value", None)
    if not isinstance(error, Exception) or error.__traceback__ is None or hasattr(sys, "ps1"):
        return
    # pytest and shells keep errors there too, which they have caught further down.
    hints = _load("legacy.era.hint") if error.__traceback__.tb_frame.f_back is None else None
    # Python 2 is named only for an old script, which has the era.
    hint = hints and (_is_set(_RUNNER) or _is_set(_ERA)) and hints.for_python_2(error)
    if hint := hint or (hints and not _is_set(_RUNNER) and hints.for_error(error, _is_set(_ERA))):
        print(f"baselines-compat: {hint}", file=sys.stderr)
