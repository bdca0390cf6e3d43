"""baselines' factories and parsers, whose seeds and file names follow the MPI rank."""

import argparse
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat import cmd_util, envs
from baselines_compat.atari import make_pipeline
from baselines_compat.atari.protocol import deepmind_with
from baselines_compat.envs import spaces
from baselines_compat.envs.core import Env
from baselines_compat.envs.flatten import FlattenObservation
from baselines_compat.legacy.baselines import logger, retro_wrappers
from baselines_compat.legacy.baselines.vec_envs import SubprocVecEnv
from baselines_compat.legacy.baselines.wrappers import ClipActionsWrapper, Monitor, RewardScaler
from baselines_compat.parallel import launch
from baselines_compat.support import seeds
from baselines_compat.support.notices import say_once
from baselines_compat.vec import DummyVecEnv, VecEnv


def set_global_seeds(i: int | None) -> None:
    seeds.set_global_seeds(None if i is None else i + 1000 * launch.rank())


def _scaled(env: Env, reward_scale: float) -> Any:
    return env if reward_scale == 1 else RewardScaler(env, reward_scale)


def make_env(
    env_id: str,
    env_type: str,
    mpi_rank: int = 0,
    subrank: int = 0,
    seed: int | None = None,
    reward_scale: float = 1.0,
    gamestate: Any = None,
    flatten_dict_observations: bool = True,
    wrapper_kwargs: dict[str, Any] | None = None,
    env_kwargs: dict[str, Any] | None = None,
    logger_dir: str | None = None,
    initializer: Callable[..., None] | None = None,
) -> Any:
    idle = {"env_kwargs": env_kwargs} if env_type in ("atari", "retro") else {"wrapper_kwargs": wrapper_kwargs}
    for name, value in (idle if env_type == "retro" else idle | {"gamestate": gamestate}).items():
        if value:
            say_once(f"{name} is not used for the env_type {env_type!r}, as in baselines.")
    if initializer is not None:
        initializer(mpi_rank=mpi_rank, subrank=subrank)
    seed = None if seed is None else seed + subrank
    file = logger_dir and os.path.join(logger_dir, f"{mpi_rank}.{subrank}")
    monitor = functools.partial(Monitor, filename=file, allow_early_resets=True)
    if env_type == "atari":
        return _scaled(make_pipeline(env_id, deepmind_with(**wrapper_kwargs or {}), seed, monitor), reward_scale)
    if env_type == "retro":
        options = {"max_episode_steps": 10_000, "use_restricted_actions": retro_wrappers.retro().Actions.DISCRETE}
        game = retro_wrappers.make_retro(game=env_id, state=gamestate, **options)
        game.seed(seed)
        wrapping: dict[str, Any] = {"frame_stack": 1} | (wrapper_kwargs or {})
        return _scaled(retro_wrappers.wrap_deepmind_retro(monitor(game), **wrapping), reward_scale)

    env = envs.make(env_id, **env_kwargs or {})
    if flatten_dict_observations and isinstance(env.observation_space, spaces.Dict):
        env = FlattenObservation(env)
    env.seed(seed)
    env = monitor(env)
    return _scaled(ClipActionsWrapper(env) if isinstance(env.action_space, spaces.Box) else env, reward_scale)


def make_vec_env(
    env_id: str,
    env_type: str,
    num_env: int,
    seed: int | None,
    wrapper_kwargs: dict[str, Any] | None = None,
    env_kwargs: dict[str, Any] | None = None,
    start_index: int = 0,
    reward_scale: float = 1.0,
    flatten_dict_observations: bool = True,
    gamestate: Any = None,
    initializer: Callable[..., None] | None = None,
    force_dummy: bool = False,
) -> VecEnv:
    rank, in_workers = launch.rank(), num_env > 1 and not force_dummy
    if initializer is not None and not in_workers:
        say_once("initializer is not called, since the envs stay in this process, as in baselines.")
    seed = None if seed is None else seed + 10000 * rank
    options = (seed, reward_scale, gamestate, flatten_dict_observations, wrapper_kwargs, env_kwargs, logger.get_dir())
    makers = [
        functools.partial(make_env, env_id, env_type, rank, index, *options, initializer if in_workers else None)
        for index in range(start_index, start_index + num_env)
    ]
    set_global_seeds(seed)
    return SubprocVecEnv(makers) if in_workers else DummyVecEnv(makers)


def make_atari_env(
    env_id: str, num_env: int, seed: int, wrapper_kwargs: dict[str, Any] | None = None, start_index: int = 0
) -> VecEnv:
    logger.get_current()
    return cmd_util.make_atari_env(env_id, num_env, seed, wrapper_kwargs, start_index)


def make_mujoco_env(env_id: str, seed: int | None, reward_scale: float = 1.0) -> Any:
    logger.get_current()
    env = cmd_util.make_mujoco_env(env_id, seed)
    set_global_seeds(None if seed is None else seed + 1000 * launch.rank())
    return _scaled(env, reward_scale)


def make_robotics_env(env_id: str, seed: int | None, rank: int = 0) -> Any:
    logger.get_current()
    env = cmd_util.make_robotics_env(env_id, seed, rank, allow_early_resets=False)
    set_global_seeds(seed)
    return env


def common_arg_parser() -> argparse.ArgumentParser:
    parser = cmd_util.arg_parser()
    flags: list[tuple[str, type, Any, str]] = [
        ("env", str, "Reacher-v2", "the env's id"),
        ("env_type", str, None, "its family, such as atari or mujoco (default: found from the id)"),
        ("seed", int, None, "the random seed (default: none, so runs differ)"),
        ("alg", str, "ppo2", "the algorithm"),
        ("num_timesteps", float, 1e6, "steps to train for"),
        ("network", str, None, "the network's name (default: the algorithm's own for that family)"),
        ("gamestate", str, None, "a gym-retro state"),
        ("num_env", int, None, "envs in parallel (default: the machine's CPUs on Atari, and else 1)"),
        ("reward_scale", float, 1.0, "a factor on rewards"),
        ("save_path", str, None, "where to save the model"),
        ("save_video_interval", int, 0, "steps between videos, or 0 for none"),
        ("save_video_length", int, 200, "steps in a video"),
        ("log_path", str, None, "the log folder (default: OPENAI_LOGDIR, or else a temporary folder)"),
    ]
    for name, kind, default, meaning in flags:
        # Earlier releases spelt it with a hyphen.
        spellings = [f"--{name}", "--num-timesteps"] if name == "num_timesteps" else [f"--{name}"]
        parser.add_argument(*spellings, type=kind, default=default, help=meaning)
    parser.add_argument("--play", action="store_true", help="play the model after training")
    return parser


def atari_arg_parser() -> argparse.ArgumentParser:
    """The final release's flags, with the defaults of the early ones. Its own default env was not an Atari game."""
    parser = common_arg_parser()
    parser.set_defaults(env="BreakoutNoFrameskip-v4", seed=0, num_timesteps=10_000_000)
    return parser


def parse_unknown_args(args: Sequence[str]) -> dict[str, str]:
    """`--name=value` and `--name value` as a dict. Other words are passed over."""
    found = {}
    for word, following in zip(args, [*args[1:], "--"], strict=False):
        name, equals, value = word.removeprefix("--").partition("=")
        if word.startswith("--") and (equals or not following.startswith("--")):
            found[name] = value if equals else following
    return found
