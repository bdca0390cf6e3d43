"""`ppo2.learn` and `a2c.learn`."""

import functools
import os
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.algorithms.config import Schedule
from baselines_compat.legacy.baselines import early_envs, early_policies, logger, policy_classes, variables
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.baselines.cmd_util import set_global_seeds
from baselines_compat.legacy.policies import general
from baselines_compat.legacy.stable_baselines import first_weights
from baselines_compat.legacy.stable_baselines.a2c import A2C
from baselines_compat.legacy.stable_baselines.on_policy import ActorCriticRLModel
from baselines_compat.legacy.stable_baselines.ppo import PPO2
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.logs.logger import logkvs
from baselines_compat.parallel import world
from baselines_compat.parallel.world import Communicator
from baselines_compat.support import seeds
from baselines_compat.vec import VecEnv


class Model:
    """What the actor-critics' functions return. `scope` is what baselines' names of its variables start with."""

    def __init__(self, trained: ActorCriticRLModel, scope: str = "model") -> None:
        self._model = trained
        self.act_model = self.train_model = trained._traced.policy if trained._traced else self
        if trained._traced:
            self.sess = trained.sess
        self._scope = scope
        variables.declare(scope, trained)
        self.initial_state = trained.initial_state

    def step(self, observation: ArrayLike, S: ArrayLike | None = None, M: ArrayLike | None = None) -> tuple:
        """Actions, values, the LSTM's next state, and the actions' negative log probabilities."""
        return self._model.step(observation, S, M)

    def value(self, ob: ArrayLike, S: ArrayLike | None = None, M: ArrayLike | None = None) -> np.ndarray:
        return self._model.value(ob, S, M)

    def save(self, save_path: str | os.PathLike) -> None:
        variables.save(self._model, save_path)

    def load(self, load_path: str | os.PathLike) -> None:
        variables.load(self._model, load_path, self._scope)


def safemean(xs: Any) -> float:
    return float(np.mean(xs)) if len(xs) else np.nan


def episode_means(episodes: Any, prefix: str = "") -> dict[str, float]:
    return {f"{prefix}ep{name}mean": safemean([row[name[0]] for row in episodes]) for name in ("rew", "len")}


def write_row(row: dict[str, float]) -> None:
    logkvs(row)
    logger.dumpkvs()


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


class _A2C(A2C):
    CLIPS_ACTIONS = False
    VALUE_LOSS_SCALE = 1.0

    def _log(self, call: LearnCall, update: int, losses: dict[str, float], counts: dict[str, float]) -> None:
        if update == 1 or call.due(update):
            del losses["policy_loss"]
            losses["value_loss"] *= self.VALUE_LOSS_SCALE
            write_row(losses | counts | episode_means(call.recent) | {"total_timesteps": self.num_timesteps})


class _EarlyA2C(_A2C):
    VALUE_LOSS_SCALE = 0.5


class _Evaluator:
    """Steps `eval_env` alongside training, and keeps its monitors' last episodes."""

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


def prepare(
    cls: type, network: Any, env: VecEnv, seed: int | None, load_path: str | None, kwargs: dict, **settings: Any
) -> Any:
    set_global_seeds(seed)
    trained = cls(policy_classes.actor_critic(network, kwargs), env, verbose=1, **settings)
    if load_path is not None:
        variables.load(trained, load_path)
    return trained


def prepare_early(cls: type, policy: Any, env: VecEnv, frames: Any = None, **settings: Any) -> Any:
    """A model of this class for an early policy. `frames` is the space of single ones, if `env` stacks them for it."""
    early_envs.carry_returns(env)
    if early_policies.builds_graph(policy):
        return cls(policy_classes.early(policy, frames), env, verbose=1, **settings)
    described = early_policies.describe(policy, env)
    of_2017 = frames is not None and issubclass(cls, _EarlyA2C)  # All of that a2c's policies began boldly.
    trained = cls(general.ready_made(described.architecture), env, verbose=1, **settings)
    if described.is_bold or of_2017:
        first_weights.redraw(trained, first_weights.bold(len(described.architecture.actor)))
    return trained


def _train_ppo2(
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


def _learn_ppo2(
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
    """Under `mpirun`, all the ranks of `comm` train one model, and each takes `total_timesteps` steps."""
    if model_fn is not None or mpi_rank_weight != 1:
        raise NotImplementedError("ppo2.learn offers neither model_fn nor mpi_rank_weight. Leave them out.")
    settings: dict[str, object] = dict(
        gamma=gamma, n_steps=nsteps, ent_coef=ent_coef, learning_rate=lr, vf_coef=vf_coef, lam=lam
    )
    settings |= dict(max_grad_norm=max_grad_norm, nminibatches=nminibatches, noptepochs=noptepochs, cliprange=cliprange)
    trained = prepare(_PPO2, network, env, seed, load_path, network_kwargs, comm=comm, **settings)
    model = Model(trained, "ppo2_model")
    return _train_ppo2(model, total_timesteps, log_interval, save_interval, eval_env, update_fn, init_fn)


def _learn_ppo2_early(
    *, policy: Any, env: VecEnv, nsteps: int, total_timesteps: float, ent_coef: float, lr: Schedule,
    vf_coef: float = 0.5, max_grad_norm: float | None = 0.5, gamma: float = 0.99, lam: float = 0.95,
    log_interval: int = 10, nminibatches: int = 4, noptepochs: int = 4, cliprange: Schedule = 0.2,
    save_interval: int = 0, load_path: str | None = None,
) -> Model:  # fmt: skip
    settings = settings_for(PPO2, locals())
    model = Model(prepare_early(_EarlyPPO2, policy, env, n_steps=nsteps, learning_rate=lr, **settings))
    if load_path is not None:
        model.load(load_path)
    return _train_ppo2(model, total_timesteps, log_interval, save_interval)


@functools.wraps(_learn_ppo2, assigned=["__doc__"])
def learn_ppo2(**kwargs: Any) -> Model:
    return _learn_ppo2_early(**kwargs) if "policy" in kwargs else _learn_ppo2(**kwargs)


def _learn_a2c(
    network: Any,
    env: VecEnv,
    seed: int | None = None,
    nsteps: int = 5,
    total_timesteps: float = 80_000_000,
    vf_coef: float = 0.5,
    ent_coef: float = 0.01,
    max_grad_norm: float | None = 0.5,
    lr: float = 7e-4,
    lrschedule: str = "linear",
    epsilon: float = 1e-5,
    alpha: float = 0.99,
    gamma: float = 0.99,
    log_interval: int = 100,
    load_path: str | None = None,
    **network_kwargs: Any,
) -> Model:
    settings: dict[str, object] = dict(
        gamma=gamma, n_steps=nsteps, vf_coef=vf_coef, ent_coef=ent_coef, max_grad_norm=max_grad_norm
    )
    settings |= dict(learning_rate=lr, alpha=alpha, epsilon=epsilon, lr_schedule=lrschedule)
    trained = prepare(_A2C, network, env, seed, load_path, network_kwargs, **settings)
    model = Model(trained, "a2c_model")
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


def _learn_a2c_early(
    policy: Any, env: VecEnv, seed: int | None, nsteps: int = 5, total_timesteps: float = 80_000_000,
    vf_coef: float = 0.5, ent_coef: float = 0.01, max_grad_norm: float | None = 0.5, lr: float = 7e-4,
    lrschedule: str = "linear", epsilon: float = 1e-5, alpha: float = 0.99, gamma: float = 0.99,
    log_interval: int = 100, *, nstack: int | None = None,
) -> Model:  # fmt: skip
    settings = settings_for(A2C, locals()) | {"vf_coef": vf_coef * _EarlyA2C.VALUE_LOSS_SCALE}
    seeds.set_global_seeds(seed)
    stacks = early_policies.stacked(env, nstack)
    settings |= {"n_steps": nsteps, "learning_rate": lr, "lr_schedule": lrschedule}
    trained = prepare_early(_EarlyA2C, policy, stacks, early_policies.frames_of(env, stacks), **settings)
    model = Model(trained)
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


@functools.wraps(_learn_a2c, assigned=["__doc__"])
def learn_a2c(*args: Any, **kwargs: Any) -> Model:
    is_early = "policy" in kwargs or (
        args and (early_policies.is_early(args[0]) or early_policies.builds_graph(args[0]))
    )
    return _learn_a2c_early(*args, **kwargs) if is_early else _learn_a2c(*args, **kwargs)
