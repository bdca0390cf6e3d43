"""Observations for a replay buffer, with each frame of a stack stored once."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.atari.wrappers import LazyFrames


@functools.cache
def _blank_frames(shape: tuple[int, ...], dtype: np.dtype) -> Iterator[np.ndarray]:
    """Cut from blocks, since frames allocated one by one leave holes that waste a sixth of the heap."""
    return itertools.chain.from_iterable(map(np.empty, itertools.repeat((128, *shape)), itertools.repeat(dtype)))


def _copy(frame: np.ndarray) -> np.ndarray:
    kept = next(_blank_frames(frame.shape, frame.dtype))
    kept[...] = frame
    return kept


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
            return LazyFrames([*older, _copy(stack[..., -1:])])
    frames: list[np.ndarray] = []
    for frame in np.split(stack, stack.shape[-1], axis=-1):  # An episode starts with zeros, or with one frame repeated.
        frames.append(frames[-1] if frames and np.array_equal(frame, frames[-1]) else _copy(frame))
    return LazyFrames(frames)
