"""`a2c.learn`, under its final signature and its early one."""

import functools
from typing import Any

from baselines_compat.legacy.baselines import early_policies
from baselines_compat.legacy.baselines.actor_critic import Model, episode_means, prepare, prepare_early, write_row
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.stable_baselines.a2c import A2C
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.support import seeds
from baselines_compat.vec import VecEnv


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


def _learn(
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
    settings = settings_for(A2C, locals())
    trained = prepare(_A2C, network, env, seed, load_path, network_kwargs, **settings)
    model = Model(trained, "a2c_model")
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


def _learn_early(
    policy: Any, env: VecEnv, seed: int | None, nsteps: int = 5, total_timesteps: float = 80_000_000,
    vf_coef: float = 0.5, ent_coef: float = 0.01, max_grad_norm: float | None = 0.5, lr: float = 7e-4,
    lrschedule: str = "linear", epsilon: float = 1e-5, alpha: float = 0.99, gamma: float = 0.99,
    log_interval: int = 100, *, nstack: int | None = None,
) -> Model:  # fmt: skip
    settings = settings_for(A2C, locals()) | {"vf_coef": vf_coef * _EarlyA2C.VALUE_LOSS_SCALE}
    seeds.set_global_seeds(seed)
    stacks, frames = early_policies.stacked(env, nstack)
    # In 2017, when the learner stacked the frames, all of its policies had a large last layer.
    trained = prepare_early(_EarlyA2C, policy, stacks, frames, has_large_head=frames is not None, **settings)
    model = Model(trained)
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


@functools.wraps(_learn, assigned=[])
def learn(*args: Any, **kwargs: Any) -> Model:
    """Train by A2C, with the final release's `network` or an early one's `policy`.

    Unlike the early release, it neither casts observations to bytes nor begins with a blank one.
    """
    is_early = "policy" in kwargs or (
        args and (early_policies.is_early(args[0]) or early_policies.builds_graph(args[0]))
    )
    return _learn_early(*args, **kwargs) if is_early else _learn(*args, **kwargs)
