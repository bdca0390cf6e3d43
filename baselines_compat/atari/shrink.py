"""A picture made small, and kept so as parts of it change."""

import math

import cv2
import numpy as np

WORD = 8  # Pixels.
_WEIGHT_BITS = 16


def _tiles(length: int, size: int) -> int:
    """Into how many equal parts a side can be cut, such that each shrinks by itself to the very same pixels."""
    parts = math.gcd(length, size)
    return parts if (size // parts).bit_count() == 1 else 1  # Only then is the scale exact in floating point.


def _distinct(numbers: np.ndarray) -> np.ndarray:
    return np.bincount(numbers).nonzero()[0]  # Several times as fast as np.unique.


class Shrinker:
    """The picture starts black. Its `shape` is a height, a width and channels."""

    _STATE_KEYS = "picture _size _words _row_of _column_of _frame"

    def __init__(self, shape: tuple[int, ...], size: int) -> None:
        self.picture, self._size = np.zeros(shape, np.uint8), size
        self._words = self.picture.reshape(-1).view(f"V{WORD * shape[2]}")
        self._row_of, self._column_of = np.divmod(np.arange(len(self._words)), shape[1] // WORD)
        self._frame = np.zeros((size, size, shape[2]), np.uint8)

    @property
    def frame(self) -> np.ndarray:
        return self._frame

    def update(self, words: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """Put new pixels in the words with these numbers, and return the small frame."""
        if len(words):
            self._redo(words, pixels.reshape(-1).view(self._words.dtype))
        return self._frame.copy()

    def _redo(self, words: np.ndarray, pixels: np.ndarray) -> None:
        raise NotImplementedError


class ByArea(Shrinker):
    """Each band of the picture, along whichever side has more of them, maps onto its own band of the frame."""

    _STATE_KEYS = "_axis _bands_of _large _small _band_size"

    def __init__(self, shape: tuple[int, ...], size: int) -> None:
        super().__init__(shape, size)
        rows, columns = _tiles(shape[0], size), _tiles(shape[1], size)
        self._axis, bands = (0, rows) if rows >= columns else (1, columns)
        if self._axis == 0:
            self._bands_of = self._row_of[:, None] * bands // shape[0]
        else:
            self._bands_of = (self._column_of[:, None] * WORD + np.arange(WORD)) * bands // shape[1]
        self._large, self._small = (
            array.reshape(*array.shape[: self._axis], bands, -1) for array in (self.picture, self._frame)
        )
        self._band_size = size // bands

    def _redo(self, words: np.ndarray, pixels: np.ndarray) -> None:
        self._words[words] = pixels
        bands = _distinct(self._bands_of.take(words, 0).ravel())
        part, length = self._large.take(bands, self._axis), len(bands) * self._band_size
        height, width, channels = self.picture.shape
        if self._axis == 0:
            small = cv2.resize(part.reshape(-1, width, channels), (self._size, length), interpolation=cv2.INTER_AREA)
            self._small[bands] = small.reshape(len(bands), -1)
        else:
            small = cv2.resize(part.reshape(height, -1, channels), (length, self._size), interpolation=cv2.INTER_AREA)
            self._small[:, bands] = small.reshape(self._size, len(bands), -1)


def _triangles(length: int, size: int) -> np.ndarray:
    """For each small pixel, the weight of each large one, as whole numbers."""
    scale = length / size
    distances = np.abs(np.arange(length) + 0.5 - (np.arange(size)[:, None] + 0.5) * scale)
    weights = np.maximum(1 - distances / max(scale, 1), 0)
    return np.rint(weights / weights.sum(axis=1, keepdims=True) * 2**_WEIGHT_BITS)


class Bilinear(Shrinker):
    """Antialiased, as torchvision's is. Sums of whole numbers are exact, so adding only the changes loses nothing."""

    _STATE_KEYS = "_down _across _sums"

    def __init__(self, shape: tuple[int, ...], size: int) -> None:
        super().__init__(shape, size)
        self._down = _triangles(shape[0], size).T / 4**_WEIGHT_BITS
        self._across = np.kron(_triangles(shape[1], size).T, np.eye(shape[2]))
        self._sums = np.full((size, size * shape[2]), 0.5)

    def _redo(self, words: np.ndarray, pixels: np.ndarray) -> None:
        rows = _distinct(self._row_of[words])
        before = self.picture[rows]
        self._words[words] = pixels
        change = np.subtract(self.picture[rows], before, dtype=float).reshape(len(rows), -1)
        self._sums += self._down[rows].T @ (change @ self._across)
        self._frame[...] = self._sums.reshape(self._frame.shape)
