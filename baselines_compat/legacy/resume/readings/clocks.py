"""The script's clocks. Each is a real one plus an offset, which a replayed reading or a jump sets."""

import datetime
import sys
import time
import timeit
from collections.abc import Callable
from threading import get_ident
from types import FrameType
from typing import Any

from baselines_compat.legacy.era.classes import set_methods
from baselines_compat.legacy.resume.readings import callers, record
from baselines_compat.legacy.resume.readings.callers import libraries

Times = dict[str, int]  # In nanoseconds, by the clock's name.
_REAL = {name: getattr(time, f"{name}_ns") for name in ("time", "monotonic", "perf_counter", "process_time")}
_offsets: Times = dict.fromkeys(_REAL, 0)
_real_now, _real_utcnow = vars(datetime.datetime)["now"], vars(datetime.datetime)["utcnow"]
_real_today = vars(datetime.date)["today"]


def read_all() -> Times:
    return {name: real() + _offsets[name] for name, real in _REAL.items()}


def set_to(times: Times) -> None:
    _offsets.update({name: times[name] - real() for name, real in _REAL.items()})


def _read(name: str, frame: FrameType | None) -> int | None:
    """None for a library."""
    if not callers.is_for_script(frame):
        return None
    now = _REAL[name]() + _offsets[name]
    if site := callers.site(name, frame):
        first = record.current.take(site, now)
        _offsets[name] += first - now
        return first
    return now


def _clock(name: str, real: Callable[[], Any], in_seconds: bool) -> Callable[[], Any]:
    real_ns = _REAL[name]

    def read() -> Any:
        """Training loops call this at every step, so the two common cases come first, and call no helper."""
        try:
            frame = sys._getframe(1)
        except ValueError:
            return real()
        module = frame.f_globals.get("__name__")
        if module in libraries:
            record.unreplayed.append(value := real())
            return value
        current = record.current
        site = current.by_line.get((name, module, frame.f_lineno))  # type: ignore[arg-type]
        if site and site.count >= site.limit and current.thread == get_ident():
            site.count += 1
            now = real_ns() + _offsets[name]
            record.unreplayed.append(value := now / 1e9 if in_seconds else now)
            return value
        if (first := _read(name, frame)) is None:
            record.unreplayed.append(value := real())
            return value
        return first / 1e9 if in_seconds else first

    return read


def _calendar(real: Callable[..., Any], leading: int, convert: Callable[[float], Any]) -> Callable[..., Any]:
    """A function that reads the clock unless a time follows its `leading` arguments."""

    def read(*arguments: Any) -> Any:
        if len(arguments) != leading and arguments != (None,):
            return real(*arguments)
        if (now := _read("time", callers.caller())) is None:
            record.unreplayed.append(value := real(*arguments))
            return value
        return real(*arguments[:leading], convert(now / 1e9))

    return read


def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
    if (reading := _read("time", callers.caller())) is None:
        record.unreplayed.append(value := _real_now(cls, tz))
        return value
    return cls.fromtimestamp(reading / 1e9, tz)


def utcnow(cls: Any) -> Any:
    reading = _read("time", callers.caller())
    if reading is None:
        return _real_utcnow(cls)
    return cls.fromtimestamp(reading / 1e9, datetime.timezone.utc).replace(tzinfo=None)


def today(cls: Any) -> Any:
    reading = _read("time", callers.caller())
    return _real_today(cls) if reading is None else cls.fromtimestamp(reading / 1e9)


def install() -> None:
    for name in _REAL:
        callers.replace(time, name, _clock(name, getattr(time, name), in_seconds=True))
        callers.replace(time, f"{name}_ns", _clock(name, _REAL[name], in_seconds=False))
    timeit.default_timer = time.perf_counter
    for name, leading in (("strftime", 1), ("asctime", 0)):
        callers.replace(time, name, _calendar(getattr(time, name), leading, time.localtime))
    for name in ("localtime", "gmtime", "ctime"):
        callers.replace(time, name, _calendar(getattr(time, name), 0, float))
    # pandas asks these too.
    set_methods(datetime.datetime, {"now": classmethod(now), "utcnow": classmethod(utcnow)})
    set_methods(datetime.date, {"today": classmethod(today)})
