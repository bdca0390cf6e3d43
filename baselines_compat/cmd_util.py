"""The front door: ready-made envs and argument parsers."""

import argparse
import functools
import os
from typing import Any

from baselines_compat.atari import Protocol, make_atari, make_pipeline, wrap_deepmind
from baselines_compat.atari.pipeline import check_id
from baselines_compat.errors import UserError
from baselines_compat.logs import logger
from baselines_compat.logs.monitor import EXTENSION, Monitor
from baselines_compat.seeds import set_global_seeds
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnv, VecFrameStack
from baselines_compat.vec.subproc import check_start_method

__all__ = [
    "DummyVecEnv",
    "Monitor",
    "SubprocVecEnv",
    "VecFrameStack",
    "arg_parser",
    "atari_arg_parser",
    "logger",
    "make_atari",
    "make_atari_env",
    "set_global_seeds",
    "wrap_deepmind",
]


def _monitor_file(folder: str | os.PathLike | None, name: object) -> str | None:
    return None if folder is None else os.path.join(folder, f"{name}.{EXTENSION}")


def _deepmind(
    episode_life: bool = True, clip_rewards: bool = True, frame_stack: bool = False, scale: bool = False
) -> Protocol:
    """The protocol that `wrap_deepmind` gives with these arguments."""
    return Protocol(episode_life=episode_life, clip_rewards=clip_rewards, stack=4 if frame_stack else 1, scale=scale)


def make_atari_env(
    env_id: str,
    num_env: int,
    seed: int | None,
    wrapper_kwargs: dict[str, Any] | None = None,
    start_index: int = 0,
    allow_early_resets: bool = True,
    start_method: str | None = None,
    use_subprocess: bool | None = None,
) -> VecEnv:
    """`num_env` monitored copies of a game, preprocessed as by `wrap_deepmind(**wrapper_kwargs)`.

    Env `i` is seeded with `seed + start_index + i`, and writes `<start_index + i>.monitor.csv` in the log folder.
    Several envs step in workers unless `use_subprocess` is False.
    """
    check_id(env_id)
    check_start_method(start_method)
    if num_env < 1:
        raise UserError(f"num_env must be 1 or more, not {num_env}.")
    protocol = _deepmind(**(wrapper_kwargs or {}))
    makers = []
    for index in range(start_index, start_index + num_env):
        file = _monitor_file(logger.get_dir(), index)
        monitor = functools.partial(Monitor, filename=file, allow_early_resets=allow_early_resets)
        makers.append(
            functools.partial(make_pipeline, env_id, protocol, None if seed is None else seed + index, monitor)
        )
    set_global_seeds(seed)
    if use_subprocess is None:
        use_subprocess = num_env > 1
    return SubprocVecEnv(makers, start_method) if use_subprocess else DummyVecEnv(makers)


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


def arg_parser() -> argparse.ArgumentParser:
    """An empty parser whose help shows the defaults."""
    return argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)


def _env_parser(env_id: str, steps: int) -> argparse.ArgumentParser:
    parser = arg_parser()
    parser.add_argument("--env", default=env_id, help="the env's id")
    parser.add_argument("--seed", type=int, default=0, help="the random seed")
    parser.add_argument("--num-timesteps", type=whole_number, default=steps, help="agent steps, over all envs")
    return parser


def atari_arg_parser() -> argparse.ArgumentParser:
    return _env_parser("BreakoutNoFrameskip-v4", 10_000_000)
