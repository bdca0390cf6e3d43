"""The weights of OpenCV's INTER_AREA, for the compiled `redraw`."""

import functools
import math

import cv2
import numpy as np

from baselines_compat.atari.shrink import WORD
from baselines_compat.support import compiled

_TAPS = np.dtype([("first", np.int32), ("count", np.int32), ("weights", np.float32, 8)])


def _along(length: int, size: int) -> np.ndarray:
    """Each small pixel covers a span of large ones, which count by how much of them lies in it."""
    scale, taps = length / size, np.zeros(size, _TAPS)
    starts = np.arange(size)[:, None] * scale
    shares = np.minimum(np.arange(1, length + 1), starts + scale) - np.maximum(np.arange(length), starts)
    is_covered = shares > 1e-3
    weights = is_covered * shares / np.minimum(scale, length - starts)
    # Spans of one length make a faster loop, and a weight of 0 changes no sum.
    taps["count"] = count = is_covered.sum(axis=1).max()
    taps["first"] = np.minimum(is_covered.argmax(axis=1), length - count)
    taps["weights"][:, :count] = np.take_along_axis(weights, taps["first"][:, None] + np.arange(count), axis=1)
    return taps


@functools.cache
def area_taps(shape: tuple[int, ...], size: int) -> tuple[np.ndarray, np.ndarray, int] | None:
    """The last arguments of `redraw`, or None unless it gives this OpenCV's very bytes for such pictures."""
    height, width, channels = shape
    if compiled.pixels is None or math.ceil(max(height, width) / size) >= _TAPS["weights"].shape[0]:
        return None
    taps = (_along(height, size), _along(width, size), width)
    # Noise has hundreds of halves to round, so any other order of the sums shows.
    rng = np.random.default_rng(0)
    colours = rng.integers(256, size=(256 * 256, channels), dtype=np.uint8)
    picture, frame = np.zeros(shape, np.uint8), np.zeros((size, size, channels), np.uint8)
    for _ in range(4):
        pair = rng.integers(256, size=(2, height * width), dtype=np.uint8)
        compiled.pixels.redraw(pair, np.ones(height * width // WORD, bool), colours, picture, frame, *taps)
        if not np.array_equal(frame, np.atleast_3d(cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA))):
            return None
    return taps
