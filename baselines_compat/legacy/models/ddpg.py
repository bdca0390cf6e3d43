"""DDPG."""

import dataclasses
import math
from typing import Any

import numpy as np

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.off_policy import ddpg
from baselines_compat.legacy.files.old_networks import ddpg_inputs
from baselines_compat.legacy.models import envs
from baselines_compat.legacy.models.continuous import ContinuousModel
from baselines_compat.legacy.models.training import Training
from baselines_compat.parallel import world


@dataclasses.dataclass(eq=False, repr=False)
class DDPG(ContinuousModel):
    """Under `mpirun`, every rank takes `total_timesteps` steps, and all train one model."""

    ALGORITHM = "DDPG"
    KIND = "ddpg"

    policy: Any
    env: Any
    gamma: float = 0.99
    memory_policy: Any = None
    eval_env: Any = None
    nb_train_steps: int = 50
    nb_rollout_steps: int = 100
    nb_eval_steps: int = 100
    param_noise: Any = None
    action_noise: Any = None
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
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1

    def _architecture(self) -> Architecture:
        return dataclasses.replace(super()._architecture(), **ddpg_inputs(vars(self)))

    def _adopt(self, network: Any, spare: dict[str, np.ndarray]) -> None:
        self.buffer_size, self.memory_limit = self.memory_limit or self.buffer_size, None  # Its earlier name.
        super()._adopt(network, spare)

    def _world(self) -> world.World:
        return world.current()

    def _begin(self, run: Training) -> None:
        self.learner = self.learner or ddpg.DDPG(self.network, self, self._stream, run.world)
        self._evaluated = None if self.eval_env is None else envs.require_one(envs.as_vector(self.eval_env), "eval_env")
        self._evaluated_obs = None if self._evaluated is None else self._evaluated.reset()
        self._evaluated_returns = [0.0]

    def _begin_episode(self) -> None:
        super()._begin_episode()
        if self.param_noise is not None:
            self._actor = self.learner.perturbed(self.network.actor, self.param_noise.current_stddev)

    def replay_buffer_add(self, obs_t: Any, action: Any, reward: float, obs_tp1: Any, done: Any, info: Any) -> None:
        super().replay_buffer_add(obs_t, action, reward * self.reward_scale, obs_tp1, done, info)
        if (encoder := self.network.encoder).normalizer is not None:
            encoder.normalizer.show([encoder.floats(self.network.tensor(np.asarray(obs_t)[None]))], self._world())

    def _update(self, run: Training, step: int) -> None:
        if self.render and run.world.rank == 0:
            self.env.render()
        cycles, remainder = divmod(step + 1, self.nb_rollout_steps)
        if remainder:
            return
        run.end_rollout()
        # With HER, ranks fill their buffers at different rates.
        if not run.world.any(not self.replay_buffer.can_sample(self.batch_size)):
            for count in range(self.nb_train_steps):
                if self.param_noise is not None and count % self.param_noise_adaption_interval == 0:
                    batch = self.learner.batch(self._sample())
                    self.param_noise.adapt(self.learner.noise_distance(batch, self.param_noise.current_stddev))
                self._losses = self.learner.update(self.learner.batch(self._sample()))
        if self._evaluated is not None:
            self._evaluate(self._evaluated)
        if run.due(cycles):
            self._report(run, step + 1)
        run.callback.on_rollout_start()

    def _evaluate(self, env: Any) -> None:
        for _ in range(self.nb_eval_steps):
            self._evaluated_obs, rewards, dones, _ = env.step(self.network.act(self._evaluated_obs))
            self._evaluated_returns[-1] += float(rewards[0])
            self._evaluated_returns += [0.0] * int(dones[0])
            if self.render_eval:
                env.render()

    def _report(self, run: Training, steps: int) -> None:
        row: dict[str, Any] = {
            "total/steps": steps,
            "total/duration": run.seconds,
            "total/steps_per_second": steps / run.seconds,
        }
        for name, returns in (("rollout", run.locals["episode_rewards"][:-1]), ("eval", self._evaluated_returns[:-1])):
            if returns:
                row |= {f"{name}/return": np.mean(returns), f"{name}/return_history": np.mean(returns[-100:])}
                row[f"{name}/episodes"] = len(returns)
        noise = {} if self.param_noise is None else self.param_noise.get_stats()
        run.log(row | self._losses | noise | self._success_rate(run))
