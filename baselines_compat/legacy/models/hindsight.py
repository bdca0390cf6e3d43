"""Hindsight experience replay: goal envs as vectors, and episodes remembered with goals that they did reach."""

import enum
from collections import OrderedDict
from typing import Any

import numpy as np

from baselines_compat.envs import Wrapper, spaces
from baselines_compat.envs.core import Step
from baselines_compat.errors import UserError

KEY_ORDER = ["observation", "achieved_goal", "desired_goal"]


class GoalSelectionStrategy(enum.Enum):
    """Where a new goal is taken from: later in the episode, its end, anywhere in it, or anywhere in the buffer."""

    FUTURE, FINAL, EPISODE, RANDOM = range(4)


KEY_TO_GOAL_STRATEGY = {strategy.name.lower(): strategy for strategy in GoalSelectionStrategy}


def joined(observation: dict[str, Any]) -> np.ndarray:
    """A dict observation, or a batch of them, with its parts end to end."""
    return np.concatenate([np.atleast_1d(observation[key]) for key in KEY_ORDER], axis=-1)


class HERGoalEnvWrapper(Wrapper):
    def __init__(self, env: Any) -> None:
        super().__init__(env)
        found = getattr(self.env.observation_space, "spaces", {})
        parts = [found.get(key) for key in KEY_ORDER] if isinstance(found, dict) else [None]
        if None in parts or len(set(map(type, parts))) > 1 or any(len(part.shape) > 1 for part in parts):  # type: ignore[union-attr]
            raise UserError(f"HER needs a goal env, with vectors of one kind as {', '.join(KEY_ORDER)}.")
        self.obs_dim, self.goal_dim = (int(np.prod(found[key].shape)) for key in KEY_ORDER[:2])
        self.observation_space = self._joined_space(parts)

    def _joined_space(self, parts: list[Any]) -> Any:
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


class HindsightExperienceReplayWrapper:
    """Holds an episode back until it ends, then adds each transition, and `n_sampled_goal` copies with other goals."""

    def __init__(self, replay_buffer: Any, n_sampled_goal: int, goal_selection_strategy: Any, wrapped_env: Any) -> None:
        self.replay_buffer, self.n_sampled_goal = replay_buffer, n_sampled_goal
        self.goal_selection_strategy, self.env = GoalSelectionStrategy(goal_selection_strategy), wrapped_env
        self.episode_transitions: list[tuple] = []

    def __len__(self) -> int:
        return len(self.replay_buffer)

    def can_sample(self, n_samples: int) -> bool:
        return self.replay_buffer.can_sample(n_samples)

    def sample(self, *args: Any, **kwargs: Any) -> tuple:
        return self.replay_buffer.sample(*args, **kwargs)

    def update_priorities(self, idxes: Any, priorities: Any) -> None:
        self.replay_buffer.update_priorities(idxes, priorities)

    def add(self, obs_t: Any, action: Any, reward: float, obs_tp1: Any, done: Any, info: Any) -> None:
        self.episode_transitions.append((obs_t, action, reward, obs_tp1, done, info))
        if done:
            for index, transition in enumerate(self.episode_transitions):
                self.replay_buffer.add(*transition[:5])
                self._add_with_other_goals(transition, self._sources(index))
            self.episode_transitions = []

    def _sources(self, index: int) -> list[tuple]:
        """The transitions whose achieved goals become the desired ones."""
        episode, strategy = self.episode_transitions, GoalSelectionStrategy
        pool = {
            strategy.FUTURE: episode[index + 1 :],
            strategy.FINAL: episode[-1:],
            strategy.EPISODE: episode,
            strategy.RANDOM: self.replay_buffer.storage,
        }[self.goal_selection_strategy]
        return [pool[at] for at in np.random.randint(len(pool), size=self.n_sampled_goal)] if pool else []

    def _add_with_other_goals(self, transition: tuple, sources: list[tuple]) -> None:
        before, action, _, after, _, info = transition
        size = self.env.goal_dim
        achieved = slice(-2 * size, -size)
        for source in sources:
            goal = source[0][achieved]
            reward = np.asarray(self.env.compute_reward(after[achieved], goal, info)).item()
            aimed, aimed_next = (np.concatenate([seen[:-size], goal]) for seen in (before, after))
            self.replay_buffer.add(aimed, action, reward, aimed_next, 0.0)
