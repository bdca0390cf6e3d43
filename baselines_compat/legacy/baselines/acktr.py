"""`acktr.learn`, and the earlier `acktr_disc.learn`."""

import dataclasses
import os
from typing import Any

from baselines_compat.algorithms.config.on_policy import ACKTRConfig
from baselines_compat.legacy.baselines import early_policies, logger, variables
from baselines_compat.legacy.baselines.actor_critic import Model, episode_means, prepare, prepare_early, write_row
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.stable_baselines.acktr import ACKTR
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.parallel import cores
from baselines_compat.support import seeds
from baselines_compat.vec import VecEnv


class _ACKTR(ACKTR):
    CLIPS_ACTIONS = False
    VALUE_LOSS_SCALE = 1.0
    save_interval: int | None = None

    def _config(self, call: LearnCall) -> ACKTRConfig:
        return dataclasses.replace(super()._config(call), standardize_continuous=False, channel_bias=True)

    def _log(self, call: LearnCall, update: int, losses: dict[str, float], counts: dict[str, float]) -> None:
        if update == 1 or call.due(update):
            losses["value_loss"] *= self.VALUE_LOSS_SCALE
            write_row(losses | counts | episode_means(call.recent) | {"total_timesteps": self.num_timesteps})
        if self.save_interval and (update == 1 or update % self.save_interval == 0):
            variables.save(self, os.path.join(logger.get_dir(), f"checkpoint{update:05d}"))


class _EarlyACKTR(_ACKTR):
    VALUE_LOSS_SCALE = 0.5


def _threads(nprocs: int) -> int:
    return min(nprocs, cores.whole_cores(cores.core_share()))


def _train(trained: _ACKTR, scope: str, total_timesteps: float, log_interval: int, save_interval: int | None) -> Model:
    model = Model(trained, scope)
    trained.save_interval = save_interval
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


def learn(
    network: Any,
    env: VecEnv,
    seed: int | None,
    total_timesteps: float = 40_000_000,
    gamma: float = 0.99,
    log_interval: int = 100,
    nprocs: int = 32,
    nsteps: int = 20,
    ent_coef: float = 0.01,
    vf_coef: float = 0.5,
    vf_fisher_coef: float = 1.0,
    lr: float = 0.25,
    max_grad_norm: float | None = 0.5,
    kfac_clip: float = 0.001,
    save_interval: int | None = None,
    lrschedule: str = "linear",
    load_path: str | None = None,
    is_async: bool = True,
    **network_kwargs: Any,
) -> Model:
    """Train by ACKTR.

    `nprocs` is the most threads to use.
    """
    settings = settings_for(ACKTR, locals()) | {"nprocs": _threads(nprocs)}
    trained = prepare(_ACKTR, network, env, seed, load_path, network_kwargs, **settings)
    return _train(trained, "acktr_model", total_timesteps, log_interval, save_interval)


def learn_disc(
    policy: Any, env: VecEnv, seed: int | None, total_timesteps: float = 40_000_000, gamma: float = 0.99,
    log_interval: int = 1, nprocs: int = 32, nsteps: int = 20, *, nstack: int | None = None, ent_coef: float = 0.01,
    vf_coef: float = 0.5, vf_fisher_coef: float = 1.0, lr: float = 0.25, max_grad_norm: float | None = 0.5,
    kfac_clip: float = 0.001, save_interval: int | None = None, lrschedule: str = "linear",
) -> Model:  # fmt: skip
    """Train by ACKTR on discrete actions, as the early releases did.

    The releases differ in the order of the arguments after `nsteps`, so those go by name. It closes the env.
    """
    settings: dict[str, Any] = settings_for(ACKTR, locals())
    settings |= {"vf_coef": vf_coef * _EarlyACKTR.VALUE_LOSS_SCALE, "nprocs": _threads(nprocs)}
    seeds.set_global_seeds(seed)
    stacks, frames = early_policies.stacked(env, nstack)
    trained = prepare_early(_EarlyACKTR, policy, stacks, frames, async_eigen_decomp=True, **settings)
    model = _train(trained, "model", total_timesteps, log_interval, save_interval)
    env.close()
    return model
