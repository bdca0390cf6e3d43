"""A2C."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from baselines_compat.agents.on_policy import a2c
from baselines_compat.legacy.common.schedules import Scheduler
from baselines_compat.legacy.models.on_policy import ManyEnvs
from baselines_compat.legacy.models.training import Training


@dataclass(eq=False, repr=False)
class A2C(ManyEnvs):
    ALGORITHM = "A2C"

    policy: Any
    env: Any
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
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None
    _: KW_ONLY
    comm: Any = None

    def _train(self, run: Training) -> None:
        self.learner = self.learner or a2c.A2C(self.network, self, run.world)
        batch, schedule = self.n_steps * self._steps_per_step(run), Scheduler(1, run.total, self.lr_schedule)
        for update, rollout in self._rollouts(run, self.n_steps, self._updates(run)):
            losses = self.learner.update(rollout, self.learning_rate * schedule.value_steps(update * batch - 1))
            self._report(run, update, losses, {"nupdates": update, "fps": int(update * batch / run.seconds)})
