"""An entry's keys, with the meaning that the zoo's train.py gave them."""

import argparse
import dataclasses
from typing import Any

from baselines_compat.algorithms.config import Config
from baselines_compat.legacy.stable_baselines import for_launchers
from baselines_compat.support.errors import UserError
from launchers.presets.base import Preset
from launchers.recipes.file import read_entry
from launchers.recipes.recipe import Normalization, Recipe

_POLICIES = {
    "CustomDQNPolicy": ("MlpPolicy", {"layers": [64], "layer_norm": True}),
    "CustomMlpPolicy": ("MlpPolicy", {"layers": [16]}),
    "CustomSACPolicy": ("MlpPolicy", {"layers": [256, 256]}),
}


def apply(preset: Preset, args: argparse.Namespace) -> tuple[argparse.Namespace, Config, Recipe]:
    """The arguments with the entry's values for those that were not given, the defaults of the rest, and the recipe."""
    name, entry = read_entry(args.config, args.env, preset.domain == "atari")
    steps, envs = int(entry.pop("n_timesteps")), entry.pop("n_envs", 1)
    normalize = entry.pop("normalize", False) and args.algo not in ("dqn", "ddpg")
    filled = {"num_timesteps": steps, "num_envs": envs, "normalize": normalize}
    args = argparse.Namespace(**vars(args))
    vars(args).update({key: value for key, value in filled.items() if getattr(args, key, 0) is None})
    policy = entry.pop("policy")
    policy, policy_kwargs = _POLICIES.get(policy, (policy, {}))
    changes: dict[str, Any] = {}
    if entry.pop("model_class", None):
        changes |= {key: entry.pop(key) for key in ("n_sampled_goal", "goal_selection_strategy")} | {"her": True}
    if noise := entry.pop("noise_type", None):
        changes |= {"noise_std": entry.pop("noise_std"), "ou_noise": noise == "ornstein-uhlenbeck", "ou_dt": 0.01}
    if str(entry.get("learning_rate")).startswith("lin_") and str(entry.get("cliprange")).startswith("lin_"):
        entry |= {key: float(entry[key][4:]) for key in ("learning_rate", "cliprange")}
        changes["anneal"] = True
    defaults = for_launchers.defaults_of(args.algo)
    for key, value in entry.items():
        if key not in defaults or key == "policy_kwargs" or str(value).startswith("lin_"):
            raise UserError(f"{args.config}, entry {name}: --algo {args.algo} cannot honour {key}: {value}.")
    if "lr_schedule" in defaults:
        changes["anneal"] = {"linear": True, "constant": False}[(defaults | entry)["lr_schedule"]]
    if args.algo == "acktr":
        changes["standardize_continuous"] = "standardize" not in args
    arguments = entry | {"policy_kwargs": policy_kwargs}
    config, architecture = for_launchers.settings_of(args.algo, policy, arguments, args.num_envs)
    config = dataclasses.replace(
        config, **changes, one_copy=preset.domain == "atari" and args.algo in ("ppo", "a2c", "acer", "dqn")
    )
    if hasattr(config, "hidden_size"):
        shown = {name: getattr(architecture, name) for name in ("layer_norm", "dueling") if hasattr(config, name)}
        config = dataclasses.replace(config, hidden_size=(*architecture.critic, *architecture.actor, 0)[0], **shown)
    return args, config, Recipe(architecture, Normalization() if getattr(args, "normalize", False) else None)
