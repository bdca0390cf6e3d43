"""Deep deterministic policy gradients (Lillicrap et al., 2016), with Pop-Art and parameter noise as options."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.config.off_policy import DDPG_DEFAULTS, UNBOUNDED, DDPGConfig
from baselines_compat.algorithms.continuous import Continuous
from baselines_compat.algorithms.off_policy import Batch, Losses
from baselines_compat.algorithms.parameter_noise import ParameterNoise
from baselines_compat.algorithms.state import StateByName
from baselines_compat.experience.noise import AdaptiveParamNoiseSpec
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.replay import Replay
from baselines_compat.experience.segment import Decision
from baselines_compat.experience.streams import Streams
from baselines_compat.networks.continuous import Actor, DDPGNetwork
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from baselines_compat.vec import VecEnv


class DDPG(Continuous[DDPGNetwork, DDPGConfig]):
    saved_as = "DDPG"
    network_kind = "ddpg"
    defaults = DDPG_DEFAULTS
    uses_cuda_graphs = False

    def __init__(self, network: DDPGNetwork, config: DDPGConfig, world: World) -> None:
        super().__init__(network, config, world)
        # Adam's step is the same for any multiple of the gradient, if its epsilon is that multiple too.
        epsilon = 1e-8 / world.size if config.sums_gradients else 1e-8
        self.actor_optimizer = Adam(network.actor.parameters(), world, epsilon)
        self.critic_optimizer = Adam(network.critics.parameters(), world, epsilon)
        self._penalized = network.critics.penalized_parameters(config.penalize_norms, config.penalize_head)

    @property
    def steps_per_iteration(self) -> int:
        return self.config.n_steps

    def attach(self, env: VecEnv, streams: Streams, replay: Replay | None = None) -> None:
        super().attach(env, streams, replay)
        scale, std = self.config.param_noise, self.config.param_noise_std
        if scale is not None and not hasattr(scale, "current_stddev"):
            raise UserError(f"DDPG's param_noise must be an AdaptiveParamNoiseSpec or None, not {scale!r}.")
        if scale is None and std:
            scale = AdaptiveParamNoiseSpec(initial_stddev=std, desired_action_stddev=std)
        self.noise = None if scale is None else ParameterNoise(self.network.actor, scale, self.exploration_streams)

    def shared_state(self) -> StateByName:
        noise: StateByName = {} if self.noise is None else {"noise_scale": self.noise.scale}
        return super().shared_state() | noise

    def env_state(self, env: int) -> StateByName:
        noise: StateByName = {} if self.noise is None else {"noisy_actor": self.noise.copies[env]}
        return super().env_state(env) | noise

    def act(self, observations: np.ndarray, starts: np.ndarray, progress: Progress) -> Decision:
        if self.noise is not None:
            self.noise.resample(starts)
        return super().act(observations, starts, progress)

    @torch.no_grad()
    def policy_actions(self, observations: np.ndarray) -> np.ndarray:
        if self.noise is None:
            return super().policy_actions(observations)
        shares = zip(self.noise.copies, self.network.encode(observations).chunk(len(self.noise.copies)), strict=True)
        return torch.cat([actor(encoded) for actor, encoded in shares]).cpu().numpy()

    @torch.no_grad()
    def actions_of(self, actor: Actor, observations: np.ndarray) -> np.ndarray:
        """The actions of the online actor, the target or a noisy copy, from -1 to 1."""
        return actor(self.network.encode(observations)).cpu().numpy()

    @torch.no_grad()
    def values_of(self, actor: Actor, observations: np.ndarray) -> np.ndarray:
        """What those actions are worth, by the critic that belongs to the actor."""
        network = self.network
        critics = network.target_critics if actor is network.target_actor else network.critics
        encoded = network.encode(observations)
        (q,) = critics(encoded, actor(encoded), "qf")
        return self._in_reward_units(self._bounded(q)).cpu().numpy()

    @torch.no_grad()
    def _adapt_noise(self, noise: ParameterNoise[Actor]) -> None:
        """Tune the noise by how far it moves the actions on a batch."""
        distances = [
            mse_loss(noise.trial(env)(observations), self.network.actor(observations)).sqrt().item()
            for env, observations in enumerate(self.sample().observations.chunk(len(noise.copies)))
        ]
        noise.scale.adapt(float(self.world.mean(np.mean(distances))))

    @property
    def _normalizes_returns(self) -> bool:
        return self.config.popart or self.config.normalize_returns

    def _in_reward_units(self, q: Tensor) -> Tensor:
        returns = self.network.returns
        return returns.mean + q * returns.std if self._normalizes_returns else q

    def _bounded(self, q: Tensor) -> Tensor:
        return q if tuple(self.config.return_range) == UNBOUNDED else q.clamp(*self.config.return_range)

    def _update_return_statistics(self, target_q: Tensor) -> None:
        """Pop-Art (van Hasselt et al., 2016) moves the last layers with the statistics, so that no value changes."""
        returns = self.network.returns
        old_mean, old_std = returns.mean.clone(), returns.std.clone()
        returns.update(target_q.chunk(len(self.replay_streams)), self.world)
        for critics in (self.network.critics, self.network.target_critics):
            weight, bias = critics.last_layer()
            weight.mul_(old_std / returns.std)
            bias.copy_((bias * old_std + old_mean - returns.mean) / returns.std)

    @torch.no_grad()
    def target_q(self, batch: Batch) -> Tensor:
        network = self.network
        next_actions = network.target_actor(batch.next_observations)
        (next_q,) = network.target_critics(batch.next_observations, next_actions, "qf")
        target_q = batch.rewards + batch.discounts * self._in_reward_units(next_q)
        if self.config.target_range != UNBOUNDED:
            target_q = target_q.clamp(*self.config.target_range)
        if self.config.popart:
            self._update_return_statistics(target_q)
        return self._bounded(network.returns(target_q) if self._normalizes_returns else target_q)

    def critic_loss(self, batch: Batch) -> Tensor:
        target_q = self.target_q(batch)
        (q,) = self.network.critics(batch.observations, batch.actions, "qf")
        loss = mse_loss(q, target_q)
        if self.config.critic_l2_reg:
            loss = loss + self.config.critic_l2_reg / 2 * sum(weight.square().sum() for weight in self._penalized)
        return loss

    def actor_loss(self, batch: Batch) -> Tensor:
        actions = self.network.actor(batch.observations)
        (q,) = self.network.critics(batch.observations, actions, "qf")
        loss = -self._in_reward_units(self._bounded(q)).mean()
        if self.config.action_l2:
            loss = loss + self.config.action_l2 * actions.square().mean()
        return loss

    def backward(self, batch: Batch) -> Losses:
        critic_loss = self.critic_loss(batch)
        actor_loss = self.actor_loss(batch)
        self.actor_optimizer.backward(actor_loss)
        self.critic_optimizer.backward(critic_loss)
        return {"policy_loss": actor_loss, "qf_loss": critic_loss}

    def gradient_step(self, progress: Progress, index: int) -> Losses:
        config = self.config
        count = index if config.old_cadence else self.updates
        if self.noise is not None and count % config.param_noise_adaption_interval == 0:
            self._adapt_noise(self.noise)
        batch = self.sample()
        # Pop-Art changes the weights on the way, which a recording may not.
        losses = self.backward(batch) if config.popart else self.taped(self.backward, batch)
        if config.clip_norm is not None:
            self.actor_optimizer.clip_before_averaging(config.clip_norm)
            self.critic_optimizer.clip_before_averaging(config.clip_norm)
        self.actor_optimizer.step(config.actor_lr)
        self.critic_optimizer.step(config.critic_lr)
        if not config.moves_targets_once or index == config.gradient_steps - 1:
            self.update_targets(config.tau)
        return losses
