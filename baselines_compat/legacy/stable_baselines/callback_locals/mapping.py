"""The dict that callbacks get, and the view of the training that stands behind it."""

import contextlib
import math
import sys
import time
from collections.abc import ItemsView, Iterator, KeysView, ValuesView
from typing import Any

import numpy as np

from baselines_compat.algorithms.base import Metrics
from baselines_compat.experience.segment import Step
from baselines_compat.legacy.stable_baselines.absent import absent_local

# A checkpoint has a carried value of up to this size even if nobody has read it yet.
_SMALL_BYTES = 4096
_ARRAY_OVERHEAD = 200  # About what a checkpoint takes to describe one.


class NotNow(Exception):
    """The name has no value at this point of the training."""

    def __init__(self, advice: str = "It is set later, or at another event, so read it with locals.get().") -> None:
        super().__init__(advice)


def known(value: Any) -> Any:
    if value is None:
        raise NotNow
    return value


class View:
    """Each public property is one of an old loop's variables. The hooks tell it how far the training is."""

    _STATE_KEYS = "_asked state_dict()"
    # The names that outlast an iteration, though what they are worked out from is in no checkpoint.
    CARRIED: tuple[str, ...] = ()
    _PROPERTIES: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        public = [name for name in dir(cls) if not name.startswith("_")]
        cls._PROPERTIES = tuple(name for name in public if isinstance(getattr(cls, name), property))

    def __init__(self, call: Any, arguments: dict[str, Any]) -> None:
        self._call = call
        self._model = call.model
        self._arguments = arguments | dict.fromkeys(("start_time", "t_start", "t_first_start"), time.time())
        self._trainer: Any = None
        self._restored: dict[str, Any] = {}
        self._asked: set[str] = set()

    def show(self, **arguments: Any) -> None:
        self._arguments |= arguments

    def attach(self, trainer: Any) -> None:
        self._trainer = trainer

    def at_step(self, step: Step) -> None:
        """The callback is about to hear of this step."""

    def after_step(self, step: Step) -> None:
        """The callback has heard of it."""

    def at_rollout_end(self) -> None:
        """The callback is about to hear of it."""

    def before_update(self) -> None:
        """An off-policy model is about to remember its step."""

    def after_update(self, metrics: Metrics) -> None:
        """The weights have changed."""

    def after_episode(self, info: dict[str, Any]) -> None:
        """An off-policy model's episode has ended with this info."""

    def names(self) -> list[str]:
        return [*self._arguments, *self._PROPERTIES]

    def find(self, name: str) -> Any:
        if name in self._arguments:
            return self._arguments[name]
        if name not in self._PROPERTIES:
            raise absent_local(name)
        self._asked.add(name)
        try:
            return self._value(name)
        except NotNow as advice:
            raise KeyError(f"locals has no {name!r} at this point. {advice}") from None

    def _value(self, name: str) -> Any:
        try:
            return getattr(self, name)
        except NotNow:
            if name not in self._restored:
                raise
            return self._restored[name]

    @property
    def _is_over(self) -> bool:
        return self._call.is_stopping or self._trainer.progress.finished

    def state_dict(self) -> dict[str, Any]:
        """After the last step that is every name, since a script that runs again hears of the end again."""
        state = {}
        for name in self._PROPERTIES if self._is_over else self.CARRIED:
            if self._call.locals.holds(name):
                continue
            with contextlib.suppress(NotNow):
                value = self._value(name)
                if _bytes_of(value) <= (sys.maxsize if name in self._asked else _SMALL_BYTES):
                    state[name] = value
        return state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._restored = state


def _bytes_of(value: object) -> float:
    """Infinite for what is no plain data."""
    if isinstance(value, dict | list | tuple):
        return sum(map(_bytes_of, value.values() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray):
        return value.nbytes + _ARRAY_OVERHEAD
    return 8 if isinstance(value, int | float | np.generic | None) else math.inf


class Locals(dict[str, Any]):
    """It holds what the hooks and the script have stored, and asks the view for any other name."""

    _STATE_KEYS = "_view"

    def __init__(self, view: View, stored: dict[str, Any]) -> None:
        super().__init__(stored)
        self._view = view

    def holds(self, name: str) -> bool:
        return super().__contains__(name)

    def __missing__(self, name: str) -> Any:
        return self._view.find(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def __contains__(self, name: Any) -> bool:
        return self.get(name, self) is not self

    def copy(self) -> dict[str, Any]:
        found = {name: self.get(name, self) for name in (*super().keys(), *self._view.names())}
        return {name: value for name, value in found.items() if value is not self}

    def update(self, other: Any = (), /, **more: Any) -> None:  # type: ignore[override]
        """A script's `update_locals` passes this very dict, whose values must not be fixed by that."""
        super().update(() if other is self else other, **more)

    def keys(self) -> KeysView[str]:  # type: ignore[override]
        return self.copy().keys()

    def values(self) -> ValuesView[Any]:  # type: ignore[override]
        return self.copy().values()

    def items(self) -> ItemsView[str, Any]:  # type: ignore[override]
        return self.copy().items()

    def __iter__(self) -> Iterator[str]:
        return iter(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return repr(self.copy())

    def __reduce__(self) -> tuple:
        return dict, (), None, None, iter(self.items())
