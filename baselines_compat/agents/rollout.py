"""Experience from the current policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from baselines_compat.agents import streams
from baselines_compat.agents.actor_critic import ActorCritic
from baselines_compat.envs.core import TRUNCATED


@dataclass
class Rollout:
    """Every array is indexed by step, then by this rank's env."""

    number: int
    observations: Tensor
    actions: Tensor
    log_probs: Tensor
    values: np.ndarray  # With one more step, for the observation after the last.
    rewards: np.ndarray
    dones: np.ndarray
    cut_values: np.ndarray  # The value of what a time limit cut off, and 0 elsewhere.
    episodes: list[tuple[int, int, dict[str, Any]]]  # The step, the run-wide env index, and the monitor's row.

    def advantages(self, gamma: float, lam: float) -> np.ndarray:
        """Generalised advantage estimates."""
        going = ~self.dones
        advantages = self.rewards + gamma * (going * self.values[1:] + self.cut_values) - self.values[:-1]
        carried = (going * gamma * lam).astype(np.float32)
        for step in reversed(range(len(advantages) - 1)):
            advantages[step] += carried[step] * advantages[step + 1]
        return advantages


class Collector:
    def __init__(self, env: Any, policy: ActorCritic, env_streams: streams.Streams, steps: int) -> None:
        self.env, self.policy, self.streams, self.steps = env, policy, env_streams, steps
        self.device = next(policy.parameters()).device
        self.count = 0
        self.observations: Any = None
        self._seen: Any = None

    def _tensor(self, observations: Any) -> Tensor:
        # Images stay bytes, which quarters the rollout's memory.
        dtype = np.uint8 if self.env.observation_space.dtype == np.uint8 else np.float32
        return torch.from_numpy(np.ascontiguousarray(observations, dtype))

    @torch.no_grad()
    def collect(self, after_step: Callable[[], None] = lambda: None) -> Rollout:
        """The next rollout. It reuses the memory of the one before."""
        if self.observations is None:
            self.observations = self.env.reset()
        distribution, shape = self.policy.distribution, (self.steps, self.env.num_envs)
        noise = [distribution.noise(stream, self.steps) for stream in self.streams.per_env(streams.ACTIONS, self.count)]
        noises = torch.from_numpy(np.stack(noise, axis=1, dtype=np.float32)).to(self.device)
        if self._seen is None:
            first = self._tensor(self.observations)
            self._seen = first.new_empty((self.steps, *first.shape), device=self.device)
        rewards, cut_values, dones = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, bool)
        outputs, values, actions, episodes = [], [], [], []

        for step in range(self.steps):
            output, value = self.policy(self._seen[step].copy_(self._tensor(self.observations)))
            action = distribution.sample(output, noises[step])
            self.env.step_async(distribution.for_env(action.cpu().numpy().copy()))
            outputs.append(output)
            values.append(value)
            actions.append(action)
            self.observations, rewards[step], dones[step], infos = self.env.step_wait()
            for env, info in enumerate(infos):
                if "episode" in info:
                    episodes.append((step, self.streams.envs[env], info["episode"]))
                if dones[step, env] and info.get(TRUNCATED):
                    cut_values[step, env] = self._value(np.asarray(info["terminal_observation"])[None])
            after_step()

        values.append(self._value(self.observations))
        log_probs, _ = distribution.log_prob_and_entropy(torch.cat(outputs), torch.cat(actions))
        self.count += 1
        return Rollout(
            self.count - 1,
            self._seen,
            torch.stack(actions),
            log_probs.view(shape),
            torch.stack(values).cpu().numpy(),
            rewards,
            dones,
            cut_values,
            episodes,
        )

    def _value(self, observations: Any) -> Tensor:
        return self.policy(self._tensor(observations).to(self.device))[1]
