"""Actor-critic with experience replay (Wang et al., 2017), for discrete actions.

It takes a gradient step on each new segment, and then a random number of them on replayed ones.
"""

import copy
import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from baselines_compat.algorithms.base import Interrupt, Metrics
from baselines_compat.algorithms.config import value_at
from baselines_compat.algorithms.config.on_policy import ACER_DEFAULTS, ACERConfig
from baselines_compat.algorithms.on_policy import OnPolicy, OwnPolicy, memory_array
from baselines_compat.algorithms.statistics import explained_variance
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import Decision, Segment
from baselines_compat.experience.streams import Purpose, Streams
from baselines_compat.experience.trajectories import Trajectory, TrajectoryRing, side_by_side
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.lstm import LstmState
from baselines_compat.optimization.optimizer import RMSProp
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv

# This is added to whatever is divided by, or has its logarithm taken.
EPS = 1e-6


class Batch(NamedTuple):
    """A trajectory of each of this rank's envs, by step and then by env."""

    observations: Tensor  # These are encoded and flat, and have one more step.
    actions: Tensor
    rewards: Tensor
    dones: Tensor
    mu: Tensor  # The probabilities of the policy that acted.


class Losses(NamedTuple):
    """The terms of the loss, without their weights, and what they were made from."""

    truncated: Tensor
    bias_correction: Tensor
    entropy: Tensor
    q: Tensor
    pi: Tensor
    q_taken: Tensor
    q_ret: Tensor


class Projection(NamedTuple):
    """For each observation, gradients with respect to the policy's probabilities."""

    g: Tensor  # That of the objective.
    k: Tensor  # That of the KL divergence from the average policy.
    multiplier: Tensor
    z: Tensor  # The nearest to `g` that has `k . z <= delta`.


def retrace(rewards: Tensor, discounts: Tensor, q_taken: Tensor, values: Tensor, traces: Tensor) -> Tensor:
    """The targets of Q (Munos et al., 2016). `values` has one more step, and `traces` weigh the corrections."""
    td_errors = rewards + discounts * values[1:] - q_taken
    decay = discounts[:-1] * traces[1:]
    corrections = [td_errors[-1]]
    for step in reversed(range(len(decay))):
        corrections.append(torch.addcmul(td_errors[step], decay[step], corrections[-1]))
    return q_taken + torch.stack(corrections[::-1])


class ACER(OnPolicy[ACERConfig]):
    saved_as = "ACER"
    shared_parts = ("average", "optimizer")
    defaults = ACER_DEFAULTS

    def __init__(self, network: ActorCritic, config: ACERConfig, world: World) -> None:
        super().__init__(network, config, world)
        self.average = copy.deepcopy(network).requires_grad_(False)
        self.optimizer = RMSProp(
            network.parameters(), world, config.rprop_alpha, config.rprop_epsilon, one_copy=config.one_copy
        )
        self._average_weights, self._online_weights = (
            [tensor for tensor in side.state_dict(keep_vars=True).values() if tensor.dtype == torch.float32]
            for side in (self.average, network)
        )

    @classmethod
    def architecture(cls, config: ACERConfig, images: bool) -> Architecture:
        return dataclasses.replace(super().architecture(config, images), action_values=True)

    def attach(self, env: VecEnv, streams: Streams) -> None:
        super().attach(env, streams)
        self.empty_replay()

    def empty_replay(self) -> None:
        envs = self.streams.envs
        capacity = self.config.capacity(len(envs) * self.world.size)
        spaces = (self.network.observation_space, self.network.action_space)
        self._rings = [TrajectoryRing(capacity, *spaces) for _ in envs] if capacity else []

    def rings(self) -> list[Ring]:
        return list(self._rings)

    def _act_by(self, policy: OwnPolicy, observations: np.ndarray, starts: np.ndarray) -> Decision:
        state = memory_array(self.memory)
        decision = super()._act_by(policy, observations, starts)
        logits = self.network.floats(policy.proba_step(observations, state, starts)).log()
        return decision._replace(extras={**decision.extras, "outputs": logits})

    def update(self, segment: Segment, progress: Progress, interrupt: Interrupt) -> Metrics:
        """The metrics are those of the new segment."""
        config = self.config
        scale = progress.remaining if config.anneal else 1.0
        learning_rate = scale * value_at(config.learning_rate, progress.remaining)
        new = self.trajectory(segment)
        for env, ring in enumerate(self._rings):
            ring.extend(new.of_env(env))
        with self.network.learning():
            found = self._gradient_step(new, learning_rate)
            q_taken, q_ret = (found[name].cpu().numpy().ravel() for name in ("q_taken", "q_ret"))
            metrics = self.mean_over_ranks({name: loss.item() for name, loss in found.items() if loss.ndim == 0})
            metrics["explained_variance"] = explained_variance(self.world, q_ret - q_taken, q_ret)
            for replayed in self._replay(len(segment)):
                self._gradient_step(replayed, learning_rate)
        self.updates += 1
        return metrics

    @torch.no_grad()
    def trajectory(self, segment: Segment) -> Trajectory:
        """The value of what a time limit cut off is added to the last reward, and is replayed as it is now."""
        rewards = segment.rewards + self.config.gamma * self._cut_off_values(segment)
        mu = torch.stack([extras["outputs"] for extras in segment.extras]).softmax(-1)
        return Trajectory(segment.observations, segment.actions, rewards, segment.dones, mu.cpu().numpy())

    def _replay(self, steps: int) -> Iterator[Trajectory]:
        """A Poisson number of batches, in each of which every env has one of its old segments."""
        if not self._rings:
            return
        segments_needed = self.config.replay_start // (steps * len(self._rings) * self.world.size)
        if len(self._rings[0]) // steps < max(segments_needed, 1):
            return
        # All ranks must take the same number of steps, so the run's first env draws it.
        (first_stream,) = Streams(self.streams.seed, range(1)).per_env(Purpose.MINIBATCHES, self.updates)
        streams = self.streams.per_env(Purpose.REPLAY, self.updates)
        for _ in range(first_stream.poisson(self.config.replay_ratio)):
            yield side_by_side([ring.draw(steps, stream) for ring, stream in zip(self._rings, streams, strict=True)])

    def gradient_steps_in(self, progress: Progress) -> float:
        return (1 + self.config.replay_ratio) * super().gradient_steps_in(progress)

    def batch(self, trajectory: Trajectory) -> Batch:
        network = self.network
        observations, actions, rewards, dones, mu = trajectory
        return Batch(
            observations=network.encode(observations.reshape(-1, *observations.shape[2:])),
            actions=network.floats(actions[..., None]).long(),
            rewards=network.floats(rewards),
            dones=network.floats(dones),
            mu=network.floats(mu),
        )

    def _gradient_step(self, trajectory: Trajectory, learning_rate: float) -> dict[str, Tensor]:
        found = self.taped(self._take_gradient, self.batch(trajectory))
        with torch.no_grad():
            torch._foreach_lerp_(self._average_weights, self._online_weights, 1 - self.config.alpha)
        self.optimizer.step(learning_rate, self.config.max_grad_norm)
        return found

    def _take_gradient(self, batch: Batch) -> dict[str, Tensor]:
        losses = self.losses(batch)
        self.optimizer.backward(self.actor_loss(losses, batch) + self.config.q_coef * losses.q)
        return {
            "policy_loss": losses.truncated + losses.bias_correction,
            "q_loss": losses.q,
            "policy_entropy": losses.entropy,
            "q_taken": losses.q_taken.detach(),
            "q_ret": losses.q_ret,
        }

    def _blank_memory(self, batch: Batch) -> LstmState | None:
        """An LSTM starts each batch with no memory, since replay keeps none."""
        lstm_state = self.network.initial_lstm_state(batch.dones.shape[1])
        if lstm_state is not None:
            lstm_state.starts = torch.cat([lstm_state.starts, batch.dones.flatten()])
        return lstm_state

    def losses(self, batch: Batch) -> Losses:
        config, c = self.config, self.config.correction_term
        envs = batch.rewards.shape[1]
        logits, all_q = self.network.heads(batch.observations, self._blank_memory(batch))
        all_pi = logits.softmax(-1).unflatten(0, (-1, envs))
        all_q = all_q.view_as(all_pi)
        pi, q = all_pi[:-1], all_q[:-1]

        def taken(per_action: Tensor) -> Tensor:
            return per_action.gather(-1, batch.actions).squeeze(-1)

        q_taken = taken(q)
        with torch.no_grad():
            values = (all_pi * all_q).sum(-1)
            rho = pi / (batch.mu + EPS)
            rho_taken = taken(rho)
            discounts = config.gamma * (1 - batch.dones)
            q_ret = retrace(batch.rewards, discounts, q_taken, values, config.lam * rho_taken.clamp(max=1))
            truncated_weight = rho_taken.clamp(max=c) * (q_ret - values[:-1])
            # What the truncation leaves out is made up for under the present policy, by Q's own estimate.
            correction_weights = pi * (1 - c / (rho + EPS)).relu() * (q - values[:-1, :, None])

        log_pi = (pi + EPS).log()
        if config.sums_entropy:
            entropy = -self.world.size * (all_pi.flatten(0, 1) * logits.log_softmax(-1)).sum()
        else:
            entropy = -(pi * log_pi).sum(-1).mean()
        return Losses(
            truncated=-(truncated_weight * taken(log_pi)).mean(),
            bias_correction=-(correction_weights * log_pi).sum(-1).mean(),
            entropy=entropy,
            q=0.5 * mse_loss(q_taken, q_ret),
            pi=pi,
            q_taken=q_taken,
            q_ret=q_ret,
        )

    def _policy_loss(self, losses: Losses) -> Tensor:
        return losses.truncated + losses.bias_correction - self.config.ent_coef * losses.entropy

    def actor_loss(self, losses: Losses, batch: Batch) -> Tensor:
        """A number whose gradient is the actor's."""
        if not self.config.trust_region:
            return self._policy_loss(losses)
        return -(losses.pi * self.project(losses, batch).z).sum(-1).mean()

    def project(self, losses: Losses, batch: Batch) -> Projection:
        """The paper's equation 12, which solves the trust region's linearised constraint in closed form."""
        objective = -batch.rewards.numel() * self._policy_loss(losses)
        (g,) = torch.autograd.grad(objective, losses.pi, retain_graph=True)
        with torch.no_grad():
            logits = self.average.outputs_from_encoded(batch.observations, self._blank_memory(batch))
            average_pi = logits.softmax(-1).view(-1, *g.shape[1:])[:-1]
            k = -average_pi / (losses.pi + EPS)
            multiplier = (((k * g).sum(-1) - self.config.delta) / (k.square().sum(-1) + EPS)).relu()
            return Projection(g, k, multiplier, z=g - multiplier[..., None] * k)
