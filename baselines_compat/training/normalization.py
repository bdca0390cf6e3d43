"""Hooks that keep running statistics of observations and returns, over all ranks."""

import numpy as np
import torch

from baselines_compat.algorithms.state import StateByName
from baselines_compat.experience.segment import Segment
from baselines_compat.networks.base import Network
from baselines_compat.networks.encoder import Normalizer
from baselines_compat.parallel.world import World
from baselines_compat.training.hooks import Hook, Report


def count_observations(network: Network, segment: Segment, world: World) -> None:
    """Add a segment's observations to the network's statistics, if it has any."""
    if network.encoder.normalizer is not None:
        network.encoder.count(network.tensor(segment.observations[:-1]), world)


class TrackObservations(Hook):
    """The statistics move after each update, so that an on-policy update sees what its rollout saw."""

    def __init__(self, network: Network, world: World) -> None:
        self._network = network
        self._world = world

    def on_iteration(self, report: Report) -> None:
        count_observations(self._network, report.segment, self._world)


class TrackReturns(Hook):
    """Keeps the standard deviation of the discounted return, by which rewards can be scaled."""

    def __init__(self, envs: int, gamma: float, world: World, clip: float = 10, variance_floor: float = 1e-8) -> None:
        self._statistics = Normalizer((), variance_floor)
        self._clip = clip
        self._returns = np.zeros(envs)
        self._gamma = gamma
        self._world = world

    def on_segment(self, segment: Segment) -> None:
        returns = np.empty_like(segment.rewards)
        for step, rewards in enumerate(segment.rewards):
            self._returns = returns[step] = np.where(segment.starts[step], 0, self._returns) * self._gamma + rewards
        self._statistics.update(torch.from_numpy(returns.T.copy()), self._world)

    def scaled(self, rewards: np.ndarray) -> np.ndarray:
        return np.clip(rewards / float(self._statistics.std), -self._clip, self._clip)

    def shared_state(self) -> StateByName:
        return {"return_statistics": self._statistics}

    def env_state(self, env: int) -> StateByName:
        return {"discounted_return": self._returns[env : env + 1]}


class ScaleRewards(TrackReturns):
    """Scales each segment's rewards before the algorithm sees them."""

    def on_segment(self, segment: Segment) -> None:
        super().on_segment(segment)
        segment.rewards = self.scaled(segment.rewards)
