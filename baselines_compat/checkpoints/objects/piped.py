"""A tracker's share in the workers of `pipes`."""

from collections.abc import Callable, Mapping
from typing import Any

from baselines_compat.checkpoints.objects import pipes
from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.checkpoints.objects.walk import Node

_SUFFIX = "'s worker"


class PipedWorkers:
    """Each is known by the path to the script's end of its pipe. `alive` has the numbers of all trackers."""

    def __init__(self, start: Mapping[str, Node], number: int, alive: set[int]) -> None:
        self._number, self._known = number, set(pipes.workers)
        self._first = pipes.at_rest()
        paths = {id(node.obj): path for path, node in start.items()} if self._first else {}
        ends = {worker: id(worker.end_of(rest)) for worker, rest in self._first.items()}
        reached = [worker for worker, end in ends.items() if end in paths]
        has_begun = pipes.ask(dict.fromkeys(reached, ("begin", number, alive)))
        self._keys = {one: paths[ends[one]] + _SUFFIX for one, has in zip(reached, has_begun, strict=True) if has}

    def _ready(self, rests: Mapping[pipes.Worker, pipes.Rest]) -> dict[pipes.Worker, str]:
        """Those that wait where they did at the start."""
        same = [one for one in self._keys if one in rests and rests[one]._replace(commands=0) == self._place(one)]
        return {worker: self._keys[worker] for worker in same}

    def _place(self, worker: pipes.Worker) -> pipes.Rest:
        return self._first[worker]._replace(commands=0)

    def apply(self, function: Callable[..., Any], state: Mapping[str, Any] | None) -> dict[str, Any]:
        """`function(graph)` in each, or `function(graph, its state)`."""
        ready = self._ready(pipes.at_rest()) if self._keys else {}
        keys = {worker: key for worker, key in ready.items() if state is None or state.get(key)}
        own = {worker: () if state is None else (state[key],) for worker, key in keys.items()}
        answers = pipes.ask({worker: ("apply", self._number, function, *own[worker]) for worker in keys})
        return dict(zip(keys.values(), answers, strict=True))

    def finish_capture(self, state: dict[str, Any]) -> list[str]:
        """Notes those that have ended. Returns the actors among the rest, and within them."""
        rests = pipes.at_rest()
        state |= {key: None for worker, key in self._keys.items() if worker.has_ended_well()}
        # The pipe of a new worker is a loss, if the script can still reach it.
        idle = [one for one, rest in rests.items() if one not in self._known or rest == self._first.get(one)]
        missed = [one for one in pipes.workers if one not in idle and one not in self._keys]
        missed += [worker for worker, key in self._keys.items() if key not in state]
        within = []
        for worker, (notes, actors) in zip(rests, pipes.ask(dict.fromkeys(rests, ("report",))), strict=True):
            worker.guest.take(notes)
            within += actors
        return [*(f"the process {worker.process.name}" for worker in missed), *within]

    def finish_restore(self, state: Mapping[str, Any]) -> list[LostState]:
        """Ends those that had ended. Returns those that could not be given their state."""
        for worker, key in self._keys.items():
            if key in state and state[key] is None:
                worker.process.terminate()
                worker.process.join(1)
        rests = pipes.at_rest()
        pipes.ask(dict.fromkeys(rests, ("report",)))
        ready = self._ready(rests).values()
        return [LostState(key, False) for key in state if key.endswith(_SUFFIX) and state[key] and key not in ready]
