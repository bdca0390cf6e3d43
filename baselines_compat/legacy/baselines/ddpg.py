"""DDPG: the final `ddpg.learn`, and the earlier `training.train`."""

import dataclasses
import re
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.algorithms import ddpg
from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.noise import (
    ActionNoise,
    AdaptiveParamNoiseSpec,
    NormalActionNoise,
    OrnsteinUhlenbeckActionNoise,
)
from baselines_compat.experience.replay import Replay
from baselines_compat.experience.segment import Segment
from baselines_compat.legacy.baselines import ddpg_parts, policy_classes
from baselines_compat.legacy.baselines.arguments import settings_for, whole_epochs
from baselines_compat.legacy.baselines.cmd_util import set_global_seeds
from baselines_compat.legacy.baselines.epochs import Epochs, InEpochs, Trained
from baselines_compat.legacy.stable_baselines import compatibility, envs, first_weights, inputs
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.off_policy import ScriptReplay
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.support.errors import UserError
from baselines_compat.training.hooks import Report
from baselines_compat.training.normalization import count_observations
from baselines_compat.training.trainer import Trainer
from baselines_compat.vec import VecEnv

_MEMORY = 1_000_000
_EPOCHS = 500


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class OpenAIDDPG(InEpochs):
    penalize_head: bool = False

    def _config(self, call: LearnCall) -> ddpg.DDPGConfig:
        return dataclasses.replace(super()._config(call), penalize_norms=False, penalize_head=self.penalize_head)

    def _replay_normalizer(self) -> None:
        """baselines remembered values as a `VecNormalize` gave them."""

    def _replay(self, call: LearnCall) -> Replay:
        return _AllEnvs(self, call)

    def _epochs(self, call: LearnCall, trainer: Trainer) -> Epochs:
        return _Epochs(self, call, trainer)


class _AllEnvs(ScriptReplay):
    """One buffer for all of a rank's envs, which gives batches however little it holds."""

    def add(self, segment: Segment) -> None:
        for env, info in enumerate(segment.infos[0]):
            self._model.replay_buffer_add(*segment.transition(0, env, bootstrap=False), info)

    def can_sample(self) -> bool:
        return True


class _Returns:
    """The returns and lengths of a vector env's episodes."""

    _STATE_KEYS = "_unfinished returns steps"

    def __init__(self, count: int) -> None:
        self._unfinished = np.zeros((count, 2))
        self.returns: list[float] = []
        self.steps = 0

    def add(self, rewards: np.ndarray, starts: np.ndarray, dones: np.ndarray) -> None:
        self._unfinished[starts] = 0
        self._unfinished[:, 0] += rewards
        self._unfinished[:, 1] += 1
        for total, length in self._unfinished[dones].tolist():
            self.returns.append(total)
            self.steps += int(length)


def _mean_and_std(name: str, values: list[float]) -> Metrics:
    values = values or [np.nan]
    return {name: float(np.mean(values)), f"{name}_std": float(np.std(values))}


class _Epochs(Epochs):
    _STATE_KEYS = """
        _rollouts _action_sums _losses _eval_env _evaluations _eval_observations _eval_starts _earlier_evaluations
    """

    def on_start(self) -> None:
        model = self._model
        self._rollouts = _Returns(model.n_envs)
        self._action_sums = np.zeros(2)  # Of each step's mean action, and of its mean square.
        self._losses: deque[Metrics] = deque([{"policy_loss": np.nan, "qf_loss": np.nan}], maxlen=1)
        self._eval_env: VecEnv | None = None if model.eval_env is None else envs.as_vector(model.eval_env)
        if self._eval_env is not None:
            compatibility.check_eval_env(model, self._eval_env)
            self._evaluations = _Returns(self._eval_env.num_envs)
            self._eval_observations = self._eval_env.reset()
            self._eval_starts = np.ones(self._eval_env.num_envs, bool)

    def on_segment(self, segment: Segment) -> None:
        if self._model.render and self._call.world.rank == 0:
            self._model.envs.render()
        self._rollouts.add(segment.rewards[0], *segment.starts)
        self._action_sums += (segment.actions.mean(), np.square(segment.actions).mean())
        count_observations(self._model.network, segment, self._call.world)

    def end_cycle(self, report: Report) -> None:
        if self._model.action_noise is not None and self._model.n_envs > 1:
            self._model.action_noise.reset()
        if report.metrics:
            self._losses.append(report.metrics)
        if self._eval_env is not None:
            self._evaluate(self._eval_env)

    def _evaluate(self, env: VecEnv) -> None:
        self._earlier_evaluations = len(self._evaluations.returns)
        for _ in range(self._model.nb_eval_steps):
            self._eval_observations, rewards, dones, _ = env.step(self._model.network.act(self._eval_observations))
            self._evaluations.add(rewards, self._eval_starts, dones)
            self._eval_starts = dones
            if self._model.render_eval:
                env.render()

    def end_epoch(self, epoch: int) -> None:
        model, returns, seconds = self._model, self._rollouts.returns, self._call.seconds
        mean_action, mean_square = self._action_sums / model.num_timesteps
        row = _mean_and_std("rollout/return", returns) | _mean_and_std("rollout/return_history", returns[-100:])
        row |= {
            "rollout/episodes": len(returns),
            "rollout/episode_steps": self._rollouts.steps / len(returns) if returns else np.nan,
            "rollout/actions_mean": mean_action,
            "rollout/actions_std": np.sqrt(max(mean_square - mean_action**2, 0)),
            "train/loss_actor": self._losses[0]["policy_loss"],
            "train/loss_critic": self._losses[0]["qf_loss"],
            "total/duration": seconds,
            "total/steps_per_second": model.num_timesteps / seconds,
            "total/episodes": len(returns),
            "total/epochs": epoch,
            "total/steps": model.num_timesteps,
        }
        self.log(row | self._statistics() | self._evaluation_row())

    def _statistics(self) -> Metrics:
        model = self._model
        row = {} if model.param_noise is None else model.param_noise.get_stats()
        kept: dict[str, Any] = {"obs_rms": model.network.encoder.normalizer}
        kept["ret_rms"] = model.network.returns if model.normalize_returns else None
        for name, normalizer in kept.items():
            if normalizer is not None:
                row |= {f"{name}_mean": normalizer.mean.mean().item(), f"{name}_std": normalizer.std.mean().item()}
        return row

    def _evaluation_row(self) -> Metrics:
        if self._eval_env is None:
            return {}
        returns = self._evaluations.returns
        latest = returns[self._earlier_evaluations :]
        row = _mean_and_std("eval/return", latest) | _mean_and_std("eval/return_history", returns[-100:])
        return row | {"eval/episodes": len(latest)}


class Agent(Trained):
    """What `ddpg.learn` returns."""

    def step(self, obs: ArrayLike, apply_noise: bool = True, compute_Q: bool = True) -> tuple:
        """Actions from -1 to 1, and the values of the actions without noise. The last two results are None."""
        model, learner = self._model, self._model.trained
        batch = inputs.as_rows(obs, model.observation_space)
        actor = model.network.actor
        actions = learner.actions_of(learner.noise.copies[0] if apply_noise and learner.noise else actor, batch)
        if apply_noise and model.action_noise is not None:
            actions = (actions + model.action_noise()).clip(-1, 1).astype(np.float32)
        return actions, learner.values_of(actor, batch)[:, None] if compute_Q else None, None, None


def _noises(noise_type: str | None, actions: int) -> dict[str, Any]:
    noises: dict[str, Any] = {}
    for word in (noise_type or "none").replace(" ", "").split(","):
        if not (found := re.fullmatch(r"none|(adaptive-param|normal|ou)_(\d*\.?\d+(?:e-?\d+)?|\d+\.)", word)):
            raise UserError(f"A noise_type is none, adaptive-param_STD, normal_STD or ou_STD, not {word!r}.")
        kind, std = found[1], float(found[2] or 0)
        if kind == "adaptive-param":
            noises["param_noise"] = AdaptiveParamNoiseSpec(std, std)
        elif kind is not None:
            cls = NormalActionNoise if kind == "normal" else OrnsteinUhlenbeckActionNoise
            noises["action_noise"] = cls(np.zeros(actions), np.full(actions, std))
    return noises


def learn(
    network: Any, env: AnyEnv, seed: int | None = None, total_timesteps: float | None = None,
    nb_epochs: int | None = None, nb_epoch_cycles: int = 20, nb_rollout_steps: int = 100, reward_scale: float = 1.0,
    render: bool = False, render_eval: bool = False, noise_type: str | None = "adaptive-param_0.2",
    normalize_returns: bool = False, normalize_observations: bool = True, critic_l2_reg: float = 1e-2,
    actor_lr: float = 1e-4, critic_lr: float = 1e-3, popart: bool = False, gamma: float = 0.99,
    clip_norm: float | None = None, nb_train_steps: int = 50, nb_eval_steps: int = 100, batch_size: int = 64,
    tau: float = 0.01, eval_env: AnyEnv | None = None, param_noise_adaption_interval: int = 50,
    load_path: str | None = None, **network_kwargs: Any,
) -> Agent:  # fmt: skip
    """Train by DDPG.

    Each env of each rank takes `total_timesteps` steps, rounded down to whole epochs.

    The `reference_*` numbers are not logged.
    """
    settings = settings_for(OpenAIDDPG, locals())
    if total_timesteps is not None and nb_epochs is not None:
        raise UserError("ddpg.learn takes total_timesteps or nb_epochs, not both.")
    set_global_seeds(seed)
    env = envs.as_vector(env)
    policy = policy_classes.ddpg(network, network_kwargs)
    settings |= _noises(noise_type, int(np.prod(env.action_space.shape)))
    model = OpenAIDDPG(policy, env, buffer_size=_MEMORY, **settings)
    first_weights.redraw(model, first_weights.orthogonal_hidden_layers(len(model.network.architecture.critic)))
    agent = Agent(model)
    if load_path is not None:
        agent.load(load_path)
    if total_timesteps is not None:
        nb_epochs = whole_epochs(total_timesteps, nb_epoch_cycles * nb_rollout_steps)
    model.train(_EPOCHS if nb_epochs is None else nb_epochs)
    return agent


def train(
    env: AnyEnv, nb_epochs: int, nb_epoch_cycles: int, render_eval: bool, reward_scale: float, render: bool,
    param_noise: AdaptiveParamNoiseSpec | None, actor: ddpg_parts.Actor, critic: ddpg_parts.Critic,
    normalize_returns: bool, normalize_observations: bool, critic_l2_reg: float, actor_lr: float, critic_lr: float,
    action_noise: ActionNoise | None, popart: bool, gamma: float, clip_norm: float | None, nb_train_steps: int,
    nb_rollout_steps: int, nb_eval_steps: int, batch_size: int, memory: ddpg_parts.Memory, tau: float = 0.01,
    eval_env: AnyEnv | None = None, param_noise_adaption_interval: int = 50,
) -> Agent:  # fmt: skip
    settings = settings_for(OpenAIDDPG, locals())
    env = envs.as_vector(env)
    policy = policy_classes.early_ddpg(actor, critic, env.action_space)
    buffer = ddpg_parts.buffer_of(memory)
    model = OpenAIDDPG(policy, env, buffer_size=memory.limit, penalize_head=True, **settings)
    model.replay_buffer = buffer
    agent = Agent(model)
    model.train(nb_epochs)
    return agent
