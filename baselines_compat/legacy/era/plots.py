"""matplotlib as it was. A function that takes `todays` first is called only after today's has refused."""

import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

_KEYWORDS = {"b": "visible", "normed": "density"}
_KEYWORDS |= {f"{name}{axis}": name for name in ("base", "subs", "linthresh") for axis in "xy"}
_KEYWORDS |= {"nonposx": "nonpositive", "nonposy": "nonpositive"}


def get_cmap(name: Any = None, lut: int | None = None) -> Any:
    colormap = sys.modules["matplotlib"].colormaps.get_cmap(name)
    return colormap.resampled(lut) if lut is not None and colormap is not name else colormap


def register_cmap(name: str | None = None, cmap: Any = None) -> None:
    sys.modules["matplotlib"].colormaps.register(cmap, name=name, force=True)


def renamed(todays: Callable[..., Any], *args: Any, **options: Any) -> Any:
    return todays(*args, **{_KEYWORDS.get(name, name): value for name, value in options.items()})


def use_style(todays: Callable[..., None], style: Any) -> None:
    styles = style if isinstance(style, list | tuple) else [style]
    todays([re.sub("^seaborn(?!-v0_8)", "seaborn-v0_8", own) if isinstance(own, str) else own for own in styles])


def gca(todays: Callable[..., Any], figure: Any, projection: str) -> Any:
    return (
        todays(figure)
        if figure.axes and todays(figure).name == projection
        else figure.add_subplot(projection=projection)
    )


def current_axes(todays: Callable[..., Any], **options: Any) -> Any:
    return gca(lambda figure: figure.gca(), sys.modules["matplotlib.pyplot"].gcf(), **options)


def set_window_title(canvas: Any, title: str) -> None:
    if canvas.manager:
        canvas.manager.set_window_title(title)


def tostring_rgb(canvas: Any) -> bytes:
    return np.asarray(canvas.buffer_rgba())[..., :3].tobytes()
