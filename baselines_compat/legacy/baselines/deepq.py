"""`deepq.learn`."""

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.legacy.baselines import logger, policy_classes, variables
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.baselines.cmd_util import set_global_seeds
from baselines_compat.legacy.stable_baselines.dqn import DQN
from baselines_compat.support.archive import DamagedFile
from baselines_compat.support.notices import say_once

_UNTOUCHED: Any = object()  # As a seed, it leaves the global streams as the script has seeded them.
_EARLY_NAMES = {"q_func": "network", "max_timesteps": "total_timesteps"}


class ActWrapper:
    """Called with a batch of observations, it gives epsilon-greedy actions.

    It wraps a model, or else the function that `build_train` gave to a script's own learner.
    """

    _STATE_KEYS = "_model _act _act_params"
    initial_state = None

    def __init__(self, act: DQN | Callable[..., np.ndarray], act_params: dict[str, Any] | None = None) -> None:
        self._model = act if isinstance(act, DQN) else None
        self._act = act.act if isinstance(act, DQN) else act
        self._act_params = act_params
        if self._model is not None:
            variables.declare("deepq", self._model)

    def __call__(self, *args: Any, **kwargs: Any) -> np.ndarray:
        if "ob" in kwargs:
            args = (kwargs.pop("ob"), *args)
        return self._act(*args, **kwargs)

    def step(self, observation: Any, S: Any = None, M: Any = None, **kwargs: Any) -> tuple:
        return self(observation, **kwargs), None, None, None

    def save_act(self, path: str | os.PathLike | None = None) -> None:
        if self._model is None:
            say_once("A file holds no code, so load_act cannot open this one. Build the graph, and use load_variables.")
        self.save(path)

    def save(self, path: str | os.PathLike | None = None) -> None:
        path = path or os.path.join(logger.get_dir(), "model.pkl")
        if self._model is None:
            variables.save_variables(path)
        else:
            variables.save(self._model, path)

    @staticmethod
    def load_act(path: str | os.PathLike) -> "ActWrapper":
        try:
            return ActWrapper(DQN.load(path))
        except DamagedFile as error:
            advice = "baselines' own save_act stored the network as code, which is never run."
            raise DamagedFile(f"{error} {advice} What its save wrote opens by deepq.learn(load_path=...).") from None


load_act = ActWrapper.load_act


class _DQN(DQN):
    ANNOUNCES_STOP = False


class _Best:
    """Keeps the weights that had the best mean return, over 100 episodes, at any checkpoint."""

    _STATE_KEYS = "_model _file _mean parameters"

    def __init__(self, model: DQN, folder: str | None) -> None:
        self._model, self._file, self._mean = model, folder and os.path.join(folder, "model"), -np.inf
        self.parameters: Any = None
        if self._file and os.path.exists(self._file):
            variables.load(model, self._file)
            self.parameters = model.get_parameters()

    def consider(self, names: dict[str, Any]) -> None:
        if names.get("num_episodes", 0) > 100 and names["mean_100ep_reward"] > self._mean:
            self._mean, self.parameters = names["mean_100ep_reward"], self._model.get_parameters()
            if self._file:
                variables.save(self._model, self._file)


def _learn(
    env: Any, network: Any = None, seed: int | None = None, lr: float = 5e-4, total_timesteps: float = 100000,
    buffer_size: int = 50000, exploration_fraction: float = 0.1, exploration_final_eps: float = 0.02,
    train_freq: int = 1, batch_size: int = 32, print_freq: int | None = 100, checkpoint_freq: int | None = 10000,
    checkpoint_path: str | None = None, learning_starts: int = 1000, gamma: float = 1.0,
    target_network_update_freq: int = 500, prioritized_replay: bool = False, prioritized_replay_alpha: float = 0.6,
    prioritized_replay_beta0: float = 0.4, prioritized_replay_beta_iters: int | None = None,
    prioritized_replay_eps: float = 1e-6, param_noise: bool = False, callback: Any = None, load_path: Any = None,
    **network_kwargs: Any,
) -> ActWrapper:  # fmt: skip
    settings = settings_for(DQN, locals())
    if seed is not _UNTOUCHED:
        set_global_seeds(seed)
    policy = policy_classes.q_network(network, network_kwargs)
    model = _DQN(policy, env, verbose=1, **settings)
    act, best = ActWrapper(model), _Best(model, checkpoint_path)
    if load_path is not None and best.parameters is None:
        variables.load(model, load_path)

    def each_step(names: dict[str, Any], module: dict[str, Any]) -> bool:
        names |= {"act": act, "env": env}
        if checkpoint_freq and names["t"] > learning_starts and names["t"] % checkpoint_freq == 0:
            best.consider(names)
        return callback is None or not callback(names, module)

    logger.get_dir()  # baselines logs to a folder even when none was asked for.
    model.learn(total_timesteps, each_step, print_freq)
    if best.parameters is not None:
        model.load_parameters(best.parameters)
    return act


@functools.wraps(_learn, assigned=[])
def learn(*args: Any, **kwargs: Any) -> ActWrapper:
    """Train by DQN, with the arguments of the final release or of an early one.

    It ends with the best checkpoint's weights. Training stops when `callback(locals, globals)` is true.
    """
    # Earlier releases had no seed, so their third argument was the learning rate.
    if len(args) > 2 and isinstance(args[2], float):
        args = (*args[:2], _UNTOUCHED, *args[2:])
    elif len(args) < 3 and kwargs.keys() & _EARLY_NAMES.keys():
        kwargs.setdefault("seed", _UNTOUCHED)
    return _learn(*args, **{_EARLY_NAMES.get(name, name): value for name, value in kwargs.items()})
