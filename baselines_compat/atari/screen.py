"""From the emulator's screen to the agent's frame."""

from typing import Any

import numpy as np

from baselines_compat.atari.protocol import Protocol
from baselines_compat.atari.shrink import Bilinear, ByArea


class Screen:
    """Keeps the last two screens of a step, and makes a frame of them only when one is asked for."""

    def __init__(self, ale: Any, protocol: Protocol) -> None:
        self._read = ale.getScreenGrayscale if protocol.color == "emulator-grey" else ale.getScreenRGB
        shape = self._read().shape
        self._pair = np.zeros((2, *shape), np.uint8)
        self._slots = list(self._pair)
        self._shrink = (ByArea if protocol.resize == "area" else Bilinear)(
            shape, protocol.size, protocol.color == "grey"
        )

    def capture(self, slot: int) -> None:
        self._read(self._slots[slot])

    def forget(self) -> None:
        """Keep only what is on screen now."""
        self.capture(0)
        self._pair[1] = 0

    def pooled(self) -> np.ndarray:
        """The frame for the brighter of the two captured screens."""
        return self._shrink(np.maximum(*self._slots))

    def pooled_with_last(self) -> np.ndarray:
        """The same, with the screen of the last frame made as a third."""
        return self._shrink(np.maximum(self._pair.max(axis=0), self._shrink.screen))

    def current(self) -> np.ndarray:
        """The frame for what is on screen now."""
        return self._shrink(self._read())

    def state_dict(self) -> np.ndarray:
        return self._pair.copy()

    def load_state_dict(self, state: np.ndarray) -> None:
        self._pair[...] = state
        self.pooled()
