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
    for index in range(size):
        start = index * scale
        shares = np.minimum(np.arange(1, length + 1), start + scale) - np.maximum(np.arange(length), start)
        (covered,) = np.nonzero(shares > 1e-3)
        taps["first"][index], taps["count"][index] = covered[0], len(covered)
        taps["weights"][index, : len(covered)] = shares[covered] / min(scale, length - start)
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
