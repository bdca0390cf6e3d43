"""An entry's keys that concern the algorithm. Each function removes those that it reads."""

import argparse
import re
from typing import Any

from baselines_compat.experience.hindsight import STRATEGIES
from baselines_compat.experience.noise import OLD_DT
from baselines_compat.legacy.common.schedules import SCHEDULES, linear_schedule
from baselines_compat.legacy.stable_baselines import for_launchers
from baselines_compat.support.errors import UserError
from launchers.recipes import values
from launchers.recipes.file import Entry
from launchers.recipes.recipe import Shape

# Fields of the algorithm's Config.
Changes = dict[str, Any]

_ONLY_SPEED_OR_LOGS = ("nprocs", "num_procs", "n_cpu_tf_sess", "verbose")
# The old classes' arguments that a launcher takes only at their defaults, and what to do then.
_REFUSED = {
    "seed": "Give --seed",
    **dict.fromkeys(("tensorboard_log", "full_tensorboard_log"), "Give --tensorboard"),
    **dict.fromkeys(("eval_env", "nb_eval_steps", "render_eval"), "Give --eval-every"),
    "action_noise": "Write noise_type",
    **dict.fromkeys(("render", "memory_policy", "comm", "_init_setup_model"), "Leave it out"),
    **dict.fromkeys(("reward_scale", "prioritized_replay_beta_iters"), "Only the old class has it"),
}


def take_hindsight(entry: Entry, algo: str) -> Changes:
    if "model_class" not in entry:
        return {}
    if (wrapped := entry.pop("model_class")) not in ("dqn", "sac", "td3", "ddpg"):
        raise values.refusal("model_class", wrapped, "dqn, sac, td3 or ddpg")
    if wrapped != algo:
        raise UserError(f"model_class is {wrapped}, and --algo is {algo}. Give --algo {wrapped}.")
    changes: Changes = {"her": True}
    if "n_sampled_goal" in entry:
        changes["n_sampled_goal"] = values.count("n_sampled_goal", entry.pop("n_sampled_goal"))
    if "goal_selection_strategy" in entry:
        if (strategy := entry.pop("goal_selection_strategy")) not in list(STRATEGIES):
            raise values.refusal("goal_selection_strategy", strategy, f"one of {', '.join(STRATEGIES)}")
        changes["goal_selection_strategy"] = strategy
    return changes


def take_noise(entry: Entry, algo: str) -> Changes:
    if algo not in ("sac", "td3", "ddpg") or (kind := entry.pop("noise_type", None)) is None:
        return {}
    std = values.number("noise_std", entry.pop("noise_std", None))
    match sorted(re.split("[-_]", kind.strip())) if isinstance(kind, str) else None:
        case ["normal"]:
            changes: Changes = {"noise_std": std}
        case ["lin" | "linear", "normal"]:
            final = values.number("noise_std_final", entry.pop("noise_std_final", 0))
            if final and not std:
                raise values.refusal("noise_std", std, "above 0 for the noise to reach noise_std_final")
            changes = {"noise_std": std, "noise_std_final": final}
        case ["ornstein", "uhlenbeck"]:
            changes = {"noise_std": std, "ou_noise": True}
        case ["adaptive", "param"] if algo == "ddpg":
            changes = {"param_noise_std": std}
        case _:
            raise values.refusal("noise_type", kind, "normal, lin_normal, ornstein-uhlenbeck or ddpg's adaptive-param")
    if entry.pop("noise_std_final", None) is not None:
        values.note_ignored("noise_std_final", "as the zoo did unless noise_type is lin_normal")
    return changes | {"ou_dt": OLD_DT}


def take_schedules(entry: Entry, args: argparse.Namespace) -> tuple[Changes, dict[str, Shape]]:
    """`anneal`, or else the settings that change over the run. The entry is left with their first values."""
    known = for_launchers.arguments_of(args.algo)
    schedules: dict[str, Shape] = {}
    if args.algo in ("ppo", "sac", "td3"):
        for key in ("learning_rate", "cliprange", "cliprange_vf"):
            if key in known and (first := values.first_of_linear(key, entry.get(key))) is not None:
                entry[key], schedules[key] = first, linear_schedule
    elif "lr_schedule" in known:
        if (name := entry.pop("lr_schedule", known["lr_schedule"].default)) not in list(SCHEDULES):
            raise values.refusal("lr_schedule", name, f"one of {', '.join(SCHEDULES)}")
        schedules = {} if name == "constant" else {"learning_rate": SCHEDULES[name]}
    if args.algo in ("trpo", "dqn", "sac", "td3", "ddpg"):
        return {}, schedules
    annealed = [key for key in ("learning_rate", "cliprange") if key in known]
    anneal = getattr(args, "anneal", all(schedules.get(key) is linear_schedule for key in annealed))
    if anneal or "anneal" in args:
        schedules = {key: schedule for key, schedule in schedules.items() if anneal and key not in annealed}
    return {"anneal": anneal}, schedules


def old_arguments(entry: Entry, args: argparse.Namespace) -> dict[str, Any]:
    """The keys that are left, as arguments of the old class."""
    known = for_launchers.arguments_of(args.algo)
    if unknown := [key for key in entry if key not in known]:
        owners = [algo for algo in for_launchers.CLASSES if entry.keys() <= for_launchers.arguments_of(algo).keys()]
        hint = f" The entry would fit --algo {' or '.join(owners)}." if owners else ""
        raise UserError(f"--algo {args.algo} does not take {', '.join(unknown)}.{hint}")
    arguments = {}
    for key, value in entry.items():
        advice = "Write noise_type" if (args.algo, key) == ("ddpg", "param_noise") else _REFUSED.get(key)
        if key in _ONLY_SPEED_OR_LOGS:
            values.note_ignored(key, "which changed no result")
        elif advice is None:
            arguments[key] = values.argument(key, value, known[key].type)
        elif value != known[key].default:
            raise UserError(f"A launcher cannot honour {key}. {advice}.")
    # The old class works other settings out from these, so it must see the flags.
    flags = {"n_steps": "n_steps", "nminibatches": "nminibatches", "timesteps_per_batch": "n_steps"}
    arguments |= {key: getattr(args, flag) for key, flag in flags.items() if key in known and flag in args}
    if args.algo == "ddpg" and getattr(args, "normalize", None) is not None:
        arguments["normalize_observations"] = args.normalize
    return arguments
