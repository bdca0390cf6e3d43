"""ale-py's emulator, with what it has lost since it was atari-py."""

from pathlib import Path
from typing import Any

import ale_py
import numpy as np
from ale_py import ALEInterface, ALEState, LoggerMode

from baselines_compat.atari import saved_state
from baselines_compat.support.errors import UserError

ALEInterface.setLoggerMode(LoggerMode.Error)


class Emulator(ALEInterface):
    """It takes names as bytes too. Where both libraries have a method, the result is ale-py's."""

    def getScreenRGB2(self, screen_data: np.ndarray | None = None) -> np.ndarray:
        return filled(screen_data, ALEInterface.getScreenRGB(self))

    def encodeState(self, state: ALEState, buf: np.ndarray | None = None) -> np.ndarray:
        return filled(buf, np.frombuffer(state.serialize(), np.uint8).copy())

    def encodeStateLen(self, state: ALEState) -> int:
        return len(state.serialize())

    def decodeState(self, serialized: np.ndarray) -> ALEState:
        data = np.asarray(serialized, np.uint8).tobytes()
        if not self.can_read(data):
            game = Path(self.getString("rom_file")).stem
            raise UserError(
                f"This is no state of {game} under ale-py {ale_py.__version__}. "
                "Restore it in the game, and with the ale-py, that cloned it."
            )
        return ALEState(data)

    def deleteState(self, state: ALEState) -> None:
        """Python frees a state once nothing refers to it."""

    def can_read(self, state: bytes) -> bool:
        own = (ALEInterface.cloneState(self, include_rng=include_rng).serialize() for include_rng in (False, True))
        return saved_state.layout(state) in map(saved_state.layout, own)


def filled(buffer: np.ndarray | None, values: np.ndarray) -> np.ndarray:
    """`values`, or the caller's buffer with them at its start, whatever its shape."""
    if buffer is None:
        return values
    if buffer.dtype != np.uint8 or buffer.size < values.size:
        raise UserError(f"The buffer must hold {values.size} uint8 values, not {buffer.size} of {buffer.dtype}.")
    if buffer.flags.c_contiguous:
        buffer.reshape(-1)[: values.size] = values.ravel()
    else:
        buffer.flat[: values.size] = values
    return buffer


def _taking_bytes(method: Any) -> Any:
    def call(self: Emulator, *args: object) -> Any:
        return method(self, *(arg.decode() if isinstance(arg, bytes) else arg for arg in args))

    return call


_SETTINGS = [verb + kind for verb in ("get", "set") for kind in ("Int", "Float", "Bool", "String")]
for _name in ["loadROM", "saveScreenPNG", *_SETTINGS]:
    setattr(Emulator, _name, _taking_bytes(getattr(ALEInterface, _name)))
