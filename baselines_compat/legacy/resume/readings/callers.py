"""Standing in for Python's functions, and telling the script's calls of them from a library's."""

import functools
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from baselines_compat.legacy.era import own
from baselines_compat.legacy.resume.readings import record
from baselines_compat.legacy.resume.readings.record import Site

# These only pass a call on.
_GO_BETWEENS = {"os", "posixpath", "collections.abc", "_collections_abc", "platform", "socket", "tempfile"}
_GO_BETWEENS |= {"random", "secrets", "uuid", "torch.random", "baselines_compat.support.seeds"}
_GO_BETWEENS |= {"baselines_compat.legacy.resume.files.events"}
_GO_BETWEENS |= {"baselines_compat.legacy.era.python", "baselines_compat.legacy.era.restoring"}
# The functions of libraries that name a folder, draw a seed or note a time for the script. None waits for anything.
_ON_BEHALF = {
    "torch.utils.tensorboard.writer": {"__init__"},
    "tensorboardX.writer": {"__init__"},
    "pandas.core.tools.datetimes": {"_array_strptime_with_fallback"},
    "pandas.core.arrays.datetimes": {"objects_to_datetime64"},
    "baselines_compat.logs.logger": {"configure"},
    "baselines_compat.logs.video": {"__init__"},
    "baselines_compat.legacy.gym.monitor": {"__init__"},
    "baselines_compat.legacy.stable_baselines.callback_locals.mapping": {"__init__"},
    "baselines_compat.envs.seeding": {"create_seed"},
    "baselines_compat.envs.global_streams": {"__init__"},
}
libraries: set[str | None] = set()  # The modules that are known to get only real values.


class StandIn(staticmethod):
    """Like a function that is written in C, it is not bound where a class holds it, and is pickled by its name."""

    def __reduce__(self) -> str:
        return self.__name__


def replace(module: ModuleType, name: str, function: Callable[..., Any]) -> None:
    functools.update_wrapper(function, getattr(module, name))
    function.__module__, function.__name__ = module.__name__, name
    setattr(module, name, StandIn(function))


def caller() -> FrameType | None:
    """The frame that has called the function which calls this. A thread of C code has none."""
    frame = sys._getframe(1).f_back
    while frame and frame.f_globals.get("__name__") in _GO_BETWEENS:
        frame = frame.f_back
    return frame


def is_for_script(frame: FrameType | None) -> bool:
    if frame is None or (module := frame.f_globals.get("__name__")) in libraries:
        return False
    if module in _ON_BEHALF:
        return frame.f_code.co_name in _ON_BEHALF[module]
    is_own = own.is_own_namespace(frame.f_globals)
    if not is_own:
        libraries.add(module)
    return is_own


def site(kind: str, frame: FrameType | None) -> Site | None:
    """The script's line that has led to `frame`, where readings are replayed at all."""
    if frame is None or not record.current.is_open():
        return None
    line: FrameType | None = frame
    while line and not own.is_own_namespace(line.f_globals):
        line = line.f_back
    kind = kind if line is frame else f"{kind} for {frame.f_globals.get('__name__')}"
    return record.current.site(kind, line or frame)


def scripts_site(kind: str, frame: FrameType | None) -> Site | None:
    return site(kind, frame) if is_for_script(frame) else None
