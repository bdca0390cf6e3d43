"""Statistics of a batch that is spread over the ranks."""

import numpy as np
import torch

from baselines_compat.agents.networks.encoder import Normalizer
from baselines_compat.agents.on_policy.rollout import Rollout
from baselines_compat.parallel.world import World


def _mean_and_variance(world: World, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = rows.astype(np.float64)
    mean, square = world.sum([rows.mean(-1, keepdims=True), np.square(rows).mean(-1, keepdims=True)]) / world.size
    return mean, np.maximum(square - mean**2, 0)


def standardised(world: World, rows: np.ndarray) -> np.ndarray:
    """Each row, continued over all ranks, brought to mean 0 and deviation 1."""
    mean, variance = _mean_and_variance(world, rows)
    return ((rows - mean) / (np.sqrt(variance) + 1e-8)).astype(np.float32)


def explained_variance(world: World, advantages: np.ndarray, returns: np.ndarray) -> float:
    unexplained, total = _mean_and_variance(world, np.stack([advantages.ravel(), returns.ravel()]))[1].ravel()
    return float(1 - unexplained / total) if total else np.nan


class RewardScaler:
    """Divides rewards by the deviation of the discounted return."""

    CLIP = 10

    def __init__(self, envs: int, gamma: float, world: World) -> None:
        self.statistics, self.returns = Normalizer((), 1e-8), np.zeros(envs)
        self._gamma, self._world = gamma, world

    def scale(self, rollout: Rollout) -> None:
        seen = np.empty(rollout.rewards.shape)
        for step, (rewards, dones) in enumerate(zip(rollout.rewards, rollout.dones, strict=True)):
            seen[step] = self.returns * self._gamma + rewards
            self.returns = np.where(dones, 0, seen[step])
        self.statistics.show(torch.from_numpy(seen.T.copy()), self._world)
        rollout.rewards = np.clip(rollout.rewards / float(self.statistics.deviation), -self.CLIP, self.CLIP)
