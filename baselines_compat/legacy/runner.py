"""Begins the era: at once under `python -m baselines_compat`, and otherwise when a script imports an old library.

A child loads this before its script's first import, so it loads neither numpy nor any other library.
"""

import builtins
import functools
import importlib.util
import multiprocessing.spawn
import os
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

from baselines_compat.legacy.era import children, compiling, own, rebinding, restoring
from baselines_compat.legacy.era.removed_names import LOST_MODULES
from baselines_compat.parallel import failure

_TENSORFLOW = frozenset(("tensorflow", "keras", "tf_keras", "tf_slim"))
_GO_BETWEENS = (__name__, "baselines_compat._finder", "importlib", "importlib._bootstrap", "_frozen_importlib")
_old_roots: set[str] = set()  # The old libraries that have been imported.
_watched: set[str] = set()


class _Activation:
    """Begins the era in whichever process unpickles it."""

    def __reduce__(self) -> Any:
        return activate if children.is_under_runner() else begin_era, ()


def _fork_by_default() -> None:
    """From Python 3.14, a pool's workers import the script, which an old one may not be guarded against."""
    if multiprocessing.get_all_start_methods()[0] == "forkserver":
        # `set_start_method` may be called only once, and that call is left to the script.
        vars(multiprocessing.context._default_context)["_default_context"] = multiprocessing.get_context("fork")


def _means_tensorflow_1(name: str, members: Any, caller: FrameType) -> bool:
    """Scripts for TensorFlow 2 import gym and baselines too. So plain `python` only spares a script a failed import."""
    if children.is_under_runner():
        return True
    is_absent = "tensorflow" not in sys.modules and importlib.util.find_spec("tensorflow") is None
    return is_absent and own.would_die(caller, members[0] if members else name)


def _answer(name: str, result: str, members: Any, caller: FrameType, really: Callable[[], Any]) -> Any:
    """Import `name` for the caller, and return the module called `result`, which is that or its top package."""
    root = name.partition(".")[0]
    # An empty list marks an import by C code, such as pickle's, which then looks in `sys.modules`.
    is_own = members != [] and own.is_own(caller)
    if root in _old_roots:
        module = really()
        if is_own and hasattr(sys.modules.get(root), "_served_by_baselines_compat"):
            _begin_for_importer()
        return module
    if root in _TENSORFLOW:
        from baselines_compat.legacy.tensorflow import imports

        if (
            is_own
            and _means_tensorflow_1(name, members, caller)
            and imports.for_script(name, members or ()) is not None
        ):
            return imports.for_script(result)
        with imports.really(name, members):
            return really()
    try:
        module = really()
    except ModuleNotFoundError as error:
        is_lost = name in LOST_MODULES and error.name in LOST_MODULES
        if not (is_lost and (is_own or own.would_die(caller, members[0] if members else name))):
            raise
        return restoring.view(root) if result in sys.modules else restoring.lost_module(result)
    restoring.restore(root)
    return restoring.view(root) if is_own and result == root else module


@functools.cache
def _serve_imports() -> None:
    real_import, real_import_module = builtins.__import__, importlib.import_module

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> Any:
        root = name.partition(".")[0]
        # A thread of C code, such as torch's for a GPU's gradients, imports with no caller in Python.
        if level or root not in _watched or (caller := sys._getframe().f_back) is None:
            return real_import(name, globals, locals, fromlist, level)
        really = functools.partial(real_import, name, globals, locals, fromlist)
        return _answer(name, name if fromlist else root, fromlist, caller, really)

    @functools.wraps(real_import_module)
    def import_module(name: str, package: str | None = None) -> Any:
        if name.partition(".")[0] not in _watched or (caller := sys._getframe().f_back) is None:
            return real_import_module(name, package)
        return _answer(name, name, (), caller, functools.partial(real_import_module, name))

    builtins.__import__ = import_  # type: ignore[assignment]
    importlib.import_module = import_module


def on_first_old_import(root: str, frame: FrameType) -> None:
    """A library of today may import gym to see if it is there. The era then waits for the script's own import."""
    _old_roots.add(root)
    _watched.add(root)
    _serve_imports()
    while frame.f_back and frame.f_globals.get("__name__") in _GO_BETWEENS:
        frame = frame.f_back
    if own.is_own(frame) or children.has_era():
        _begin_for_importer()


@functools.cache
def _begin_for_importer() -> None:
    begin_era()
    from baselines_compat.legacy.gym import early
    from baselines_compat.vec import inheritance

    early.restore()
    inheritance.on_start.append(begin_era)


def activate() -> None:
    """What `python -m baselines_compat` does before the script's first line."""
    os.environ[children.RUNNER] = sys.prefix
    begin_era()


@functools.cache
def begin_era() -> None:
    failure.end_other_ranks_on_error()
    _fork_by_default()
    compiling.install()
    _serve_imports()
    _watched.update(_TENSORFLOW, restoring.ROOTS)
    for root in restoring.ROOTS:
        restoring.restore(root)
    rebinding.rebind()

    children.pass_on_era()
    # A pool's workers are told as well, since a checkout that is not installed has no `.pth` file.
    prepare = multiprocessing.spawn.get_preparation_data
    multiprocessing.spawn.get_preparation_data = lambda name: prepare(name) | {"baselines_compat": _Activation()}
