"""For a monitor that sees episodes as the wrappers end them, but with the env's own rewards.

The layers are, from the inside: the env, its wrappers, `RawRewards`, the monitor, and `WrappersRewards`.
"""

from collections.abc import Callable
from typing import Any

from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.wrapper import Wrapper

_KEY = "wrappers_reward"


class _Tally:
    """Takes the place of an env's `step`. As a layer, it would hide the env's class and attributes from wrappers."""

    def __init__(self, env: Env) -> None:
        self.inner_step = env.step
        self.total: Any = 0.0
        vars(env)["step"] = self

    def __call__(self, action: Any) -> Step:
        result = self.inner_step(action)
        self.total = self.total + result[1]
        return result


class RawRewards(Wrapper):
    """`wrap(env)`, with the sum of the rewards that `env` itself has given in each step."""

    def __init__(self, env: Env, wrap: Callable[[Env], Env]) -> None:
        self._tally = _Tally(env)
        super().__init__(wrap(env))

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        raw, self._tally.total = self._tally.total, 0.0
        return observation, raw, done, info | {_KEY: reward}


class WrappersRewards(Wrapper):
    """Brings back the rewards that `RawRewards` has set aside."""

    def step(self, action: Any) -> Step:
        observation, _, done, info = self.env.step(action)
        return observation, info[_KEY], done, info
