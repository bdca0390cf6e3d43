"""The colours behind the emulator's palette indices."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np


class Palette:
    """ale-py does not tell its palette, so each colour is learnt from the first screen that shows it."""

    _STATE_KEYS = "_to_grey channels _known _colours _of_pairs"
    _known: bytes
    _colours: np.ndarray
    _of_pairs: np.ndarray

    def __init__(self, ale: Any, color: str) -> None:
        self._read = ale.getScreenGrayscale if color == "emulator-grey" else ale.getScreenRGB2
        self._to_grey, self.channels = color == "grey", 3 if color == "rgb" else 1
        self.load_state_dict({"known": np.zeros(0), "colours": np.zeros((256, *self._read().shape[2:]), np.uint8)})

    @property
    def known(self) -> bytes:
        """The indices that have been learnt."""
        return self._known

    @property
    def of_pairs(self) -> np.ndarray:
        """The pixel for the maximum of the indices `a` and `b`, at `256 * a + b`."""
        return self._of_pairs

    def knows(self, indices: np.ndarray) -> bool:
        return not indices.tobytes().translate(None, self._known)

    def learn(self, screen: np.ndarray) -> None:
        """From the indices of what is on screen now."""
        indices, picture = screen.tobytes(), self._read()
        if new := list(set(indices.translate(None, self._known))):
            self._colours[new] = [picture[divmod(indices.index(index), screen.shape[1])] for index in new]
            self._known = bytes(sorted([*self._known, *new]))
            table, rows = self._of_pairs.reshape(256, 256, -1), self._pairs_with(new).reshape(len(new), 256, -1)
            table[new], table[:, new] = rows, rows.swapaxes(0, 1)

    def _pairs_with(self, indices: Sequence[int]) -> np.ndarray:
        """The rows of `of_pairs` for these values of `a`."""
        pairs = np.maximum(self._colours[indices, None], self._colours)
        pairs = cv2.cvtColor(pairs, cv2.COLOR_RGB2GRAY) if self._to_grey else pairs
        return pairs.reshape(-1, *pairs.shape[2:])

    def brighter(self, pair: Any) -> np.ndarray:
        """The pixels for the maximum of two rows of indices."""
        return self._of_pairs.take(np.multiply(pair[0], 256, dtype=np.intp) + pair[1], 0)

    def state_dict(self) -> dict[str, np.ndarray]:
        return {"known": np.frombuffer(self._known, np.uint8), "colours": self._colours.copy()}

    def load_state_dict(self, state: dict[str, np.ndarray]) -> None:
        self._known, self._colours = state["known"].tobytes(), state["colours"].copy()
        self._of_pairs = self._pairs_with(range(256))
