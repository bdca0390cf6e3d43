"""Puts the table's rows in place, such that libraries go on seeing today's modules, at today's speed.

A removed name is found by its module's `__getattr__`, which runs only where a look-up has failed. A function that has
changed stays as it is, and the script imports a view of its module instead.
"""

import functools
import importlib
import operator
import re
import sys
import types
from collections.abc import Callable
from typing import Any

from baselines_compat.legacy.era import own
from baselines_compat.legacy.era.classes import set_methods
from baselines_compat.legacy.era.removed_names import LOST_MODULES, NO_ERROR, NOT_STARRED, RULES, TABLE, Row
from baselines_compat.legacy.era.today import today

ROOTS = frozenset(row.owner.partition(".")[0] for row in TABLE).union(RULES)
_restored: set[str] = set()
# By the name of a package of `ROOTS`, what else is to be done with it once it has loaded.
on_load: dict[str, Callable[[types.ModuleType], None]] = {}


def _rows(owner: str, changed: bool) -> dict[str, Row]:
    return {name: row for row in TABLE if row.owner == owner and bool(row.symptom) == changed for name in row.targets()}


@functools.cache
def _value(row: Row, name: str) -> Any:
    target = row.targets()[name]
    if not row.source:
        return importlib.import_module(target)
    return operator.attrgetter(target)(importlib.import_module(row.source, __package__))


@functools.cache
def _owners(root: str) -> list[str]:
    paths = {root} | {row.owner for row in TABLE} | {name.rpartition(".")[0] for name in LOST_MODULES}
    return sorted(path for path in paths if path.partition(".")[0] == root)


def restore(root: str) -> None:
    """Call this after any import within a package of `ROOTS`. It acts once on each part, when that has loaded."""
    module = sys.modules.get(root)
    if module is None or getattr(module.__spec__, "_initializing", False):
        return
    if root not in _restored and _is_running(root):
        return
    due = {path: owner for path in _owners(root) if path not in _restored and (owner := _loaded(module, path))}
    _restored.update(due)  # First, since their sources import the package again.
    for path, owner in due.items():
        (_restore_class if isinstance(owner, type) else _restore_module)(owner, path)
    if root in due:
        for source in RULES.get(root, ()):
            importlib.import_module(source, __package__).restore()
        if root in on_load:
            on_load[root](module)


def _is_running(name: str) -> bool:
    """A lazy loader, such as wandb's, runs a module without marking it as unfinished."""
    frame: types.FrameType | None = sys._getframe()
    while frame and not (frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == name):
        frame = frame.f_back
    return frame is not None


def _loaded(owner: Any, path: str) -> Any:
    """`getattr` would load a part of scipy that nobody has asked for."""
    for name in path.split(".")[1:]:
        owner = getattr(owner, "__dict__", {}).get(name)
    return owner


def _gets(caller: types.FrameType, name: str) -> bool:
    return own.is_own(caller) or own.would_die(caller, name)


def _restore_module(module: types.ModuleType, path: str) -> None:
    if "." in path:  # It has no view.
        vars(module).update(_changed_members(module, path))
    removed, lost = _rows(path, changed=False), _lost_modules(path)
    todays = vars(module).get("__getattr__")

    def find(name: str) -> Any:
        if name in removed and _gets(sys._getframe(1), name):
            return _value(removed[name], name)
        if name in lost and own.is_own(sys._getframe(1)):
            return lost_module(f"{path}.{name}")
        if todays is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return todays(name)

    if removed or lost:
        vars(module)["__getattr__"] = find


def _restore_class(cls: type, path: str) -> None:
    # Their sources are loaded first, and so see the class as it is today.
    removed = {
        name: _value(row, name) if name.startswith("__") else _RemovedMethod(path, name, _value(row, name))
        for name, row in _rows(path, changed=False).items()
        if not callable(getattr(cls, name, None))
    }
    set_methods(cls, removed | _changed_members(cls, path))


def _changed_members(owner: Any, path: str) -> dict[str, Any]:
    rows = _rows(path, changed=True).items()
    return {name: _changed(getattr(owner, name), name, row) for name, row in rows if hasattr(owner, name)}


class _RemovedMethod:
    def __init__(self, path: str, name: str, method: Callable[..., Any]) -> None:
        self.path, self.name, self.method = path, name, method

    def __get__(self, instance: Any, cls: type | None = None) -> Any:
        if not _gets(sys._getframe(1), self.name):
            raise AttributeError(f"{self.path!r} object has no attribute {self.name!r}")
        return self.method if instance is None else functools.partial(self.method, instance)


def _changed(todays: Callable[..., Any], name: str, row: Row) -> Callable[..., Any]:
    """The old version takes today's first. Where today's raises an error, the old one is called only after that."""
    if name in ("__float__", "__int__"):
        return _conversion(todays, _value(row, name))

    def call(*args: Any, **options: Any) -> Any:
        is_own = own.is_own(sys._getframe(1))
        return _value(row, name)(todays, *args, **options) if is_own else todays(*args, **options)

    def call_again(*args: Any, **options: Any) -> Any:
        try:
            return todays(*args, **options)
        except Exception as error:
            if not (re.search(row.symptom, f"{name}: {error}") and _gets(sys._getframe(1), name)):
                raise
        return _value(row, name)(todays, *args, **options)

    changed = functools.wraps(todays)(call if row.symptom == NO_ERROR else call_again)
    vars(changed)["__prepare_scriptable__"] = lambda: todays  # TorchScript compiles this in its place.
    return changed


def _conversion(todays: Callable[[Any], Any], old: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """numpy's scalars have classes of their own, and never come here."""
    return lambda array: old(array) if array.ndim and own.is_own(sys._getframe(1)) else todays(array)


def changed_functions(name: str) -> dict[str, Any]:
    """The old versions of a top-level module's functions."""
    return {key: _value(row, key) for key, row in _rows(name, changed=True).items() if key in vars(sys.modules[name])}


@functools.cache
def view(name: str) -> types.ModuleType:
    """A top-level module as the script's own code sees it. What the script assigns there reaches the real one."""
    module = importlib.import_module(name)
    restore(name)
    members = vars(module)
    changed = changed_functions(name)
    if not changed:
        return module
    todays = vars(today(name))
    # Each of these is found without the real module, whose `__getattr__` would take the view for the caller.
    gone = {key: _value(row, key) for key, row in _rows(name, changed=False).items() if key not in members}
    gone |= {key: lost_module(f"{name}.{key}") for key in _lost_modules(name) if key not in members}
    added = gone | {"__reduce_ex__": lambda protocol: (view, (name,))}
    if name in NOT_STARRED:
        added["__all__"] = [key for key in (*module.__all__, *gone) if key not in NOT_STARRED[name]]

    class View(types.ModuleType):
        def __getattribute__(self, key: str) -> Any:
            if key in changed and members.get(key) is todays.get(key):
                # A compiler reads the script's globals, and knows only the real functions. Asking who calls is slow.
                has_compiler = "numba" in sys.modules or "torch._dynamo" in sys.modules
                if not has_compiler or own.is_own(sys._getframe(1)):
                    return changed[key]
            return added[key] if key in added else getattr(module, key)

        def __setattr__(self, key: str, value: Any) -> None:
            added.pop(key, None)
            # A script that patches a function may put back the one that it has read here.
            setattr(module, key, todays[key] if key in changed and value is changed[key] else value)

        def __delattr__(self, key: str) -> None:
            delattr(module, key)

    return View(name)


def _lost_modules(package: str) -> set[str]:
    return {name.rpartition(".")[2] for name in LOST_MODULES if name.rpartition(".")[0] == package}


@functools.cache
def lost_module(name: str) -> types.ModuleType:
    """It never enters `sys.modules`, so libraries still find it absent."""

    class Lost(types.ModuleType):
        def __reduce__(self) -> Any:
            return lost_module, (name,)

    module = Lost(name)
    vars(module).update({key: _value(row, key) for key, row in _rows(name, changed=False).items()})
    vars(module).update({key: lost_module(f"{name}.{key}") for key in _lost_modules(name)})
    return module
