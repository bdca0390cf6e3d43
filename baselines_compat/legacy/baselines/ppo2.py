"""`ppo2.learn`, under its final signature and its early one."""

import functools
import os
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.algorithms.config import Schedule
from baselines_compat.legacy.baselines import logger
from baselines_compat.legacy.baselines.actor_critic import Model, episode_means, prepare, prepare_early, write_row
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.stable_baselines.ppo import PPO2
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.parallel import world
from baselines_compat.parallel.world import Communicator
from baselines_compat.vec import VecEnv


class _PPO2(PPO2):
    CLIPS_ACTIONS = False
    STANDARDISES_PER_RANK = True
    GROUPS = ("misc/", "loss/")  # What the names of the logged counts and losses start with.
    after_update: Callable[[int, dict[str, float] | None], None]

    def _world(self) -> world.World:
        return world.of(self.comm)

    def _stride(self, call: LearnCall) -> int:
        return self.n_envs  # Every rank takes the whole total.

    def _log(self, call: LearnCall, update: int, losses: dict[str, float], counts: dict[str, float]) -> None:
        counts |= {"nupdates": counts.pop("n_updates"), "total_timesteps": self.num_timesteps}
        counts["explained_variance"] = losses.pop("explained_variance")
        row = {"fps": counts.pop("fps")} | episode_means(call.recent)
        for group, part in zip(self.GROUPS, (counts, losses), strict=True):
            row |= {group + name: value for name, value in part.items()}
        self.after_update(update, row if update == 1 or call.due(update) else None)


class _EarlyPPO2(_PPO2):
    GROUPS = ("", "")

    def _world(self) -> world.World:
        return world.World()


class _Evaluator:
    """Steps `eval_env` alongside training, and keeps its monitors' last episodes."""

    _STATE_KEYS = "_model _env _observations _state _dones episodes"

    def __init__(self, model: Model, env: VecEnv) -> None:
        self._model, self._env, self._observations = model, env, env.reset()
        self._state: np.ndarray | None = None
        self._dones: np.ndarray | None = None
        self.episodes: deque = deque(maxlen=100)

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            actions, _, self._state, _ = self._model.step(self._observations, self._state, self._dones)
            self._observations, _, self._dones, infos = self._env.step(actions)
            self.episodes.extend(info["episode"] for info in infos if "episode" in info)


def _train(
    model: Model,
    total_timesteps: float,
    log_interval: int,
    save_interval: int,
    eval_env: VecEnv | None = None,
    update_fn: Callable[[int], object] | None = None,
    init_fn: Callable[[], object] | None = None,
) -> Model:
    trained: Any = model._model
    evaluator = None if eval_env is None else _Evaluator(model, eval_env)

    def after_update(update: int, row: dict[str, float] | None) -> None:
        if evaluator is not None:
            evaluator.advance(nsteps)
        if update_fn is not None:
            update_fn(update)
        if row is not None:
            write_row(row | (episode_means(evaluator.episodes, "eval_") if evaluator else {}))
        if save_interval and (update == 1 or update % save_interval == 0) and trained.learner.world.rank == 0:
            model.save(os.path.join(logger.get_dir(), "checkpoints", f"{update:05d}"))

    nsteps = trained.n_steps
    trained.after_update = after_update
    if init_fn is not None:
        init_fn()
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


def _learn(
    *,
    network: Any,
    env: VecEnv,
    total_timesteps: float,
    eval_env: VecEnv | None = None,
    seed: int | None = None,
    nsteps: int = 2048,
    ent_coef: float = 0.0,
    lr: Schedule = 3e-4,
    vf_coef: float = 0.5,
    max_grad_norm: float | None = 0.5,
    gamma: float = 0.99,
    lam: float = 0.95,
    log_interval: int = 10,
    nminibatches: int = 4,
    noptepochs: int = 4,
    cliprange: Schedule = 0.2,
    save_interval: int = 0,
    load_path: str | None = None,
    model_fn: None = None,
    update_fn: Callable[[int], object] | None = None,
    init_fn: Callable[[], object] | None = None,
    mpi_rank_weight: float = 1,
    comm: Communicator | None = None,
    **network_kwargs: Any,
) -> Model:
    if model_fn is not None or mpi_rank_weight != 1:
        raise NotImplementedError("ppo2.learn offers neither model_fn nor mpi_rank_weight. Leave them out.")
    settings = settings_for(PPO2, locals())
    trained = prepare(_PPO2, network, env, seed, load_path, network_kwargs, **settings)
    model = Model(trained, "ppo2_model")
    return _train(model, total_timesteps, log_interval, save_interval, eval_env, update_fn, init_fn)


def _learn_early(
    *, policy: Any, env: VecEnv, nsteps: int, total_timesteps: float, ent_coef: float, lr: Schedule,
    vf_coef: float = 0.5, max_grad_norm: float | None = 0.5, gamma: float = 0.99, lam: float = 0.95,
    log_interval: int = 10, nminibatches: int = 4, noptepochs: int = 4, cliprange: Schedule = 0.2,
    save_interval: int = 0, load_path: str | None = None,
) -> Model:  # fmt: skip
    settings = settings_for(PPO2, locals())
    model = Model(prepare_early(_EarlyPPO2, policy, env, **settings))
    if load_path is not None:
        model.load(load_path)
    return _train(model, total_timesteps, log_interval, save_interval)


@functools.wraps(_learn, assigned=[])
def learn(**kwargs: Any) -> Model:
    """Train by PPO, with the final release's `network` or an early one's `policy`.

    Under `mpirun`, all the ranks of `comm` train one model, and each takes `total_timesteps` steps.
    """
    return _learn_early(**kwargs) if "policy" in kwargs else _learn(**kwargs)
