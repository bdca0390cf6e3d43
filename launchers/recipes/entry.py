"""An entry as a launcher's settings, with the meaning that the zoo's train.py gave it."""

import argparse
import dataclasses
from typing import Any

from baselines_compat.algorithms.config import Config
from baselines_compat.algorithms.config.off_policy import OffPolicyConfig
from baselines_compat.algorithms.config.on_policy import TRPOConfig
from baselines_compat.atari.ids import split_ids
from baselines_compat.legacy.stable_baselines import for_launchers
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from launchers.cli.arguments import MAX_ENVS, flag_name
from launchers.presets.base import Preset
from launchers.presets.own_env import MAX_FRAMES
from launchers.recipes import algorithm, env, policy, values
from launchers.recipes.file import Entry, read_entry
from launchers.recipes.recipe import PREFIX, Recipe, RewardScaling


def apply(preset: Preset, args: argparse.Namespace, usual: Config) -> tuple[argparse.Namespace, Config, Recipe]:
    """The arguments with their gaps filled, the defaults of the algorithm's flags, and what no flag sets."""
    is_atari = preset.domain == "atari"
    if args.algo not in for_launchers.CLASSES:
        raise UserError(f"--config is for the zoo's algorithms, which are {', '.join(for_launchers.CLASSES)}.")
    if "NoFrameskip" in args.env and not is_atari:
        raise UserError(f"The zoo preprocessed {args.env} as an Atari game. Use launchers.run_atari with --config.")
    names = [args.config_entry] if args.config_entry else split_ids(args.env)
    place, entry = read_entry(args.config, names, "atari" if is_atari and not args.config_entry else None)
    try:
        args = _with_job(entry, args, is_atari)
        normalization = env.take_normalization(entry, args, is_atari)
        config, architecture, schedules = _learning(entry, args)
    except UserError as error:
        raise UserError(f"--config {place}: {error}") from None
    if getattr(config, "her", False):
        vars(args).setdefault("her", True)  # The presets look for it here.
    if not is_atari:
        args.normalize = normalization is not None or architecture.normalize
    record = _record(config, architecture, schedules, normalization)
    rewards = None
    if normalization and normalization["norm_reward"]:
        rewards = RewardScaling(normalization["gamma"], normalization["clip_reward"], normalization["epsilon"])
    if normalization and normalization["norm_obs"]:
        limit, floor = normalization["clip_obs"], normalization["epsilon"]
        architecture = dataclasses.replace(architecture, normalize=True, clip=(-limit, limit), variance_floor=floor)
    return args, dataclasses.replace(config, one_copy=usual.one_copy), Recipe(architecture, schedules, rewards, record)


def _with_job(entry: Entry, args: argparse.Namespace, is_atari: bool) -> argparse.Namespace:
    """A copy of the arguments, with the entry's steps, envs and wrappers where no flag gives them."""
    args = argparse.Namespace(**vars(args))
    steps, envs, frames = entry.pop("n_timesteps", None), entry.pop("n_envs", 1), entry.pop("frame_stack", None)
    if args.num_timesteps is None:
        args.num_timesteps = values.count("n_timesteps", steps, 1)
    if args.num_envs is None:
        args.num_envs = values.count("n_envs", envs, 1, MAX_ENVS)
        if args.num_envs > 1 and not for_launchers.CLASSES[args.algo].MANY_ENVS:
            raise UserError(f"n_envs is {envs}, and the zoo's {args.algo} had one env. Give --num-envs to choose.")
    if frames and is_atari:
        raise UserError("frame_stack would stack the Atari frames a second time. Leave it out, and give --stack.")
    if frames and args.frame_stack is None:
        args.frame_stack = values.count("frame_stack", frames, 1, MAX_FRAMES)
    args.wrapper = env.take_wrappers(entry, args, is_atari)
    return args


def _learning(entry: Entry, args: argparse.Namespace) -> tuple[Config, Architecture, dict]:
    changes = algorithm.take_hindsight(entry, args.algo) | algorithm.take_noise(entry, args.algo)
    anneal, schedules = algorithm.take_schedules(entry, args)
    name, policy_kwargs = policy.take(entry, args)
    arguments = algorithm.old_arguments(entry, args) | {"policy_kwargs": policy_kwargs}
    config, architecture = for_launchers.settings_of(args.algo, name, arguments, args.num_envs)
    if "standardize" in args:
        changes["standardize_continuous"] = False
    if isinstance(config, OffPolicyConfig):
        # These flags have gone into the policy, and now only describe it.
        changes |= {flag: getattr(architecture, flag) for flag in ("layer_norm", "dueling") if flag in config.flags()}
        changes["hidden_size"] = (*architecture.critic, *architecture.actor, 0)[0]
    config = dataclasses.replace(config, **changes, **anneal)
    _check(config, args)
    return config, architecture, schedules


def _check(config: Config, args: argparse.Namespace) -> None:
    for name, flag in config.flags().items():
        value = getattr(config, name)
        if name not in args and type(value) in (int, float) and not flag.low <= value <= flag.high:
            raise values.refusal(f"{name} ({flag_name(name)})", value, f"from {flag.low:,} to {flag.high:,}")
    if isinstance(config, TRPOConfig) and "nminibatches" not in args and config.n_steps % config.nminibatches:
        size = f"timesteps_per_batch {config.n_steps} does not split into the old minibatches of 128"
        raise UserError(f"{size}. Give an --nminibatches that divides it.")


def _record(config: Config, architecture: Architecture, schedules: dict, normalization: dict | None) -> dict[str, Any]:
    """Whatever no flag tells, where it is not the usual value."""
    unflagged = {name: value for name, value in vars(config).items() if name not in config.flags()}
    groups = {
        "": _unusual(unflagged, vars(type(config)())),
        "network.": _unusual(vars(architecture), vars(Architecture())),
        "schedule.": {name: schedule.__name__ for name, schedule in schedules.items()},
        "normalize.": _unusual(normalization or {}, env.VEC_NORMALIZE),
    }
    return {PREFIX + group + name: value for group, members in groups.items() for name, value in members.items()}


def _unusual(settings: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    unusual = {name: value for name, value in settings.items() if value != usual[name]}
    return {name: ",".join(map(str, value)) if isinstance(value, tuple) else value for name, value in unusual.items()}
