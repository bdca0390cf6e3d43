"""What an old class makes of its arguments, as settings for a launcher: plain values, on any number of ranks."""

import dataclasses
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from baselines_compat.algorithms.config import Config
from baselines_compat.envs.spaces import Box, Discrete
from baselines_compat.legacy.stable_baselines import compatibility
from baselines_compat.legacy.stable_baselines.a2c import A2C
from baselines_compat.legacy.stable_baselines.acer import ACER
from baselines_compat.legacy.stable_baselines.acktr import ACKTR
from baselines_compat.legacy.stable_baselines.continuous import SAC, TD3
from baselines_compat.legacy.stable_baselines.ddpg import DDPG
from baselines_compat.legacy.stable_baselines.dqn import DQN
from baselines_compat.legacy.stable_baselines.ppo import PPO2
from baselines_compat.legacy.stable_baselines.trpo import TRPO
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError

CLASSES: dict[str, Any] = {
    "ppo": PPO2,
    "a2c": A2C,
    "acktr": ACKTR,
    "trpo": TRPO,
    "acer": ACER,
    "dqn": DQN,
    "sac": SAC,
    "td3": TD3,
    "ddpg": DDPG,
}
# An old off-policy class reads these itself, where a launcher's algorithm finds them in its Config.
_READ_BY_THE_CLASS = """
    buffer_size batch_size exploration_fraction exploration_initial_eps exploration_final_eps prioritized_replay
    prioritized_replay_alpha prioritized_replay_beta0
""".split()


def arguments_of(algo: str) -> dict[str, dataclasses.Field]:
    """The old constructor's optional arguments."""
    return {field.name: field for field in dataclasses.fields(CLASSES[algo]) if field.name not in ("policy", "env")}


def settings_of(algo: str, policy: str, arguments: dict[str, Any], envs: int) -> tuple[Config, Architecture]:
    """Schedules are left out: each rate is its first value."""
    model = CLASSES[algo](policy, None, **arguments)
    model.n_envs = envs
    compatibility.check_arguments(model)
    # Any spaces will do. Only SAC's `target_entropy` depends on them, and a launcher keeps that as "auto".
    model.observation_space = Box(-np.inf, np.inf, (84, 84, 4))
    model.action_space = Discrete(2) if model.KIND in ("actor_critic", "dqn") else Box(-1, 1, (1,))
    try:
        architecture = model._architecture()
        with torch.device("meta"):  # It gets no weights.
            model.network = build(model.observation_space, model.action_space, architecture)
    except (TypeError, ValueError) as error:
        raise UserError(f"policy_kwargs do not fit {policy}: {str(error).rstrip('.')}.") from None
    given = dict(vars(model))
    config = model._config(SimpleNamespace(total=1, world=World()))
    return dataclasses.replace(config, bootstrap=False, **_changes(config, given)), architecture


def _changes(config: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Whatever an old class's Config leaves to the model, or makes depend on the ranks."""
    fields = vars(config)
    changes = {name: given[name] for name in ("learning_rate", "target_entropy") if name in fields}
    changes |= {name: None for name in ("epsilon_schedule", "beta_schedule", "random_action") if name in fields}
    if "batch_size" in fields:
        changes |= {name: given[name] for name in _READ_BY_THE_CLASS if name in fields}
        changes["buffer_size"] = given.get("memory_limit") or given["buffer_size"]
    if "nminibatches" in fields:
        count = given.get("nminibatches") or config.n_steps // config.minibatch_size
        changes |= {"nminibatches": count, "minibatch_size": None, "standardize_over_ranks": True}
    if (fields.get("cliprange_vf") or 0) < 0:  # A launcher has a switch for this.
        changes |= {"cliprange_vf": None, "clip_value": False}
    return changes
