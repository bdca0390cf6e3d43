"""Observations for a replay buffer, with each frame of a stack stored once."""

from typing import Any

import numpy as np

from baselines_compat.atari.wrappers import LazyFrames


def for_keeping(observation: Any, previous: Any = None) -> Any:
    """A copy that the env cannot change. An image stack shares the frames that it has in common with `previous`."""
    if isinstance(observation, LazyFrames):
        return observation
    stack = np.array(observation)
    if stack.ndim != 3 or not 1 < stack.shape[-1] <= 16:
        return stack
    if isinstance(previous, LazyFrames) and previous.shape == stack.shape and len(previous._frames) == stack.shape[-1]:
        older = previous._frames[1:]
        if all(np.array_equal(frame[..., 0], stack[..., index]) for index, frame in enumerate(older)):
            return LazyFrames([*older, stack[..., -1:].copy()])
    frames: list[np.ndarray] = []
    for frame in np.split(stack, stack.shape[-1], axis=-1):  # An episode starts with zeros, or with one frame repeated.
        frames.append(frames[-1] if frames and np.array_equal(frame, frames[-1]) else frame.copy())
    return LazyFrames(frames)
