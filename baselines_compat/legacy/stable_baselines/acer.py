"""ACER, and the numbers that it logged."""

import dataclasses
import functools
from collections import deque
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from baselines_compat.algorithms import acer
from baselines_compat.algorithms.base import Algorithm, Metrics
from baselines_compat.algorithms.statistics import explained_variance
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Segment
from baselines_compat.legacy.common.schedules import SCHEDULES, Scheduler
from baselines_compat.legacy.model_files import weight_names
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines import inputs
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.on_policy import ManyEnvs
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import load_weights, weights_of
from baselines_compat.parallel.world import Communicator
from baselines_compat.support.errors import UserError
from baselines_compat.training.hooks import Hook
from baselines_compat.training.trainer import Trainer

if TYPE_CHECKING:
    from typing_extensions import Self


class EpisodeStats:
    """The last 40 episodes, from one `done` to the next, in the rewards that the model sees."""

    _STATE_KEYS = "n_steps n_envs len_buffer rewbuffer _lengths _returns"

    def __init__(self, n_steps: int, n_envs: int) -> None:
        self.n_steps = n_steps
        self.n_envs = n_envs
        self.len_buffer: deque[int] = deque(maxlen=40)
        self.rewbuffer: deque[float] = deque(maxlen=40)
        self._lengths = [0] * n_envs
        self._returns = [0.0] * n_envs

    def feed(self, rewards: np.ndarray, masks: np.ndarray) -> None:
        """Both go env by env, and then step by step."""
        by_env = (np.reshape(values, (self.n_envs, -1)).tolist() for values in (rewards, masks))
        for env, (own_rewards, dones) in enumerate(zip(*by_env, strict=True)):
            for reward, done in zip(own_rewards, dones, strict=True):
                self._lengths[env] += 1
                self._returns[env] += reward
                if done:
                    self.len_buffer.append(self._lengths[env])
                    self.rewbuffer.append(self._returns[env])
                    self._lengths[env] = 0
                    self._returns[env] = 0.0

    def mean_length(self) -> float:
        return float(np.mean(self.len_buffer or 0))

    def mean_reward(self) -> float:
        return float(np.mean(self.rewbuffer or 0))


@dataclass(eq=False, repr=False)
class ACER(ManyEnvs):
    """Actor-Critic with Experience Replay (Wang et al., 2016), for discrete actions.

    `buffer_size` and `replay_start` count the steps of one env.

    A linear schedule that is continued with `reset_num_timesteps=False` ends at 0.
    """

    _STATE_KEYS = "n_cpu_tf_sess _earlier_steps"
    ALGORITHM = "ACER"
    LEARNER = acer.ACER
    READ_AT_START = (*ManyEnvs.READ_AT_START, "buffer_size", "num_procs")
    SUMS_ENTROPY = True
    _earlier_steps = 0  # Those of the calls of `learn` that this one continues.

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    n_steps: int = 20
    num_procs: int | None = None
    q_coef: float = 0.5
    ent_coef: float = 0.01
    max_grad_norm: float | None = 10
    learning_rate: float = 7e-4
    lr_schedule: str = "linear"
    rprop_alpha: float = 0.99
    rprop_epsilon: float = 1e-5
    buffer_size: int = 5000
    replay_ratio: float = 4
    replay_start: int = 1000
    correction_term: float = 10.0
    trust_region: bool = True
    alpha: float = 0.99
    delta: float = 1
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1
    _: KW_ONLY
    comm: Communicator | None = None

    def __post_init__(self) -> None:
        if self.num_procs is not None:
            self.n_cpu_tf_sess = self.num_procs  # This was its earlier name.
        super().__post_init__()

    def _architecture(self) -> Architecture:
        return self._with_action_values(super()._architecture())

    @staticmethod
    def _with_action_values(architecture: Architecture) -> Architecture:
        gain = 1.0 if architecture.lstm else 0.01
        return dataclasses.replace(architecture, action_values=True, head_gains=(gain, gain))

    def setup_model(self) -> None:
        super().setup_model()
        self._first_weights = weights_of(self.network)

    @classmethod
    def _from_file(cls, file: ModelFile, env: AnyEnv | None, given: dict[str, Any]) -> "Self":
        if not file.architecture.action_values:
            file = weight_names.with_action_values(file)
        return super()._from_file(file, env, given)

    @torch.no_grad()
    def action_values(
        self, obs: ArrayLike, state: ArrayLike | None = None, mask: ArrayLike | None = None
    ) -> np.ndarray:
        """Q for each action, in a row for each observation. `value` gives their mean under the policy."""
        batch = inputs.as_rows(obs, self.observation_space)
        _, q_values = self.network.heads(self.network.encode(batch), self._lstm_state(len(batch), state, mask))
        return q_values.cpu().numpy()

    def _config(self, call: LearnCall) -> acer.ACERConfig:
        envs = self._stride(call)
        return acer.ACERConfig(
            **self._same_named("gamma n_steps q_coef ent_coef max_grad_norm rprop_alpha rprop_epsilon replay_ratio"),
            **self._same_named("correction_term trust_region alpha delta"),
            learning_rate=functools.partial(self._learning_rate_at, call.total),
            buffer_size=int(self.buffer_size) * envs,
            replay_start=int(self.replay_start) * envs,
            anneal=False,
            bootstrap=False,
            sums_entropy=self.SUMS_ENTROPY,
        )

    def _learning_rate_at(self, total: int, remaining: float) -> float:
        """The old schedule was read at the model's count of steps, with this rollout and any earlier calls in it."""
        if self.lr_schedule == "linear":
            total += self._earlier_steps  # Without them it would fall below 0, and the model would unlearn.
        return self.learning_rate * SCHEDULES[self.lr_schedule](self.num_timesteps / total)

    def _configured_learner(self, call: LearnCall) -> Algorithm:
        is_new = self.learner is None
        learner = super()._configured_learner(call)
        assert isinstance(learner, acer.ACER)
        learner.optimizer.decay = self.rprop_alpha
        learner.optimizer.epsilon = self.rprop_epsilon
        if is_new:
            load_weights(learner.average, self._first_weights or self._untrained_weights())
            learner.average.broadcast_weights(call.world)
        return learner

    def _untrained_weights(self) -> dict[str, np.ndarray]:
        """The old average policy began as a new network, whatever weights were loaded afterwards."""
        if self.network.architecture.blueprint is not None:
            return weights_of(self.network)  # Only TensorFlow could draw new ones.
        network = build(self.observation_space, self.action_space, self._with_action_values(self.network.architecture))
        network.initialize(int(self._stream.integers(2**31)))
        return weights_of(network)

    def _prepare(self, call: LearnCall) -> None:
        if self.replay_ratio < 0:
            raise UserError(f"ACER's replay_ratio must be 0 or more, not {self.replay_ratio}.")
        if self.replay_ratio and self.buffer_size < self.n_steps:
            sizes = f"buffer_size={self.buffer_size} cannot hold a segment of n_steps={self.n_steps}"
            raise UserError(f"{sizes}. Raise buffer_size, or pass replay_ratio=0.")
        if self.replay_ratio and self.buffer_size // self.n_steps < self.replay_start // self.n_steps:
            sizes = f"buffer_size={self.buffer_size} is below replay_start={self.replay_start}"
            raise UserError(f"{sizes}, so ACER would never replay. Lower replay_start, or pass replay_ratio=0.")
        self._earlier_steps = self.num_timesteps
        self._schedule = Scheduler(self.learning_rate, call.total, self.lr_schedule)
        call.locals |= {"episode_stats": EpisodeStats(self.n_steps, self.n_envs), "steps": 0}

    def _progress(self, call: LearnCall) -> Progress:
        """Unlike A2C and PPO2, it finishes the rollout in which it reaches the total."""
        return Progress(call.total, self._stride(call))

    def _trainer(self, call: LearnCall) -> Trainer:
        trainer = super()._trainer(call)
        learner = trainer.algorithm
        assert isinstance(learner, acer.ACER)
        learner.empty_replay()
        if "proba_step" in vars(self):
            learner.own_policy = self
        trainer.hooks.append(_BeforeUpdate(self, call, learner, trainer.progress))
        return trainer

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        call.chart(metrics, "loss/")
        if losses := call.locals.pop("losses", None):
            stats, steps = call.locals["episode_stats"], call.locals["steps"]
            episodes = {"mean_episode_length": stats.mean_length(), "mean_episode_reward": stats.mean_reward()}
            self._write(call, losses | episodes | {"fps": int(steps / call.seconds)})

    def _write(self, call: LearnCall, row: Metrics) -> None:
        call.log(row | {"total_timesteps": self.num_timesteps})


class _BeforeUpdate(Hook):
    """Counts episodes and, where a row is due, works out its losses while the weights are still those that acted."""

    _STATE_KEYS = "_model _call _learner _progress"

    def __init__(self, model: ACER, call: LearnCall, learner: acer.ACER, progress: Progress) -> None:
        self._model = model
        self._call = call
        self._learner = learner
        self._progress = progress

    def on_segment(self, segment: Segment) -> None:
        call, learner = self._call, self._learner
        if self._model.replay_ratio and not learner.rings():
            raise UserError("model.replay_ratio was 0 as learn() started, so there is no buffer. Set it before.")
        call.locals["steps"] = self._progress.steps
        call.locals["episode_stats"].feed(segment.rewards.T, segment.dones.T)
        if call.due(call.locals["update"] - 1):
            call.locals["losses"] = logged_losses(learner, learner.batch(learner.trajectory(segment)))


def logged_losses(learner: acer.ACER, batch: acer.Batch) -> Metrics:
    """The old logger's numbers. They take more backward passes than a gradient step, which therefore skips them."""
    config, world = learner.config, learner.world
    losses = learner.losses(batch)
    policy_loss = losses.truncated + losses.bias_correction
    row = {
        "loss": policy_loss + config.q_coef * losses.q - config.ent_coef * losses.entropy,
        "loss_q": losses.q,
        "entropy": losses.entropy,
        "loss_policy": policy_loss,
        "loss_f": losses.truncated,
        "loss_bc": losses.bias_correction,
    }

    def gradient(loss: Tensor) -> np.ndarray:
        parts = torch.autograd.grad(loss, learner.optimizer.parameters, retain_graph=True, materialize_grads=True)
        return world.mean(torch.cat([part.flatten() for part in parts]).detach().cpu().numpy())

    of_actor = gradient(learner.actor_loss(losses, batch))
    of_critic = gradient(config.q_coef * losses.q)
    gradients = {"norm_grads": of_actor + of_critic}
    if config.trust_region:
        gradients |= {"norm_grads_q": of_critic, "norm_grads_policy": of_actor}
        g, k, multiplier, z = learner.project(losses, batch)
        row |= {
            "avg_norm_grads_f": z.norm(dim=-1).mean(),
            "avg_norm_k": k.norm(dim=-1).mean(),
            "avg_norm_g": g.norm(dim=-1).mean(),
            "avg_norm_k_dot_g": (k * g).sum(-1).abs().mean(),
            "avg_norm_adj": multiplier.mean(),
        }
    q_taken, q_ret = (values.detach().cpu().numpy().ravel() for values in (losses.q_taken, losses.q_ret))
    return (
        learner.mean_over_ranks({name: value.item() for name, value in row.items()})
        | {name: float(np.linalg.norm(flat)) for name, flat in gradients.items()}
        | {"explained_variance": explained_variance(world, q_ret - q_taken, q_ret)}
    )
