"""DQN."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from baselines_compat.agents.off_policy import dqn
from baselines_compat.agents.off_policy.noise import AdaptiveParamNoiseSpec
from baselines_compat.agents.off_policy.replay import PrioritizedReplayBuffer, ReplayBuffer
from baselines_compat.legacy.common.schedules import LinearSchedule
from baselines_compat.legacy.files.weight_names import EPSILON
from baselines_compat.legacy.models import envs
from baselines_compat.legacy.models.off_policy import OffPolicyRLModel
from baselines_compat.legacy.models.training import Training


@dataclass(eq=False, repr=False)
class DQN(OffPolicyRLModel):
    """Each call of `learn` starts with an empty replay buffer."""

    ALGORITHM = "DQN"
    KIND = "dqn"

    policy: Any
    env: Any
    gamma: float = 0.99
    learning_rate: float = 5e-4
    buffer_size: int = 50000
    exploration_fraction: float = 0.1
    exploration_final_eps: float = 0.02
    exploration_initial_eps: float = 1.0
    train_freq: int = 1
    batch_size: int = 32
    double_q: bool = True
    learning_starts: int = 1000
    target_network_update_freq: int = 500
    prioritized_replay: bool = False
    prioritized_replay_alpha: float = 0.6
    prioritized_replay_beta0: float = 0.4
    prioritized_replay_beta_iters: int | None = None
    prioritized_replay_eps: float = 1e-6
    param_noise: bool = False
    n_cpu_tf_sess: int | None = None
    verbose: int = 0
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None

    @torch.no_grad()
    def action_probability(
        self, observation: Any, state: Any = None, mask: Any = None, actions: Any = None, logp: bool = False
    ) -> np.ndarray:
        """The softmax of the values."""
        batch, batched = envs.as_batch(observation, self.observation_space)
        found = self.network(self.network.tensor(batch)).softmax(1).cpu().numpy()
        if actions is not None:
            found = np.take_along_axis(found, np.reshape(actions, (len(batch), 1)), 1)
            found = np.log(found) if logp else found
        return found if batched else found[0]

    def act(self, observations: Any, stochastic: bool = True, update_eps: float = -1) -> np.ndarray:
        """Epsilon-greedy actions for a batch. The model keeps the last epsilon that it was given."""
        if update_eps >= 0:
            self._spare[EPSILON] = np.array(update_eps, np.float32)
        batch = np.reshape(observations, (-1, *self.observation_space.shape))
        wild = self._stream.random(len(batch)) < (self._spare.get(EPSILON, 0) if stochastic else 0)
        if not wild.any():
            return self.network.act(batch)
        random = self._stream.integers(self.action_space.n, size=len(batch))
        return random if wild.all() else np.where(wild, random, self.network.act(batch))

    def _begin(self, run: Training) -> None:
        self.learner = self.learner or dqn.DQN(self.network, self, self._stream)
        if self.prioritized_replay:
            self.replay_buffer = PrioritizedReplayBuffer(self.buffer_size, self.prioritized_replay_alpha)
        else:
            self.replay_buffer = ReplayBuffer(self.buffer_size)
        steps = int(self.exploration_fraction * run.total)
        self.exploration = LinearSchedule(steps, self.exploration_final_eps, self.exploration_initial_eps)
        steps = self.prioritized_replay_beta_iters or run.total
        self.beta_schedule = LinearSchedule(steps, 1.0, self.prioritized_replay_beta0)
        self._noise = AdaptiveParamNoiseSpec(initial_stddev=0.01)

    def _begin_episode(self) -> None:
        if self.param_noise:
            self._noisy = self.learner.perturbed(self.network.online, self._noise.current_stddev, "advantage")

    def _explore(self, observation: Any) -> tuple[Any, Any]:
        epsilon = self.exploration.value(self.num_timesteps)
        action = (
            self._noisy_action(observation, epsilon) if self.param_noise else self.act(observation, True, epsilon)[0]
        )
        return action, action

    @torch.no_grad()
    def _noisy_action(self, observation: Any, epsilon: float) -> Any:
        # The noise is tuned to move the policy as far as epsilon-greedy would.
        batch = np.asarray(observation)[None]
        self._noise.desired_action_stddev = -math.log(1 - epsilon + epsilon / self.action_space.n)
        self._noise.adapt(self.learner.noise_divergence(batch, self._noise.current_stddev))
        return self._noisy.best(self.network.encoder(self.network.tensor(batch))).cpu().numpy()[0]

    def _update(self, run: Training, step: int) -> None:
        if self.num_timesteps <= self.learning_starts or not self.replay_buffer.can_sample(self.batch_size):
            return
        if self.num_timesteps % self.train_freq == 0:
            run.end_rollout()
            sample = self._sample(beta=self.beta_schedule.value(self.num_timesteps))
            self._losses["loss"], errors = self.learner.update(
                self.learner.batch(sample), self.learning_rate, *sample[5:6]
            )
            if self.prioritized_replay:
                self.replay_buffer.update_priorities(
                    sample[6], errors.abs().cpu().numpy() + self.prioritized_replay_eps
                )
            run.callback.on_rollout_start()
        if self.num_timesteps % self.target_network_update_freq == 0:
            self.learner.move_targets(1)

    def _row(self, run: Training) -> dict[str, Any]:
        exploring = int(100 * self.exploration.value(self.num_timesteps))
        return {"steps": self.num_timesteps, "% time spent exploring": exploring}
