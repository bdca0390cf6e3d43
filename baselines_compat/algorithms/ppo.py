"""Proximal policy optimisation (Schulman et al., 2017), with the clipped objective."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config import value_at
from baselines_compat.algorithms.config.on_policy import PPO_DEFAULTS, PPOConfig
from baselines_compat.algorithms.on_policy import OnPolicy, Rollout
from baselines_compat.algorithms.statistics import standardized
from baselines_compat.experience.progress import Progress
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.lstm import LstmState
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.optimization.tape import Results
from baselines_compat.parallel.world import World


class Minibatch(NamedTuple):
    encoded: Tensor
    actions: Tensor
    old_log_probs: Tensor
    old_values: Tensor
    returns: Tensor
    advantages: Tensor
    memory: Tensor | None = None  # An LSTM's state before the first step.
    starts: Tensor | None = None


def clipped_policy_loss(ratio: Tensor, advantages: Tensor, clip: Tensor) -> Tensor:
    """The negative of the paper's L^CLIP, which is min(r A, clip(r, 1 - ε, 1 + ε) A)."""
    return -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()


def clipped_value_loss(values: Tensor, old_values: Tensor, returns: Tensor, clip: Tensor | None) -> Tensor:
    """The squared error, or that of the value kept near the old one if it is larger."""
    if clip is None:
        return mse_loss(values, returns)
    clipped_values = old_values + (values - old_values).clamp(-clip, clip)
    return torch.maximum((values - returns).square(), (clipped_values - returns).square()).mean()


class PPO(OnPolicy[PPOConfig]):
    # What the schedules gave for the latest update.
    learning_rate: float
    cliprange: float

    saved_as = "PPO2"
    long_iterations = True
    defaults = PPO_DEFAULTS

    def __init__(self, network: ActorCritic, config: PPOConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.optimizer = Adam(network.parameters(), world, config.adam_epsilon, config.one_copy)

    def gradient_steps_in(self, progress: Progress) -> float:
        config = self.config
        if config.minibatch_size is not None:
            return config.noptepochs * progress.total / config.minibatch_size
        return config.noptepochs * config.nminibatches * super().gradient_steps_in(progress)

    def learn(self, rollout: Rollout, progress: Progress, interrupt: Interrupt) -> Metrics:
        network, config = self.network, self.config
        learning_rate, clip, value_clip = self._schedules(progress.remaining)
        rows = self.minibatches(rollout, config.noptepochs, config.nminibatches)
        peers = self.world if config.standardize_over_ranks else World()
        if config.standardize_per_minibatch:
            standard_advantages = standardized(peers, rollout.advantages[rows])
        else:
            standard_advantages = standardized(peers, rollout.advantages)[rows]
        indices = torch.from_numpy(rows).to(network.device)
        minibatches = zip(
            indices,
            rollout.actions[indices],
            rollout.log_probs[indices],
            network.floats(rollout.values[rows]),
            network.floats(rollout.returns[rows]),
            network.floats(standard_advantages),
            strict=True,
        )

        measure = self._measurement(rollout, peers, clip) if config.measure_afterwards else None
        encoded = self._encoder_of(rollout)
        clips = [None if limit is None else network.floats(limit) for limit in (clip, value_clip)]
        losses, log_ratios = [], []
        for samples, *columns in minibatches:
            interrupt()
            minibatch = Minibatch(encoded(samples), *columns, *self._lstm_state_for(rollout, samples))
            results = self.taped(self.backward, minibatch, *clips)
            self.optimizer.step(learning_rate, config.max_grad_norm)
            losses.append(results["losses"].clone())
            log_ratios.append(results["log_ratio"].clone())
        return self.summarize(torch.stack(losses), torch.cat(log_ratios), clip) if measure is None else measure()

    def _measurement(self, rollout: Rollout, peers: World, clip: float) -> Callable[[], Metrics]:
        """A function that measures the weights as they then are, with their exact divergence from the present ones."""
        network, distribution = self.network, self.network.distribution
        advantages = network.floats(standardized(peers, rollout.advantages))
        with torch.no_grad():
            old_policy = distribution.describe(network.outputs(rollout.observations))

        @torch.no_grad()
        def measure() -> Metrics:
            outputs, values = network(rollout.observations)
            log_probs, entropies = distribution.log_prob_and_entropy(outputs, rollout.actions)
            log_ratio = log_probs - rollout.log_probs
            policy_loss = clipped_policy_loss(log_ratio.exp(), advantages, network.floats(clip))
            value_loss = mse_loss(values, network.floats(rollout.returns))
            metrics = self.summarize(torch.stack([policy_loss, value_loss, entropies.mean()])[None], log_ratio, clip)
            return metrics | {"kl": distribution.kl_divergence(old_policy, outputs).mean().item()}

        return measure

    def backward(self, minibatch: Minibatch, clip: Tensor, value_clip: Tensor | None) -> Results:
        """Take the gradient of PPO's loss."""
        network, config = self.network, self.config
        encoded, actions, old_log_probs, old_values, returns, advantages, memory, starts = minibatch
        lstm_state = None if memory is None or starts is None else LstmState(memory, starts)
        outputs, values = network.from_encoded(encoded, lstm_state)
        log_probs, entropies = network.distribution.log_prob_and_entropy(outputs, actions)
        log_ratio = log_probs - old_log_probs

        policy_loss = clipped_policy_loss(log_ratio.exp(), advantages, clip)
        value_loss = clipped_value_loss(values, old_values, returns, value_clip)
        entropy = entropies.mean()
        # The old libraries halve the value loss, here and in their logs.
        loss = policy_loss + 0.5 * config.vf_coef * value_loss
        if config.ent_coef:
            loss = loss - config.ent_coef * entropy
        self.optimizer.backward(loss)
        return {"losses": torch.stack([policy_loss, value_loss, entropy]).detach(), "log_ratio": log_ratio.detach()}

    def _schedules(self, remaining: float) -> tuple[float, float, float | None]:
        """The learning rate, the policy's clip range and any clip range of the value."""
        config = self.config
        scale = remaining if config.anneal else 1.0
        clip = scale * value_at(config.cliprange, remaining)
        value_clip = clip if config.cliprange_vf is None else value_at(config.cliprange_vf, remaining)
        self.learning_rate = scale * value_at(config.learning_rate, remaining)
        self.cliprange = clip
        return self.learning_rate, clip, value_clip if config.clip_value and value_clip >= 0 else None

    def _encoder_of(self, rollout: Rollout) -> Callable[[Tensor], Tensor]:
        """A function that gives the encoded observations of some samples."""
        encoder, observations = self.network.encoder, rollout.observations
        if observations.dtype == torch.uint8 or encoder.shape != observations.shape[1:]:
            # Images and one-hot values would take several times their memory if all were encoded at once.
            return lambda samples: encoder(observations.index_select(0, samples))
        return functools.partial(torch.index_select, encoder(observations), 0)

    def _lstm_state_for(self, rollout: Rollout, samples: Tensor) -> tuple[Tensor, ...]:
        if rollout.lstm_state is None:
            return ()
        # The samples of the first step come first, and their numbers are those of their envs.
        envs = samples[: len(samples) // rollout.steps]
        return rollout.lstm_state.state[envs], rollout.lstm_state.starts[samples]

    def summarize(self, losses: Tensor, log_ratios: Tensor, clip: float) -> Metrics:
        """`losses` has a row for each minibatch."""
        policy_loss, value_loss, entropy = losses.mean(0).tolist()
        return {
            "policy_loss": policy_loss,
            "value_loss": value_loss / 2,
            "policy_entropy": entropy,
            "approxkl": 0.5 * log_ratios.square().mean().item(),
            "clipfrac": (log_ratios.expm1().abs() > clip).float().mean().item(),
        }
