"""Advantage actor-critic, the synchronous form of A3C (Mnih et al., 2016): one gradient step on each rollout."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config import Schedule, flag, value_at
from baselines_compat.algorithms.on_policy import OnPolicy, OnPolicyConfig, Rollout
from baselines_compat.experience.progress import Progress
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.optimization.optimizer import RMSProp
from baselines_compat.parallel.world import World


@dataclass(frozen=True, kw_only=True)
class OneStepConfig(OnPolicyConfig):
    """What ACKTR shares with A2C, from which it differs in its optimiser."""

    learning_rate: Schedule = flag(7e-4, "RMSProp's step size")
    anneal: bool = flag(True, "lower the learning rate to 0 over the run")
    vf_coef: float = flag(0.25, "weight of the value loss")

    def learning_rate_at(self, progress: Progress) -> float:
        scale = progress.remaining if self.anneal else 1.0
        return scale * value_at(self.learning_rate, progress.remaining)


@dataclass(frozen=True, kw_only=True)
class A2CConfig(OneStepConfig):
    max_grad_norm: float | None = flag(0.5, "the largest norm of a gradient", low=1e-9)
    alpha: float = flag(0.99, "RMSProp's decay", high=1)
    momentum: float = flag(0.0, "RMSProp's momentum", high=1)
    epsilon: float = flag(1e-5, "RMSProp's epsilon", low=1e-30)


def actor_critic_loss(
    config: OneStepConfig, log_probs: Tensor, entropies: Tensor, values: Tensor, advantages: Tensor, returns: Tensor
) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss, and its terms without their weights."""
    policy_loss = -(advantages * log_probs).mean()
    value_loss = mse_loss(values, returns)
    entropy = entropies.mean()
    loss = policy_loss + config.vf_coef * value_loss - config.ent_coef * entropy
    return loss, {"policy_loss": policy_loss, "value_loss": value_loss, "policy_entropy": entropy}


class A2C(OnPolicy[A2CConfig]):
    saved_as = "A2C"
    defaults = {
        "small": A2CConfig(n_steps=5, lam=1.0),
        "atari": A2CConfig(n_steps=5, lam=1.0, ent_coef=0.01, one_copy=True),
    }

    def __init__(self, network: ActorCritic, config: A2CConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.optimizer = RMSProp(
            network.parameters(), world, config.alpha, config.epsilon, config.momentum, one_copy=config.one_copy
        )

    def learn(self, rollout: Rollout, progress: Progress, interrupt: Interrupt) -> Metrics:
        network, config = self.network, self.config
        outputs, values = network(rollout.observations, rollout.lstm_state)
        log_probs, entropies = network.distribution.log_prob_and_entropy(outputs, rollout.actions)
        advantages = network.floats(rollout.advantages)
        loss, terms = actor_critic_loss(
            config, log_probs, entropies, values, advantages, network.floats(rollout.returns)
        )
        self.optimizer.minimize(loss, config.learning_rate_at(progress), config.max_grad_norm)
        return {name: term.item() for name, term in terms.items()}
