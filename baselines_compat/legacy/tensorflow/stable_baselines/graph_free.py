"""Those of the old graph helpers that need no TensorFlow."""

import os
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import api, stand_in


def is_image(tensor: Any) -> bool:
    """Whether a tensor or array has a height, a width, and 1, 3 or 4 channels."""
    return len(tensor.shape) == 3 and tensor.shape[-1] in (1, 3, 4)


def make_path(path: str | os.PathLike) -> None:
    os.makedirs(path, exist_ok=True)


def get_available_gpus(session_config: object = None) -> list[str]:
    """Those that TensorFlow may use. It is kept to the CPU, and leaves the GPUs to torch."""
    return []


def total_episode_reward_logger(
    rew_acc: np.ndarray, rewards: np.ndarray, masks: np.ndarray, writer: Any, steps: int
) -> np.ndarray:
    """Write the return of each episode that has ended, and keep those of the others in `rew_acc`.

    `rewards` and `masks` have a row for each env. A mask is true at the first step of an episode.
    """
    summary = (api.tf if api.is_loaded() else stand_in.StandIn()).Summary
    for env, (env_rewards, starts) in enumerate(zip(rewards, masks, strict=True)):
        for step, (reward, is_start) in enumerate(zip(env_rewards, starts, strict=True)):
            if is_start:
                value = summary.Value(tag="episode_reward", simple_value=rew_acc[env])
                writer.add_summary(summary(value=[value]), steps + step)
                rew_acc[env] = 0
            rew_acc[env] += reward
    return rew_acc
