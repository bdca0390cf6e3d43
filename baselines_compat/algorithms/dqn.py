"""Deep Q-learning (Mnih et al., 2015), with double Q-learning, dueling networks and prioritised replay as options."""

import dataclasses
import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config.off_policy import DQN_DEFAULTS, DQNConfig
from baselines_compat.algorithms.off_policy import Batch, Losses, OffPolicy
from baselines_compat.algorithms.parameter_noise import ParameterNoise
from baselines_compat.algorithms.state import StateByName
from baselines_compat.experience.noise import AdaptiveParamNoiseSpec
from baselines_compat.experience.priorities import Priorities
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.replay import Replay
from baselines_compat.experience.segment import Decision, Segment
from baselines_compat.experience.streams import Streams
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.q_network import QNetwork, QValues
from baselines_compat.optimization.optimizer import Adam, Optimizer, RMSProp
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv

_MAX_TENSOR_NORM = 10


class DQN(OffPolicy[QNetwork, DQNConfig]):
    saved_as = "DQN"
    network_kind = "dqn"
    defaults = DQN_DEFAULTS

    def __init__(self, network: QNetwork, config: DQNConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.optimizer: Optimizer
        if config.optimizer == "adam":
            self.optimizer = Adam(network.online.parameters(), world, one_copy=config.one_copy)
        else:
            # The paper's epsilon of 0.01 is for the sum of a batch's losses, and ours is their mean.
            epsilon = 0.01 / config.batch_size**2
            self.optimizer = RMSProp(
                network.online.parameters(), world, 0.95, epsilon, centered=True, one_copy=config.one_copy
            )

    @classmethod
    def architecture(cls, config: DQNConfig, images: bool) -> Architecture:
        plain = super().architecture(config, images)
        return dataclasses.replace(plain, dueling=config.dueling, critic=plain.critic if config.dueling else ())

    def attach(self, env: VecEnv, streams: Streams, replay: Replay | None = None) -> None:
        super().attach(env, streams, replay)
        self.noise: ParameterNoise[QValues] | None = None
        if self.config.param_noise:
            scale = AdaptiveParamNoiseSpec(initial_stddev=0.01)
            self.noise = ParameterNoise(self.network.online, scale, self.exploration_streams)

    def make_priorities(self, capacity: int) -> Priorities | None:
        return Priorities(capacity, self.config.prioritized_replay_alpha) if self.config.prioritized_replay else None

    def shared_state(self) -> StateByName:
        noise: StateByName = {} if self.noise is None else {"noise_scale": self.noise.scale}
        return super().shared_state() | noise | {"optimizer": self.optimizer}

    def env_state(self, env: int) -> StateByName:
        noise: StateByName = {} if self.noise is None else {"noisy_network": self.noise.copies[env]}
        return super().env_state(env) | noise

    def epsilon(self, progress: Progress) -> float:
        config = self.config
        if config.epsilon_schedule is not None:
            return config.epsilon_schedule(progress.timesteps)
        span = config.exploration_fraction * progress.total
        done = min(progress.timesteps / span, 1) if span else 1
        return config.exploration_initial_eps + done * (config.exploration_final_eps - config.exploration_initial_eps)

    def beta(self, progress: Progress) -> float:
        if self.config.beta_schedule is not None:
            return self.config.beta_schedule(progress.timesteps + progress.stride)
        return 1 - progress.remaining * (1 - self.config.prioritized_replay_beta0)

    def act(self, observations: np.ndarray, starts: np.ndarray, progress: Progress) -> Decision:
        epsilon = self.epsilon(progress)
        if self.noise is None:
            actions = epsilon_greedy(self.network, observations, epsilon, self.exploration_streams)
        else:
            actions = self._act_with_noise(self.noise, observations, starts, epsilon)
        return Decision(actions, actions, {"epsilon": epsilon})

    @torch.no_grad()
    def _act_with_noise(
        self, noise: ParameterNoise[QValues], observations: np.ndarray, starts: np.ndarray, epsilon: float
    ) -> np.ndarray:
        """The noise is tuned to move the softmax of the values as far as epsilon-greedy moves a greedy policy."""
        noise.resample(starts)
        actions, divergences = [], []
        for env, encoded in enumerate(self.network.encode(observations).split(1)):
            log_policy = self.network.online(encoded).log_softmax(1)
            log_noisy_policy = noise.trial(env)(encoded).log_softmax(1)
            divergences.append((log_policy.exp() * (log_policy - log_noisy_policy)).sum().item())
            actions.append(noise.copies[env].best(encoded).item())
        noise.scale.desired_action_stddev = -math.log(1 - epsilon + epsilon / self.network.actions)
        noise.scale.adapt(float(self.world.mean(np.mean(divergences))))
        return np.array(actions)

    def update(self, segment: Segment, progress: Progress, interrupt: Interrupt) -> Metrics:
        return super().update(segment, progress, interrupt) | {"epsilon": segment.extras[-1]["epsilon"]}

    @torch.no_grad()
    def target_q(self, batch: Batch) -> Tensor:
        next_q = self.network.target(batch.next_observations)
        best = self.network.online.best(batch.next_observations) if self.config.double_q else next_q.argmax(1)
        return batch.rewards + batch.discounts * next_q.gather(1, best.view(-1, 1)).view(-1)

    def td_loss(self, q: Tensor, target_q: Tensor, weights: Tensor | None) -> Tensor:
        if weights is None:
            return huber_loss(q, target_q)
        return (weights * huber_loss(q, target_q, reduction="none")).mean()

    def backward(self, batch: Batch) -> Losses:
        target_q = self.target_q(batch)
        q = self.network.online(batch.observations).gather(1, batch.actions.long().view(-1, 1)).view(-1)
        td_loss = self.td_loss(q, target_q, batch.weights)
        self.optimizer.backward(td_loss)
        return {"td_loss": td_loss, "mean_q": q.detach().mean(), "td_errors": q.detach() - target_q}

    def gradient_step(self, progress: Progress, index: int) -> Losses:
        batch, slots = self.sample_with_slots(self.beta(progress))
        results = self.taped(self.backward, batch)
        self.td_errors = results["td_errors"]  # They hold until the next gradient step.
        self.optimizer.step(self.config.learning_rate, max_tensor_norm=_MAX_TENSOR_NORM)
        if slots is not None:
            td_errors = self.td_errors.cpu().numpy().astype(float)
            self.replay.update_priorities(slots, np.abs(td_errors) + self.config.prioritized_replay_eps)
        return {"td_loss": results["td_loss"], "mean_q": results["mean_q"]}

    def after_timestep(self, timestep: int) -> None:
        if timestep % self.config.target_network_update_freq == 0:
            self.update_targets(tau=1)


def epsilon_greedy(
    network: QNetwork, observations: np.ndarray, epsilon: float, streams: list[np.random.Generator]
) -> np.ndarray:
    """The best action for each observation or, with the chance `epsilon`, a random one from its stream."""
    explorers = [env for env, stream in enumerate(streams) if stream.random() < epsilon]
    actions = np.empty(len(streams), int) if len(explorers) == len(streams) else network.act(observations)
    for env in explorers:
        actions[env] = streams[env].integers(network.actions)
    return actions
