"""Wrappers that published recipes use. None carries anything from one episode to the next."""

from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.core import TRUNCATED, Env, Step
from baselines_compat.envs.independence import layers
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.envs.wrapper import Wrapper
from baselines_compat.support.errors import UserError


def _time_limit(env: Env) -> int | None:
    limits = [layer._max_episode_steps for layer in layers(env) if isinstance(layer, TimeLimit)]
    return min(filter(None, limits), default=None)


def shorter_episodes(env: Env, max_episode_steps: int) -> Env:
    """A time limit for an env that has none, or a longer one."""
    if not isinstance(max_episode_steps, int) or max_episode_steps < 1:
        raise UserError(f"TimeLimit needs a whole number above 0 as max_episode_steps, not {max_episode_steps!r}.")
    own = _time_limit(env)
    if own and own < max_episode_steps:
        raise UserError(f"TimeLimit cannot lift the env's own limit of {own} steps. Give its class as --env.")
    # Of two equal limits, the outer would take the inner's cut for a real ending.
    return env if own == max_episode_steps else TimeLimit(env, max_episode_steps)


class TimeFeatureWrapper(Wrapper):
    """Appends the share of the episode's time that is left (Pardo et al., 2018). `max_steps` stands in for no limit."""

    def __init__(self, env: Env, max_steps: int = 1000) -> None:
        super().__init__(env)
        inner = self.env.observation_space
        if spaces.kind_of(inner) != "Box" or len(inner.shape) != 1:
            raise UserError(f"TimeFeatureWrapper needs observations that are vectors, not {inner}.")
        low, high = np.append(inner.low, 0), np.append(inner.high, 1)
        self.observation_space = spaces.Box(low.astype(np.float32), high.astype(np.float32))
        self._limit = _time_limit(env) or max_steps
        self._steps = 0

    def _with_time(self, observation: Any) -> np.ndarray:
        return np.append(observation, 1 - self._steps / self._limit).astype(np.float32)

    def reset(self) -> np.ndarray:
        self._steps = 0
        return self._with_time(self.env.reset())

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        self._steps += 1
        return self._with_time(observation), reward, done, info


class DoneOnSuccessWrapper(Wrapper):
    """Ends a goal env's episode once the goal is reached, and adds `reward_offset` to every reward."""

    def __init__(self, env: Env, reward_offset: float = 1.0) -> None:
        super().__init__(env)
        self._offset = reward_offset

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        if info.get("is_success"):
            done, info = True, info | {TRUNCATED: False}
        return observation, reward + self._offset, done, info

    def compute_reward(self, achieved_goal: Any, desired_goal: Any, info: Any) -> Any:
        return self.env.compute_reward(achieved_goal, desired_goal, info) + self._offset
