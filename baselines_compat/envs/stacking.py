"""Frames stacked along the last axis."""

import numpy as np

from baselines_compat.support import compiled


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
