"""A launcher's settings, in the spelling of the old class that loads its model."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from baselines_compat.atari.protocol import Protocol
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.experience import noise
from baselines_compat.legacy.model_files.settings import SCHEDULED, encode
from baselines_compat.legacy.model_files.training_env import PROTOCOL, Layer, TrainingEnv

Settings = dict[str, Any]


def _ppo(flags: Settings, file: ModelFile) -> Settings:
    annealed = ("learning_rate", "cliprange") if flags["anneal"] else ()
    schedules = {name: {"$schedule": [0, flags[name]]} for name in annealed}
    return schedules | {"cliprange_vf": flags.get("cliprange_vf") if flags["clip_value"] else -1}


def _a2c(flags: Settings, file: ModelFile) -> Settings:
    return {"lr_schedule": "linear" if flags["anneal"] else flags.get("schedule.learning_rate", "constant")}


def _acer(flags: Settings, file: ModelFile) -> Settings:
    return _a2c(flags, file) | {name: flags[name] // flags["num_envs"] for name in ("buffer_size", "replay_start")}


def _acktr(flags: Settings, file: ModelFile) -> Settings:
    return _a2c(flags, file) | {"gae_lambda": None if flags["lam"] == 1 else flags["lam"]}


def _trpo(flags: Settings, file: ModelFile) -> Settings:
    return {"timesteps_per_batch": flags["n_steps"] * flags["num_envs"], "entcoeff": flags["ent_coef"]}


def _action_noise(flags: Settings, file: ModelFile) -> Settings:
    actions = math.prod(file.action_space.shape)
    made = noise.launcher_noise(actions, flags["noise_std"], flags["ou_noise"], flags.get("ou_dt", 1.0))
    return {"action_noise": encode(made) if flags["noise_std"] else None}


def _ddpg(flags: Settings, file: ModelFile) -> Settings:
    std = flags["param_noise_std"]
    return _action_noise(flags, file) | {
        "nb_rollout_steps": flags["train_freq"],
        "nb_train_steps": flags["gradient_steps"],
        "normalize_observations": file.architecture.normalize,
        "normalize_returns": flags["popart"] or flags.get("normalize_returns", False),
        "enable_popart": flags["popart"],
        "param_noise": encode(noise.AdaptiveParamNoiseSpec(std, std)) if std else None,
    }


# What an old class names or forms differently. All other settings have the same names.
_DIFFERENCES: dict[str, Callable[[Settings, ModelFile], Settings]] = {
    "ppo": _ppo,
    "a2c": _a2c,
    "acktr": _acktr,
    "trpo": _trpo,
    "acer": _acer,
    "gail": _trpo,
    "sac": _action_noise,
    "td3": _action_noise,
    "ddpg": _ddpg,
}


def atari_env(flags: Settings) -> TrainingEnv:
    """The launcher's network scales and normalises its frames itself."""
    protocol = {field.name: flags[field.name] for field in dataclasses.fields(Protocol) if field.name in flags}
    return TrainingEnv(flags["env"], layers=(Layer(PROTOCOL, [protocol]),))


def respelt(file: ModelFile) -> ModelFile:
    flags = file.settings
    if "launcher" not in flags:
        return file
    # What --config has set beside the flags.
    flags |= {name.removeprefix("recipe."): value for name, value in flags.items() if name.startswith("recipe.")}
    if "return_range" in flags:
        flags["return_range"] = tuple(map(float, flags["return_range"].split(",")))
    # The first release's models do not name their algorithm, since there was only one.
    if differences := _DIFFERENCES.get(flags.get("algo", "ppo")):
        flags |= differences(flags, file)
    for name in SCHEDULED:
        if flags.get(f"schedule.{name}") == "linear_schedule":
            flags[name] = {"$schedule": [0, flags[name]]}
    flags["n_envs"] = flags["num_envs"]
    if not flags.get("her"):
        # This setting is what marks a model as HER's.
        flags.pop("n_sampled_goal", None)
    return file
