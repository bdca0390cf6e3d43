"""The script's workers, once any of them has written a file."""

import functools
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from baselines_compat.checkpoints.objects import pipes
from baselines_compat.legacy.resume.files.held import instances
from baselines_compat.vec import SubprocVecEnv


class Workers:
    def __init__(self) -> None:
        self._pools: list[weakref.ref] = []
        self._writers: set[str] = set()

    def notice(self, writers: Iterable[str]) -> None:
        """These other processes have kept journals."""
        if not self._writers.issuperset(writers := set(writers)):
            self._writers |= writers
            self._pools = list(map(weakref.ref, instances(SubprocVecEnv)))

    def call(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        """Once in each worker that is not in the middle of a step."""
        in_worker = functools.partial(_call, function, arguments)
        pools = [pool for reference in self._pools if (pool := reference()) is not None]
        return (call_piped(function, *arguments) if self._writers else []) + [
            result
            for pool in pools
            if not (pool.closed or pool.waiting)
            for result in pool._apply(in_worker, [share.start for share in pool._pool.shares])
        ]


def call_piped(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    """Once in each resting worker of those that the script has started by itself."""
    return pipes.ask(dict.fromkeys(pipes.at_rest(), ("call", function, *arguments)))


def _call(function: Callable[..., Any], arguments: tuple, env: object) -> Any:
    return function(*arguments)
