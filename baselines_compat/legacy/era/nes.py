"""nes-py, the emulator under gym-super-mario-bros, gets what built-in envs have: checkpoints, and no need of a display.

It cannot save its state, so an episode is restored by playing it again.
"""

import ctypes
import functools
import sys
from typing import Any

import numpy as np

from baselines_compat.envs import display
from baselines_compat.envs.state import CannotRestore


class Library(ctypes.CDLL):
    """A checkpoint passes over this, since each env answers for its own emulator."""


def restore() -> None:
    module = sys.modules["nes_py.nes_env"]
    cls = module.NESEnv
    bare_reset, bare_step, bare_render = cls.reset, cls.step, cls.render

    @functools.wraps(bare_reset)
    def reset(self: Any, *args: Any, **options: Any) -> Any:
        self._pressed = bytearray()
        return bare_reset(self, *args, **options)

    @functools.wraps(bare_step)
    def step(self: Any, action: Any) -> Any:
        result = bare_step(self, action)
        self._pressed.append(int(np.ravel(action)[0]) % 256)
        return result

    @functools.wraps(bare_render)
    def render(self: Any, mode: str = "human") -> Any:
        return display.show(lambda: self.screen) if mode == "human" else bare_render(self, mode)

    def state_dict(self: Any) -> dict[str, Any]:
        return {"ram": self.ram.copy()} if self._env and "_pressed" in vars(self) else {}

    def load_state_dict(self: Any, state: dict[str, Any]) -> None:
        """The attributes have been restored already."""
        if state:
            attributes = dict(vars(self))
            bare_reset(self)
            for buttons in self._pressed:
                if not self.done:
                    bare_step(self, buttons)
            vars(self).update(attributes)
            if not np.array_equal(self.ram, state["ram"]):
                raise CannotRestore

    for method in (reset, step, render, state_dict, load_state_dict):
        setattr(cls, method.__name__, method)
    module._LIB.__class__ = Library
