"""The variables that a loop changes although `resumable` was not given their names."""

import inspect
from collections.abc import Collection, Iterable
from types import FrameType
from typing import Any

from baselines_compat.checkpoints.objects.graph import Graph
from baselines_compat.legacy.resume.loops.variables import live_in


def is_code(value: Any) -> bool:
    return inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)


class Unnamed:
    """`saved` are the objects that checkpoints hold. An unnamed variable may lead to them."""

    def __init__(self, frame: FrameType, names: Collection[str], saved: Iterable[Any]) -> None:
        self._frame, self._saved = frame, list(saved)
        self._start = {name: self._contents(value) for name, value in live_in(frame).items() if name not in names}

    def _contents(self, value: Any) -> dict[str, Any]:
        graph = Graph({"variable": [None if is_code(value) else value]}, self._saved, reads_all=True)
        return {key: node.fields for key, node in graph.start.items() if not is_code(node.obj)}

    def changed(self) -> list[str]:
        live = live_in(self._frame)
        return [name for name, start in self._start.items() if name in live and self._contents(live[name]) != start]
