"""`gym.logger`, and small helpers."""

import functools
import sys
from typing import Any

MIN_LEVEL = 30


def set_level(level: int) -> None:
    global MIN_LEVEL
    MIN_LEVEL = level


def _log(label: str, level: int, msg: str, *args: object, category: type | None = None, stacklevel: int = 1) -> None:
    if level >= MIN_LEVEL:
        print(f"{label}: {msg % args if args else msg}", file=sys.stderr if level >= 30 else sys.stdout)


debug = functools.partial(_log, "DEBUG", 10)
info = functools.partial(_log, "INFO", 20)
warn = functools.partial(_log, "WARN", 30)
deprecation = functools.partial(_log, "WARN", 30)
error = functools.partial(_log, "ERROR", 40)


class EzPickle:
    """Pickles as its constructor's arguments, which the subclass passes to `EzPickle.__init__`."""

    _STATE_KEYS = "_ezpickle_args _ezpickle_kwargs"

    def __init__(self, *args: object, **kwargs: object) -> None:
        self._ezpickle_args, self._ezpickle_kwargs = args, kwargs

    def __getstate__(self) -> dict[str, Any]:
        return {"_ezpickle_args": self._ezpickle_args, "_ezpickle_kwargs": self._ezpickle_kwargs}

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, *state["_ezpickle_args"], **state["_ezpickle_kwargs"])
