"""Hindsight experience replay as the old `HER` had it: a wrapper around a replay buffer."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.envs.goals import HERGoalEnvWrapper, rewards_for
from baselines_compat.experience.hindsight import GoalSelectionStrategy, Hindsight
from baselines_compat.experience.segment import Info, Transition
from baselines_compat.support.unused_overrides import refuse_uncalled


class HindsightExperienceReplayWrapper:
    """Holds an episode back until it ends, then adds each transition, and `n_sampled_goal` copies with other goals."""

    def __init__(
        self,
        replay_buffer: Any,
        n_sampled_goal: int,
        goal_selection_strategy: GoalSelectionStrategy,
        wrapped_env: HERGoalEnvWrapper,
    ) -> None:
        advice = "Replace add(), which gets each transition of an episode."
        refuse_uncalled(self, "_sample_achieved_goal _sample_achieved_goals _store_episode", advice)
        self.replay_buffer = replay_buffer
        self.n_sampled_goal = n_sampled_goal
        self.goal_selection_strategy = GoalSelectionStrategy(goal_selection_strategy)
        self.env = wrapped_env
        self.episode_transitions: list[tuple] = []

    def __len__(self) -> int:
        return len(self.replay_buffer)

    def can_sample(self, n_samples: int) -> bool:
        return self.replay_buffer.can_sample(n_samples)

    def sample(self, *args: object, **kwargs: object) -> tuple:
        return self.replay_buffer.sample(*args, **kwargs)

    def update_priorities(self, idxes: ArrayLike, priorities: ArrayLike) -> None:
        self.replay_buffer.update_priorities(idxes, priorities)

    def add(
        self, obs_t: np.ndarray, action: np.ndarray, reward: float, obs_tp1: np.ndarray, done: float, info: Info
    ) -> None:
        self.episode_transitions.append((obs_t, action, reward, obs_tp1, done, info))
        if not done:
            return
        episode = [Transition(*transition[:5]) for transition in self.episode_transitions]
        # The old wrapper drew from numpy's global stream, which a script seeds.
        stream = np.random.default_rng(np.random.randint(2**31))
        strategy = self.goal_selection_strategy
        hindsight = Hindsight(self.env.goal_dim, self.n_sampled_goal, strategy, self._rewards, stream, episode)
        stored = self.replay_buffer.storage if strategy is GoalSelectionStrategy.RANDOM else []
        for transition in hindsight.release(stored):
            self.replay_buffer.add(*transition)
        self.episode_transitions = []

    def _rewards(self, steps: list[int], achieved: np.ndarray, goals: np.ndarray) -> list[float]:
        infos = [transition[-1] for transition in self.episode_transitions]
        return rewards_for(self.env, [infos[step] for step in steps], achieved, goals)
