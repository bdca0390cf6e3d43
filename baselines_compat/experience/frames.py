"""Large observations for replay, with each frame of a stack stored once."""

import math

import cv2
import numpy as np

_BLOCK = 64  # Frames that are allocated together. One by one, they leave holes that waste a sixth of the heap.


def stack_depth(shape: tuple[int, ...]) -> int:
    """The frames in an observation. Each channel of an image counts as one, and anything else is one frame."""
    return shape[-1] if len(shape) == 3 and shape[-1] <= min(shape[:2]) else 1


class Frames:
    """Numbers frames as they come. A frame that equals one of the last `window` gets that one's number."""

    _STATE_KEYS = "shape dtype depth window count _pixels _blocks _recent"

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.shape = shape
        self.dtype = dtype
        self.depth = stack_depth(shape)
        self.window = 2 * self.depth
        self.count = 0
        self._pixels = math.prod(shape) // self.depth
        self._blocks: dict[int, np.ndarray] = {}
        self._recent: dict[bytes, int] = {}

    def __len__(self) -> int:
        """The frames that memory is held for."""
        return len(self._blocks) * _BLOCK

    def add(self, observation: np.ndarray) -> list[int]:
        """Store an observation, and return the numbers of its frames."""
        numbers = []
        pixels = np.asarray(observation, self.dtype).reshape(1, self._pixels, self.depth)
        for frame in cv2.split(pixels) if self._is_for_opencv() else pixels.T:
            content = frame.tobytes()
            numbers.append(self._recent[content] if content in self._recent else self._append(content))
        return numbers

    def _is_for_opencv(self) -> bool:
        """It parts and joins channels many times as fast as numpy does."""
        return self.dtype == np.uint8 and 1 < self.depth <= 4

    def _append(self, content: bytes) -> int:
        number = self.count
        if number // _BLOCK not in self._blocks:
            self._blocks[number // _BLOCK] = np.empty((_BLOCK, self._pixels), self.dtype)
        self._frame(number)[:] = np.frombuffer(content, self.dtype)
        self.count += 1
        self._recent[content] = number
        if len(self._recent) > self.window:
            del self._recent[next(iter(self._recent))]
        return number

    def _frame(self, number: int) -> np.ndarray:
        return self._blocks[number // _BLOCK][number % _BLOCK]

    def observations(self, numbers: np.ndarray) -> np.ndarray:
        """An observation for each row of frame numbers."""
        stacks = np.empty((len(numbers), 1, self._pixels, self.depth), self.dtype)
        for stack, row in zip(stacks, numbers.tolist(), strict=True):
            frames = [self._frame(number)[None] for number in row]
            if self._is_for_opencv():
                cv2.merge(frames, stack)
            else:
                np.stack(frames, -1, stack)
        return stacks.reshape(len(numbers), *self.shape)

    def forget_before(self, number: int) -> None:
        while (oldest := next(iter(self._blocks))) < number // _BLOCK:
            del self._blocks[oldest]

    def read(self, start: int, stop: int) -> np.ndarray:
        return np.array([self._frame(number) for number in range(start, stop)])

    def restore(self, start: int, frames: np.ndarray) -> None:
        """Put back what `read` gave. Ranges must come in order, and may overlap."""
        self.count = start
        self._recent.clear()
        for frame in frames:
            self._append(frame.tobytes())
