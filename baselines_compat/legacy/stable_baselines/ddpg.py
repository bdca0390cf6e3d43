"""DDPG."""

import dataclasses
import math
import statistics
from typing import Any

import numpy as np

from baselines_compat.algorithms import ddpg
from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.noise import ActionNoise, AdaptiveParamNoiseSpec
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Info, Segment
from baselines_compat.legacy.policies.arguments import ddpg_inputs
from baselines_compat.legacy.policies.general import Policy, is_own
from baselines_compat.legacy.stable_baselines import compatibility, envs
from baselines_compat.legacy.stable_baselines.continuous import ContinuousModel
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.off_policy import StepHook
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.parallel import world
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.hooks import Report
from baselines_compat.training.normalization import count_observations
from baselines_compat.vec import VecEnv, spread


class _Hook(StepHook):
    """A cycle is a rollout, a round of gradient steps, and some steps of any evaluation env."""

    _STATE_KEYS = "_eval_env _eval_observations _eval_returns _earlier_evals losses"
    model: "DDPG"

    def on_start(self) -> None:
        eval_env = self.model.eval_env
        self._eval_env = None if eval_env is None else envs.require_one(envs.as_vector(eval_env), "eval_env")
        if self._eval_env is not None:
            compatibility.check_eval_env(self.model, self._eval_env)
        self._eval_observations = None if self._eval_env is None else self._eval_env.reset()
        self._eval_returns = [0.0]
        self._earlier_evals = 0  # The episodes that ended before the latest evaluation.
        super().on_start()

    def on_segment(self, segment: Segment) -> None:
        if self.model.render and self.call.world.rank == 0:
            self.env.render()
        super().on_segment(segment)
        count_observations(self.model.network, segment, self.call.world)

    def ends_rollout(self) -> bool:
        return (self.progress.steps + 1) % self.model.nb_rollout_steps == 0

    def end_round(self, metrics: Metrics) -> None:
        if metrics:
            self.losses = {"train/loss_actor": metrics["policy_loss"], "train/loss_critic": metrics["qf_loss"]}
        if self._eval_env is not None:
            self._evaluate(self._eval_env)

    def on_iteration(self, report: Report) -> None:
        """The row comes last, to count an episode that ends with the rollout."""
        super().on_iteration(report)
        # Scripts often make only one rank verbose.
        if self._rollout_ended and self.call.world.any(
            self.call.due(self.progress.steps // self.model.nb_rollout_steps)
        ):
            rows = self.call.world.allgather(self._row())
            names = dict.fromkeys(name for row in rows for name in row)
            self.call.log({name: statistics.mean(row[name] for row in rows if name in row) for name in names})

    def _evaluate(self, env: VecEnv) -> None:
        self._earlier_evals = len(self._eval_returns) - 1
        for _ in range(self.model.nb_eval_steps):
            actions = self.model.network.act(np.asarray(self._eval_observations))
            self._eval_observations, rewards, dones, _ = env.step(actions)
            self._eval_returns[-1] += float(rewards[0])
            if dones[0]:
                self._eval_returns.append(0.0)
            if self.model.render_eval:
                env.render()

    def _row(self) -> Metrics:
        seconds, ended, evaluated = self.call.seconds, self.returns[:-1], self._eval_returns[:-1]
        row = {"total/steps": self.model.num_timesteps, "total/episodes": len(ended), "total/duration": seconds}
        row["total/steps_per_second"] = self.progress.steps / seconds
        for name, latest, history in (("rollout", ended, ended), ("eval", evaluated[self._earlier_evals :], evaluated)):
            if latest:
                row[f"{name}/return"] = float(np.mean(latest))
            if history:
                row[f"{name}/return_history"] = float(np.mean(history[-100:]))
                row[f"{name}/episodes"] = len(latest)
        noise = {} if self.model.param_noise is None else self.model.param_noise.get_stats()
        return row | self.losses | noise | self.success_rate()


@dataclasses.dataclass(eq=False, repr=False)
class DDPG(ContinuousModel):
    """Deep Deterministic Policy Gradient (Lillicrap et al., 2015), for a Box of actions.

    Under `mpirun`, every rank takes `total_timesteps` steps, and all train one model.
    """

    ALGORITHM = "DDPG"
    KIND = "ddpg"
    LEARNER = ddpg.DDPG
    HOOK = _Hook
    READ_AT_SETUP = (*ContinuousModel.READ_AT_SETUP, "normalize_observations", "observation_range", "memory_limit")
    READ_AT_START = (*ContinuousModel.READ_AT_START, "param_noise", "eval_env")

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    memory_policy: object = None
    eval_env: AnyEnv | None = None
    nb_train_steps: int = 50
    nb_rollout_steps: int = 100
    nb_eval_steps: int = 100
    param_noise: AdaptiveParamNoiseSpec | None = None
    action_noise: ActionNoise | None = None
    normalize_observations: bool = False
    tau: float = 0.001
    batch_size: int = 128
    param_noise_adaption_interval: int = 50
    normalize_returns: bool = False
    enable_popart: bool = False
    observation_range: tuple[float, float] = (-5.0, 5.0)
    critic_l2_reg: float = 0.0
    return_range: tuple[float, float] = (-math.inf, math.inf)
    actor_lr: float = 1e-4
    critic_lr: float = 1e-3
    clip_norm: float | None = None
    reward_scale: float = 1.0
    render: bool = False
    render_eval: bool = False
    memory_limit: int | None = None
    buffer_size: int = 50000
    random_exploration: float = 0.0
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1

    def _architecture(self) -> Architecture:
        return dataclasses.replace(super()._architecture(), **ddpg_inputs(vars(self)))

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        self.buffer_size, self.memory_limit = self.memory_limit or self.buffer_size, None  # Its earlier name.
        super()._adopt(network, spare)

    def _check_arguments(self) -> None:
        super()._check_arguments()
        if isinstance(self.memory_policy, type) and is_own(self.memory_policy):
            raise UserError("memory_policy would never be used here. Assign your buffer to model.replay_buffer.")
        if self.enable_popart and not self.normalize_returns:
            say_once("enable_popart does nothing without normalize_returns=True.")

    def _world(self) -> world.World:
        spread.refuse_mpi(self.ALGORITHM)
        return world.current()

    def _progress(self, call: LearnCall) -> Progress:
        """The old DDPG counted its cycles from the start of each call of `learn`."""
        return Progress(call.total, stride=1)

    def _config(self, call: LearnCall) -> ddpg.DDPGConfig:
        return ddpg.DDPGConfig(
            **self._same_named("gamma tau actor_lr critic_lr critic_l2_reg clip_norm normalize_returns"),
            **self._same_named("action_noise random_exploration param_noise param_noise_adaption_interval"),
            learning_starts=0,
            train_freq=self.nb_rollout_steps,
            gradient_steps=self.nb_train_steps,
            popart=self.normalize_returns and self.enable_popart,
            return_range=self.return_range,
            old_cadence=True,
            random_action=self.action_space.sample,
        )

    def replay_buffer_add(
        self, obs_t: np.ndarray, action: np.ndarray, reward: float, obs_tp1: np.ndarray, done: bool, info: Info
    ) -> None:
        super().replay_buffer_add(obs_t, action, reward * self.reward_scale, obs_tp1, done, info)
