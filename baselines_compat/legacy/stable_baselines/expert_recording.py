"""`generate_expert_traj`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.envs.spaces import Space
from baselines_compat.experience import demonstrations
from baselines_compat.legacy.common.expert_data import require_count
from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.legacy.stable_baselines.base import BaseRLModel
from baselines_compat.legacy.stable_baselines.her import HER
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

_MODELS: Any = (BaseRLModel, HER)


class _Step(NamedTuple):
    observation: np.ndarray
    action: np.ndarray
    reward: np.ndarray
    done: bool


def _play(expert: Any, env: Any) -> Iterator[_Step]:
    """The endless steps of an env, or of the first in a vector env."""
    is_batched = envs.is_vector(env) and not isinstance(env, envs.Unvec)
    observation, state, done = env.reset(), None, None
    while True:
        seen = np.array(observation)  # An env may change its arrays in place.
        if isinstance(expert, _MODELS):
            action, state = expert.predict(observation, state=state, mask=done)
        else:
            action = expert(observation)
        taken = np.array(action)
        observation, reward, done, _ = env.step(action)
        if is_batched:
            yield _Step(seen[0], taken[0], np.array(reward[:1]), bool(done[0]))
        else:
            observation = env.reset() if done else observation
            yield _Step(seen, taken, np.array(reward), bool(done))


def _image_ending(space: Space) -> str | None:
    """JPEG, which is lossy, cannot hold a stack of four frames."""
    if len(space.shape) != 3 or space.dtype != np.uint8:
        return None
    return {1: "jpg", 3: "jpg", 4: "png"}.get(space.shape[-1])


def _checked_env(model: Any, env: Any) -> Any:
    if not (isinstance(model, _MODELS) or callable(model)):
        raise UserError(f"The expert must be a model, or a function of an observation, not {model!r}.")
    if env is None and isinstance(model, _MODELS):
        env = model.get_env()
    if env is None:
        raise UserError("generate_expert_traj needs an env. Pass one, or a model that has one.")
    env = env if envs.is_vector(env) else envs.as_single(env, "generate_expert_traj")
    if env.observation_space.shape is None or env.action_space.shape is None:
        spaces = f"{env.observation_space} and {env.action_space}"
        raise UserError(f"Only arrays can be recorded, and not values of {spaces}. Flatten them in a wrapper.")
    return env


def generate_expert_traj(
    model: BaseRLModel | HER | Callable[[np.ndarray], Any],
    save_path: str | os.PathLike | None = None,
    env: envs.AnyEnv | None = None,
    n_timesteps: int = 0,
    n_episodes: int = 100,
    image_folder: str = "recorded_images",
) -> demonstrations.Arrays:
    """Record whole episodes, after training a model for `n_timesteps`. Saved images go to a folder beside the file."""
    played = _checked_env(model, env)
    require_count(n_episodes, "n_episodes")
    ending = None if save_path is None else _image_ending(played.observation_space)
    path = os.fspath(save_path or "").removesuffix(".npz") + ".npz"
    image_folder = os.path.join(os.path.dirname(path), image_folder)
    if save_path is not None:
        files.check_writable(Path(image_folder if ending else os.path.dirname(path)))
    if n_timesteps > 0 and isinstance(model, _MODELS):
        model.learn(n_timesteps)
    elif n_timesteps > 0:
        say_once("generate_expert_traj cannot train a function, so n_timesteps does nothing.")

    steps: list[_Step] = []
    returns = np.zeros(n_episodes)
    episode = 0
    for step in _play(model, played):
        if ending:
            image_path = os.path.join(image_folder, f"{len(steps)}.{ending}")
            demonstrations.write_image(image_path, step.observation)
            step = step._replace(observation=np.array(image_path))
        steps.append(step)
        returns[episode] += step.reward.item()
        episode += step.done
        if episode == n_episodes:
            break

    observations, actions, rewards, dones = map(np.array, zip(*steps, strict=True))
    data = {
        "actions": _as_rows(actions, played.action_space),
        "obs": observations if ending else _as_rows(observations, played.observation_space),
        "rewards": rewards,
        "episode_returns": returns,
        "episode_starts": np.append(True, dones[:-1]),
    }
    if save_path is not None:
        with files.output(path) as file:
            np.savez(file, **data)  # type: ignore[arg-type]
    return data


def _as_rows(values: np.ndarray, space: Space) -> np.ndarray:
    return values.reshape(len(values), *(space.shape or (1,)))
