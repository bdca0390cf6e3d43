"""Experience from the current policy."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.agents.networks.encoder import as_tensor
from baselines_compat.agents.networks.lstm import Recall
from baselines_compat.agents.on_policy import streams
from baselines_compat.envs.core import CUTS_RETURN, TRUNCATED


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
    recall: Recall | None = None  # An LSTM's state before the first step, and the starts of all steps.

    def advantages(self, gamma: float, lam: float) -> np.ndarray:
        """Generalised advantage estimates."""
        going = ~self.dones
        advantages = self.rewards + gamma * (going * self.values[1:] + self.cut_values) - self.values[:-1]
        carried = (going * gamma * lam).astype(np.float32)
        for step in reversed(range(len(advantages) - 1)):
            advantages[step] += carried[step] * advantages[step + 1]
        return advantages

    def recall_for(self, rows: Tensor) -> Recall | None:
        """For samples that are whole envs, in the order of their steps."""
        if self.recall is None:
            return None
        envs = rows[: len(rows) // len(self.rewards)]
        return Recall(self.recall.state[envs], self.recall.starts[rows])


class Collector:
    """`bootstrap` values what a time limit cuts off. `clip_actions` keeps the env's actions within its bounds."""

    def __init__(
        self,
        env: Any,
        policy: ActorCritic,
        env_streams: streams.Streams,
        *,
        bootstrap: bool = True,
        clip_actions: bool = True,
    ) -> None:
        self.env, self.policy, self.streams, self.bootstrap = env, policy, env_streams, bootstrap
        self._for_env = policy.distribution.for_env if clip_actions else np.asarray
        self.count = 0
        self.observations: Any = None
        self.recall = policy.blank_recall(env.num_envs)
        self._seen = self._staged = torch.empty(0)

    def _make_room(self, steps: int) -> None:
        if len(self._seen) != steps:
            first = as_tensor(self.observations, self.policy.observation_space)
            self._seen = first.new_empty((steps, *first.shape), device=self.policy.device)
            self._staged = first.pin_memory() if self._seen.is_cuda else first

    def _keep(self, step: int) -> Tensor:
        latest = as_tensor(self.observations, self.policy.observation_space)
        if self._seen.is_cuda:  # The pinned buffer is free again by the time that the action has come back.
            latest = self._staged.copy_(latest)
        return self._seen[step].copy_(latest, non_blocking=True)

    @torch.no_grad()
    def collect(self, steps: int, after_step: Callable[..., None] = lambda **_: None) -> Rollout:
        """The next rollout. It reuses the memory of the one before."""
        if self.observations is None:
            self.observations = self.env.reset()
        self._make_room(steps)
        policy, recall, shape = self.policy, self.recall, (steps, self.env.num_envs)
        noise = [
            policy.distribution.noise(stream, steps) for stream in self.streams.per_env(streams.ACTIONS, self.count)
        ]
        noises = policy.floats(np.stack(noise, axis=1))
        self.count += 1
        rewards, cut_values, dones = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, bool)
        outputs, values, actions, episodes, at_start = [], [], [], [], copy.copy(recall)

        for step in range(steps):
            if policy.has_trunk:
                output, value = policy.forward(self._keep(step), recall)
                values.append(value)
            else:
                output = policy.outputs(self._keep(step))
            action = policy.distribution.sample(output, noises[step])
            chosen = action.cpu().numpy().copy()
            self.env.step_async(for_env := self._for_env(chosen))
            outputs.append(output)
            actions.append(action)
            self.observations, reward, done, infos = self.env.step_wait()
            rewards[step], dones[step] = reward, done
            for env, info in enumerate(infos):
                if isinstance(info.get("episode"), dict):
                    episodes.append((step, self.streams.envs[env], info["episode"]))
                if info.get(CUTS_RETURN):
                    dones[step, env] = True
                elif self.bootstrap and info.get(TRUNCATED) and done[env]:
                    cut_values[step, env] = self._value(np.asarray(info["terminal_observation"])[None], None)
            if recall is not None:
                recall.starts = policy.floats(dones[step])
            after_step(actions=chosen, clipped_actions=for_env, rewards=reward, dones=done, infos=infos)

        if not policy.has_trunk:  # The critic shares no work with the actor, so one large batch is quicker.
            values += policy.forward(self._seen.flatten(0, 1))[1].view(shape).unbind()
        values.append(self._value(self.observations, copy.copy(recall)))
        log_probs, _ = policy.distribution.log_prob_and_entropy(torch.cat(outputs), torch.cat(actions))
        if at_start is not None:
            at_start.starts = torch.cat([at_start.starts, policy.floats(dones[:-1].ravel())])
        taken = (self._seen, torch.stack(actions), log_probs.view(shape), torch.stack(values).cpu().numpy())
        return Rollout(self.count - 1, *taken, rewards, dones, cut_values, episodes, at_start)

    def _value(self, observations: Any, recall: Recall | None) -> Tensor:
        return self.policy.forward(self.policy.tensor(observations), recall)[1]
