"""`python -m baselines.run`."""

import ast
import importlib
import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from baselines_compat import envs
from baselines_compat.legacy.baselines import logger
from baselines_compat.legacy.baselines.cmd_util import common_arg_parser, make_env, make_vec_env, parse_unknown_args
from baselines_compat.legacy.baselines.vec_envs import VecFrameStack, VecNormalize
from baselines_compat.legacy.commands import recipes
from baselines_compat.legacy.commands.command import play, start_log
from baselines_compat.legacy.common.vec_envs import VecVideoRecorder
from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

_ALGORITHMS = ("a2c", "acer", "acktr", "ddpg", "deepq", "her", "ppo2", "trpo_mpi")
_GAMES = ("atari", "retro")
_ON_ONE_ATARI = {"deepq": {"frame_stack": True}, "trpo_mpi": {}}

_PPO2_ATARI = recipes.PPO2_ATARI | {"nsteps": 128, "lr": lambda left: left * 2.5e-4, "cliprange": 0.1}
_PPO2_MUJOCO = recipes.PPO2_MUJOCO | {"nsteps": 2048, "lr": lambda left: left * 3e-4, "value_network": "copy"}
_DEEPQ_ATARI = recipes.DQN_ATARI | {"lr": 1e-4, "checkpoint_freq": 10_000, "checkpoint_path": None, "dueling": True}

# What each learner is passed, by the kind of env.
_DEFAULTS: dict[tuple[str, str], recipes.Settings] = {
    ("ppo2", "atari"): _PPO2_ATARI | {"log_interval": 1},
    ("ppo2", "mujoco"): _PPO2_MUJOCO | {"log_interval": 1},
    ("acer", "atari"): {"lrschedule": "constant"},
    ("acktr", "mujoco"): {"nsteps": 2500, "value_network": "copy"},
    ("trpo_mpi", "atari"): recipes.TRPO_ATARI | {"network": "cnn_small", "ent_coef": 0.0},
    ("trpo_mpi", "mujoco"): recipes.TRPO_MUJOCO | {"normalize_observations": True},
    ("deepq", "atari"): _DEEPQ_ATARI | {"network": "conv_only"},
}
_DEFAULTS |= {(alg, "retro"): _DEFAULTS[alg, "atari"] for alg in ("ppo2", "deepq")}


def parse_cmdline_kwargs(args: Sequence[str]) -> dict[str, Any]:
    """Free settings. A value is a Python literal, or else text. Nothing is evaluated."""
    for before, word, after in zip(["=", *args], args, [*args[1:], "--"], strict=False):
        if word.startswith("--") and "=" not in word and after.startswith("--"):
            raise UserError(f"{word} has no value. Write {word}=VALUE.")
        if not word.startswith("--") and not (before.startswith("--") and "=" not in before):
            raise UserError(f"{word!r} belongs to no flag. Write a setting as --name=value.")
    return {name: _literal(name, text) for name, text in parse_unknown_args(args).items()}


def _literal(name: str, text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        if not name.endswith(("path", "file")) and re.search(r"^lambda\b|[(*]|^[\d.]+ */|^(true|false|none)$", text):
            advice = "Give a Python literal such as 3e-4 or True, or call learn() from a script."
            raise UserError(f"--{name}={text} is not a literal, and is never evaluated. {advice}") from None
        return text


def get_env_type(args: Namespace) -> tuple[str, str]:
    """The kind of env, and its id. A kind is the last part of the module that makes the env."""
    if args.env_type is not None:
        return args.env_type, args.env
    if re.search(r"-(Atari2600|GameBoy|GameGear|GbAdvance|GbColor|Genesis|Nes|PCEngine|Sms|Snes)$", args.env):
        return "retro", args.env
    entry_point = envs.spec(args.env).entry_point
    module = entry_point.partition(":")[0] if isinstance(entry_point, str) else entry_point.__module__
    if module.startswith("baselines_compat.atari"):
        return "atari", args.env
    if module.endswith("mujoco") and args.env.endswith("-v3"):
        say_once(f"As in baselines, {args.env} gets none of MuJoCo's defaults. For those, add --env_type=mujoco.")
        return "mujoco_v3", args.env
    return module.rpartition(".")[2], args.env


def get_alg_module(alg: str, submodule: str | None = None) -> ModuleType:
    if alg not in _ALGORITHMS:
        raise UserError(f"--alg is one of {', '.join(_ALGORITHMS)}, not {alg!r}. ppo1 and gail have run_mujoco.")
    return importlib.import_module(f"baselines.{alg}.{submodule or alg}")


def get_learn_function(alg: str) -> Callable[..., Any]:
    return get_alg_module(alg).learn


def get_learn_function_defaults(alg: str, env_type: str) -> recipes.Settings:
    from baselines_compat.legacy.baselines import networks

    defaults = dict(_DEFAULTS.get((alg, env_type), {}))
    if (alg, env_type) == ("trpo_mpi", "mujoco"):
        defaults["network"] = networks.mlp(num_hidden=32, num_layers=2)
    return defaults


def get_default_network(env_type: str) -> str:
    return "cnn" if env_type in _GAMES else "mlp"


def build_env(args: Namespace) -> Any:
    env_type, env_id = get_env_type(args)
    if env_type in _GAMES and args.alg in _ON_ONE_ATARI:
        if args.num_env not in (None, 1) or args.reward_scale != 1:
            raise UserError(f"{args.alg} takes neither --num_env nor --reward_scale on {env_type}. Leave them out.")
        return make_env(
            env_id, env_type, seed=args.seed, gamestate=args.gamestate, wrapper_kwargs=_ON_ONE_ATARI[args.alg]
        )

    count = args.num_env or (os.cpu_count() or 1 if env_type in _GAMES else 1)
    if env_type in _GAMES and not args.num_env:
        say_once(f"As in baselines, there is an env for each of the machine's {count} CPUs. --num_env sets that.")
    env = make_vec_env(
        env_id, env_type, count, args.seed, reward_scale=args.reward_scale, gamestate=args.gamestate,
        flatten_dict_observations=args.alg != "her",
    )  # fmt: skip
    if env_type in _GAMES:
        return VecFrameStack(env, 4)
    return VecNormalize(env, use_tf=True) if env_type == "mujoco" else env


def train(args: Namespace, extra_args: dict[str, Any]) -> tuple[Any, Any]:
    """The model and its env."""
    env_type, env_id = get_env_type(args)
    learn = get_learn_function(args.alg)
    settings = get_learn_function_defaults(args.alg, env_type) | extra_args
    settings["network"] = args.network or settings.get("network") or get_default_network(env_type)
    env = build_env(args)
    if interval := args.save_video_interval:
        folder = os.path.join(logger.get_dir(), "videos")
        env = VecVideoRecorder(env, folder, lambda step: step % interval == 0, args.save_video_length)
    print(f"env_type: {env_type}")
    print(f"Training {args.alg} on {env_type}:{env_id} with arguments \n{settings}")
    return learn(env=env, seed=args.seed, total_timesteps=int(args.num_timesteps), **settings), env


def main(args: Sequence[str] | None = None) -> Any:
    """`args` may start with the program's name, as `sys.argv` does."""
    words = list(sys.argv if args is None else args)
    known, others = common_arg_parser().parse_known_args(words[0 if words and words[0].startswith("-") else 1 :])
    extra_args = parse_cmdline_kwargs(others)
    if known.save_path is not None and os.path.isdir(os.path.expanduser(known.save_path)):
        raise UserError(f"--save_path must name a file, and {known.save_path} is a folder.")
    start_log(known.log_path)
    model, env = train(known, extra_args)
    if known.save_path is not None and launch.rank() == 0:
        model.save(os.path.expanduser(known.save_path))
    if known.play:
        play(model, env)
    env.close()
    return model
