"""Showing frames to a person, where there is a display."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.support import files, notices

_SOCKETS = Path("/proc/net/unix")


def available() -> bool:
    return sys.platform == "darwin" or bool(os.environ.get("WAYLAND_DISPLAY")) or _has_x_server()


def _has_x_server() -> bool:
    """Old notebooks set DISPLAY to :1 whether or not their Xvfb has started."""
    host, _, screen = os.environ.get("DISPLAY", "").partition(":")
    socket = f"/tmp/.X11-unix/X{screen.partition('.')[0]}"
    # In a container, the server may have only an abstract socket.
    return bool(host or screen and (os.path.exists(socket) or f"@{socket}\n".encode() in files.content(_SOCKETS)))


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
