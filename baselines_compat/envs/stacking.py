"""Frames stacked along the last axis."""

from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.core import Env
from baselines_compat.envs.wrapper import ObservationWrapper
from baselines_compat.support import compiled
from baselines_compat.support.errors import UserError


def push(stack: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """A new stack, with the oldest frame dropped and `frame` added."""
    channels = frame.shape[-1]
    pushed = np.empty(stack.shape, stack.dtype)
    is_four_bytes = stack.dtype == frame.dtype == np.uint8 and stack.size == 4 * frame.size and channels == 1
    if is_four_bytes and compiled.pixels:
        compiled.pixels.push(np.ascontiguousarray(stack), np.ascontiguousarray(frame), pushed)
        return pushed
    # One flat copy is far faster than a strided one, and what it carries over between pixels is overwritten.
    pushed.reshape(-1)[:-channels] = stack.reshape(-1)[channels:]
    pushed[..., -channels:] = frame
    return pushed


class ZeroPaddedStack(ObservationWrapper):
    """`VecFrameStack`, for a single env."""

    def __init__(self, env: Env, n_stack: int) -> None:
        super().__init__(env)
        inner = self.env.observation_space
        if spaces.kind_of(inner) != "Box" or not inner.shape:
            raise UserError(f"Only observations from a Box with an axis can be stacked, not those from {inner}.")
        low, high = (np.repeat(bound, n_stack, axis=-1) for bound in (inner.low, inner.high))
        self.observation_space = spaces.Box(low, high, dtype=inner.dtype)

    def reset(self) -> np.ndarray:
        self._stack = np.zeros(self.observation_space.shape, self.observation_space.dtype)
        return super().reset()

    def observation(self, observation: Any) -> np.ndarray:
        self._stack = push(self._stack, np.asarray(observation))
        return self._stack
