"""SAC and TD3, and what they share with DDPG."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.algorithms import sac, td3
from baselines_compat.algorithms.base import Algorithm, Metrics
from baselines_compat.algorithms.config import Schedule, value_at
from baselines_compat.algorithms.continuous import Continuous
from baselines_compat.experience.noise import ActionNoise
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines import constants
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.off_policy import OffPolicyRLModel, StepHook
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.networks.continuous import ContinuousNetwork, SACNetwork
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.notices import say_once


class ContinuousModel(OffPolicyRLModel):
    network: ContinuousNetwork
    action_noise: ActionNoise | None

    def action_probability(
        self,
        observation: ArrayLike,
        state: object = None,
        mask: object = None,
        actions: object = None,
        logp: bool = False,
    ) -> None:
        """None, with a warning, since these policies give no probabilities. With `actions` it is an error."""
        if actions is not None:
            raise UserError(f"{self.ALGORITHM} gives no probabilities of actions.")
        warnings.warn(f"{self.ALGORITHM} gives no probabilities of actions, so this is None.", stacklevel=2)

    def _act(self, batch: np.ndarray, deterministic: bool) -> np.ndarray:
        if deterministic:
            return self.network.act(batch)
        explores = self.learner.policy_actions if isinstance(self.learner, Continuous) else self.network.unit_actions
        return self.network.to_env(self._with_noise(explores(batch)))

    def _with_noise(self, actions: np.ndarray) -> np.ndarray:
        return actions if self.action_noise is None else np.clip(actions + self.action_noise(), -1, 1)


class _Hook(StepHook):
    model: "_Twinned"

    def ends_rollout(self) -> bool:
        return self.model.num_timesteps % self.model.train_freq == 0

    def end_round(self, metrics: Metrics) -> None:
        if metrics:
            learner, names = self.model.learner, self.call.locals
            assert isinstance(learner, Continuous)
            self.losses = {name: value for name, value in metrics.items() if name not in self.model.UNLOGGED}
            names["current_lr"] = learner.learning_rate
            names["n_updates"] = names.get("n_updates", 0) + self.model.gradient_steps

    def episode_row(self) -> Metrics:
        call = self.call
        has_learnt = call.locals.holds("current_lr")
        learning_rate = (
            call.locals["current_lr"] if has_learnt else value_at(self.model.learning_rate, self.progress.remaining)
        )
        counts = {"n_updates": call.locals.get("n_updates", 0), "current_lr": learning_rate}
        clocks = {"fps": int(self.progress.steps / call.seconds), "time_elapsed": int(call.seconds)}
        episodes = call.means("ep_rewmean", "eplenmean")
        return episodes | counts | clocks | self.losses | {"total timesteps": self.model.num_timesteps}


class _Twinned(ContinuousModel):
    """Takes `gradient_steps` at every `train_freq`-th step, after `learning_starts` random ones."""

    LOG_INTERVAL = 4
    HOOK = _Hook
    UNLOGGED: tuple[str, ...] = ()  # Metrics that the old class did not log.
    learning_rate: Schedule
    train_freq: int
    gradient_steps: int

    def _prepare(self, call: LearnCall) -> None:
        super()._prepare(call)
        constants.make_callable(self, "learning_rate")

    def _shared_settings(self) -> dict[str, Any]:
        names = "gamma learning_rate learning_starts train_freq gradient_steps tau action_noise random_exploration"
        return self._same_named(names) | {"old_cadence": True, "random_action": self.action_space.sample}

    def _configured_learner(self, call: LearnCall) -> Algorithm:
        learner = super()._configured_learner(call)
        assert isinstance(learner, Continuous)
        learner.own_step = self._own_step if self._replaces("step") else None
        return learner

    def _own_step(self, batch: np.ndarray) -> np.ndarray:
        """The actions of the script's own `step`, from -1 to 1."""
        return np.array(self.policy_tf.step(batch))


@dataclass(eq=False, repr=False)
class SAC(_Twinned):
    """Soft Actor-Critic (Haarnoja et al., 2018), for a Box of actions.

    `ent_coef` is a number, "auto", or as in "auto_0.1" the value to start learning it from.
    """

    ALGORITHM = "SAC"
    KIND = "sac"
    LEARNER = sac.SAC

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    learning_rate: Schedule = 3e-4
    buffer_size: int = 50000
    learning_starts: int = 100
    train_freq: int = 1
    batch_size: int = 64
    tau: float = 0.005
    ent_coef: float | str = "auto"
    target_update_interval: int = 1
    gradient_steps: int = 1
    target_entropy: float | str = "auto"
    action_noise: ActionNoise | None = None
    random_exploration: float = 0.0
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None

    def setup_model(self) -> None:
        super().setup_model()
        if str(self.ent_coef).startswith("auto"):
            assert isinstance(self.network, SACNetwork)
            first_value = float(str(self.ent_coef).partition("_")[2] or 1)
            if first_value <= 0:
                raise FailedCheck(f"ent_coef={self.ent_coef!r} must start from a value above 0.")
            self.network.log_ent_coef.data.fill_(math.log(first_value))

    def _own_step(self, batch: np.ndarray, deterministic: bool = False) -> np.ndarray:
        return np.array(self.policy_tf.step(batch, deterministic=deterministic))

    def _act(self, batch: np.ndarray, deterministic: bool) -> np.ndarray:
        if self._replaces("step"):
            return self.network.to_env(self._own_step(batch, deterministic))
        return self.network.act(batch, None if deterministic else self._stream)

    def _check_arguments(self) -> None:
        super()._check_arguments()
        is_usual = self.target_entropy in ("auto", -self.network.actions)
        if not is_usual and not str(self.ent_coef).startswith("auto"):
            say_once("target_entropy does nothing unless ent_coef is 'auto'.")

    def _config(self, call: LearnCall) -> sac.SACConfig:
        if str(self.target_entropy) == "auto":
            self.target_entropy = float(-self.network.actions)
        return sac.SACConfig(
            **self._shared_settings(),
            ent_coef="auto" if str(self.ent_coef).startswith("auto") else float(self.ent_coef),
            target_entropy=float(self.target_entropy),
            target_update_interval=self.target_update_interval,
            average_entropy_bonus=True,
        )


@dataclass(eq=False, repr=False)
class TD3(_Twinned):
    """Twin Delayed DDPG (Fujimoto et al., 2018), for a Box of actions."""

    ALGORITHM = "TD3"
    KIND = "td3"
    LEARNER = td3.TD3
    UNLOGGED = ("policy_loss",)

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    learning_rate: Schedule = 3e-4
    buffer_size: int = 50000
    learning_starts: int = 100
    train_freq: int = 100
    gradient_steps: int = 100
    batch_size: int = 128
    tau: float = 0.005
    policy_delay: int = 2
    action_noise: ActionNoise | None = None
    target_policy_noise: float = 0.2
    target_noise_clip: float = 0.5
    random_exploration: float = 0.0
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None

    def _act(self, batch: np.ndarray, deterministic: bool) -> np.ndarray:
        if not self._replaces("step"):
            return super()._act(batch, deterministic)
        actions = self._own_step(batch)
        return self.network.to_env(actions if deterministic else self._with_noise(actions))

    def _config(self, call: LearnCall) -> td3.TD3Config:
        own = self._same_named("policy_delay target_policy_noise target_noise_clip")
        return td3.TD3Config(**self._shared_settings(), **own)
