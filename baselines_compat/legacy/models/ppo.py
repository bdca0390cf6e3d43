"""PPO2 and PPO1: two ways to set up the one PPO."""

import time
from dataclasses import KW_ONLY, dataclass
from typing import Any

from baselines_compat.agents.on_policy.minibatches import shuffled
from baselines_compat.agents.on_policy.ppo import PPO, Step
from baselines_compat.errors import UserError
from baselines_compat.legacy.common.schedules import SCHEDULES, get_schedule_fn
from baselines_compat.legacy.models.on_policy import ManyEnvs, OneEnvPerRank
from baselines_compat.legacy.models.training import Training


@dataclass(eq=False, repr=False)
class PPO2(ManyEnvs):
    """Rates and clip ranges may be functions of the share of training that is left."""

    ALGORITHM = "PPO2"
    LOG_INTERVAL = 1
    STANDARDISES_PER_RANK = False

    policy: Any
    env: Any
    gamma: float = 0.99
    n_steps: int = 128
    ent_coef: float = 0.01
    learning_rate: Any = 2.5e-4
    vf_coef: float = 0.5
    max_grad_norm: float | None = 0.5
    lam: float = 0.95
    nminibatches: int = 4
    noptepochs: int = 4
    cliprange: Any = 0.2
    cliprange_vf: Any = None
    verbose: int = 0
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = None
    _: KW_ONLY
    comm: Any = None

    def _step(self, left: float) -> Step:
        clip = get_schedule_fn(self.cliprange)(left)
        value_clip = clip if self.cliprange_vf is None else get_schedule_fn(self.cliprange_vf)(left)
        return Step(
            **{name: getattr(self, name) for name in ("gamma", "lam", "ent_coef", "vf_coef", "max_grad_norm")},
            learning_rate=get_schedule_fn(self.learning_rate)(left),
            clip=clip,
            value_clip=value_clip if value_clip >= 0 else None,
        )

    def _train(self, run: Training) -> None:
        recurrent = self.network.architecture.lstm
        if (self.n_envs if recurrent else self.n_batch) % self.nminibatches:
            whole = f"An LSTM's {self.n_envs} envs" if recurrent else f"{self.n_batch} samples (n_envs * n_steps)"
            raise UserError(f"{whole} cannot be split into nminibatches={self.nminibatches}.")
        self.learner = self.learner or PPO(self.network, run.world, 1e-5, per_rank=self.STANDARDISES_PER_RANK)
        updates, last = self._updates(run), time.time()
        for update, rollout in self._rollouts(run, self.n_steps, updates):
            step = self._step(1 - (update - 1) / updates)
            rows = shuffled(rollout, self.runner.streams, self.noptepochs, self.n_batch // self.nminibatches)
            losses = self.learner.update(rollout, rows, step)
            fps, last = int(self.n_steps * self._steps_per_step(run) / (time.time() - last)), time.time()
            run.locals |= {"lr_now": step.learning_rate, "cliprange_now": step.clip, "fps": fps}
            run.chart({"learning_rate": step.learning_rate, "clip_range": step.clip}, "input_info/")
            counts = {"serial_timesteps": update * self.n_steps, "n_updates": update, "time_elapsed": run.seconds}
            self._report(run, update, losses, counts | {"fps": fps})


@dataclass(eq=False, repr=False)
class PPO1(OneEnvPerRank):
    ALGORITHM = "PPO1"

    policy: Any
    env: Any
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
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1

    def _step(self, done: float) -> Step:
        left = SCHEDULES[self.schedule](done)
        return Step(
            gamma=self.gamma,
            lam=self.lam,
            learning_rate=self.optim_stepsize * left,
            clip=self.clip_param * left,
            value_clip=None,
            ent_coef=self.entcoeff,
            vf_coef=2,  # PPO1 did not halve its squared error.
            max_grad_norm=None,
        )

    def _make_learner(self, run: Training) -> PPO:
        return PPO(self.network, run.world, self.adam_epsilon, per_minibatch=False, per_rank=True)

    def _train(self, run: Training) -> None:
        self.learner = self.learner or self._make_learner(run)
        steps = self.timesteps_per_actorbatch
        if (size := self.optim_batchsize or steps) > steps:
            raise UserError(f"optim_batchsize={size} is more than timesteps_per_actorbatch={steps}.")
        for done, rollout in self._rollouts_for(run, steps):
            rows = shuffled(rollout, self.runner.streams, self.optim_epochs, size)
            losses = self.learner.update(rollout, rows, self._step(done))
            renamed = {
                "loss_pol_surr": losses["policy_loss"],
                "loss_pol_entpen": -self.entcoeff * losses["policy_entropy"],
                "loss_vf_loss": 2 * losses["value_loss"],
                "loss_kl": losses["approxkl"],
                "loss_ent": losses["policy_entropy"],
                "ev_tdlam_before": losses["explained_variance"],
            }
            self._report(run, renamed)
