"""What the running script has set in other modules, which a fresh worker would import without those changes.

The old libraries had two ways to pass that on. Their fresh workers ran the top of the script, which is all that lies
outside its `__main__` guard. Their forks needed no guard. A script that is known to set nothing needs neither.
"""

import ast
import contextlib
import functools
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FrameType, ModuleType

from baselines_compat.support.user_code import is_users_module
from baselines_compat.vec.effects import LIBRARIES, Effect, Function, Source, library_of, walk
from baselines_compat.vec.pickling import Contents

_WORKERS_NAME = "__mp_main__"  # As in multiprocessing.
_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")
_FIRST_FOLDER = os.getcwd()
_made_envs_at_top = False


@dataclass(frozen=True)
class Changes:
    run_top: Callable[[], None] | None = None  # For a fresh worker to call, if the top may set something.
    needs_fork: str | None = None  # Why running the top would not do, if so.
    has_source: bool = True


def changes(carried: Contents, forked_of_old: bool) -> Changes:
    """`carried` is what the envs' functions bring with them, and what therefore runs in the workers anyway.

    Under the guard, a call counts only if the old library forked. An assignment always does.
    """
    main = sys.modules["__main__"]
    if library_of(main.__package__) in LIBRARIES:  # Such as a launcher.
        return Changes()
    if (script := _source(main)) is None:
        return Changes(needs_fork="The script has no file from which to tell what it sets", has_source=False)
    frames = [frame for frame, _ in traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0])]
    top = _top(script, frames)
    least = Effect.UNKNOWN if top is None or forked_of_old else Effect.ASSIGNS
    at_top = _run_by(top or [], script)
    elsewhere = [
        *_places(script, _not_carried(script, carried, at_top), least),
        *(place for source, nodes in _under_way(frames) for place in _places(source, nodes, least)),
    ]
    on_import = list(_places_on_import(script, carried))
    if top is None:
        return Changes(needs_fork=next(iter(elsewhere + on_import), None))
    if not (elsewhere or on_import or any(map(script.effect, at_top))):
        return Changes()
    sys.modules[_WORKERS_NAME] = main  # A worker may send back an object of one of the script's classes.
    run_top = functools.partial(_run_top, script.text, _file(main), main.__package__, _FIRST_FOLDER)
    return Changes(run_top, next(iter(elsewhere), None))


def _file(module: ModuleType) -> str:
    return vars(module).get("__file__") or "<string>"


@functools.cache
def _source(module: ModuleType) -> Source | None:
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        if "__file__" not in vars(module):
            return Source(module, sys.orig_argv[sys.orig_argv.index("-c") + 1])
        return Source(module, Path(_FIRST_FOLDER, _file(module)).read_bytes())
    return None


def _has_file(name: str) -> bool:
    return bool(getattr(sys.modules.get(name), "__dict__", {}).get("__file__"))


def _own_source(name: str) -> Source | None:
    """The source of a loaded module of the script's own project."""
    return _source(sys.modules[name]) if is_users_module(name) and library_of(name) not in LIBRARIES else None


def _top(script: Source, frames: list[FrameType]) -> list[ast.stmt] | None:
    """The statements outside the guard, unless there is none, or they make workers themselves."""
    global _made_envs_at_top
    guards = [node for node in script.tree.body if _is_guard(node)]
    guarded = {line for guard in guards for line in range(guard.lineno, (guard.end_lineno or 0) + 1)}
    own = [frame for frame in frames if frame.f_globals is vars(script.module) and frame.f_code.co_name == "<module>"]
    _made_envs_at_top |= bool(own) and own[-1].f_lineno not in guarded
    return [node for node in script.tree.body if node not in guards] if guards and not _made_envs_at_top else None


def _is_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in _GUARDS


def _run_by(top: list[ast.stmt], script: Source) -> list[ast.AST]:
    """The top's code, with the functions that only the top calls."""
    nodes = {node for statement in top for node in walk(statement)}
    names = [node for node in ast.walk(script.tree) if isinstance(node, ast.Name)]
    called = {getattr(node.func, "id", None) for node in nodes if isinstance(node, ast.Call)}
    called -= {name.id for name in names if name not in nodes}
    return [node for statement in top for node in walk(statement, lambda own: getattr(own, "name", "") in called)]


def _first_line(function: Function) -> int:
    return min(node.lineno for node in [function, *getattr(function, "decorator_list", ())])


def _not_carried(script: Source, carried: Contents, at_top: list[ast.AST]) -> Iterator[ast.AST]:
    """The script's code that no fresh worker would run."""
    lines = {code.co_firstlineno for code in carried.codes if code.co_filename == _file(script.module)}
    seen = set(at_top)
    return (node for node in walk(script.tree, lambda function: _first_line(function) not in lines) if node not in seen)


def _under_way(frames: list[FrameType]) -> Iterator[tuple[Source, Iterator[ast.AST]]]:
    """The code of the project's other modules through which the script came here."""
    for frame in frames:
        name, code = frame.f_globals.get("__name__", "__main__"), frame.f_code
        if name != "__main__" and (source := _own_source(name)):
            functions = (node for node in ast.walk(source.tree) if isinstance(node, Function))
            function = next((node for node in functions if _first_line(node) == code.co_firstlineno), None)
            whole = source.tree if code.co_name == "<module>" or function is None else function
            yield source, (node for part in ast.iter_child_nodes(whole) for node in walk(part))


def _places_on_import(script: Source, carried: Contents) -> Iterator[str]:
    """What may happen on importing the modules that the script imports, and that a fresh worker might not."""
    seen, names = {"__main__", *carried.modules}, list(script.imported)
    known = LIBRARIES | set(map(library_of, carried.modules))
    while names:
        name = names.pop()
        if name and name not in seen:
            seen.add(name)
            names.append(name.rpartition(".")[0])
            if source := _own_source(name):
                names += source.imported
                top = [statement for statement in source.tree.body if not _is_guard(statement)]
                yield from _places(source, (node for statement in top for node in walk(statement)), Effect.SETS_UP)
            elif library_of(name) not in known and _has_file(name):
                yield f"Importing {name} may change another module"


def _places(source: Source, nodes: Iterable[ast.AST], least: Effect) -> Iterator[str]:
    for node in nodes:
        if source.effect(node) >= least:
            yield f"Line {getattr(node, 'lineno', 0)} of {_file(source.module)} may change another module"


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
