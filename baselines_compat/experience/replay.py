"""A replay buffer that does not depend on the ranks: each env has its own, and gives an equal share of a batch."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from baselines_compat.experience.hindsight import Hindsight
from baselines_compat.experience.priorities import Priorities, importance_weights
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import Segment, Transition
from baselines_compat.parallel.world import World


class Sample(NamedTuple):
    """This rank's part of a batch, env by env. Only prioritised replay has the last two."""

    transitions: Transition
    weights: np.ndarray | None = None
    slots: np.ndarray | None = None


class Replay(Protocol):
    """What an off-policy algorithm needs of its buffer. All ranks call these methods together."""

    def add(self, segment: Segment) -> None: ...

    def can_sample(self) -> bool: ...

    def sample(self, beta: float | None) -> Sample: ...

    def update_priorities(self, slots: np.ndarray, priorities: np.ndarray) -> None: ...


@dataclass
class EnvBuffer:
    """All that replay keeps for one env."""

    ring: Ring
    stream: np.random.Generator
    priorities: Priorities | None
    hindsight: Hindsight | None

    def add(self, transition: Transition, starts: bool, ends: bool) -> None:
        if self.hindsight is None:
            return self._store(transition)
        if starts:
            # An episode that could not be resumed never ended, and must not run into this one.
            self.hindsight.episode.clear()
        self.hindsight.hold(transition)
        if ends:
            for released in self.hindsight.release(self.ring):
                self._store(released)

    def _store(self, transition: Transition) -> None:
        slot = self.ring.add(transition)
        if self.priorities is not None:
            self.priorities.add(slot)

    def draw(self, count: int) -> np.ndarray:
        uniform = self.stream.random(count)
        return (uniform * len(self.ring)).astype(int) if self.priorities is None else self.priorities.find(uniform)


class PerEnvReplay:
    """A batch takes `share` transitions from each env. With `bootstrap`, a time limit is not terminal."""

    def __init__(self, buffers: list[EnvBuffer], share: int, bootstrap: bool, world: World) -> None:
        self.buffers = buffers
        self._share = share
        self._bootstrap = bootstrap
        self._world = world
        self._priorities = [buffer.priorities for buffer in buffers if buffer.priorities is not None]
        self._filled = False

    def add(self, segment: Segment) -> None:
        for step in range(len(segment)):
            for env, buffer in enumerate(self.buffers):
                transition = segment.transition(step, env, self._bootstrap)
                buffer.add(transition, starts=segment.starts[step, env], ends=segment.starts[step + 1, env])

    def can_sample(self) -> bool:
        # With hindsight, envs fill their buffers at different times.
        if not self._filled:
            self._filled = not self._world.any(any(len(buffer.ring) < self._share for buffer in self.buffers))
        return self._filled

    def sample(self, beta: float | None) -> Sample:
        slots = [buffer.draw(self._share) for buffer in self.buffers]
        shares = [buffer.ring.take(own) for buffer, own in zip(self.buffers, slots, strict=True)]
        transitions = Transition(*map(np.concatenate, zip(*shares, strict=True))) if shares[1:] else shares[0]
        if not self._priorities:
            return Sample(transitions)
        probabilities = np.concatenate(list(map(Priorities.probabilities, self._priorities, slots)))
        least = self._world.min(min(priorities.least_probability() for priorities in self._priorities))
        return Sample(transitions, importance_weights(probabilities, least, beta or 0.0), np.concatenate(slots))

    def update_priorities(self, slots: np.ndarray, priorities: np.ndarray) -> None:
        for env, own in enumerate(self._priorities):
            share = slice(env * self._share, (env + 1) * self._share)
            own.update(slots[share], priorities[share])
