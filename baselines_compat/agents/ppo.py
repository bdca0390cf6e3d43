"""Proximal policy optimisation, over all ranks' envs as one batch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from baselines_compat.agents import streams
from baselines_compat.agents.actor_critic import ActorCritic
from baselines_compat.agents.optimizer import Adam
from baselines_compat.agents.rollout import Rollout
from baselines_compat.agents.settings import PPOSettings
from baselines_compat.parallel.world import World

LOSSES = ("policy_loss", "value_loss", "policy_entropy", "approxkl", "clipfrac")


def mean_and_variance(world: World, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each row, continued over all ranks."""
    rows = rows.astype(np.float64)
    mean, square = world.sum([rows.mean(axis=-1), np.square(rows).mean(axis=-1)]) / world.size
    return mean, np.maximum(square - mean**2, 0)


class PPO:
    def __init__(self, policy: ActorCritic, settings: PPOSettings, world: World, env_streams: streams.Streams) -> None:
        self.policy, self.settings, self.world, self.streams = policy, settings, world, env_streams
        self.optimizer = Adam(policy.parameters(), world, settings.max_grad_norm, settings.adam_epsilon)

    def update(
        self, rollout: Rollout, progress: float, before_minibatch: Callable[[], None] = lambda: None
    ) -> dict[str, float]:
        """Learn from a rollout, `progress` of the way through the run. Returns the mean losses."""
        settings, device = self.settings, rollout.observations.device
        left = 1 - progress if settings.anneal else 1.0
        advantages = rollout.advantages(settings.gamma, settings.lam).ravel()
        values = rollout.values[:-1].ravel()
        returns = advantages + values

        minibatches = self._minibatches(rollout)
        mean, variance = mean_and_variance(self.world, advantages[minibatches])
        normalised = (advantages[minibatches] - mean[:, None]) / (np.sqrt(variance[:, None]) + 1e-8)
        targets = np.stack([normalised, returns[minibatches], values[minibatches]], axis=1, dtype=np.float32)
        samples = [array.flatten(0, 1) for array in (rollout.observations, rollout.actions, rollout.log_probs)]

        measured = []
        for rows, target in zip(*(torch.from_numpy(x).to(device) for x in (minibatches, targets)), strict=True):
            before_minibatch()
            observations, actions, log_probs = (array.index_select(0, rows) for array in samples)
            loss, parts = self.loss(observations, actions, log_probs, *target, clip=settings.cliprange * left)
            self.optimizer.minimize(loss, settings.learning_rate * left)
            measured.append(parts)

        losses = self.world.sum(torch.stack(measured).mean(0).cpu().numpy()) / self.world.size
        _, (unexplained, total) = mean_and_variance(self.world, np.stack([advantages, returns]))
        explained = 1 - unexplained / total if total else np.nan
        return dict(zip(LOSSES, losses.tolist(), strict=True)) | {"explained_variance": float(explained)}

    def loss(
        self,
        observations: Tensor,
        actions: Tensor,
        old_log_probs: Tensor,
        advantages: Tensor,
        returns: Tensor,
        old_values: Tensor,
        *,
        clip: float,
    ) -> tuple[Tensor, Tensor]:
        """What to minimise on one minibatch, and the `LOSSES` to report."""
        outputs, values = self.policy(observations)
        log_probs, entropies = self.policy.distribution.log_prob_and_entropy(outputs, actions)
        log_ratio = log_probs - old_log_probs
        ratio = log_ratio.exp()
        policy_loss = -torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip)).mean()

        errors = (values - returns).square()
        if self.settings.clip_value:
            errors = torch.max(errors, (values.clamp(old_values - clip, old_values + clip) - returns).square())
        value_loss, entropy = 0.5 * errors.mean(), entropies.mean()

        loss = policy_loss - self.settings.ent_coef * entropy + self.settings.vf_coef * value_loss
        with torch.no_grad():
            kl, clipped = 0.5 * log_ratio.square().mean(), ((ratio - 1).abs() > clip).float().mean()
            return loss, torch.stack([policy_loss, value_loss, entropy, kl, clipped])

    def _minibatches(self, rollout: Rollout) -> np.ndarray:
        """A row of sample numbers for each minibatch of each epoch. Each takes an equal share from every env."""
        steps, envs = rollout.rewards.shape
        in_order = np.tile(np.arange(steps), (self.settings.noptepochs, 1))
        shuffled = [
            stream.permuted(in_order, axis=1) * envs + env
            for env, stream in enumerate(self.streams.per_env(streams.MINIBATCHES, rollout.number))
        ]
        return np.stack(shuffled, axis=-1).reshape(self.settings.noptepochs * self.settings.nminibatches, -1)
