"""What the script may have changed in other modules, and whether a fresh worker that runs its top would see it all."""

import ast
import functools
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import FrameType, ModuleType

from baselines_compat.support.user_code import package_of
from baselines_compat.vec.pickling import Contents
from baselines_compat.vec.script.effects import Effect, effect
from baselines_compat.vec.script.source import (
    FIRST_FOLDER,
    LIBRARIES,
    Function,
    Source,
    source_of,
    users_source,
    walk,
    with_imports,
)

_WORKERS_NAME = "__mp_main__"  # As in multiprocessing.
_top_makes_workers = False


@dataclass(frozen=True)
class Changes:
    run_top: Callable[[], None] | None = None  # For a fresh worker to call, if the top may set something.
    needs_fork: str | None = None  # Why running the top would not do, if so.
    has_source: bool = True


def find_changes(pickled: Contents, guarded_calls_count: bool) -> Changes:
    """`pickled` is what the envs' functions bring with them, and what therefore runs in the workers anyway.

    An assignment under the guard always counts. A call there counts only where the old library forked.
    """
    main = sys.modules["__main__"]
    if package_of(main.__package__) in LIBRARIES:  # Such as a launcher.
        return Changes()
    if (script := source_of(main)) is None:
        return Changes(needs_fork="The script has no file from which to tell what it sets", has_source=False)

    frames = [frame for frame, _ in traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0])]
    can_run_top = _can_run_top(script, frames)
    at_top = _run_by_top(script) if can_run_top else set()
    least = Effect.ASSIGNS if can_run_top and not guarded_calls_count else Effect.UNKNOWN
    outside_top = next(_changes_in_script(script, pickled, at_top, least), None)
    outside_top = outside_top or next(_changes_in_callers(frames, least), None)
    on_import = next(_changes_on_import(script, pickled), None)

    if not can_run_top:
        return Changes(needs_fork=outside_top or on_import)
    if not (outside_top or on_import or any(effect(script, node) for node in at_top)):
        return Changes()
    sys.modules[_WORKERS_NAME] = main  # A worker may send back an object of one of the script's classes.
    run_top = functools.partial(_run_top, script.text, script.file, main.__package__, FIRST_FOLDER)
    return Changes(run_top, needs_fork=outside_top)


def _can_run_top(script: Source, frames: list[FrameType]) -> bool:
    """It cannot without a guard, or once the top has made workers, each of which would then make more."""
    global _top_makes_workers
    for frame in reversed(frames):
        if frame.f_globals is vars(script.module) and frame.f_code.co_name == "<module>":
            is_guarded = any(guard.lineno <= frame.f_lineno <= (guard.end_lineno or 0) for guard in script.guards)
            _top_makes_workers |= not is_guarded
            break
    return bool(script.guards) and not _top_makes_workers


def _run_by_top(script: Source) -> set[ast.AST]:
    """The top's code, with the functions that only the top calls."""
    top = set(walk(script.top))
    called = {node.func.id for node in top if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    used_elsewhere = {node.id for node in ast.walk(script.tree) if isinstance(node, ast.Name) and node not in top}
    entered = called - used_elsewhere
    return set(walk(script.top, lambda function: getattr(function, "name", "") in entered))


def _changes_in_script(script: Source, pickled: Contents, at_top: set[ast.AST], least: Effect) -> Iterator[str]:
    """In the script's code that no fresh worker would run."""
    pickled_lines = {code.co_firstlineno for code in pickled.codes if code.co_filename == script.file}
    nodes = walk(script.tree.body, lambda function: _first_line(function) not in pickled_lines)
    return _changes_in(script, (node for node in nodes if node not in at_top), least)


def _changes_in_callers(frames: list[FrameType], least: Effect) -> Iterator[str]:
    """In the functions of the user's other modules through which the script came here."""
    for frame in frames:
        if source := users_source(frame.f_globals.get("__name__", "")):
            yield from _changes_in(source, walk(ast.iter_child_nodes(_running_in(source, frame))), least)


def _changes_on_import(script: Source, pickled: Contents) -> Iterator[str]:
    """On importing the modules that the script imports, and that a fresh worker might not."""
    harmless = LIBRARIES | set(map(package_of, pickled.modules))
    for name in with_imports(script.imported, skipped=pickled.modules):
        if source := users_source(name):
            yield from _changes_in(source, walk(source.top), Effect.SETS_UP)
        elif package_of(name) not in harmless and getattr(sys.modules.get(name), "__dict__", {}).get("__file__"):
            yield f"Importing {name} may change another module"


def _changes_in(source: Source, nodes: Iterable[ast.AST], least: Effect) -> Iterator[str]:
    for node in nodes:
        if effect(source, node) >= least:
            yield f"Line {getattr(node, 'lineno', 0)} of {source.file} may change another module"


def _running_in(source: Source, frame: FrameType) -> ast.AST:
    """The function that a frame runs, or else its whole module."""
    if frame.f_code.co_name != "<module>":
        for node in ast.walk(source.tree):
            if isinstance(node, Function) and _first_line(node) == frame.f_code.co_firstlineno:
                return node
    return source.tree


def _first_line(function: Function) -> int:
    return min(node.lineno for node in [function, *getattr(function, "decorator_list", ())])


def _run_top(text: str | bytes, file: str, package: str | None, folder: str) -> None:
    script = ModuleType(_WORKERS_NAME)
    vars(script).update(__file__=file, __package__=package)
    sys.modules["__main__"] = sys.modules[_WORKERS_NAME] = script
    # The top ran in the folder where the script started. The script may have moved, or set variables, since then.
    environment, now = dict(os.environ), os.getcwd()
    os.chdir(folder)
    exec(compile(text, file, "exec", dont_inherit=True), vars(script))
    os.chdir(now)
    os.environ.update(environment)
