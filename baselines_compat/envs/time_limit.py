"""Episodes cut at a number of steps."""

from typing import Any

from baselines_compat.envs.core import TRUNCATED, Env, Step
from baselines_compat.envs.error import ResetNeeded
from baselines_compat.envs.wrapper import Wrapper


class TimeLimit(Wrapper):
    """Ends an episode at its limit. `info["TimeLimit.truncated"]` then tells whether the limit alone ended it."""

    _STATE_KEYS = "_max_episode_steps _elapsed_steps"

    def __init__(self, env: Env, max_episode_steps: int | None = None) -> None:
        super().__init__(env)
        if max_episode_steps is None and self.spec is not None:
            max_episode_steps = self.spec.max_episode_steps
        self._max_episode_steps = max_episode_steps
        self._elapsed_steps: int | None = None

    def reset(self, *args: object, **kwargs: object) -> Any:
        self._elapsed_steps = 0
        return self.env.reset(*args, **kwargs)

    def step(self, action: Any) -> Step:
        if self._elapsed_steps is None:
            raise ResetNeeded("Call reset() before the first step().")
        observation, reward, done, info = self.env.step(action)
        self._elapsed_steps += 1
        if self._max_episode_steps is not None and self._elapsed_steps >= self._max_episode_steps:
            info[TRUNCATED] = not done
            done = True
        return observation, reward, done, info
