"""Showing frames to a person, where there is a display."""

import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.support import notices


def available() -> bool:
    return sys.platform == "darwin" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    return notices.require("pygame", "render")


def show(draw: Callable[[], np.ndarray]) -> bool:
    """Put what `draw` returns in a window. Where that cannot be done, say so once, and draw nothing."""
    if not available():
        notices.say_once("There is no display, so render() shows nothing. render('rgb_array') still returns frames.")
        return False
    try:
        game = pygame()
        game.display.init()
    except (notices.MissingExtra, RuntimeError) as error:
        notices.say_once(f"render() shows nothing. {error}")
        return False
    frame = game.surfarray.make_surface(draw().swapaxes(0, 1))
    window = game.display.get_surface()
    if window is None or window.get_size() != frame.get_size():
        window = game.display.set_mode(frame.get_size())
    window.blit(frame, (0, 0))
    game.event.pump()
    game.display.flip()
    return True
