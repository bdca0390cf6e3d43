"""`WarpFrame`'s shrinking. Most of a screen is as it was in the last, so the compiled loops redo only the rest."""

import weakref
from typing import Any

import cv2
import numpy as np

from baselines_compat.atari.shrink import WORD
from baselines_compat.atari.taps import area_taps
from baselines_compat.support import compiled

_SCREEN, _SIZE = (210, 160), 84


class _Canvas:
    """The loops take a pair of screens of palette indices. Here the first is all 0, and an index is its own grey."""

    def __init__(self, taps: tuple[np.ndarray, np.ndarray, int]) -> None:
        self._taps, self._greys = taps, np.tile(np.arange(256, dtype=np.uint8), 256)
        self._pair, self._picture = np.zeros((2, *_SCREEN), np.uint8), np.zeros(_SCREEN, np.uint8)
        self._changed = np.zeros(self._picture.size // WORD, bool)
        self._frame = np.zeros((_SIZE, _SIZE, 1), np.uint8)

    def shrunk(self, screen: np.ndarray) -> np.ndarray:
        compiled.pixels.capture(screen, self._pair[1], self._changed, b"")
        compiled.pixels.redraw(self._pair, self._changed, self._greys, self._picture, self._frame, *self._taps)
        return self._frame.copy()


# These only save time, so they are kept out of their wrappers' pickles and checkpoints.
_canvases: weakref.WeakKeyDictionary[Any, _Canvas] = weakref.WeakKeyDictionary()


def shrunk(wrapper: Any, screen: np.ndarray, width: int, height: int) -> np.ndarray:
    """OpenCV's INTER_AREA, always with an axis of channels."""
    is_usual = width == height == _SIZE and screen.shape == _SCREEN and screen.dtype == np.uint8
    if not (is_usual and (taps := area_taps((*_SCREEN, 1), _SIZE))):
        return np.atleast_3d(cv2.resize(screen, (width, height), interpolation=cv2.INTER_AREA))
    if wrapper not in _canvases:
        _canvases[wrapper] = _Canvas(taps)
    return _canvases[wrapper].shrunk(np.ascontiguousarray(screen))
