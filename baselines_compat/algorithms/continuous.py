"""What SAC, TD3 and DDPG share: exploring a Box of actions."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from baselines_compat.algorithms.config.off_policy import ContinuousConfig
from baselines_compat.algorithms.off_policy import OffPolicy
from baselines_compat.algorithms.state import StateByName
from baselines_compat.experience.noise import ActionNoise, check_action_noise, launcher_noise
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.replay import Replay
from baselines_compat.experience.segment import Decision
from baselines_compat.experience.streams import Streams
from baselines_compat.networks.continuous import ContinuousNetwork
from baselines_compat.optimization.optimizer import Optimizer
from baselines_compat.vec import VecEnv

NetworkT = TypeVar("NetworkT", bound=ContinuousNetwork)
ConfigT = TypeVar("ConfigT", bound=ContinuousConfig)


class Continuous(OffPolicy[NetworkT, ConfigT]):
    """Acts at random until learning starts, and then by the policy with any noise added."""

    shared_parts = ("actor_optimizer", "critic_optimizer")
    actor_optimizer: Optimizer
    critic_optimizer: Optimizer
    learning_rate: float  # That of the latest gradient step, where one schedule serves all networks.
    own_step: Callable[[np.ndarray], np.ndarray] | None = None  # A script's, in the place of `policy_actions`.

    def attach(self, env: VecEnv, streams: Streams, replay: Replay | None = None) -> None:
        super().attach(env, streams, replay)
        if self.config.action_noise is not None:
            check_action_noise(self.config.action_noise, self.network.actions)
        self._noises = list(map(self._make_noise, self.exploration_streams)) if self.config.noise_std else []

    def _make_noise(self, stream: np.random.Generator) -> ActionNoise:
        noise = launcher_noise(self.network.actions, self.config.noise_std, self.config.ou_noise, self.config.ou_dt)
        noise.stream = stream
        return noise

    def env_state(self, env: int) -> StateByName:
        noise: StateByName = {"action_noise": self._noises[env]} if self._noises else {}
        return super().env_state(env) | noise

    def is_due(self, interval: int, index: int) -> bool:
        """Whether gradient step `index` of this round is one of those that come every `interval`."""
        count = self.steps_before_round + index if self.config.old_cadence else self.updates
        return count % interval == 0

    def policy_actions(self, observations: np.ndarray) -> np.ndarray:
        """The policy's actions while it trains, from -1 to 1."""
        return self.network.unit_actions(observations)

    def act(self, observations: np.ndarray, starts: np.ndarray, progress: Progress) -> Decision:
        config = self.config
        for env, noise in enumerate(self._noises):
            if starts[env]:
                noise.reset()
        # A script's own noise serves all envs, so only a lone env's episodes restart it.
        if config.action_noise is not None and starts.tolist() == [True]:
            config.action_noise.reset()
        if progress.timesteps < config.learning_starts:
            actions = np.array([self._random_action(stream) for stream in self.exploration_streams], np.float32)
        else:
            actions = (self.own_step or self.policy_actions)(observations)
            if config.action_noise is not None:
                actions[:] = (actions + config.action_noise()).clip(-1, 1)
            for env, noise in enumerate(self._noises):
                actions[env] = (actions[env] + self._faded(noise(), progress)).clip(-1, 1)
            for env, stream in enumerate(self.exploration_streams):
                if config.random_exploration and stream.random() < config.random_exploration:
                    actions[env] = self._random_action(stream)
        return Decision(actions, self.network.to_env(actions), {})

    def _faded(self, noise: np.ndarray, progress: Progress) -> np.ndarray:
        config = self.config
        if config.noise_std_final is None:
            return noise
        done = (progress.timesteps - config.learning_starts) / progress.total
        return noise * (1 - done + done * config.noise_std_final / config.noise_std)

    def _random_action(self, stream: np.random.Generator) -> np.ndarray:
        if self.config.random_action is None:
            return stream.uniform(-1, 1, self.network.actions)
        return self.network.from_env(self.config.random_action())
