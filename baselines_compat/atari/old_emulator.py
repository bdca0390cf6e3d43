"""ale-py's emulator, made to play as atari-py's did.

There, one random stream gave the console's memory at power-on, its timer at each reset, and two numbers a frame for
sticky actions. ale-py has a second stream with a fixed seed for the first two. Both are part of a saved state, so the
console's is made a copy of the other before each reset.
"""

import os
import time
from pathlib import Path
from typing import Any

import ale_py
import numpy as np
from ale_py import ALEState

from baselines_compat.atari import roms, saved_state
from baselines_compat.atari.emulator import Emulator, filled
from baselines_compat.support.errors import UserError

# Old gym coloured even PAL games as NTSC. The odd indices, of a PAL frame that has lost its colour, were black.
NTSC = np.zeros((256, 3), np.uint8)
NTSC[::2] = np.frombuffer(
    bytes.fromhex("""
    000000 4a4a4a 6f6f6f 8e8e8e aaaaaa c0c0c0 d6d6d6 ececec 484800 69690f 86861d a2a22a bbbb35 d2d240 e8e84a fcfc54
    7c2c00 904811 a26221 b47a30 c3903d d2a44a dfb755 ecc860 901c00 a33915 b55328 c66c3a d5824a e39759 f0aa67 fcbc74
    940000 a71a1a b83232 c84848 d65c5c e46f6f f08080 fc9090 840064 97197a a8308f b846a2 c659b3 d46cc3 e07cd2 ec8ce0
    500084 68199a 7d30ad 9246c0 a459d0 b56ce0 c57cee d48cfc 140090 331aa3 4e32b5 6848c6 7f5cd5 956fe3 a980f0 bc90fc
    000094 181aa7 2d32b8 4248c8 545cd6 656fe4 7580f0 8490fc 001c88 183b9d 2d57b0 4272c2 548ad2 65a0e1 75b5ef 84c8fc
    003064 185080 2d6d98 4288b0 54a0c5 65b7d9 75cceb 84e0fc 004030 18624e 2d8169 429e82 54b899 65d1ae 75e7c2 84fcd4
    004400 1a661a 328432 48a048 5cba5c 6fd26f 80e880 90fc90 143c00 355f18 527e2d 6e9c42 87b754 9ed065 b4e775 c8fc84
    303800 505916 6d762b 88923e a0ab4f b7c25f ccd86e e0ec7c 482c00 694d14 866a26 a28638 bb9f47 d2b656 e8cc63 fce070
    """),
    np.uint8,
).reshape(-1, 3)  # fmt: skip
_NTSC_ROWS = 210
_CHOPPER_FACING = 0x42  # The address in RAM that is 1 while the helicopter faces right.


class OldEmulator(Emulator):
    def loadROM(self, rom_file: str | bytes | os.PathLike) -> None:  # type: ignore[override]
        path = os.fsdecode(rom_file)
        super().loadROM(path)
        vars(self).pop("act", None)
        if roms.game_in(Path(path)) == "chopper_command":
            vars(self)["act"] = self._act_in_chopper_command
        self._power_on()

    def _power_on(self) -> None:
        """Do the reset of loading again, with the memory and the timer that the seed gave."""
        seed = self.getInt("random_seed")
        state = self._full_state()
        if not saved_state.has_streams_of(state, None if seed == -1 else seed):
            raise UserError(
                f"ale-py {ale_py.__version__} saves its random streams in an unknown way, so the old ids cannot get "
                "their old frames. Run: pip install 'ale-py>=0.12,<0.13'"
            )
        stream = np.random.RandomState(int(time.time()) if seed == -1 else seed)
        state = saved_state.with_streams(state, env=saved_state.stream_text(stream))
        self.restoreState(ALEState(saved_state.with_frame_number(state, 0)))
        for address, number in enumerate(np.frombuffer(stream.bytes(4 * self.getRAMSize()), "<u4").tolist()):
            self.setRAM(address, number & 0xFF)
        self.reset_game()

    def _full_state(self) -> bytes:
        return self.cloneState(include_rng=True).serialize()

    def reset_game(self) -> None:
        state = self._full_state()
        text = saved_state.env_stream(state)
        self.restoreState(ALEState(saved_state.with_streams(state, console=text, env=saved_state.advanced(text, 1))))
        super().reset_game()

    def getScreenRGB2(self, screen_data: np.ndarray | None = None) -> np.ndarray:
        if self.getScreenDims()[0] == _NTSC_ROWS:
            return super().getScreenRGB2(screen_data)
        return filled(screen_data, NTSC.take(self.getScreen(), axis=0))

    def _act_in_chopper_command(self, *action: Any) -> int:
        """Before ale-py 0.7.4, the game ended only while the helicopter faced right."""
        reward = super().act(*action)
        if self.game_over(with_truncation=False) and self.getRAM()[_CHOPPER_FACING] != 1:
            self.restoreState(ALEState(saved_state.with_chopper_command_going_on(self.cloneState().serialize())))
        return reward
