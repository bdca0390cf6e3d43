"""Trust region policy optimisation (Schulman et al., 2015): a natural gradient step, and a line search along it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config.on_policy import TRPO_DEFAULTS, TRPOConfig
from baselines_compat.algorithms.on_policy import OnPolicy, Rollout
from baselines_compat.algorithms.statistics import standardized
from baselines_compat.experience.progress import Progress
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.optimization.conjugate_gradient import conjugate_gradient
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import World

_FISHER_STRIDE = 5  # The curvature is estimated from every fifth step.
_BACKTRACKS = 10


class Losses(NamedTuple):
    """A candidate policy, measured against the one that collected the rollout."""

    objective: Tensor
    kl: Tensor
    entropy_bonus: Tensor
    surrogate: Tensor
    entropy: Tensor


class TRPO(OnPolicy[TRPOConfig]):
    saved_as = "TRPO"
    long_iterations = True
    defaults = TRPO_DEFAULTS

    def __init__(self, network: ActorCritic, config: TRPOConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.policy_parameters = network.policy_parameters()
        self.optimizer = Adam(network.value_parameters(), world)

    def learn(self, rollout: Rollout, progress: Progress, interrupt: Interrupt) -> Metrics:
        losses = self._losses_against_now(rollout)
        start = losses()
        gradient = self._mean(self._flat_gradient(start.objective))
        if not np.allclose(gradient, 0):
            fisher_product = self._fisher_product(rollout, interrupt)
            direction = conjugate_gradient(fisher_product, gradient, self.config.cg_iters)
            full_step = direction / np.sqrt(abs(0.5 * direction @ fisher_product(direction)) / self.config.max_kl)
            start = self._line_search(losses, start, self.world.broadcast(full_step), interrupt)
        value_loss = self._fit_values(rollout, interrupt)
        return {name: loss.item() for name, loss in start._asdict().items()} | {"value_loss": value_loss}

    def _losses_against_now(self, rollout: Rollout) -> Callable[[], Losses]:
        """A function that measures the weights as they then are."""
        network, distribution = self.network, self.network.distribution
        peers = self.world if self.config.standardize_over_ranks else World()
        advantages = network.floats(standardized(peers, rollout.advantages))
        with torch.no_grad():
            old_policy = distribution.describe(network.outputs(rollout.observations))

        def losses() -> Losses:
            outputs = network.outputs(rollout.observations)
            log_probs, entropies = distribution.log_prob_and_entropy(outputs, rollout.actions)
            surrogate = ((log_probs - rollout.log_probs).exp() * advantages).mean()
            kl = distribution.kl_divergence(old_policy, outputs).mean()
            entropy = entropies.mean()
            entropy_bonus = self.config.ent_coef * entropy
            return Losses(surrogate + entropy_bonus, kl, entropy_bonus, surrogate, entropy)

        return losses

    def _fisher_product(self, rollout: Rollout, interrupt: Interrupt) -> Callable[[np.ndarray], np.ndarray]:
        """A function that multiplies a vector by the damped Hessian of the mean KL divergence."""
        by_step = rollout.observations.unflatten(0, (rollout.steps, -1))
        outputs = self.network.outputs(by_step[::_FISHER_STRIDE].flatten(0, 1))
        old_policy = [part.detach() for part in self.network.distribution.describe(outputs)]
        kl = self.network.distribution.kl_divergence(old_policy, outputs).mean()
        kl_gradient = self._flat_gradient(kl, create_graph=True)

        def product(vector: np.ndarray) -> np.ndarray:
            interrupt()
            hessian_product = self._flat_gradient((kl_gradient * self.network.floats(vector)).sum(), retain_graph=True)
            return self._mean(hessian_product) + self.config.cg_damping * vector

        return product

    @torch.no_grad()
    def _line_search(
        self, losses: Callable[[], Losses], start: Losses, full_step: np.ndarray, interrupt: Interrupt
    ) -> Losses:
        """Halve the step until it improves the objective within the trust region. If none does, take no step."""
        origin = [part.clone() for part in self.policy_parameters]
        old_objective = self._mean(start.objective)
        for halvings in range(_BACKTRACKS):
            interrupt()
            self._move(origin, full_step / 2**halvings)
            candidate = losses()
            objective, kl = self._mean(torch.stack([candidate.objective, candidate.kl]))
            if np.isfinite(objective) and objective >= old_objective and kl <= 1.5 * self.config.max_kl:
                return candidate
        self._move(origin, np.zeros_like(full_step))
        return start

    def _fit_values(self, rollout: Rollout, interrupt: Interrupt) -> float:
        returns = self.network.floats(rollout.returns)
        rows = self.minibatches(rollout, self.config.vf_iters, self.config.nminibatches)
        total = returns.new_zeros(())
        for samples in torch.from_numpy(rows).to(self.network.device):
            interrupt()
            if self.config.track_value_batches:
                self.network.encoder.count(rollout.observations[samples].unsqueeze(1), self.world)
            _, values = self.network(rollout.observations[samples])
            targets = returns[samples].mean().expand_as(values) if self.config.fit_mean_return else returns[samples]
            value_loss = mse_loss(values, targets)
            self.optimizer.minimize(value_loss, self.config.vf_stepsize)
            total += value_loss.detach()
        return total.item() / max(len(rows), 1)

    def _flat_gradient(self, value: Tensor, create_graph: bool = False, retain_graph: bool | None = None) -> Tensor:
        parts = torch.autograd.grad(
            value, self.policy_parameters, retain_graph=retain_graph, create_graph=create_graph, materialize_grads=True
        )
        return torch.cat([part.reshape(-1) for part in parts])

    def _mean(self, values: Tensor) -> np.ndarray:
        """The ranks send the network's own precision, but conjugate gradient needs double."""
        own = values.detach().cpu().numpy()
        return self.world.sum(own, own.dtype).astype(np.float64) / self.world.size

    def _move(self, origin: list[Tensor], step: np.ndarray) -> None:
        shifts = self.network.floats(step).split([part.numel() for part in origin])
        for part, start, shift in zip(self.policy_parameters, origin, shifts, strict=True):
            part.copy_(start + shift.view(start.shape))
