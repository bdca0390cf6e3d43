"""`--play`."""

from typing import Any, NoReturn

import numpy as np

from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.logs import logger


def play(model: Any, env: Any) -> NoReturn:
    """Show the model until the user stops it, and print each episode's return. `model.step` is baselines'."""
    logger.log("Playing the trained model")
    env = envs.as_vector(env)
    observations, state = env.reset(), model.initial_state
    dones, returns = np.zeros(env.num_envs, bool), np.zeros(env.num_envs)
    while True:
        actions, _, state, _ = model.step(observations) if state is None else model.step(observations, state, dones)
        observations, rewards, dones, _ = env.step(np.reshape(actions, (env.num_envs, *env.action_space.shape)))
        env.render()
        returns += rewards
        for index in np.flatnonzero(dones):
            print(f"episode_rew={returns[index]}", flush=True)
            returns[index] = 0
