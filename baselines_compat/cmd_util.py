"""The front door: ready-made envs and argument parsers."""

import argparse
import functools
import os
from collections.abc import Callable
from typing import Any

from baselines_compat import envs
from baselines_compat.atari import Protocol, get_protocol, make_atari, make_pipeline, wrap_deepmind
from baselines_compat.atari.ids import for_games
from baselines_compat.atari.protocol import deepmind_with
from baselines_compat.envs.core import Env
from baselines_compat.envs.flatten import GOAL_KEYS, FlattenObservation
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.registration import portable
from baselines_compat.logs import logger
from baselines_compat.logs.monitor import EXTENSION, Monitor
from baselines_compat.parallel import launch
from baselines_compat.parallel.same_seeds import warn_if_shared
from baselines_compat.support.errors import UserError
from baselines_compat.support.seeds import set_global_seeds
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnv, VecFrameStack
from baselines_compat.vec.subproc import check_start_method

__all__ = [
    "DummyVecEnv",
    "Monitor",
    "Protocol",
    "SubprocVecEnv",
    "VecFrameStack",
    "arg_parser",
    "atari_arg_parser",
    "get_protocol",
    "logger",
    "make_atari",
    "make_atari_env",
    "make_atari_gymnasium",
    "make_mujoco_env",
    "make_robotics_env",
    "make_vec_env",
    "mujoco_arg_parser",
    "robotics_arg_parser",
    "set_global_seeds",
    "to_gymnasium",
    "wrap_deepmind",
]


def _monitor_file(folder: str | os.PathLike | None, name: object) -> str | None:
    return None if folder is None else os.path.join(folder, f"{name}.{EXTENSION}")


def _note_seeds(env_id: object, seed: int | None, start_index: int = 0, count: int = 1) -> None:
    if seed is not None:
        warn_if_shared(env_id, range(seed + start_index, seed + start_index + count))


def make_atari_env(
    env_id: str,
    num_env: int,
    seed: int | None,
    wrapper_kwargs: dict[str, Any] | None = None,
    start_index: int = 0,
    allow_early_resets: bool = True,
    start_method: str | None = None,
    use_subprocess: bool | None = None,
    *,
    protocol: str | Protocol | None = None,
    channel_first: bool = False,
) -> VecEnv:
    """`num_env` monitored Atari envs, preprocessed by `protocol`, or else as by `wrap_deepmind(**wrapper_kwargs)`.

    Env `i` is seeded with `seed + start_index + i`, and writes `<start_index + i>.monitor.csv` in the log folder.
    Several ids, with commas between them, take turns. Several envs step in workers unless `use_subprocess` is False.
    """
    if protocol is not None and wrapper_kwargs:
        raise UserError("Give wrapper_kwargs or a protocol, not both. get_protocol(name, **changes) changes one.")
    games, chosen = for_games(env_id, get_protocol(protocol or deepmind_with(**(wrapper_kwargs or {}))))
    check_start_method(start_method)
    if num_env < 1 or num_env % len(games):
        shares = f"a multiple of the {len(games)} games" if len(games) > 1 else "1 or more"
        raise UserError(f"num_env must be {shares}, not {num_env}.")
    make, makers = functools.partial(make_pipeline, channel_first=channel_first), []
    for index in range(start_index, start_index + num_env):
        file = _monitor_file(logger.get_dir(), index)
        monitor = functools.partial(Monitor, filename=file, allow_early_resets=allow_early_resets)
        own_seed = None if seed is None else seed + index
        makers.append(functools.partial(make, games[index % len(games)], chosen, own_seed, monitor))
    set_global_seeds(seed)
    _note_seeds(env_id, seed, start_index, num_env)
    if use_subprocess is None:
        use_subprocess = num_env > 1
    return SubprocVecEnv(makers, start_method) if use_subprocess else DummyVecEnv(makers)


def make_atari_gymnasium(
    env_id: str,
    protocol: str | Protocol = "deepmind",
    *,
    seed: int | None = None,
    channel_first: bool = False,
    render_mode: str | None = None,
) -> Any:
    """One preprocessed game as a gymnasium env. `info["episode"]` has each whole game's raw return."""
    monitor = functools.partial(Monitor, filename=None)
    env = make_pipeline(env_id, get_protocol(protocol), seed, monitor, channel_first=channel_first)
    return to_gymnasium(env, render_mode)


def make_vec_env(
    env_id: str | Callable[..., Any],
    n_envs: int = 1,
    seed: int | None = None,
    start_index: int = 0,
    monitor_dir: str | os.PathLike | None = None,
    wrapper_class: Callable[[Any], Any] | None = None,
    env_kwargs: dict[str, Any] | None = None,
    vec_env_cls: Callable[..., VecEnv] | None = None,
    vec_env_kwargs: dict[str, Any] | None = None,
) -> VecEnv:
    """`n_envs` monitored envs from an id or a class, in this process unless `vec_env_cls` says otherwise."""
    create = portable(envs.spec(env_id)).make_limited if isinstance(env_id, str) else env_id

    def make(index: int) -> Any:
        env = as_old(create(**(env_kwargs or {})))
        if seed is not None:
            env.seed(seed + index)
            env.action_space.seed(seed + index)
        env = Monitor(env, _monitor_file(monitor_dir, index))
        return env if wrapper_class is None else wrapper_class(env)

    _note_seeds(env_id, seed, start_index, n_envs)
    makers = [functools.partial(make, index) for index in range(start_index, start_index + n_envs)]
    return (vec_env_cls or DummyVecEnv)(makers, **(vec_env_kwargs or {}))


def make_mujoco_env(env_id: str, seed: int | None, allow_early_resets: bool = True) -> Monitor:
    """One monitored env, seeded with `seed`. The global seeds, and the monitor file's name, follow the MPI rank."""
    rank = launch.rank()
    set_global_seeds(None if seed is None else seed + 10000 * rank)
    env = Monitor(envs.make(env_id), _monitor_file(logger.get_dir(), rank), allow_early_resets)
    env.seed(seed)
    _note_seeds(env_id, seed)
    return env


def make_robotics_env(env_id: str, seed: int | None, rank: int = 0, allow_early_resets: bool = True) -> Monitor:
    """One goal env that shows `observation` then `desired_goal`, with `is_success` in its monitor file."""
    set_global_seeds(seed)
    flat = FlattenObservation(envs.make(env_id), GOAL_KEYS)
    env = Monitor(flat, _monitor_file(logger.get_dir(), rank), allow_early_resets, info_keywords=["is_success"])
    env.seed(seed)
    _note_seeds(env_id, seed)
    return env


def to_gymnasium(env: Env, render_mode: str | None = None) -> Any:
    """An old-style env as a gymnasium env, for today's libraries."""
    from baselines_compat.envs.to_gymnasium import ToGymnasium  # shimmy is slow to import.

    return ToGymnasium(as_old(env), render_mode)


def whole_number(text: str) -> int:
    """An argument type for counts, which may be written like `1e7`."""
    try:
        return int(text)
    except ValueError:
        try:
            if float(text).is_integer():
                return int(float(text))
        except ValueError:
            pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")


class _ShowsDefaults(argparse.ArgumentDefaultsHelpFormatter):
    """None, an empty list and a switch's False only mean "not given", so the help itself says what happens then."""

    def _get_help_string(self, action: argparse.Action) -> str | None:
        default = action.default
        is_switch = default is False and action.const is True
        if default is None or is_switch or (isinstance(default, list) and not default):
            return action.help
        return super()._get_help_string(action)


def arg_parser() -> argparse.ArgumentParser:
    """An empty parser whose help shows the defaults."""
    return argparse.ArgumentParser(formatter_class=_ShowsDefaults)


def _env_parser(env_id: str, steps: int) -> argparse.ArgumentParser:
    parser = arg_parser()
    parser.add_argument("--env", default=env_id, help="the env's id")
    parser.add_argument("--seed", type=int, default=0, help="the random seed")
    parser.add_argument("--num-timesteps", type=whole_number, default=steps, help="steps to train for, over all envs")
    return parser


def atari_arg_parser() -> argparse.ArgumentParser:
    """A parser of `--env`, `--seed` and `--num-timesteps`. By default: Breakout, for ten million steps."""
    return _env_parser("BreakoutNoFrameskip-v4", 10_000_000)


def mujoco_arg_parser() -> argparse.ArgumentParser:
    """A parser of `--env`, `--seed`, `--num-timesteps` and `--play`. By default: Reacher, for a million steps."""
    parser = _env_parser("Reacher-v2", 1_000_000)
    parser.add_argument("--play", action="store_true", help="play the model after training")
    return parser


def robotics_arg_parser() -> argparse.ArgumentParser:
    """A parser of `--env`, `--seed` and `--num-timesteps`. By default: FetchReach, for a million steps."""
    return _env_parser("FetchReach-v0", 1_000_000)
