"""The old replay buffers. Importing them does not load torch."""

import itertools
import random
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.experience.priorities import Priorities, importance_weights
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import Transition
from baselines_compat.legacy.common.normalize import VecNormalize


class ReplayBuffer:
    """The last `size` transitions of a script's own learner. It keeps whatever objects it is given."""

    _STATE_KEYS = "_storage _maxsize _next_idx"

    def __init__(self, size: int) -> None:
        self._storage: Any = []
        self._maxsize = int(size)
        self._next_idx = 0

    def __len__(self) -> int:
        return len(self._storage)

    @property
    def storage(self) -> Sequence[tuple]:
        return self._storage

    @property
    def buffer_size(self) -> int:
        return self._maxsize

    def can_sample(self, n_samples: int) -> bool:
        return len(self) >= n_samples

    def is_full(self) -> bool:
        return len(self) == self._maxsize

    def resize(self, size: int) -> None:
        """Keeps the newest transitions that fit."""
        if int(size) == self._maxsize:
            return
        old = self._storage
        slots = [*range(self._next_idx, len(old)), *range(self._next_idx)][-int(size) :]
        self._storage = old.emptied(int(size)) if isinstance(old, RingStorage) else []
        self._maxsize = int(size)
        self._next_idx = 0
        for slot in slots:
            ReplayBuffer.add(self, *old[slot])

    def add(self, obs_t: object, action: object, reward: object, obs_tp1: object, done: object) -> None:
        transition = (obs_t, action, reward, obs_tp1, done)
        if self._next_idx < len(self._storage):
            self._storage[self._next_idx] = transition
        else:
            self._storage.append(transition)
        self._next_idx = (self._next_idx + 1) % self._maxsize

    def extend(self, obs_t: Iterable, action: Iterable, reward: Iterable, obs_tp1: Iterable, done: Iterable) -> None:
        for transition in zip(obs_t, action, reward, obs_tp1, done, strict=True):
            self.add(*transition)

    def sample(self, batch_size: int, env: VecNormalize | None = None, **_kwargs: object) -> tuple:
        """Arrays of observations, actions, rewards, next observations and dones, normalised by any `env`."""
        # These are the indices that `random.choices` gives, without its loop in Python.
        uniform = np.fromiter(itertools.starmap(random.random, itertools.repeat((), batch_size)), float)
        slots = (uniform * len(self)).astype(int)
        return self._encode_sample(slots if isinstance(self._storage, RingStorage) else slots.tolist(), env)

    def _encode_sample(self, idxes: Sequence[int] | np.ndarray, env: VecNormalize | None = None) -> tuple:
        if isinstance(self._storage, RingStorage):
            columns: Iterable = self._storage.ring.take(np.asarray(idxes))
        else:
            columns = map(np.array, zip(*[self._storage[index] for index in idxes], strict=True))
        observations, actions, rewards, next_observations, dones = columns
        observations = self._normalize_obs(observations, env)
        next_observations = self._normalize_obs(next_observations, env)
        return observations, actions, self._normalize_reward(rewards, env), next_observations, dones

    @staticmethod
    def _normalize_obs(obs: np.ndarray, env: VecNormalize | None = None) -> np.ndarray:
        return obs if env is None else env.normalize_obs(obs)

    @staticmethod
    def _normalize_reward(reward: np.ndarray, env: VecNormalize | None = None) -> np.ndarray:
        return reward if env is None else env.normalize_reward(reward)


class PrioritizedReplayBuffer(ReplayBuffer):
    """Samples in proportion to priority to the power `alpha`. A new transition gets the highest so far."""

    _STATE_KEYS = "_priorities _alpha _it_sum _it_min"

    def __init__(self, size: int, alpha: float) -> None:
        super().__init__(size)
        self._priorities = Priorities(self._maxsize, alpha)
        # Scripts' subclasses reach for these.
        self._alpha = alpha
        self._it_sum = self._priorities.sums
        self._it_min = self._priorities.minima

    @property
    def _max_priority(self) -> float:
        return self._priorities.highest

    @_max_priority.setter
    def _max_priority(self, priority: float) -> None:
        self._priorities.highest = priority

    def add(self, obs_t: object, action: object, reward: object, obs_tp1: object, done: object) -> None:
        self._priorities.add(self._next_idx)
        super().add(obs_t, action, reward, obs_tp1, done)

    def sample(self, batch_size: int, beta: float = 0, env: VecNormalize | None = None) -> tuple:  # type: ignore[override]
        """As a plain buffer's, followed by the importance weights and the indices."""
        priorities = self._priorities
        priorities.filled = len(self)  # A subclass may have added transitions by its own means.
        slots = np.asarray(self._sample_proportional(batch_size))
        weights = importance_weights(priorities.probabilities(slots), priorities.least_probability(), beta)
        return *self._encode_sample(slots, env), weights, slots

    def _sample_proportional(self, batch_size: int) -> np.ndarray:
        return self._priorities.find(np.random.random(batch_size))

    def update_priorities(self, idxes: ArrayLike, priorities: ArrayLike) -> None:
        slots, values = np.asarray(idxes), np.asarray(priorities, float)
        if not (values > 0).all() or slots.min() < 0 or slots.max() >= len(self):
            raise ValueError("Priorities must be above 0, for transitions that the buffer holds.")
        self._priorities.update(slots, values)


class RingStorage(MutableSequence):
    """The trainer's ring of arrays, in the form of the list of tuples that a model's buffer used to hold."""

    _STATE_KEYS = "_spaces _action_shape ring"
    edits = 0  # The changes other than adding a transition, which the checkpoints of `learn` do not follow.

    def __init__(self, size: int, observation_space: Space, action_space: Space) -> None:
        self._spaces = (observation_space, action_space)
        self._action_shape = () if kind_of(action_space) == "Discrete" else (-1,)
        self.ring = Ring(size, observation_space, action_space)

    def emptied(self, size: int) -> "RingStorage":
        return RingStorage(size, *self._spaces)

    def __len__(self) -> int:
        return len(self.ring)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self.ring[slot] for slot in range(len(self))[index]]
        return self.ring[index]

    def __add__(self, other: Iterable[tuple]) -> list[tuple]:
        return [*self, *other]

    def __radd__(self, other: Iterable[tuple]) -> list[tuple]:
        return [*other, *self]

    def append(self, transition: tuple) -> None:
        self.ring.add(self._checked(transition))

    def clear(self) -> None:
        self.edits += 1
        self.ring = Ring(self.ring.capacity, *self._spaces)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            self._edit(lambda rows: rows.__setitem__(index, value))
        elif index == self.ring.count % self.ring.capacity and len(self) == self.ring.capacity:
            self.append(value)
        else:
            self.edits += 1
            self.ring.overwrite(range(len(self))[index], self._checked(value))

    def __delitem__(self, index: int | slice) -> None:
        self._edit(lambda rows: rows.__delitem__(index))

    def insert(self, index: int, value: tuple) -> None:
        self._edit(lambda rows: rows.insert(index, value))

    def _edit(self, change: Callable[[list[tuple]], None]) -> None:
        """Change the rows as a list, and store them all again."""
        rows = list(self)
        change(rows)
        self.clear()
        self.extend(rows)

    def _checked(self, transition: tuple) -> Transition:
        observation, action, reward, next_observation, done = transition
        action = np.asarray(action).reshape(self._action_shape)
        return Transition(observation, action, np.asarray(reward).item(), next_observation, np.asarray(done).item())


def with_ring(buffer: ReplayBuffer, observation_space: Space, action_space: Space) -> ReplayBuffer:
    """An empty buffer, changed to store transitions of these spaces as compactly as the launchers do."""
    buffer._storage = RingStorage(buffer.buffer_size, observation_space, action_space)
    return buffer
