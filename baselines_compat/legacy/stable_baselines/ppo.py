"""PPO2 and PPO1: two ways to set up the one PPO."""

import functools
from dataclasses import KW_ONLY, dataclass
from typing import Any

from baselines_compat.algorithms.base import Algorithm, Metrics
from baselines_compat.algorithms.config import Schedule
from baselines_compat.algorithms.config.on_policy import PPOConfig
from baselines_compat.algorithms.ppo import PPO
from baselines_compat.legacy.common.schedules import SCHEDULES
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines import constants
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.on_policy import ManyEnvs, OneEnvPerRank
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.parallel.world import Communicator
from baselines_compat.support.errors import FailedCheck, UserError


@dataclass(eq=False, repr=False)
class PPO2(ManyEnvs):
    """Proximal Policy Optimization (Schulman et al., 2017), on a vector env.

    Rates and clip ranges may be functions of the share of training that is left.
    """

    ALGORITHM = "PPO2"
    LEARNER = PPO
    LOG_INTERVAL = 1
    STANDARDISES_PER_RANK = False

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    n_steps: int = 128
    ent_coef: float = 0.01
    learning_rate: Schedule = 2.5e-4
    vf_coef: float = 0.5
    max_grad_norm: float | None = 0.5
    lam: float = 0.95
    nminibatches: int = 4
    noptepochs: int = 4
    cliprange: Schedule = 0.2
    cliprange_vf: Schedule | None = None
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None
    _: KW_ONLY
    comm: Communicator | None = None

    def _prepare(self, call: LearnCall) -> None:
        constants.make_callable(self, "learning_rate", "cliprange")

    def _config(self, call: LearnCall) -> PPOConfig:
        recurrent = self.network.architecture.lstm
        if (self.n_envs if recurrent else self.n_batch) % self.nminibatches:
            whole = f"An LSTM's {self.n_envs} envs" if recurrent else f"{self.n_batch} samples (n_envs * n_steps)"
            raise FailedCheck(f"{whole} cannot be split into nminibatches={self.nminibatches}.")
        return PPOConfig(
            **self._same_named("gamma n_steps ent_coef learning_rate vf_coef max_grad_norm lam noptepochs"),
            **self._same_named("cliprange cliprange_vf"),
            minibatch_size=self.n_batch // self.nminibatches,
            anneal=False,
            bootstrap=False,
            clip_actions=self.CLIPS_ACTIONS,
            standardize_over_ranks=not self.STANDARDISES_PER_RANK,
        )

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        assert isinstance(self.learner, PPO)
        learning_rate, cliprange = self.learner.learning_rate, self.learner.cliprange
        fps = int(self.n_steps * self._stride(call) / call.lap())
        call.locals |= {"lr_now": learning_rate, "cliprange_now": cliprange, "fps": fps}
        call.chart({"learning_rate": learning_rate, "clip_range": cliprange}, "input_info/")
        counts = {"serial_timesteps": update * self.n_steps, "n_updates": update, "time_elapsed": call.seconds}
        self._log(call, update, metrics, counts | {"fps": fps})


@dataclass(eq=False, repr=False)
class PPO1(OneEnvPerRank):
    """Proximal Policy Optimization (Schulman et al., 2017), with one env on each MPI rank."""

    ALGORITHM = "PPO1"
    LEARNER = PPO

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    timesteps_per_actorbatch: int = 256
    clip_param: float = 0.2
    entcoeff: float = 0.01
    optim_epochs: int = 4
    optim_stepsize: float = 1e-3
    optim_batchsize: int | None = 64
    lam: float = 0.95
    adam_epsilon: float = 1e-5
    schedule: str = "linear"
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1

    def _config(self, call: LearnCall) -> PPOConfig:
        steps = self.timesteps_per_actorbatch
        if (size := self.optim_batchsize or steps) > steps:
            raise UserError(f"optim_batchsize={size} is more than timesteps_per_actorbatch={steps}.")
        return PPOConfig(
            **self._same_named("gamma lam adam_epsilon"),
            n_steps=steps,
            noptepochs=self.optim_epochs,
            minibatch_size=size,
            learning_rate=functools.partial(self._scheduled, self.optim_stepsize),
            cliprange=functools.partial(self._scheduled, self.clip_param),
            anneal=False,
            ent_coef=self.entcoeff,
            vf_coef=2,  # PPO1 did not halve its squared error.
            clip_value=False,
            max_grad_norm=None,
            bootstrap=False,
            standardize_per_minibatch=False,
            standardize_over_ranks=False,
        )

    def _configured_learner(self, call: LearnCall) -> Algorithm:
        learner = super()._configured_learner(call)
        assert isinstance(learner, PPO)
        learner.optimizer.epsilon = self.adam_epsilon
        return learner

    def _scheduled(self, first_value: float, remaining: float) -> float:
        return first_value * SCHEDULES[self.schedule](1 - remaining)

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        renamed = {
            "loss_pol_surr": metrics["policy_loss"],
            "loss_pol_entpen": -self.entcoeff * metrics["policy_entropy"],
            "loss_vf_loss": 2 * metrics["value_loss"],
            "loss_kl": metrics.get("kl", metrics["approxkl"]),
            "loss_ent": metrics["policy_entropy"],
            "ev_tdlam_before": metrics["explained_variance"],
        }
        self._log(call, renamed)
