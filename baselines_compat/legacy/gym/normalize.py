"""gym's wrappers that normalise by running statistics."""

from typing import Any

import numpy as np

from baselines_compat.envs import ObservationWrapper, Wrapper
from baselines_compat.envs.core import Env, Step
from baselines_compat.support.running_stats import RunningMeanStd


class OneOrMany(Wrapper):
    """A wrapper of a single env, or of one that says `is_vector_env`."""

    is_vector_env = False

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.is_vector_env = getattr(env, "is_vector_env", False)
        self.num_envs = self.env.num_envs if self.is_vector_env else 1


class NormalizeObservation(OneOrMany, ObservationWrapper):
    def __init__(self, env: Env, epsilon: float = 1e-8) -> None:
        super().__init__(env)
        space = self.single_observation_space if self.is_vector_env else self.observation_space
        self.obs_rms, self.epsilon = RunningMeanStd(shape=space.shape), epsilon

    def observation(self, observation: Any) -> np.ndarray:
        return self.normalize(observation) if self.is_vector_env else self.normalize(np.array([observation]))[0]

    def normalize(self, obs: np.ndarray) -> np.ndarray:
        self.obs_rms.update(obs)
        return self.obs_rms.normalize(obs, epsilon=self.epsilon)


class NormalizeReward(OneOrMany):
    """Divides rewards by the deviation of the discounted return. Only an episode's end clears that, not a reset."""

    def __init__(self, env: Env, gamma: float = 0.99, epsilon: float = 1e-8) -> None:
        super().__init__(env)
        self.return_rms, self.returns = RunningMeanStd(), np.zeros(self.num_envs)
        self.gamma, self.epsilon = gamma, epsilon

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        rewards = np.asarray(reward if self.is_vector_env else [reward])
        self.returns = self.returns * self.gamma + rewards
        rewards = self.normalize(rewards)
        self.returns[np.asarray(done, bool)] = 0
        return observation, rewards if self.is_vector_env else rewards[0], done, info

    def normalize(self, rews: np.ndarray) -> np.ndarray:
        self.return_rms.update(self.returns)
        return self.return_rms.scale(rews, epsilon=self.epsilon)
