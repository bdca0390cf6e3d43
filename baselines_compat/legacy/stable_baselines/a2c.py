"""A2C."""

import functools
from dataclasses import KW_ONLY, dataclass
from typing import Any

from baselines_compat.algorithms import a2c
from baselines_compat.algorithms.base import Algorithm, Metrics
from baselines_compat.legacy.common.schedules import SCHEDULES, Scheduler
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.on_policy import ManyEnvs
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.parallel.world import Communicator


class OneStepPerRollout(ManyEnvs):
    """A2C and ACKTR."""

    _STATE_KEYS = ""
    learning_rate: float
    lr_schedule: str

    def _prepare(self, call: LearnCall) -> None:
        self._schedule = Scheduler(self.learning_rate, call.total, self.lr_schedule)

    def _one_step_settings(self, call: LearnCall) -> dict[str, Any]:
        batch = self.n_steps * self._stride(call)
        return self._same_named("gamma n_steps vf_coef ent_coef max_grad_norm") | {
            "learning_rate": functools.partial(self._learning_rate_at, call.total, batch),
            "anneal": False,
            "bootstrap": False,
            "clip_actions": self.CLIPS_ACTIONS,
        }

    def _learning_rate_at(self, total: int, batch: int, remaining: float) -> float:
        """The old schedule was read at a rollout's last sample."""
        steps_before = round((1 - remaining) * (total // batch * batch))
        return self.learning_rate * SCHEDULES[self.lr_schedule]((steps_before + batch - 1) / total)

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        self._schedule.step = update * self.n_steps * self._stride(call)
        fps = int(update * self.n_steps * self._stride(call) / call.seconds)
        self._log(call, update, metrics, {"nupdates": update, "fps": fps})


@dataclass(eq=False, repr=False)
class A2C(OneStepPerRollout):
    """Advantage Actor-Critic, the synchronous form of A3C (Mnih et al., 2016)."""

    ALGORITHM = "A2C"
    LEARNER = a2c.A2C

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    n_steps: int = 5
    vf_coef: float = 0.25
    ent_coef: float = 0.01
    max_grad_norm: float | None = 0.5
    learning_rate: float = 7e-4
    alpha: float = 0.99
    momentum: float = 0.0
    epsilon: float = 1e-5
    lr_schedule: str = "constant"
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None
    _: KW_ONLY
    comm: Communicator | None = None

    def _config(self, call: LearnCall) -> a2c.A2CConfig:
        return a2c.A2CConfig(**self._one_step_settings(call), **self._same_named("alpha momentum epsilon"), lam=1.0)

    def _configured_learner(self, call: LearnCall) -> Algorithm:
        learner = super()._configured_learner(call)
        assert isinstance(learner, a2c.A2C)
        learner.optimizer.decay = self.alpha
        learner.optimizer.momentum = self.momentum
        learner.optimizer.epsilon = self.epsilon
        return learner
