"""A model's mean return."""

from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.envs.core import Env
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.legacy.stable_baselines.envs import compare_space, is_vector, require_one
from baselines_compat.support.errors import UserError


def evaluate_policy(
    model: Any,
    env: Env,
    n_eval_episodes: int = 10,
    deterministic: bool = True,
    render: bool = False,
    callback: Callable[[dict, dict], Any] | None = None,
    reward_threshold: float | None = None,
    return_episode_rewards: bool = False,
) -> tuple[Any, Any]:
    """The mean and deviation of the returns that `env` gives, or else each episode's return and length."""
    if n_eval_episodes < 1:
        raise UserError(f"n_eval_episodes must be 1 or more, not {n_eval_episodes}.")
    if isinstance(env, str):
        raise UserError(f"evaluate_policy takes an env, not an id. Pass gym.make({env!r}).")
    env = require_one(env if is_vector(env) else as_old(env), "evaluate_policy")
    if hasattr(model, "network") and getattr(env, "action_space", None) is not None:
        compare_space("action", "the model", model.action_space, "the env", env.action_space)
    episode_rewards, episode_lengths = [], []
    for i in range(n_eval_episodes):
        if i == 0 or not is_vector(env):  # A vector env resets itself.
            obs = env.reset()
        done, state, episode_reward, episode_length = False, None, 0.0, 0
        while not done:
            action, state = model.predict(obs, state=state, deterministic=deterministic)
            obs, reward, done, _info = env.step(action)
            episode_reward, episode_length = episode_reward + reward, episode_length + 1
            if callback is not None:
                callback(locals(), globals())
            if render:
                env.render()
        episode_rewards.append(episode_reward)
        episode_lengths.append(episode_length)
    mean = np.mean(episode_rewards)
    if reward_threshold is not None and not mean > reward_threshold:
        raise AssertionError(f"The mean return {mean:.2f} does not exceed the threshold {reward_threshold:.2f}.")
    return (episode_rewards, episode_lengths) if return_episode_rewards else (mean, np.std(episode_rewards))
