"""What a script has done to an emulator of its own, so that a checkpoint can do it again.

A clone lacks the held sticky action, the screen and some games' counters. A reset sets them all, so the game is played
again from there.
"""

from typing import Any

import numpy as np
from ale_py import ALEState

from baselines_compat.envs.state import CannotRestore

_CALLS = ("setInt", "setFloat", "setBool", "setString", "loadROM", "setMode", "setDifficulty")


class History:
    def __init__(self) -> None:
        self._calls: dict[tuple, tuple] = {}  # The latest of each setting, in their order.
        self._before_reset: bytes | None = None
        self.played = bytearray()  # The joystick at each frame since the reset, or else since the ROM was loaded.
        self._unknown = ""  # A method that has changed this game in a way that is not recorded.

    def note(self, method: str, *arguments: Any) -> None:
        """A setting has been made, or the ROM loaded."""
        setting = (method, *arguments[:-1])
        self._calls.pop(setting, None)
        self._calls[setting] = (method, *arguments)
        if method == "loadROM":
            self._before_reset, self.played, self._unknown = None, bytearray(), ""

    def lose_track(self, method: str) -> None:
        self._unknown = method

    def begin_game(self, emulator: Any) -> None:
        """A reset comes next."""
        self._before_reset = emulator.cloneState(include_rng=True).serialize()
        self.played, self._unknown = bytearray(), ""

    def state_dict(self, emulator: Any) -> dict[str, Any]:
        if self._unknown:
            raise CannotRestore(f"{self._unknown}() has changed the game since its reset")
        ram = emulator.getRAM() if ("loadROM",) in self._calls else None
        game = {"before_reset": self._before_reset, "played": bytes(self.played), "ram": ram}
        return game | {"calls": tuple(self._calls.values())}

    def play_again(self, emulator: Any, state: dict[str, Any]) -> None:
        for method, *arguments in state["calls"]:
            if method not in _CALLS:
                raise CannotRestore
            getattr(emulator, method)(*arguments)
            self.note(method, *arguments)
        if state["before_reset"] is not None:
            if not emulator.can_read(state["before_reset"]):
                raise CannotRestore
            emulator.restoreState(ALEState(state["before_reset"]))
            self.begin_game(emulator)
            emulator.reset_game()
        self.played += state["played"]
        for joystick in self.played:
            emulator.act(joystick)
        if state["ram"] is not None and not np.array_equal(emulator.getRAM(), state["ram"]):
            raise CannotRestore
