"""The 2D drawing kit that home-made envs render with, on OpenCV, so that it needs no display."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from baselines_compat.envs import display

_SUBPIXEL_BITS = 4


class Transform:
    def __init__(self, translation: Any = (0.0, 0.0), rotation: float = 0.0, scale: Any = (1, 1)) -> None:
        self.translation, self.rotation, self.scale = translation, rotation, scale

    def set_translation(self, newx: float, newy: float) -> None:
        self.translation = (float(newx), float(newy))

    def set_rotation(self, new: float) -> None:
        self.rotation = float(new)

    def set_scale(self, newx: float, newy: float) -> None:
        self.scale = (float(newx), float(newy))

    def apply(self, points: np.ndarray) -> np.ndarray:
        cos, sin = np.cos(self.rotation), np.sin(self.rotation)
        return (points * self.scale) @ [[cos, sin], [-sin, cos]] + self.translation


class Geom:
    """Points `v`, filled or joined by lines."""

    filled = close = False

    def __init__(self, v: Any = ()) -> None:
        self.v, self.color, self.width = v, (0.0, 0.0, 0.0), 1
        self.attrs: list[Transform] = []

    def add_attr(self, attr: Transform) -> None:
        self.attrs.append(attr)

    def set_color(self, r: float, g: float, b: float) -> None:
        self.color = (r, g, b)

    def set_linewidth(self, x: float) -> None:
        self.width = max(1, round(x))

    def draw(self, canvas: np.ndarray, outer: Sequence[Transform], color: Any = None) -> None:
        points = np.array(self.v, float).reshape(-1, 2)
        for transform in (*self.attrs, *outer):
            points = transform.apply(points)
        path = [np.clip(points * 2**_SUBPIXEL_BITS, -1e8, 1e8).astype(np.int32)]
        rgb = [255 * min(float(part), 1) for part in color or self.color]
        if len(points) and self.filled:
            cv2.fillPoly(canvas, path, rgb, cv2.LINE_AA, _SUBPIXEL_BITS)
        elif len(points):
            cv2.polylines(canvas, path, self.close, rgb, self.width, cv2.LINE_AA, _SUBPIXEL_BITS)


class FilledPolygon(Geom):
    filled = True


class PolyLine(Geom):
    def __init__(self, v: Any, close: bool) -> None:
        super().__init__(v)
        self.close = close


class Line(Geom):
    def __init__(self, start: Any = (0.0, 0.0), end: Any = (0.0, 0.0)) -> None:
        super().__init__([start, end])


class Point(Line):
    pass


class Image(Geom):
    """A picture's outline, in place of the picture."""

    def __init__(self, fname: str, width: float, height: float) -> None:
        super().__init__(np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]) * (width / 2, height / 2))


class Compound(Geom):
    def __init__(self, gs: Sequence[Geom]) -> None:
        super().__init__()
        self.gs = gs

    def draw(self, canvas: np.ndarray, outer: Sequence[Transform], color: Any = None) -> None:
        for part in self.gs:
            part.draw(canvas, (*self.attrs, *outer), color or self.color)


def make_polygon(v: Any, filled: bool = True) -> Geom:
    return FilledPolygon(v) if filled else PolyLine(v, True)


def make_polyline(v: Any) -> Geom:
    return PolyLine(v, False)


def make_circle(radius: float = 10, res: int = 30, filled: bool = True) -> Geom:
    angles = np.linspace(0, 2 * np.pi, res, endpoint=False)
    return make_polygon(radius * np.column_stack([np.cos(angles), np.sin(angles)]), filled)


def make_capsule(length: float, width: float) -> Geom:
    near = make_circle(width / 2).v
    return FilledPolygon(cv2.convexHull(np.vstack([near, near + (length, 0)]).astype(np.float32)))


class SimpleImageViewer:
    def __init__(self, display: Any = None, maxwidth: int = 500) -> None:
        self.isopen = True

    def imshow(self, arr: np.ndarray) -> None:
        display.show(lambda: arr)

    def close(self) -> None:
        self.isopen = False


class Viewer(SimpleImageViewer):
    def __init__(self, width: int, height: int, display: Any = None) -> None:
        super().__init__()
        self.width, self.height, self.transform = int(width), int(height), Transform()
        self.geoms: list[Geom] = []
        self.onetime_geoms: list[Geom] = []

    def set_bounds(self, left: float, right: float, bottom: float, top: float) -> None:
        x, y = self.width / (right - left), self.height / (top - bottom)
        self.transform = Transform((-left * x, -bottom * y), scale=(x, y))

    def add_geom(self, geom: Geom) -> None:
        self.geoms.append(geom)

    def add_onetime(self, geom: Geom, color: Any = (0, 0, 0), linewidth: float | None = None) -> Geom:
        if any(color):
            geom.set_color(*color)
        geom.set_linewidth(linewidth or geom.width)
        self.onetime_geoms.append(geom)
        return geom

    def draw_circle(self, radius: float = 10, res: int = 30, filled: bool = True, **attrs: Any) -> Geom:
        return self.add_onetime(make_circle(radius, res, filled), **attrs)

    def draw_polygon(self, v: Any, filled: bool = True, **attrs: Any) -> Geom:
        return self.add_onetime(make_polygon(v, filled), **attrs)

    def draw_polyline(self, v: Any, **attrs: Any) -> Geom:
        return self.add_onetime(make_polyline(v), **attrs)

    def draw_line(self, start: Any, end: Any, **attrs: Any) -> Geom:
        return self.add_onetime(Line(start, end), **attrs)

    def get_array(self) -> np.ndarray:
        canvas = np.full((self.height, self.width, 3), 255, np.uint8)
        for geom in self.geoms + self.onetime_geoms:
            geom.draw(canvas, [self.transform])
        return canvas[::-1].copy()  # Here y grows upwards.

    def render(self, return_rgb_array: bool = False) -> Any:
        frame = self.get_array() if return_rgb_array else None
        if frame is None:
            display.show(self.get_array)
        self.onetime_geoms = []
        return self.isopen if frame is None else frame
