"""The image helpers of `scipy.misc`, which were a layer over Pillow. All but bytes are stretched to span 0 to 255."""

from typing import Any

import numpy as np
from PIL import Image

_FILTERS = {name.lower(): value for name, value in Image.Resampling.__members__.items()}
_FILTERS["cubic"] = _FILTERS["bicubic"]


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> np.ndarray:
    if data.dtype == np.uint8:
        return data
    cmin, cmax = data.min() if cmin is None else cmin, data.max() if cmax is None else cmax
    if not (0 <= low <= high <= 255 and cmin <= cmax):
        raise ValueError("bytescale needs 0 <= low <= high <= 255, and cmin <= cmax.")
    # These are Python's numbers so that float32 stays float32, which decides how a value near a half is rounded.
    cmin, scale = np.asarray(cmin).item(), (high - low) / float(cmax - cmin or 1)
    return (((data - cmin) * scale + low).clip(low, high) + 0.5).astype(np.uint8)


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    *,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Image.Image:
    data = np.asarray(arr)
    if data.ndim == 2 and mode == "F":
        return Image.fromarray(data.astype(np.float32))
    if data.ndim == 3 and (sizes := [size for size in (3, 4) if size in data.shape]):
        data = np.moveaxis(data, data.shape.index(sizes[0]) if channel_axis is None else channel_axis, -1)
    elif data.ndim != 2:
        raise ValueError(f"An image has two axes, or three of which one has 3 or 4 colours. This is {data.shape}.")
    image = Image.fromarray(bytescale(data, cmin, cmax, high, low))
    if mode not in (None, image.mode):
        raise ValueError(f"An array of the shape {data.shape} gives the mode {image.mode}, and not {mode}.")
    return image


def fromimage(im: Image.Image, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    im = im.convert(mode) if mode else im
    return np.array(im.convert("F") if flatten else im.convert("L") if im.mode == "1" else im)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> np.ndarray:
    """`size` is a percentage if it is an int, a fraction if it is a float, and otherwise rows and columns."""
    image = toimage(arr, mode=mode)
    if np.ndim(size) == 0:
        fraction = size / 100 if isinstance(size, int | np.integer) else size
        size = int(image.height * fraction), int(image.width * fraction)
    return fromimage(image.resize((size[1], size[0]), _FILTERS[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> np.ndarray:
    return fromimage(toimage(arr).rotate(angle, _FILTERS[interp]))
