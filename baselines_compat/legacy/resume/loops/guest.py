"""What answers for the objects of a worker that the script has started by itself."""

import contextlib
import dis
from collections.abc import Callable
from types import FrameType
from typing import Any

from baselines_compat.checkpoints.objects.actors import actors
from baselines_compat.checkpoints.objects.graph import Graph
from baselines_compat.checkpoints.objects.roots import global_roots
from baselines_compat.legacy.resume.loops.variables import Scope
from baselines_compat.vec import inheritance


def _is_in_for_loop(frame: FrameType) -> bool:
    """Its iterator is in no variable."""
    loops = (one for one in dis.get_instructions(frame.f_code) if one.opname == "FOR_ITER")
    return any(loop.offset <= frame.f_lasti < loop.argval for loop in loops)


class Guest:
    """It is made in the main process. Only `actors` and `take` are called there."""

    def __init__(self) -> None:
        self._on_start, self._making = list(inheritance.on_start), inheritance.new_making()
        self._graphs: dict[int, tuple[Graph, list[Any]]] = {}

    def arrive(self) -> None:
        for function in self._on_start:
            if function not in inheritance.on_start:  # A fork has had them.
                function()
        # An env may draw its seed as late as its first reset, so the readings are replayed up to the first report.
        self._replaying = contextlib.ExitStack()
        self._replaying.enter_context(self._making.around(0))

    def wait_in(self, frames: list[FrameType]) -> None:
        self._frames = frames

    def _scopes(self) -> list[Scope]:
        """A function that only wraps `recv` has a new frame each time."""
        pairs = [(frame, is_global) for frame in self._frames for is_global in (False, True)]
        return [Scope(*pair, only=Scope(*pair, None).live()) for pair in pairs]

    def begin(self, number: int, alive: set[int]) -> bool:
        """Take note of the objects for a tracker. Returns whether they are all of the worker's state."""
        self._graphs = {key: graph for key, graph in self._graphs.items() if key in alive}
        if any(map(_is_in_for_loop, self._frames)):
            return False
        scopes = self._scopes()
        for scope in scopes:
            scope.read()
        roots = {f"variables{at}": scope.root for at, scope in enumerate(scopes)}
        self._graphs[number] = Graph(roots | global_roots()), list(roots.values())
        return True

    def apply(self, number: int, function: Callable[..., Any], *state: Any) -> Any:
        graph, roots = self._graphs[number]
        scopes = self._scopes()
        for scope, root in zip(scopes, roots, strict=True):
            scope.root = root
            scope.read()
        result = function(graph, *state)
        for scope in scopes:
            scope.write()
        return result

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return function(*arguments)

    def report(self) -> tuple[Any, list[str]]:
        """After a capture or a restore: the notes for `take`, and the worker's own actors."""
        self._replaying.close()
        return self._making.notes(), actors()

    def actors(self) -> list[str]:
        return actors()

    def take(self, notes: Any) -> None:
        self._making.take(notes)
