"""What an old class makes of its arguments, as settings for a launcher: plain values, on any number of ranks."""

import dataclasses
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from baselines_compat.algorithms.config import Config
from baselines_compat.envs.spaces import Box, Discrete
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


def defaults_of(algo: str) -> dict[str, Any]:
    """The old constructor's optional arguments."""
    fields = dataclasses.fields(CLASSES[algo])
    return {field.name: field.default for field in fields if field.default is not dataclasses.MISSING}


def settings_of(algo: str, policy: str, arguments: dict[str, Any], envs: int) -> tuple[Config, Architecture]:
    """Schedules are left out: each rate is its first value."""
    model = CLASSES[algo](policy, None, **arguments)
    model.n_envs = envs
    # Of the settings, only ACKTR's `standardize` and SAC's `target_entropy` depend on the spaces.
    model.observation_space = Box(0, 255, (84, 84, 4), np.uint8) if "Cnn" in policy else Box(-1, 1, (1,))
    model.action_space = Discrete(2) if model.KIND in ("actor_critic", "dqn") else Box(-1, 1, (1,))
    architecture = model._architecture()
    with torch.device("meta"):  # It gets no weights.
        model.network = build(model.observation_space, model.action_space, architecture)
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
    return changes
