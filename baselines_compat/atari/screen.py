"""From the emulator's screen to the agent's frame.

Screens are read as palette indices, which costs a twentieth of RGB, and compared in words of eight. Most of a screen
stays the same from step to step, and only the words that changed are coloured and shrunk again. The compiled
loops do just what the numpy beside them does.
"""

from typing import Any

import numpy as np

from baselines_compat.atari.palette import Palette
from baselines_compat.atari.protocol import Protocol
from baselines_compat.atari.shrink import Bilinear, ByArea
from baselines_compat.atari.taps import area_taps
from baselines_compat.support import compiled


class Screen:
    """Keeps the last two screens of a step, and makes a frame of them only when one is asked for."""

    _STATE_KEYS = "_palette _screen _words _pair _slots _changed _shrinker"

    def __init__(self, ale: Any, protocol: Protocol) -> None:
        self._read, self._palette = ale.getScreen, Palette(ale, protocol.color)
        self._screen = self._read()
        self._words = self._screen.reshape(-1).view(np.uint64)
        self._pair = np.zeros((2, len(self._words)), np.uint64)  # Index 0 is black, which adds nothing to a maximum.
        self._slots = list(self._pair)
        self._changed = np.zeros(len(self._words), bool)
        kind = ByArea if protocol.resize == "area" else Bilinear
        self._shrinker = kind((*self._screen.shape, self._palette.channels), protocol.size)

    def capture(self, slot: int) -> None:
        self._read(self._screen)
        if compiled.pixels:
            is_known = compiled.pixels.capture(self._screen, self._slots[slot], self._changed, self._palette.known)
        else:
            differs = self._words != self._slots[slot]
            is_known = self._palette.knows(self._words[differs])
            self._changed |= differs
            self._slots[slot][:] = self._words
        if not is_known:
            self._palette.learn(self._screen)

    def forget(self) -> None:
        """Keep only what is on screen now."""
        self.capture(0)
        self._changed |= self._slots[1] != 0
        self._slots[1].fill(0)

    def pooled(self) -> np.ndarray:
        """The frame for the brighter of the two captured screens."""
        shrinker = self._shrinker
        if isinstance(shrinker, ByArea) and (taps := area_taps(shrinker.picture.shape, len(shrinker.frame))):
            colours = self._palette.of_pairs
            compiled.pixels.redraw(self._pair, self._changed, colours, shrinker.picture, shrinker.frame, *taps)
            return shrinker.frame.copy()
        changed = self._changed.nonzero()[0]
        self._changed.fill(False)
        return shrinker.update(changed, self._palette.brighter(self._pair.take(changed, 1).view(np.uint8)))

    def pooled_with_last(self) -> np.ndarray:
        """The same, with the picture of the last frame made as a third."""
        pixels = self._palette.brighter(self._pair.view(np.uint8))
        return self._aside(np.maximum(pixels, self._shrinker.picture.reshape(pixels.shape)))

    def current(self) -> np.ndarray:
        """The frame for what is on screen now. The captured screens stay as they are."""
        self._read(self._screen)
        if not self._palette.knows(self._screen):
            self._palette.learn(self._screen)
        return self._aside(self._palette.brighter([self._screen.ravel()] * 2))

    def _aside(self, pixels: np.ndarray) -> np.ndarray:
        self._changed.fill(True)
        return self._shrinker.update(self._changed.nonzero()[0], pixels)

    def state_dict(self) -> dict[str, Any]:
        return {"pair": self._pair.view(np.uint8).copy(), "palette": self._palette.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._palette.load_state_dict(state["palette"])
        self._pair[...] = state["pair"].view(np.uint64)
        self._changed.fill(True)
        self.pooled()
