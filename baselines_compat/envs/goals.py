"""Goal envs as hindsight replay needs them."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.wrapper import Wrapper
from baselines_compat.support.errors import UserError

KEY_ORDER = ["observation", "achieved_goal", "desired_goal"]


def joined(observation: Mapping[str, np.ndarray]) -> np.ndarray:
    """A dict observation, or a batch of them, with its parts end to end."""
    return np.concatenate([np.atleast_1d(observation[key]) for key in KEY_ORDER], axis=-1)


def rewards_for(env: Env, infos: Sequence[dict[str, Any]], achieved: np.ndarray, goals: np.ndarray) -> list[float]:
    """The env's reward for each row. They are asked for one by one, since not every env takes a batch."""
    assert hasattr(env, "compute_reward")
    return [np.asarray(env.compute_reward(*row)).item() for row in zip(achieved, goals, infos, strict=True)]


class HERGoalEnvWrapper(Wrapper):
    """Shows a goal env's observation, achieved goal and desired goal as one vector."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        found = getattr(self.env.observation_space, "spaces", {})
        parts = [found[key] for key in KEY_ORDER if isinstance(found, dict) and key in found]
        if len(parts) < 3 or len(set(map(type, parts))) > 1 or any(len(part.shape) > 1 for part in parts):
            raise UserError(f"HER needs a goal env, with vectors of one kind as {', '.join(KEY_ORDER)}.")
        if parts[1].shape != parts[2].shape:
            raise UserError(f"HER needs achieved_goal and desired_goal of one shape, not {parts[1]} and {parts[2]}.")
        self.obs_dim, self.goal_dim = (int(np.prod(part.shape)) for part in parts[:2])
        self.observation_space = self._joined_space(parts)

    def _joined_space(self, parts: list[Any]) -> spaces.Space:
        if isinstance(parts[0], spaces.Box):
            return spaces.Box(np.hstack([part.low for part in parts]), np.hstack([part.high for part in parts]))
        if isinstance(parts[0], spaces.MultiBinary):
            return spaces.MultiBinary(self.obs_dim + 2 * self.goal_dim)
        return spaces.MultiDiscrete(np.hstack([part.nvec if part.shape else part.n for part in parts]))

    convert_dict_to_obs = staticmethod(joined)

    def convert_obs_to_dict(self, observations: np.ndarray) -> OrderedDict:
        parts = np.split(observations, [self.obs_dim, self.obs_dim + self.goal_dim])
        return OrderedDict(zip(KEY_ORDER, parts, strict=True))

    def reset(self) -> np.ndarray:
        return joined(self.env.reset())

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        if "terminal_observation" in info:
            info = info | {"terminal_observation": joined(info["terminal_observation"])}
        return joined(observation), reward, done, info


class RelabelledEnv(HERGoalEnvWrapper):
    """Also rewards its last whole episode anew, for other goals.

    A reward may depend on its step's info, which can hold anything. So the infos stay here, out of checkpoints, and
    come back when a resumed episode is played again.
    """

    _STATE_KEYS = ""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self._infos: list[dict[str, Any]] = []
        self._last_episode: list[dict[str, Any]] = []

    def reset(self) -> np.ndarray:
        self._last_episode, self._infos = self._infos, []
        return super().reset()

    def step(self, action: Any) -> Step:
        observation, reward, done, info = super().step(action)
        self._infos.append(dict(info))
        return observation, reward, done, info

    def hindsight_rewards(self, steps: list[int], achieved: np.ndarray, goals: np.ndarray) -> list[float]:
        return rewards_for(self.env, [self._last_episode[step] for step in steps], achieved, goals)
