"""A script's objects in this process, together with those in the workers of its vector envs."""

import functools
import random
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from baselines_compat.logs.monitor import Monitor
from baselines_compat.objects.graph import Capture, Graph, Loss
from baselines_compat.objects.packing import Packed
from baselines_compat.objects.restarts import Difference
from baselines_compat.vec import SubprocVecEnv

# Under "" for this process, and under a path such as "env.venv[3]" for each env in a worker.
State = dict[str, dict[str, Packed]]

# In a worker, these are by the `id` of an env. Each env has its own graph, so any number of workers can resume.
_graphs: dict[int, Graph] = {}
_received: dict[int, dict[str, Packed]] = {}


def _global_streams() -> dict[str, Any]:
    streams = {"random": vars(random)["_inst"], "np.random": np.random.mtrand._rand}
    return streams | ({"torch.random": sys.modules["torch"].default_generator} if "torch" in sys.modules else {})


def _begin(root: str, env: Any) -> None:
    _graphs[id(env)] = Graph({root: env} | _global_streams())


def _receive(state: dict[str, Packed], env: Any) -> None:
    _received[id(env)] = state


def _on_graph(function: Callable[..., Any], with_state: bool, env: Any) -> Any:
    graph = _graphs[id(env)]
    return function(graph, _received.pop(id(env))) if with_state else function(graph)


def _allow_early_resets(graph: Graph) -> None:
    for node in graph.start.values():
        if issubclass(type(node.obj), Monitor):
            node.obj.allow_early_resets = True


class Tracker:
    """Takes note of the objects as they are now. Its arguments are those of `Graph`."""

    def __init__(self, roots: Mapping[str, Any], ignored: Iterable[Any] = ()) -> None:
        self._graph = Graph({**roots} | _global_streams(), ignored)
        pools = {key: node.obj for key, node in self._graph.start.items() if issubclass(type(node.obj), SubprocVecEnv)}
        self._pools: dict[str, SubprocVecEnv] = {key: pool for key, pool in pools.items() if not pool.closed}
        for key, pool in self._pools.items():
            pool._apply(functools.partial(_begin, "env" if key.startswith("env") else "other_env"), None)

    def _everywhere(self, function: Callable[..., Any], state: State | None = None) -> dict[str, Any]:
        """`function(graph)` in each process, or `function(graph, its state)`."""
        results = {"": function(self._graph) if state is None else function(self._graph, state[""])}
        for key, pool in self._pools.items():
            keys = [f"{key}[{index}]" for index in range(pool.num_envs)]
            if pool.closed or (state is not None and not all(own in state for own in keys)):
                continue
            # The states are sent one by one, so that all workers can then restore at once.
            for index, own in enumerate(keys if state is not None else ()):
                pool._apply(functools.partial(_receive, (state or {})[own]), index)
            answers = pool._apply(functools.partial(_on_graph, function, state is not None), None)
            results.update(zip(keys, answers, strict=True))
        return results

    def _collect(self, function: Callable[..., list], state: State | None = None) -> list:
        return list(dict.fromkeys(item for items in self._everywhere(function, state).values() for item in items))

    def logs(self) -> list[str]:
        """The paths of the files that the objects write."""
        return self._collect(Graph.logs)

    def capture(self) -> tuple[State, list[Loss]]:
        captures: dict[str, Capture] = self._everywhere(Graph.capture)
        losses = dict.fromkeys(loss for capture in captures.values() for loss in capture.losses)
        return {key: capture.state for key, capture in captures.items()}, list(losses)

    def compare(self, state: State) -> list[Difference]:
        return self._collect(Graph.compare, state)

    def restore(self, state: State) -> list[Loss]:
        return self._collect(Graph.restore, state)

    def allow_early_resets(self) -> None:
        """Let every monitor give up its episode."""
        self._everywhere(_allow_early_resets)
