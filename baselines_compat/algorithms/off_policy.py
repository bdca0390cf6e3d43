"""What DQN, SAC, TD3 and DDPG share: remembering each step, sampling batches, and target networks."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from baselines_compat.algorithms.base import Algorithm, Interrupt, Metrics, NetworkT
from baselines_compat.algorithms.config.off_policy import OffPolicyConfig
from baselines_compat.algorithms.state import StateByName
from baselines_compat.envs import checks
from baselines_compat.experience.hindsight import STRATEGIES, Hindsight
from baselines_compat.experience.priorities import Priorities
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.replay import EnvBuffer, PerEnvReplay, Replay
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import Segment
from baselines_compat.experience.streams import Purpose, Streams
from baselines_compat.networks.architecture import Architecture
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv

Losses = dict[str, Tensor]


ConfigT = TypeVar("ConfigT", bound=OffPolicyConfig)


class Batch(NamedTuple):
    """This rank's transitions, env by env, with their observations encoded."""

    observations: Tensor
    actions: Tensor
    rewards: Tensor
    next_observations: Tensor
    discounts: Tensor  # Gamma, or 0 where the transition is terminal.
    weights: Tensor | None  # The importance weights of prioritised replay.


class LossSums:
    """Reading a loss makes the host wait for a GPU, so there they are read only at the end."""

    def __init__(self) -> None:
        self._losses: dict[str, list[Tensor | float]] = {}

    def add(self, losses: Losses) -> None:
        for name, loss in losses.items():
            self._losses.setdefault(name, []).append(loss.item() if loss.is_cpu else loss.detach().clone())

    def each(self, name: str) -> list[float]:
        return [float(loss) for loss in self._losses[name]]

    def means(self) -> Metrics:
        means: dict[str, Any] = {name: sum(losses) / len(losses) for name, losses in self._losses.items()}
        if on_gpu := {name: mean for name, mean in means.items() if isinstance(mean, Tensor)}:
            means.update(zip(on_gpu, torch.stack(list(on_gpu.values())).tolist(), strict=True))
        return means


class OffPolicy(Algorithm[NetworkT, ConfigT]):
    """An iteration is one step of each env. A subclass makes its optimisers, and defines `act` and `gradient_step`."""

    network_kind: ClassVar[str]
    replay: Replay
    scale_rewards: Callable[[np.ndarray], np.ndarray] | None = None  # It is applied as they are sampled.
    steps_before_round = 0  # Of this training, before the step at which the latest round was due.
    latest_losses: LossSums  # Those of the latest iteration.

    def __init__(self, network: NetworkT, config: ConfigT, world: World) -> None:
        super().__init__(network, config, world)
        self._online_weights, self._target_weights = (
            [tensor for part in side for tensor in (*part.parameters(), *part.buffers()) if tensor.is_floating_point()]
            for side in zip(*network.targets(), strict=True)
        )

    def gradient_step(self, progress: Progress, index: int) -> Losses:
        """Sample a batch and learn from it. `index` counts the gradient steps of this round."""
        raise NotImplementedError

    @classmethod
    def architecture(cls, config: ConfigT, images: bool) -> Architecture:
        hidden = (config.hidden_size,) * 2 if config.hidden_size else ()
        return Architecture(
            kind=cls.network_kind,
            extractor="cnn" if images else None,
            actor=hidden,
            critic=hidden,
            activation="relu",
            layer_norm=config.layer_norm,
        )

    def attach(self, env: VecEnv, streams: Streams, replay: Replay | None = None) -> None:
        """`replay` takes the place of the buffers that the Config describes."""
        super().attach(env, streams)
        self.exploration_streams = streams.per_env(Purpose.ACTIONS)
        self.replay_streams = streams.per_env(Purpose.REPLAY)
        self._buffers: list[EnvBuffer] = []
        if replay is None:
            all_envs = env.num_envs * self.world.size
            capacity = self.config.buffer_size // all_envs
            self._buffers = [self._make_buffer(env, index, capacity) for index in range(env.num_envs)]
            replay = PerEnvReplay(self._buffers, self.config.batch_size // all_envs, self.config.bootstrap, self.world)
        self.replay = replay

    def _make_buffer(self, env: VecEnv, index: int, capacity: int) -> EnvBuffer:
        config, stream, hindsight = self.config, self.replay_streams[index], None
        if config.her:
            (goal_size,) = env.get_attr("goal_dim", index)
            rewards = functools.partial(_hindsight_rewards, env, index)
            strategy = STRATEGIES[config.goal_selection_strategy]
            hindsight = Hindsight(goal_size, config.n_sampled_goal, strategy, rewards, stream)
        ring = Ring(capacity, env.observation_space, env.action_space)
        return EnvBuffer(ring, stream, self.make_priorities(capacity), hindsight)

    def gradient_steps_in(self, progress: Progress) -> float:
        return progress.total * self.config.gradient_steps / self.config.train_freq

    def make_priorities(self, capacity: int) -> Priorities | None:
        return None

    def env_state(self, env: int) -> StateByName:
        streams: StateByName = {
            "exploration_stream": self.exploration_streams[env],
            "replay_stream": self.replay_streams[env],
        }
        if not self._buffers:
            return streams
        optional = {"priorities": self._buffers[env].priorities, "hindsight": self._buffers[env].hindsight}
        return streams | {name: part for name, part in optional.items() if part is not None}

    def rings(self) -> list[Ring]:
        return [buffer.ring for buffer in self._buffers]

    def update(self, segment: Segment, progress: Progress, interrupt: Interrupt) -> Metrics:
        for (step, env), observation in segment.final_observations.items():
            try:
                checks.require_finite_last(env, observation)
            except checks.BadValue as error:
                step_count = progress.steps + (step + 1) * progress.stride
                raise error.given(segment.actions[step]).at(self.streams.envs.start, step_count) from None
        self.replay.add(segment)
        sums = self.latest_losses = LossSums()
        # Counting the envs' steps one by one keeps every interval exact, whatever the number of envs.
        for timestep in range(progress.timesteps + 1, progress.timesteps + len(segment) * progress.stride + 1):
            if timestep < self.config.learning_starts:
                continue
            if timestep % self.config.train_freq == 0 and self.replay.can_sample():
                self.steps_before_round = timestep - 1 - progress.earlier
                self._learn_a_round(progress, sums)
            self.after_timestep(timestep)
        return self.mean_over_ranks(sums.means())

    def _learn_a_round(self, progress: Progress, sums: LossSums) -> None:
        with self.network.learning():
            for index in range(self.config.gradient_steps):
                sums.add(self.gradient_step(progress, index))
                self.updates += 1

    def after_timestep(self, timestep: int) -> None:
        """This follows each step once learning has started, and any round of gradient steps that was due at it."""

    def sample(self) -> Batch:
        return self.sample_with_slots(beta=None)[0]

    def sample_with_slots(self, beta: float | None) -> tuple[Batch, np.ndarray | None]:
        """Only prioritised replay tells the slots."""
        network = self.network
        transitions, weights, slots = self.replay.sample(beta)
        rewards = transitions.reward if self.scale_rewards is None else self.scale_rewards(transitions.reward)
        batch = Batch(
            observations=network.encode(transitions.observation),
            actions=network.floats(transitions.action),
            rewards=network.floats(rewards),
            next_observations=network.encode(transitions.next_observation),
            discounts=network.floats(self.config.gamma * (1.0 - transitions.terminal)),
            weights=None if weights is None else network.floats(weights),
        )
        return batch, slots

    def normal(self, like: Tensor) -> Tensor:
        """Standard normal noise for a batch. Each env's rows come from that env's stream."""
        shape = (len(like) // len(self.replay_streams), *like.shape[1:])
        draws = [stream.standard_normal(shape, np.float32) for stream in self.replay_streams]
        return self.network.floats(np.concatenate(draws) if draws[1:] else draws[0])

    @torch.no_grad()
    def update_targets(self, tau: float) -> None:
        """Move the target networks the share `tau` of the way to the online ones."""
        torch._foreach_lerp_(self._target_weights, self._online_weights, tau)


def _hindsight_rewards(
    env: VecEnv, index: int, steps: list[int], achieved: np.ndarray, goals: np.ndarray
) -> list[float]:
    return env.env_method("hindsight_rewards", steps, achieved, goals, indices=index)[0]
