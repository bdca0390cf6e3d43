"""A script's objects in this process, together with those in the workers of its vector envs."""

import functools
import itertools
import logging
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from baselines_compat.checkpoints.objects import kinds, pipes
from baselines_compat.checkpoints.objects.actors import actors
from baselines_compat.checkpoints.objects.chunks import Chunks
from baselines_compat.checkpoints.objects.classification import Classifier
from baselines_compat.checkpoints.objects.differences import Difference
from baselines_compat.checkpoints.objects.graph import Capture, Graph, GraphState, LostState
from baselines_compat.checkpoints.objects.piped import PipedWorkers
from baselines_compat.checkpoints.objects.roots import global_roots
from baselines_compat.checkpoints.objects.walk import TRAINING_ENV
from baselines_compat.envs import Wrapper
from baselines_compat.envs.state import give_up_game
from baselines_compat.logs.monitor import Monitor
from baselines_compat.vec import SubprocVecEnv

# Under "" for this process, and under a path such as "env.venv[3]" for each env in a worker.
State = dict[str, Any]
_WORKERS = "workers"  # Their numbers are part of the state only where they matter.

_numbers = itertools.count()
_trackers: "weakref.WeakValueDictionary[int, Tracker]" = weakref.WeakValueDictionary()
# In a worker, by the tracker's number and the env's `id`. Each env has its own graph, so any number of workers resume.
_graphs: dict[tuple[int, int], Graph] = {}
_received: dict[int, GraphState] = {}


def _global_logs() -> dict[str, Any]:
    """The files that the script writes through `logging` or `print`."""
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    handlers = [handler for logger in loggers for handler in getattr(logger, "handlers", ())]
    streams = [sys.stdout, sys.stderr, *(getattr(handler, "stream", None) for handler in handlers)]
    return {f"output{at}": file for at, file in enumerate(streams) if Classifier().kinds_of(file) == (kinds.Log,)}


def _begin(number: int, alive: set[int], root: str, env: Any) -> None:
    for key in [key for key in _graphs if key[0] not in alive]:
        del _graphs[key]
    _graphs[number, id(env)] = Graph({root: env} | global_roots())


def _receive(state: GraphState, env: Any) -> None:
    _received[id(env)] = state


def _on_graph(number: int, function: Callable[..., Any], with_state: bool, env: Any) -> Any:
    graph = _graphs[number, id(env)]
    return function(graph, _received.pop(id(env))) if with_state else function(graph)


def _allow_early_resets(graph: Graph) -> None:
    for node in graph.start.values():
        if issubclass(type(node.obj), Monitor):
            node.obj.allow_early_resets = True
        elif issubclass(type(node.obj), Wrapper):
            give_up_game(node.obj)


class Tracker:
    """Takes note of the objects as they are now. Its arguments are those of `Graph`."""

    def __init__(self, roots: Mapping[str, Any], ignored: Iterable[Any] = ()) -> None:
        pipes.at_rest()
        self._graph = Graph({**roots} | global_roots() | _global_logs(), ignored)
        self._number = next(_numbers)
        _trackers[self._number] = self
        pools = {key: node.obj for key, node in self._graph.start.items() if issubclass(type(node.obj), SubprocVecEnv)}
        self._pools: dict[str, SubprocVecEnv] = {key: pool for key, pool in pools.items() if not pool.closed}
        for key, pool in self._pools.items():
            root = TRAINING_ENV if self._graph.start[key].place.in_training_env else "other_env"
            pool._apply(functools.partial(_begin, self._number, set(_trackers), root), None)
        self._piped = PipedWorkers(self._graph.start, self._number, set(_trackers))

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
            answers = pool._apply(functools.partial(_on_graph, self._number, function, state is not None), None)
            results.update(zip(keys, answers, strict=True))
        return results | self._piped.apply(function, state)

    def _collect(self, function: Callable[..., list], state: State | None = None) -> list:
        return list(dict.fromkeys(item for items in self._everywhere(function, state).values() for item in items))

    def capture(self, chunks: Chunks | None = None) -> tuple[State, list[LostState]]:
        """Large data goes to `chunks` at once. Without them, the state holds it."""
        pipes.at_rest()
        captures: dict[str, Capture] = self._everywhere(functools.partial(Graph.capture, chunks=chunks))
        losses = dict.fromkeys(loss for capture in captures.values() for loss in capture.losses)
        state: State = {key: capture.state for key, capture in captures.items()}
        if any(capture.changes_globals for key, capture in captures.items() if key):
            state[_WORKERS] = self._worker_counts()
        working = dict.fromkeys([*self._piped.finish_capture(state), *actors()])
        return state, [*losses, *(LostState(actor, ends_episode=False, is_concurrent=True) for actor in working)]

    def objects(self) -> list[Any]:
        """Those that this process had at the start."""
        return [node.obj for node in self._graph.start.values()]

    def _worker_counts(self) -> list[int]:
        return [len(pool.processes) for pool in self._pools.values()]

    def compare(self, state: State) -> list[Difference]:
        return self._collect(Graph.compare, state)

    def restore(self, state: State, chunks: Chunks | None = None) -> list[LostState]:
        if chunks is not None:
            chunks.verify(state)
        losses = self._collect(functools.partial(Graph.restore, chunks=chunks), state)
        losses += self._piped.finish_restore(state)
        if (counts := state.get(_WORKERS)) not in (None, self._worker_counts()):
            shared = f"the global variables that envs share in a worker, as there were {sum(counts or ())} workers"
            losses.append(LostState(shared, ends_episode=False))
        return losses

    def allow_early_resets(self) -> None:
        """Let every monitor give up its episode, and every Atari env its game."""
        self._everywhere(_allow_early_resets)
