"""What `ppo2`, `a2c`, `acktr` and `acer` share: making the model, its logged rows, and what `learn` returns."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.baselines import early_envs, early_policies, logger, policy_classes, variables
from baselines_compat.legacy.baselines.cmd_util import set_global_seeds
from baselines_compat.legacy.common.arrays import safe_mean
from baselines_compat.legacy.policies import general
from baselines_compat.legacy.stable_baselines import first_weights
from baselines_compat.legacy.stable_baselines.on_policy import ActorCriticRLModel
from baselines_compat.logs.logger import logkvs
from baselines_compat.vec import VecEnv


class Model:
    """What the actor-critics' functions return. `scope` is what baselines' names of its variables start with."""

    _STATE_KEYS = "_model act_model train_model sess _scope initial_state"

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
    return safe_mean(xs)


def episode_means(episodes: Any, prefix: str = "") -> dict[str, float]:
    return {f"{prefix}ep{name}mean": safemean([row[name[0]] for row in episodes]) for name in ("rew", "len")}


def write_row(row: dict[str, float]) -> None:
    logkvs(row)
    logger.dumpkvs()


def prepare(
    cls: type, network: Any, env: VecEnv, seed: int | None, load_path: str | None, kwargs: dict, **settings: Any
) -> Any:
    set_global_seeds(seed)
    trained = cls(policy_classes.actor_critic(network, kwargs), env, verbose=1, **settings)
    if load_path is not None:
        variables.load(trained, load_path)
    return trained


def prepare_early(
    cls: type, policy: Any, env: VecEnv, frames: Space | None = None, has_large_head: bool = False, **settings: Any
) -> Any:
    """A model of this class for an early policy. `frames` is the space of single ones, if `env` stacks them for it."""
    early_envs.carry_returns(env)
    if early_policies.builds_graph(policy):
        return cls(policy_classes.early(policy, frames), env, verbose=1, **settings)
    described = early_policies.describe(policy, env)
    trained = cls(general.ready_made(described.architecture), env, verbose=1, **settings)
    if described.has_large_head or has_large_head:
        first_weights.redraw(trained, first_weights.large_head(len(described.architecture.actor)))
    return trained
