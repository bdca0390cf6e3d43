"""From the emulator's screen to the agent's frame."""

import math
from typing import Any

import cv2
import numpy as np

from baselines_compat.atari.protocol import Protocol


class Screen:
    """Keeps the last two screens of a step, and makes a frame of them only when one is asked for.

    Shrinking by area maps each band of screen rows onto its own band of frame rows. Most bands stay
    the same from step to step, so only those that changed are shrunk again, with the same result.
    """

    def __init__(self, ale: Any, protocol: Protocol) -> None:
        self._ale, self._size = ale, protocol.size
        height, width = ale.getScreenDims()
        self._bands = math.gcd(height, protocol.size)
        self.pair = np.zeros((2, height, width, 3), np.uint8)
        self._shrunk = np.zeros((self._bands, height // self._bands, width, 3), np.uint8)
        self._frame = np.zeros((self._bands, self._size // self._bands, self._size), np.uint8)

    def capture(self, slot: int) -> None:
        self._ale.getScreenRGB(self.pair[slot])

    def pooled(self) -> np.ndarray:
        """The frame for the brighter of the two captured screens."""
        return self._shrink(np.maximum(self.pair[0], self.pair[1]))

    def current(self) -> np.ndarray:
        """The frame for what is on screen now."""
        return self._shrink(self._ale.getScreenRGB())

    def state_dict(self) -> np.ndarray:
        return self.pair.copy()

    def load_state_dict(self, state: np.ndarray) -> None:
        self.pair[...] = state

    def _shrink(self, screen: np.ndarray) -> np.ndarray:
        bands = screen.reshape(self._shrunk.shape)
        changed = (self._words(bands) != self._words(self._shrunk)).any(axis=1).nonzero()[0]
        self._shrunk = bands
        if len(changed):
            grey = cv2.cvtColor(bands[changed].reshape(-1, *screen.shape[1:]), cv2.COLOR_RGB2GRAY)
            rows = self._frame.shape[1]
            small = cv2.resize(grey, (self._size, len(changed) * rows), interpolation=cv2.INTER_AREA)
            self._frame[changed] = small.reshape(-1, rows, self._size)
        return self._frame.reshape(self._size, self._size, 1).copy()

    def _words(self, bands: np.ndarray) -> np.ndarray:
        return bands.reshape(self._bands, -1).view(np.uint64)
