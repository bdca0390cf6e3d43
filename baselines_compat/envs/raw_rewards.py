"""For a monitor that sees episodes as the wrappers end them, but with the env's own rewards.

The layers are, from the inside: the env, its wrappers, `RawRewards`, the monitor, and `WrappersRewards`.
"""

from collections.abc import Callable
from typing import Any

from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.independence import layers
from baselines_compat.envs.wrapper import Wrapper

_KEY = "wrappers_reward"


class _Tally:
    """Sums the rewards of the steps that wrappers ask for, of the env or of any layer inside it.

    It takes the place of their methods. As a layer, it would hide the env's class and attributes from wrappers.
    """

    def __init__(self, env: Env) -> None:
        self.total: Any = 0.0
        self.is_inside = False
        for layer in layers(env):
            vars(layer).update(step=_Entry(self, layer.step, True), reset=_Entry(self, layer.reset, False))


class _Entry:
    """A layer's `step` or `reset`. The steps that such a call takes further inside do not count again."""

    def __init__(self, tally: _Tally, method: Callable[..., Any], is_step: bool) -> None:
        self.tally, self.method, self.is_step = tally, method, is_step

    def __call__(self, *args: Any, **options: Any) -> Any:
        tally = self.tally
        was_inside, tally.is_inside = tally.is_inside, True
        try:
            result = self.method(*args, **options)
        finally:
            tally.is_inside = was_inside
        if self.is_step and not was_inside:
            tally.total = tally.total + result[1]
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
