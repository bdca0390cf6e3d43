"""The units of experience: a decision, a step, a transition, and a segment of steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.envs.spaces import Space, kind_of

Info = dict[str, Any]


class Decision(NamedTuple):
    """What an algorithm does in each of its rank's envs."""

    actions: np.ndarray  # As the algorithm learns from them.
    env_actions: np.ndarray  # As the envs take them, clipped or rescaled.
    extras: Mapping[str, Any]  # Whatever else the algorithm wants back in the segment.


class Step(NamedTuple):
    """A decision, and the envs' answer as they gave it."""

    decision: Decision
    observations: np.ndarray
    rewards: np.ndarray
    dones: np.ndarray
    infos: Sequence[Info]


class Transition(NamedTuple):
    """One step of one env or, with a leading axis on every field, a batch of them."""

    observation: np.ndarray
    action: np.ndarray
    reward: Any
    next_observation: np.ndarray
    terminal: Any  # Whether the return ends here, so that the next observation's value does not count.


class Episode(NamedTuple):
    """A monitor's row, with the step of the segment at which this rank's env `env` gave it."""

    step: int
    env: int
    row: Info


@dataclass
class Segment:
    """Consecutive steps of a rank's envs. Arrays and lists are indexed by step, and then by env."""

    observations: np.ndarray  # With one more step, for the observation after the last.
    starts: np.ndarray  # Whether each of those observations is the first of an episode.
    actions: np.ndarray
    rewards: np.ndarray
    truncated: np.ndarray  # Whether a time limit alone ended the episode.
    final_observations: dict[tuple[int, int], np.ndarray]  # Those that a reset replaced in `observations`.
    infos: list[Sequence[Info]]
    extras: list[Mapping[str, Any]]
    episodes: list[Episode]

    def __len__(self) -> int:
        return len(self.rewards)

    @property
    def dones(self) -> np.ndarray:
        return self.starts[1:]

    def transition(self, step: int, env: int, bootstrap: bool) -> Transition:
        """With `bootstrap`, a time limit is not terminal. The observations are views, valid until the next segment."""
        following = self.final_observations.get((step, env), self.observations[step + 1, env])
        terminal = self.starts[step + 1, env] and not (bootstrap and self.truncated[step, env])
        observation = self.observations[step, env]
        return Transition(observation, self.actions[step, env], self.rewards[step, env], following, terminal)


def observation_dtype(space: Space) -> np.dtype:
    """The type in which observations are kept. Networks need no more than single precision."""
    exact = space.dtype == np.uint8 or kind_of(space) in ("Discrete", "MultiDiscrete")
    return space.dtype if exact else np.dtype(np.float32)
