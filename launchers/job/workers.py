"""How many workers a rank has by default. Their number changes no result, so a clock may decide it."""

import math
import statistics
import time
from collections.abc import Callable

from baselines_compat.envs import Env, Wrapper
from baselines_compat.vec import batch

# What a step through workers costs beside the envs' own time: two waits for a sleeper, and a message for each worker.
_WAKING_SECONDS = 240e-6
_MESSAGE_SECONDS = 30e-6
_TRIAL_SECONDS = 0.02


class Trial(Wrapper):
    """An env that is made only to be looked at."""

    def __init__(self, make: Callable[[], Env]) -> None:
        super().__init__(make())

    def step_seconds(self) -> float | None:
        """The time of a step. None for an env that is not built in, since stepping that one could leave traces."""
        if not self.env.is_independent():
            return None
        self.reset()
        seconds: list[float] = []
        while len(seconds) < 5 or sum(seconds) < _TRIAL_SECONDS:
            action, start = self.action_space.sample(), time.perf_counter()
            batch.step_and_reset(self.env, action)
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds)


def usual_workers(envs: int, cores: int, step_seconds: float | None) -> int:
    """The fewest that step built-in envs soonest, which may be none. Any other env has a process to itself."""
    if step_seconds is None:
        return envs

    def seconds_with(workers: int) -> float:
        if workers == 0:
            return envs * step_seconds
        return math.ceil(envs / workers) * step_seconds + _WAKING_SECONDS + workers * _MESSAGE_SECONDS

    return min(range(min(envs, cores) + 1), key=seconds_with)
