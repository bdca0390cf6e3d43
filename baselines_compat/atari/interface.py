"""atari-py's `ALEInterface`, on ale-py's emulator."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from ale_py import ALEState, LoggerMode

from baselines_compat.atari import roms
from baselines_compat.atari.emulator import Emulator, filled
from baselines_compat.atari.history import History
from baselines_compat.atari.old_emulator import OldEmulator
from baselines_compat.envs import atari_ids
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once


def _codes(choices: list[Any]) -> np.ndarray:
    return np.array([getattr(choice, "value", choice) for choice in choices], np.int32)


class ALEInterface:
    """The emulator with atari-py's types: codes in arrays, text as bytes, and the width before the height."""

    _STATE_KEYS = "_is_loaded state_dict()"

    class Logger:
        Info, Warning, Error = range(3)

    def __init__(self, loaded: Emulator | None = None) -> None:
        self.emulator: Any = loaded or OldEmulator()
        self._is_loaded = loaded is not None
        self._saved: list[ALEState] = []
        self._history = History()
        self._is_lent = loaded is not None  # An env saves its own emulator.

    def state_dict(self) -> dict[str, Any]:
        saved = {"saved": [state.serialize() for state in self._saved]}
        return saved if self._is_lent else saved | self._history.state_dict(self.emulator)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._saved = list(map(ALEState, state["saved"]))
        if not self._is_lent:
            self._history.play_again(self.emulator, state)

    def __getattr__(self, name: str) -> Any:
        """What only ale-py has, such as `setRAM`, is for the scripts of gym's last releases."""
        if name.startswith("_") or not hasattr(Emulator, name):
            raise AttributeError(f"ALEInterface has no attribute {name!r}")
        if not name.startswith(("get", "is", "game_")):
            self._history.lose_track(name)
        return getattr(self._game, name)

    @property
    def _game(self) -> Any:
        """Without a game, ale-py would end the process."""
        if not self._is_loaded:
            raise UserError("The emulator has no game yet. Call loadROM(atari_py.get_game_path(name)) first.")
        return self.emulator

    @staticmethod
    def setLoggerMode(mode: int | str) -> None:
        Emulator.setLoggerMode(getattr(LoggerMode, mode.title()) if isinstance(mode, str) else LoggerMode(mode))

    def getInt(self, key: str | bytes) -> int:
        value = self.emulator.getInt(key)
        return max(value, 0) if os.fsdecode(key) == "random_seed" else value  # An unset seed read as 0.

    def getFloat(self, key: str | bytes) -> float:
        return self.emulator.getFloat(key)

    def getBool(self, key: str | bytes) -> bool:
        return self.emulator.getBool(key)

    def getString(self, key: str | bytes) -> bytes:
        return self.emulator.getString(key).encode()

    def setInt(self, key: str | bytes, value: int) -> None:
        is_from_clock = os.fsdecode(key) == "random_seed" and value == 0  # ale-py's code for that is -1.
        self._set("setInt", key, -1 if is_from_clock else int(value))

    def setFloat(self, key: str | bytes, value: float) -> None:
        self._set("setFloat", key, float(value))

    def setBool(self, key: str | bytes, value: bool) -> None:
        self._set("setBool", key, bool(value))

    def setString(self, key: str | bytes, value: str | bytes) -> None:
        self._set("setString", key, value)

    def _set(self, setter: str, key: str | bytes, value: Any) -> None:
        try:
            getattr(self.emulator, setter)(key, value)
        except RuntimeError:
            raise UserError(f"ale-py has no setting {os.fsdecode(key)!r} of type {type(value).__name__}.") from None
        self._history.note(setter, key, value)

    def loadROM(self, rom_file: str | bytes | os.PathLike) -> None:
        path = Path(os.fsdecode(rom_file))
        game = roms.game_in(path)
        if game is None or game not in atari_ids.games():
            raise UserError(f"{path} is no ROM that ale-py plays. atari_py.list_games() names those that it has.")
        if roms.digest(str(path)) == roms.OLD_DUMPS["defender"]:
            raise UserError(f"{path} hangs the emulator, as it always did. Load atari_py.get_game_path('defender').")
        self.emulator.loadROM(str(path))
        self._history.note("loadROM", str(path))
        self._is_loaded = True
        if difference := roms.difference(game, str(path)):
            say_once(f"{game} {difference}")

    def act(self, action: Any) -> int:
        joystick = int(np.asarray(getattr(action, "value", action)).item())
        reward = self._game.act(joystick)
        self._history.played.append(joystick)
        return reward

    def game_over(self, with_truncation: bool = True) -> bool:
        return self._game.game_over(with_truncation=with_truncation)

    def reset_game(self) -> None:
        self._history.begin_game(self._game)
        self._game.reset_game()

    def lives(self) -> int:
        return self._game.lives()

    def getFrameNumber(self) -> int:
        return self._game.getFrameNumber()

    def getEpisodeFrameNumber(self) -> int:
        return self._game.getEpisodeFrameNumber()

    def getLegalActionSet(self) -> np.ndarray:
        return _codes(self._game.getLegalActionSet())

    def getMinimalActionSet(self) -> np.ndarray:
        return _codes(self._game.getMinimalActionSet())

    def getAvailableModes(self) -> np.ndarray:
        return _codes(self._game.getAvailableModes())

    def getAvailableDifficulties(self) -> np.ndarray:
        return _codes(self._game.getAvailableDifficulties())

    def setMode(self, mode: int) -> None:
        self._game.setMode(int(mode))
        self._history.note("setMode", int(mode))

    def setDifficulty(self, difficulty: int) -> None:
        self._game.setDifficulty(int(difficulty))
        self._history.note("setDifficulty", int(difficulty))

    def getScreenDims(self) -> tuple[int, int]:
        height, width = self._game.getScreenDims()
        return width, height

    def getScreen(self, screen_data: np.ndarray | None = None) -> np.ndarray:
        return filled(screen_data, self._game.getScreen().ravel())

    def getScreenRGB(self, screen_data: np.ndarray | None = None) -> np.ndarray:
        return filled(screen_data, self._game.getScreenRGB())

    def getScreenRGB2(self, screen_data: np.ndarray | None = None) -> np.ndarray:
        return self._game.getScreenRGB2(screen_data)

    def getScreenGrayscale(self, screen_data: np.ndarray | None = None) -> np.ndarray:
        return filled(screen_data, self._game.getScreenGrayscale()[..., None])

    def saveScreenPNG(self, filename: str | bytes | os.PathLike) -> None:
        self._game.saveScreenPNG(os.fsdecode(filename))

    def getRAMSize(self) -> int:
        return self._game.getRAMSize()

    def getRAM(self, ram: np.ndarray | None = None) -> np.ndarray:
        return filled(ram, self._game.getRAM())

    def cloneState(self, include_rng: bool = False) -> ALEState:
        return self._game.cloneState(include_rng=include_rng)

    def cloneSystemState(self) -> ALEState:
        return self._game.cloneState(include_rng=True)

    def restoreState(self, state: ALEState) -> None:
        self._game.restoreState(state)
        self._history.lose_track("restoreState")

    restoreSystemState = restoreState

    def saveState(self) -> None:
        self._saved.append(self.cloneState())

    def loadState(self) -> None:
        """Go back to the last saved state, and drop it."""
        if not self._saved:
            raise UserError("loadState() has no state to go back to. Each needs a saveState() of its own.")
        self.restoreState(self._saved.pop())

    def encodeState(self, state: ALEState, buf: np.ndarray | None = None) -> np.ndarray:
        return self.emulator.encodeState(state, buf)

    def encodeStateLen(self, state: ALEState) -> int:
        return self.emulator.encodeStateLen(state)

    def decodeState(self, serialized: np.ndarray) -> ALEState:
        return self._game.decodeState(serialized)

    def deleteState(self, state: ALEState) -> None:
        self.emulator.deleteState(state)
