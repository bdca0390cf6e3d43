"""Any observation as one vector."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.core import Env
from baselines_compat.envs.spaces import Space, parts_of
from baselines_compat.envs.wrapper import ObservationWrapper

GOAL_KEYS = ("observation", "desired_goal")


def flatdim(space: Space) -> int:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return sum(map(flatdim, parts_of(space).values()))
    return int(space.n) if isinstance(space, spaces.Discrete) else math.prod(space.shape)


def flatten(space: Space, x: Any) -> np.ndarray:
    """A Discrete value becomes one-hot, and the parts of a Dict or Tuple follow each other."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return np.concatenate([flatten(part, x[key]) for key, part in parts_of(space).items()])
    if isinstance(space, spaces.Discrete):
        return (np.arange(space.n) == x).astype(np.float32)
    return np.asarray(x, np.float32 if isinstance(space, spaces.Box) else None).flatten()


def unflatten(space: Space, x: Any) -> Any:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = parts_of(space)
        pieces = np.split(x, np.cumsum([flatdim(part) for part in parts.values()])[:-1])
        values = map(unflatten, parts.values(), pieces)
        return OrderedDict(zip(parts, values, strict=True)) if isinstance(space, spaces.Dict) else tuple(values)
    if isinstance(space, spaces.Discrete):
        return int(np.argmax(x))
    return np.asarray(x, np.float32 if isinstance(space, spaces.Box) else None).reshape(space.shape)


def flatten_space(space: Space) -> spaces.Box:
    """The space of what `flatten` returns."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = [flatten_space(part) for part in parts_of(space).values()]
        low, high = np.concatenate([part.low for part in parts]), np.concatenate([part.high for part in parts])
        return spaces.Box(low, high, dtype=low.dtype)
    if isinstance(space, spaces.Box):
        return spaces.Box(space.low.ravel(), space.high.ravel(), dtype=space.dtype)
    return spaces.Box(0, np.ravel(getattr(space, "nvec", 2)) - 1, (flatdim(space),), space.dtype)


class FlattenObservation(ObservationWrapper):
    """`dict_keys` picks the parts of a Dict observation, and their order."""

    _STATE_KEYS = "_source observation_space"

    def __init__(self, env: Env, dict_keys: Sequence[str] | None = None) -> None:
        super().__init__(env)
        self._source = self.env.observation_space
        if dict_keys is not None:
            self._source = spaces.Dict([(key, self._source[key]) for key in dict_keys])
        self.observation_space = spaces.Box(-np.inf, np.inf, (flatdim(self._source),))

    def observation(self, observation: Any) -> np.ndarray:
        return flatten(self._source, observation)
