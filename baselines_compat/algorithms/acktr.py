"""Actor-critic using a Kronecker-factored trust region (Wu et al., 2017): A2C's loss, with K-FAC's steps."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Normal

from baselines_compat.algorithms.a2c import actor_critic_loss
from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config.on_policy import ACKTR_DEFAULTS, ACKTRConfig
from baselines_compat.algorithms.on_policy import OnPolicy, Rollout
from baselines_compat.algorithms.statistics import standardized
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.streams import Purpose
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.distributions import Distribution, Gaussian
from baselines_compat.networks.lstm import LstmState
from baselines_compat.optimization.kfac import Kfac, KfacSettings
from baselines_compat.optimization.tape import Results
from baselines_compat.parallel.world import World


def kfac_settings(config: ACKTRConfig) -> KfacSettings:
    return KfacSettings(
        clip=config.kfac_clip,
        damping=config.damping,
        momentum=config.momentum,
        stats_decay=config.stats_decay,
        interval=config.kfac_update,
        cold_steps=config.cold_iter,
        max_grad_norm=config.max_grad_norm,
    )


class Batch(NamedTuple):
    observations: Tensor
    actions: Tensor
    advantages: Tensor
    returns: Tensor
    value_noise: Tensor
    memory: Tensor | None
    starts: Tensor | None


def policy_log_likelihood(distribution: Distribution, outputs: Tensor, actions: Tensor) -> Tensor:
    """The sum over a batch, in a form that shows K-FAC each sample's share of every parameter."""
    if type(distribution) is not Gaussian:
        return distribution.log_prob_and_entropy(outputs, actions)[0].sum()
    log_stds = torch.zeros_like(outputs) + distribution.log_std
    return Normal(outputs, log_stds.exp(), validate_args=False).log_prob(actions).sum()


def value_log_likelihood(values: Tensor, noise: Tensor) -> Tensor:
    """The critic counts as the mean of a Gaussian, from which the noise draws a sample."""
    return -(values - (values + noise).detach()).square().sum()


class ACKTR(OnPolicy[ACKTRConfig]):
    saved_as = "ACKTR"
    defaults = ACKTR_DEFAULTS

    def __init__(self, network: ActorCritic, config: ACKTRConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.optimizer = Kfac(network.labelled_parameters(), world, channel_bias=config.channel_bias)

    def learn(self, rollout: Rollout, progress: Progress, interrupt: Interrupt) -> Metrics:
        floats, lstm_state = self.network.floats, rollout.lstm_state
        is_continuous = isinstance(self.network.distribution, Gaussian)
        standardize = self.config.standardize or (self.config.standardize_continuous and is_continuous)
        advantages = standardized(self.world, rollout.advantages) if standardize else rollout.advantages
        batch = Batch(
            observations=rollout.observations,
            actions=rollout.actions,
            advantages=floats(advantages),
            returns=floats(rollout.returns),
            value_noise=floats(self.value_noise(rollout.steps)),
            memory=None if lstm_state is None else lstm_state.state,
            starts=None if lstm_state is None else lstm_state.starts,
        )
        terms = dict(self.taped(self.differentiate, batch))
        learning_rate = self.config.learning_rate_at(progress)
        self.optimizer.natural_step(terms.pop("factors"), learning_rate, kfac_settings(self.config))
        return {name: term.item() for name, term in terms.items()}

    def value_noise(self, steps: int) -> np.ndarray:
        streams = self.streams.per_env(Purpose.MINIBATCHES, self.updates)
        return np.stack([stream.standard_normal(steps) for stream in streams], axis=1).ravel()

    def differentiate(self, batch: Batch) -> Results:
        """Leave the loss's gradient with the optimiser. Return the loss's terms, and the Fisher matrix's factors."""
        network, config, distribution = self.network, self.config, self.network.distribution
        lstm_state = None if batch.memory is None or batch.starts is None else LstmState(batch.memory, batch.starts)
        # On floats, the stock CNN convolves every patch, and K-FAC needs the gradient of each.
        encoded = network.encoder(batch.observations.float())
        with self.optimizer.fisher as fisher:
            outputs, values = network.from_encoded(encoded, lstm_state)
            log_likelihood = policy_log_likelihood(distribution, outputs, batch.actions)
        factors = fisher.factors(
            log_likelihood + config.vf_fisher_coef * value_log_likelihood(values, batch.value_noise)
        )

        log_probs, entropies = distribution.log_prob_and_entropy(outputs, batch.actions)
        loss, terms = actor_critic_loss(config, log_probs, entropies, values, batch.advantages, batch.returns)
        self.optimizer.backward(loss)
        return terms | {"factors": factors}
