"""pygame's objects."""

import sys
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Coordinates(Kind):
    """A rectangle, a vector or a colour."""

    def read(self, obj: Any) -> Fields:
        return {"": tuple(obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        for at, number in enumerate(value):
            obj[at] = number

    def blueprint(self, obj: Any) -> list:
        return []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return _blank(cls)


class Surface(Kind):
    """A game may take its observations from what has been drawn."""

    compared = False

    def read(self, obj: Any) -> Fields:
        try:
            pixels = _pixels(obj).tobytes()
        except sys.modules["pygame"].error:  # The window has been closed.
            return {}
        fields = {"alpha": obj.get_alpha(), "clip": tuple(obj.get_clip()), "colorkey": obj.get_colorkey()}
        palette = {"palette": tuple(map(tuple, obj.get_palette()))} if obj.get_bitsize() == 8 else {}
        return {"": pixels} | fields | palette

    def write(self, obj: Any, name: str, value: Any) -> None:
        if not name:
            pixels = _pixels(obj)
            pixels[...] = np.frombuffer(value, pixels.dtype).reshape(pixels.shape)
        elif getattr(obj, f"get_{name}")() != value:
            getattr(obj, f"set_{name}")(value)

    def blueprint(self, obj: Any) -> list:
        pygame = sys.modules["pygame"]
        if not self.read(obj):
            return [False, (0, 0), 0, 32, (0, 0, 0, 0)]
        is_window, flags = obj is pygame.display.get_surface(), obj.get_flags() & pygame.SRCALPHA
        return [is_window, obj.get_size(), flags, obj.get_bitsize(), obj.get_masks()]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        pygame = sys.modules["pygame"]
        is_window, size, flags, depth, masks = blueprint
        if is_window:
            pygame.init()  # The script did that where it opened the window.
            return pygame.display.set_mode(size, 0, depth)
        made = _blank(cls)
        pygame.Surface.__init__(made, size, flags, depth, *([masks] if any(masks) else []))
        return made


class Clock(Coordinates):
    """It only paces the display."""

    def read(self, obj: Any) -> Fields:
        return {}


class Mask(Kind):
    def read(self, obj: Any) -> Fields:
        return {"": np.asarray(obj).tobytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        bits = np.asarray(obj)
        bits[...] = np.frombuffer(value, bits.dtype).reshape(bits.shape)

    def blueprint(self, obj: Any) -> list:
        return [obj.get_size()]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return sys.modules["pygame"].Mask(*blueprint)


def _blank(cls: Any) -> Any:
    return next(base for base in cls.__mro__ if base.__module__.startswith("pygame")).__new__(cls)


def _pixels(surface: Any) -> np.ndarray:
    if 0 in surface.get_size():
        return np.empty(0)
    return np.asarray(surface.get_view("3" if surface.get_bytesize() == 3 else "2"))
