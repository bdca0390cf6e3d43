"""DQN."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from baselines_compat.algorithms import dqn
from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.segment import Step
from baselines_compat.legacy.common.buffers import PrioritizedReplayBuffer, ReplayBuffer, with_ring
from baselines_compat.legacy.common.schedules import LinearSchedule
from baselines_compat.legacy.model_files.weight_names import EPSILON
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines import inputs
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.off_policy import OffPolicyRLModel, StepHook
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.networks.q_network import QNetwork
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once


class _Hook(StepHook):
    model: "DQN"

    def on_step(self, step: Step) -> None:
        if not self.model.param_noise:
            self.model._spare[EPSILON] = np.array(step.decision.extras["epsilon"], np.float32)
        super().on_step(step)

    def ends_rollout(self) -> bool:
        model = self.model
        due = model.num_timesteps > model.learning_starts and model.num_timesteps % model.train_freq == 0
        # The latest step is not in the buffer yet.
        return due and model.replay_buffer.can_sample(model.batch_size - 1)

    def end_round(self, metrics: Metrics) -> None:
        if "td_loss" in metrics:
            self.losses = {"loss": metrics["td_loss"]}

    def episode_row(self) -> Metrics:
        steps = self.model.num_timesteps
        return {"steps": steps, "% time spent exploring": int(100 * self.model.exploration.value(steps))}


class _QModel(OffPolicyRLModel):
    network: QNetwork


@dataclass(eq=False, repr=False)
class DQN(_QModel):
    """Deep Q-Network (Mnih et al., 2015), for discrete actions.

    Each call of `learn` starts with an empty replay buffer.
    """

    ALGORITHM = "DQN"
    KIND = "dqn"
    LEARNER = dqn.DQN
    HOOK = _Hook
    _STATE_KEYS = "replay_buffer exploration beta_schedule"
    _used_buffer = None
    READ_AT_START = (
        *_QModel.READ_AT_START,
        *"exploration_fraction exploration_final_eps exploration_initial_eps param_noise prioritized_replay".split(),
        *"prioritized_replay_alpha prioritized_replay_beta0 prioritized_replay_beta_iters".split(),
    )

    policy: Policy
    env: AnyEnv | None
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
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None

    def _act(self, batch: np.ndarray, deterministic: bool) -> np.ndarray:
        if self._replaces("step"):
            return np.asarray(self.policy_tf.step(batch, deterministic=deterministic)[0])
        return super()._act(batch, deterministic)

    @torch.no_grad()
    def action_probability(
        self,
        observation: ArrayLike,
        state: object = None,
        mask: object = None,
        actions: ArrayLike | None = None,
        logp: bool = False,
    ) -> np.ndarray:
        """The softmax of the values."""
        batch, batched = inputs.as_batch(observation, self.observation_space)
        if self._replaces("proba_step"):
            found = self.policy_tf.proba_step(batch, state, mask)
        else:
            found = self.network(self.network.tensor(batch)).softmax(1).cpu().numpy()
        if actions is not None:
            found = np.take_along_axis(found, inputs.action_rows(actions, len(batch), self.action_space), 1)
            found = np.log(found) if logp else found
        elif logp:
            raise UserError(inputs.LOGP_NEEDS_ACTIONS)
        return found if batched else found[0]

    def act(self, observations: ArrayLike, stochastic: bool = True, update_eps: float = -1) -> np.ndarray:
        """Epsilon-greedy actions for a batch. The model keeps the last epsilon that it was given."""
        if update_eps >= 0:
            self._spare[EPSILON] = np.array(update_eps, np.float32)
        batch = inputs.as_rows(observations, self.observation_space)
        epsilon = float(self._spare.get(EPSILON, 0)) if stochastic else 0
        return dqn.epsilon_greedy(self.network, batch, epsilon, [self._stream] * len(batch))

    def _prepare_replay(self) -> None:
        """Each call of `learn` starts with an empty buffer, unless the script has given or filled one for it."""
        given = self.replay_buffer
        is_blank = type(given) is ReplayBuffer and not len(given) and given.buffer_size == self._buffer_size_read
        if not (given is None or given is self._used_buffer or is_blank):
            if self.prioritized_replay and not hasattr(given, "update_priorities"):
                raise UserError("prioritized_replay needs a PrioritizedReplayBuffer, and model.replay_buffer is none.")
            return super()._prepare_replay()
        if not is_blank:
            say_once("DQN starts each learn() with an empty replay_buffer, as it always did, unless you assign one.")
        self._buffer_size_read = self.buffer_size
        buffer = ReplayBuffer(self.buffer_size)
        if self.prioritized_replay:
            buffer = PrioritizedReplayBuffer(self.buffer_size, self.prioritized_replay_alpha)
        self.replay_buffer = self._used_buffer = with_ring(buffer, self.observation_space, self.action_space)

    def _follow_changes(self, call: LearnCall) -> None:
        self._used_buffer = self.replay_buffer
        super()._follow_changes(call)

    def _prepare(self, call: LearnCall) -> None:
        super()._prepare(call)
        steps = int(self.exploration_fraction * call.total)
        self.exploration = LinearSchedule(steps, self.exploration_final_eps, self.exploration_initial_eps)
        steps = self.prioritized_replay_beta_iters or call.total
        self.beta_schedule = LinearSchedule(steps, 1.0, self.prioritized_replay_beta0)

    def _config(self, call: LearnCall) -> dqn.DQNConfig:
        return dqn.DQNConfig(
            **self._same_named("gamma learning_rate train_freq double_q target_network_update_freq param_noise"),
            prioritized_replay_eps=self.prioritized_replay_eps,
            learning_starts=self.learning_starts + 1,  # The old DQN waited until that step had passed.
            epsilon_schedule=self._epsilon_at,
            beta_schedule=self._beta_at,
        )

    # A script may replace either schedule while the model learns.
    def _epsilon_at(self, timestep: int) -> float:
        return self.exploration.value(timestep)

    def _beta_at(self, timestep: int) -> float:
        return self.beta_schedule.value(timestep)
