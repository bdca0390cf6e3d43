"""Trust region policy optimisation: a natural gradient step that a line search keeps near the old policy."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from baselines_compat.agents.conjugate_gradient import conjugate_gradient
from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.agents.on_policy.rollout import Rollout
from baselines_compat.agents.on_policy.statistics import explained_variance, standardised
from baselines_compat.agents.optimizer import Adam
from baselines_compat.parallel.world import World

LOSSES = ("optimgain", "meankl", "entloss", "surrgain", "entropy")
VALUE_BATCH = 128
_FISHER_STRIDE = 5  # The curvature is estimated from a fifth of the samples.
_BACKTRACKS = 10


class Settings(Protocol):
    gamma: float
    lam: float
    max_kl: float
    cg_iters: int
    cg_damping: float
    entcoeff: float
    vf_stepsize: float


class TRPO:
    def __init__(self, policy: ActorCritic, settings: Settings, world: World) -> None:
        self.policy, self.settings, self.world = policy, settings, world
        named = dict(policy.named_parameters())
        self.parameters = [part for name, part in named.items() if not name.startswith("critic")]
        of_critic = [part for name, part in named.items() if not name.startswith(("actor", "distribution"))]
        self.optimizer = Adam(of_critic, world)

    def update(self, rollout: Rollout, value_minibatches: np.ndarray) -> dict[str, float]:
        advantages = rollout.advantages(self.settings.gamma, self.settings.lam).ravel()
        returns = advantages + rollout.values[:-1].ravel()
        observations = rollout.observations.flatten(0, 1)
        measure = self.objective(rollout, self.policy.floats(standardised(World(), advantages)))
        losses = self._search(measure, self.fisher_product(observations[::_FISHER_STRIDE]))
        targets = self.policy.floats(returns)
        for rows in torch.from_numpy(value_minibatches).to(self.policy.device):
            errors = self.policy.forward(observations[rows])[1] - targets[rows]
            self.optimizer.minimize(errors.square().mean(), self.settings.vf_stepsize)
        explained = explained_variance(self.world, advantages, returns)
        return dict(zip(LOSSES, losses.tolist(), strict=True)) | {"explained_variance": explained}

    def objective(self, rollout: Rollout, advantages: Tensor) -> Callable[[], Tensor]:
        """A function that gives the `LOSSES` of the weights as they then are, against the policy as it is now."""
        distribution, observations = self.policy.distribution, rollout.observations.flatten(0, 1)
        with torch.no_grad():
            before = distribution.describe(self.policy.outputs(observations))

        def measure() -> Tensor:
            outputs = self.policy.outputs(observations)
            log_probs, entropies = distribution.log_prob_and_entropy(outputs, rollout.actions.flatten(0, 1))
            gain, entropy = ((log_probs - rollout.log_probs.flatten()).exp() * advantages).mean(), entropies.mean()
            bonus = self.settings.entcoeff * entropy
            return torch.stack([gain + bonus, distribution.divergence(before, outputs).mean(), bonus, gain, entropy])

        return measure

    def fisher_product(self, observations: Tensor) -> Callable[[np.ndarray], np.ndarray]:
        outputs = self.policy.outputs(observations)
        before = [part.detach() for part in self.policy.distribution.describe(outputs)]
        slope = self.gradient(self.policy.distribution.divergence(before, outputs).mean(), create_graph=True)

        def product(vector: np.ndarray) -> np.ndarray:
            curved = self.gradient(slope @ self.policy.floats(vector), retain_graph=True)
            return self._mean(curved) + self.settings.cg_damping * vector

        return product

    def gradient(self, value: Tensor, **options: Any) -> Tensor:
        parts = torch.autograd.grad(value, self.parameters, allow_unused=True, materialize_grads=True, **options)
        return torch.cat([part.reshape(-1) for part in parts])

    def _mean(self, values: Tensor) -> np.ndarray:
        return self.world.sum(values.detach().cpu().numpy()) / self.world.size

    def _search(self, measure: Callable[[], Tensor], product: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        at_start = measure()
        start, slope = self._mean(at_start), self._mean(self.gradient(at_start[0]))
        if np.allclose(slope, 0):
            return start
        direction = conjugate_gradient(product, slope, self.settings.cg_iters)
        step = direction / np.sqrt(abs(0.5 * direction @ product(direction)) / self.settings.max_kl)
        origin = [part.detach().clone() for part in self.parameters]
        step = self.world.broadcast(step)
        with torch.no_grad():
            for halvings in range(_BACKTRACKS):
                self._move(origin, step / 2**halvings)
                losses = self._mean(measure())
                if np.isfinite(losses).all() and losses[1] <= 1.5 * self.settings.max_kl and losses[0] >= start[0]:
                    return losses
            self._move(origin, np.zeros_like(step))
        return start

    def _move(self, origin: list[Tensor], step: np.ndarray) -> None:
        shifts = self.policy.floats(step).split([part.numel() for part in origin])
        for part, start, shift in zip(self.parameters, origin, shifts, strict=True):
            part.copy_(start + shift.view(start.shape))
