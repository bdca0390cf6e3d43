"""The variables of running calls, which Python lets a program read more easily than write."""

import contextlib
import ctypes
import gc
import sys
from collections.abc import Callable, Iterator, Mapping
from types import CellType, FrameType
from typing import Any

from baselines_compat.support.user_code import is_users_file

_UNBOUND = object()


def outwards(frame: FrameType | None, until: Callable[[FrameType], bool] = lambda _: False) -> Iterator[FrameType]:
    """A frame and its callers, short of the first of which `until` holds."""
    while frame and not until(frame):
        yield frame
        frame = frame.f_back


def assign(frame: FrameType, variables: Mapping[str, Any]) -> None:
    frame.f_locals.update(variables)
    if variables and sys.version_info < (3, 13):
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


def owner_of(cell: CellType) -> tuple[int, str] | None:
    """The number of the user's running call that shares this variable, counted from the outermost, and its name."""
    value, marker = _contents(cell), object()
    for depth, frame in enumerate(_users_frames()):
        for name in (*frame.f_code.co_cellvars, *frame.f_code.co_freevars):
            with _contents_kept(cell, value):
                cell.cell_contents = marker
                is_shared = frame.f_locals.get(name) is marker
            # Reading the variables again also takes the marker out of the frame's copy of them.
            if is_shared and frame.f_locals.get(name, _UNBOUND) is value:
                return depth, name
    return None


def cell_of(depth: int, name: str) -> CellType:
    """The inverse of `owner_of`. A frame shows only values, so the cell is known by a value that it is given."""
    frame, marker = dict(enumerate(_users_frames()))[depth], list[Any]()
    if name not in (*frame.f_code.co_cellvars, *frame.f_code.co_freevars):
        raise KeyError(name)
    value = frame.f_locals.get(name, _UNBOUND)
    assign(frame, {name: marker})
    (cell,) = (holder for holder in gc.get_referrers(marker) if type(holder) is CellType)
    with _contents_kept(cell, value):
        return cell


def _users_frames() -> list[FrameType]:
    return [frame for frame in outwards(sys._getframe()) if is_users_file(frame.f_code.co_filename)][::-1]


def _contents(cell: CellType) -> Any:
    return _UNBOUND if cell == CellType() else cell.cell_contents


@contextlib.contextmanager
def _contents_kept(cell: CellType, value: Any) -> Iterator[None]:
    try:
        yield
    finally:
        if value is _UNBOUND:
            del cell.cell_contents
        else:
            cell.cell_contents = value
