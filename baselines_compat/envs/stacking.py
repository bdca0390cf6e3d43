"""Frames stacked along the last axis."""

import numpy as np


def push(stack: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """A new stack, with the oldest frame dropped and `frame` added."""
    channels = frame.shape[-1]
    pushed = np.empty(stack.shape, stack.dtype)
    # One flat copy is far faster than a strided one, and what it carries over between pixels is overwritten.
    pushed.reshape(-1)[:-channels] = stack.reshape(-1)[channels:]
    pushed[..., -channels:] = frame
    return pushed
