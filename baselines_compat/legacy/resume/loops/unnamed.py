"""The variables that a loop changes although `resumable` was not given their names."""

import inspect
from collections.abc import Collection, Iterable
from types import FrameType
from typing import Any

from baselines_compat.checkpoints.objects import kinds
from baselines_compat.checkpoints.objects.graph import Graph
from baselines_compat.legacy.resume.loops.variables import live_in


def _globals_of(objects: Iterable[Any], namespace: dict[str, Any]) -> dict[str, Any]:
    """The variables of `namespace` that the functions among the objects use."""
    functions = [obj for obj in objects if inspect.isfunction(obj) and obj.__globals__ is namespace]
    return {name: value for function in functions for name, value in kinds.Globals().read(function).items()}


class Unnamed:
    """`saved` are the objects that checkpoints hold. An unnamed variable may lead to them."""

    def __init__(self, frame: FrameType, names: Collection[str], saved: Iterable[Any]) -> None:
        self._frame, self._saved = frame, list(saved)
        covered = {*names, *_globals_of(self._saved, frame.f_globals)}
        live = live_in(frame)
        reached = [node.obj for node in Graph({"live": live}, self._saved).start.values()]
        variables = _globals_of(reached, frame.f_globals) | live
        self._start = {name: self._contents(value) for name, value in variables.items() if name not in covered}

    def _contents(self, value: Any) -> dict[str, Any]:
        """A function's globals are compared under their own names."""
        ignored = [*self._saved, *filter(inspect.isfunction, self._frame.f_globals.values())]
        graph = Graph({"variable": [value]}, ignored, reads_all=True)
        return {key: node.fields for key, node in graph.start.items() if not inspect.isfunction(node.obj)}

    def changed(self) -> list[str]:
        now = self._frame.f_globals | dict(self._frame.f_locals)
        return [name for name, start in self._start.items() if name in now and self._contents(now[name]) != start]
