"""Hindsight as OpenAI's HER has it: whole episodes are kept, and get other goals each time that they are sampled."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from baselines_compat.envs.goals import joined
from baselines_compat.experience.replay import Sample
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import Info, Segment, Transition
from baselines_compat.support.errors import UserError

ROWS = "goal_rows"  # A step's info has its rows from before and after the step under this key.
# The rewards for a batch of achieved goals, desired goals and infos.
RewardFunction = Callable[[np.ndarray, np.ndarray, dict[str, np.ndarray]], np.ndarray]


@dataclass(frozen=True)
class GoalRows:
    """A row has an observation, the achieved goal, the desired one, and the numbers in the info that came with them."""

    observation_size: int
    goal_size: int
    info_sizes: Mapping[str, int]
    clip: float = math.inf
    relative: bool = False  # Whether the network sees the way from the achieved goal to the desired one.

    @property
    def sizes(self) -> list[int]:
        return [self.observation_size, self.goal_size, self.goal_size, *self.info_sizes.values()]

    def pack(self, observations: Mapping[str, np.ndarray], infos: Sequence[Info] = ()) -> np.ndarray:
        rows = np.zeros((len(observations["observation"]), sum(self.sizes)), np.float32)
        width = sum(self.sizes[:3])
        rows[:, :width] = joined(observations)
        for row, info in zip(rows, infos if self.info_sizes else (), strict=False):
            row[width:] = np.concatenate([np.ravel(info[key]) for key in self.info_sizes])
        return rows

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, np.cumsum(self.sizes[:-1]), axis=1)

    def inputs(self, rows: np.ndarray, goals: np.ndarray | None = None) -> np.ndarray:
        """What the network sees, with the rows' own goals or with these."""
        observations, achieved, desired, *_ = self.split(rows)
        goals = desired if goals is None else goals
        return np.hstack([observations, goals - achieved if self.relative else goals]).clip(-self.clip, self.clip)


class GoalEpisodes:
    """The replay of one rank. A segment is one episode of each env, and the ring holds a whole number of episodes.

    No transition is terminal, and an episode's last one is left out. `relabelled` is the share of a batch whose goal
    is one that the same episode achieved later.
    """

    _STATE_KEYS = "_rows _length _batch_size _relabelled _rewards"
    stream: np.random.Generator

    def __init__(
        self, ring: Ring, rows: GoalRows, steps: int, batch_size: int, relabelled: float, rewards: RewardFunction
    ) -> None:
        self.ring = ring
        self._rows = rows
        self._length = steps - 1
        self._batch_size = batch_size
        self._relabelled = relabelled
        self._rewards = rewards

    def add(self, segment: Segment) -> None:
        if segment.dones[:-1].any() or not segment.dones[-1].all():
            raise UserError(
                f"her.learn needs every episode to take exactly {len(segment)} steps. For an env whose episodes "
                "differ in length, use stable_baselines' HER."
            )
        for env in range(segment.rewards.shape[1]):
            for step in range(self._length):
                before, after = segment.infos[step][env][ROWS]
                self.ring.add(Transition(before, segment.actions[step, env], 0.0, after, 0.0))

    def can_sample(self) -> bool:
        return True

    def draw(self, count: int, among_latest: int) -> tuple[np.ndarray, np.ndarray]:
        """Slots from that many transitions, and for each the slot whose outcome is its goal, or else -1."""
        slots = self.stream.integers(self.ring.count - among_latest, self.ring.count, count) % self.ring.capacity
        later = slots + self.stream.integers(self._length - slots % self._length)
        return slots, np.where(self.stream.random(count) < self._relabelled, later, -1)

    def take(self, slots: np.ndarray, goal_slots: np.ndarray) -> Transition:
        rows = self._rows
        before, actions, _, after, terminals = self.ring.take(slots)
        _, achieved, _, *infos = rows.split(after)
        outcomes = rows.split(self.ring.take(goal_slots.clip(0)).next_observation)[1]
        goals = np.where(goal_slots[:, None] < 0, rows.split(before)[2], outcomes)
        rewards = self._rewards(achieved, goals, dict(zip(rows.info_sizes, infos, strict=True)))
        if np.size(rewards) != len(slots):
            raise UserError("her.learn needs a compute_reward that takes a batch, and gives a reward for each row.")
        return Transition(rows.inputs(before, goals), actions, np.ravel(rewards), rows.inputs(after, goals), terminals)

    def sample(self, beta: float | None) -> Sample:
        return Sample(self.take(*self.draw(self._batch_size, len(self.ring))))

    def update_priorities(self, slots: np.ndarray, priorities: Any) -> None:
        raise NotImplementedError
