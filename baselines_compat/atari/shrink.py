"""Screens made small. Most of a screen stays the same from step to step, so only what changed is worked on again."""

import math

import cv2
import numpy as np

_WEIGHT_BITS = 16


def _tiles(length: int, size: int) -> int:
    """Into how many equal parts a side can be cut, such that each shrinks by itself to the very same pixels."""
    parts = math.gcd(length, size)
    return parts if (size // parts).bit_count() == 1 else 1  # Only then is the scale exact in floating point.


def _words(screen: np.ndarray) -> np.ndarray:
    return screen.reshape(len(screen), -1).view(np.uint64)


class Shrinker:
    """`grey` turns RGB screens grey first. Screens that it is given must not be changed afterwards."""

    def __init__(self, shape: tuple[int, ...], size: int, grey: bool) -> None:
        self.screen, self._size, self._grey = np.zeros(shape, np.uint8), size, grey
        self._channels = 1 if grey or len(shape) == 2 else 3

    def __call__(self, screen: np.ndarray) -> np.ndarray:
        before, self.screen = self.screen, screen
        return self._redo(before, screen)

    def _redo(self, before: np.ndarray, screen: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _colour(self, part: np.ndarray) -> np.ndarray:
        return cv2.cvtColor(part, cv2.COLOR_RGB2GRAY) if self._grey else part


class ByArea(Shrinker):
    """Each band of the screen, along whichever side has more of them, maps onto its own band of the frame."""

    def __init__(self, shape: tuple[int, ...], size: int, grey: bool) -> None:
        super().__init__(shape, size, grey)
        self._rows, self._columns = _tiles(shape[0], size), _tiles(shape[1], size)
        self._frame = np.zeros((size, size, self._channels), np.uint8)

    def _redo(self, before: np.ndarray, screen: np.ndarray) -> np.ndarray:
        (self._by_rows if self._rows >= self._columns else self._by_columns)(before, screen)
        return self._frame.copy()

    def _resize(self, part: np.ndarray, width: int, height: int) -> np.ndarray:
        return cv2.resize(self._colour(part), (width, height), interpolation=cv2.INTER_AREA)

    def _by_rows(self, before: np.ndarray, screen: np.ndarray) -> None:
        bands = self._rows
        changed = (_words(screen) != _words(before)).reshape(bands, -1).any(axis=1).nonzero()[0]
        if len(changed):
            part = screen.reshape(bands, -1).take(changed, 0).reshape(-1, *screen.shape[1:])
            small = self._resize(part, self._size, len(changed) * self._size // bands)
            self._frame.reshape(bands, -1)[changed] = small.reshape(len(changed), -1)

    def _by_columns(self, before: np.ndarray, screen: np.ndarray) -> None:
        bands, height = self._columns, len(screen)
        differences = np.bitwise_or.reduce(_words(screen) ^ _words(before), axis=0)
        changed = differences.view(np.uint8).reshape(bands, -1).any(axis=1).nonzero()[0]
        if 2 * len(changed) > bands:  # Picking that many out costs more than it saves.
            self._frame[...] = np.atleast_3d(self._resize(screen, self._size, self._size))
        elif len(changed):
            part = screen.reshape(height, bands, -1).take(changed, 1).reshape(height, -1, *screen.shape[2:])
            small = self._resize(part, len(changed) * self._size // bands, self._size)
            self._frame.reshape(self._size, bands, -1)[:, changed] = small.reshape(self._size, len(changed), -1)


def _triangles(length: int, size: int) -> np.ndarray:
    """For each small pixel, the weight of each large one, as whole numbers."""
    scale = length / size
    distances = np.abs(np.arange(length) + 0.5 - (np.arange(size)[:, None] + 0.5) * scale)
    weights = np.maximum(1 - distances / max(scale, 1), 0)
    return np.rint(weights / weights.sum(axis=1, keepdims=True) * 2**_WEIGHT_BITS)


class Bilinear(Shrinker):
    """Antialiased, as torchvision's is. Sums of whole numbers are exact, so adding only the changes loses nothing."""

    def __init__(self, shape: tuple[int, ...], size: int, grey: bool) -> None:
        super().__init__(shape, size, grey)
        self._down = _triangles(shape[0], size).T / 4**_WEIGHT_BITS
        self._across = np.kron(_triangles(shape[1], size).T, np.eye(self._channels))
        self._sums = np.full((size, size * self._channels), 0.5)

    def _redo(self, before: np.ndarray, screen: np.ndarray) -> np.ndarray:
        changed = (_words(screen) != _words(before)).any(axis=1).nonzero()[0]
        if len(changed):
            change = np.subtract(self._colour(screen[changed]), self._colour(before[changed]), dtype=float)
            self._sums += self._down[changed].T @ (change.reshape(len(changed), -1) @ self._across)
        return self._sums.astype(np.uint8).reshape(self._size, self._size, -1)
