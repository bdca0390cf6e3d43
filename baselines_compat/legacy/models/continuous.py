"""SAC and TD3, and what they share with DDPG."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from baselines_compat.agents.off_policy import sac, td3
from baselines_compat.errors import UserError
from baselines_compat.legacy.common.schedules import get_schedule_fn
from baselines_compat.legacy.models.off_policy import OffPolicyRLModel
from baselines_compat.legacy.models.training import Training


class ContinuousModel(OffPolicyRLModel):
    action_noise: Any
    random_exploration: float
    _actor: Any = None  # A copy with noise on its weights, if there is one.

    def action_probability(
        self, observation: Any, state: Any = None, mask: Any = None, actions: Any = None, logp: bool = False
    ) -> None:
        if actions is not None:
            raise UserError(f"{self.ALGORITHM} gives no probabilities of actions.")
        warnings.warn(f"{self.ALGORITHM} gives no probabilities of actions, so this is None.", stacklevel=2)

    def _noisy(self, batch: np.ndarray) -> np.ndarray:
        units = self.network.unit_actions(batch, self._stream, self._actor)
        return units if self.action_noise is None else np.clip(units + self.action_noise(), -1, 1)

    def _draw(self, batch: np.ndarray) -> np.ndarray:
        return self.network.to_env(self._noisy(batch))

    def _begin_episode(self) -> None:
        if self.action_noise is not None:
            self.action_noise.reset()

    def _warming_up(self) -> bool:
        return False

    def _explore(self, observation: Any) -> tuple[Any, Any]:
        if self._warming_up() or self._stream.random() < self.random_exploration:
            action = self.action_space.sample()
            return self.network.from_env(action), action
        units = self._noisy(np.asarray(observation)[None])
        return units[0], self.network.to_env(units)[0]


class _Twinned(ContinuousModel):
    """Takes `gradient_steps` at every `train_freq`-th step, after `learning_starts` random ones."""

    LOG_INTERVAL = 4
    learning_rate: Any
    learning_starts: int
    train_freq: int
    gradient_steps: int

    def _warming_up(self) -> bool:
        return self.num_timesteps < self.learning_starts

    def _update(self, run: Training, step: int) -> None:
        if self.num_timesteps % self.train_freq:
            return
        run.end_rollout()
        if not self._warming_up() and self.replay_buffer.can_sample(self.batch_size):
            rate = run.locals["current_lr"] = get_schedule_fn(self.learning_rate)(1 - step / run.total)
            run.locals["n_updates"] = run.locals.get("n_updates", 0) + self.gradient_steps
            for count in range(step, step + self.gradient_steps):
                self._losses = self._gradient_step(self.learner.batch(self._sample()), rate, count)
        run.callback.on_rollout_start()

    def _gradient_step(self, batch: Any, rate: float, count: int) -> dict[str, Any]:
        raise NotImplementedError

    def _row(self, run: Training) -> dict[str, Any]:
        counts = {name: run.locals.get(name, 0) for name in ("n_updates", "current_lr")}
        clocks = {"fps": int(run.locals["step"] / run.seconds), "time_elapsed": int(run.seconds)}
        episodes = run.means("ep_rewmean", "eplenmean")
        return episodes | counts | clocks | self._losses | {"total timesteps": self.num_timesteps}


@dataclass(eq=False, repr=False)
class SAC(_Twinned):
    """`ent_coef` is a number, "auto", or as in "auto_0.1" the value to start learning it from."""

    ALGORITHM = "SAC"
    KIND = "sac"

    policy: Any
    env: Any
    gamma: float = 0.99
    learning_rate: Any = 3e-4
    buffer_size: int = 50000
    learning_starts: int = 100
    train_freq: int = 1
    batch_size: int = 64
    tau: float = 0.005
    ent_coef: Any = "auto"
    target_update_interval: int = 1
    gradient_steps: int = 1
    target_entropy: Any = "auto"
    action_noise: Any = None
    random_exploration: float = 0.0
    verbose: int = 0
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None

    def setup_model(self) -> None:
        super().setup_model()
        if str(self.ent_coef).startswith("auto"):
            self.network.log_ent_coef.data.fill_(math.log(float(self.ent_coef.partition("_")[2] or 1)))

    def _draw(self, batch: np.ndarray) -> np.ndarray:
        return self.network.act(batch, self._stream)

    def _begin(self, run: Training) -> None:
        self.ent_coef = self.ent_coef if str(self.ent_coef).startswith("auto") else float(self.ent_coef)
        automatic = str(self.target_entropy) == "auto"
        self.target_entropy = float(-self.network.actions if automatic else self.target_entropy)
        self.learner = self.learner or sac.SAC(self.network, self, self._stream)

    def _gradient_step(self, batch: Any, rate: float, count: int) -> dict[str, Any]:
        losses = self.learner.update(batch, rate)
        if count % self.target_update_interval == 0:
            self.learner.move_targets(self.tau)
        return losses


@dataclass(eq=False, repr=False)
class TD3(_Twinned):
    ALGORITHM = "TD3"
    KIND = "td3"

    policy: Any
    env: Any
    gamma: float = 0.99
    learning_rate: Any = 3e-4
    buffer_size: int = 50000
    learning_starts: int = 100
    train_freq: int = 100
    gradient_steps: int = 100
    batch_size: int = 128
    tau: float = 0.005
    policy_delay: int = 2
    action_noise: Any = None
    target_policy_noise: float = 0.2
    target_noise_clip: float = 0.5
    random_exploration: float = 0.0
    verbose: int = 0
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None

    def _begin(self, run: Training) -> None:
        self.learner = self.learner or td3.TD3(self.network, self, self._stream)

    def _gradient_step(self, batch: Any, rate: float, count: int) -> dict[str, Any]:
        return self.learner.update(batch, rate, with_actor=count % self.policy_delay == 0)
