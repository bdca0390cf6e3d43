"""What a user's env carries from one episode to the next, such as a curriculum's level."""

import collections
import copy
import hashlib
from typing import Any

import numpy as np

from baselines_compat.envs.independence import layers
from baselines_compat.support import notices
from baselines_compat.support.user_code import package_of

_SCALARS = (type(None), bool, int, float, str)
_CONTAINERS = (list, dict, set, collections.deque, np.ndarray)
_LIBRARIES = ("baselines_compat", "gym", "gymnasium", "gymnasium_robotics", "shimmy")


def _is_custom(cls: type) -> bool:
    """Whether the class is the user's, or from an env package that the user has installed."""
    return package_of(cls.__module__) not in _LIBRARIES


def _offers_state(layer: Any) -> bool:
    own = {name for base in type(layer).__mro__ if _is_custom(base) for name in vars(base)}
    return {"state_dict", "load_state_dict"} <= own


class Carried:
    """For each of the user's layers: its `state_dict`, or else its numbers and strings that have changed.

    It is made after the env's first reset, which a resumed job does too. What was set by then, such as a port or a
    scratch folder, belongs to the process.
    """

    def __init__(self, env: Any) -> None:
        self._layers = [layer for layer in layers(env) if _is_custom(type(layer))]
        self._as_made = [_scalars(layer) for layer in self._layers]

    def state_dict(self) -> list[Any]:
        return [
            _own_state(layer) if _offers_state(layer) else _changed_scalars(layer, as_made)
            for layer, as_made in zip(self._layers, self._as_made, strict=True)
        ]

    def load_state_dict(self, states: list[Any]) -> None:
        for layer, state in zip(self._layers, copy.deepcopy(states), strict=False):
            if not _offers_state(layer):
                vars(layer).update(state)
            elif state is not None:
                layer.load_state_dict(state)

    def digests(self) -> dict[str, str]:
        """Of the arrays and containers that are not saved, so that a resumed run can tell which it has lost."""
        return {
            f"{type(layer).__name__}.{name}": _digest(value)
            for layer in self._layers
            if not _offers_state(layer)
            for name, value in vars(layer).items()
            if isinstance(value, _CONTAINERS)
        }


def _own_state(layer: Any) -> Any:
    if _is_plain(state := layer.state_dict()):
        return copy.deepcopy(state)
    notices.say_once(
        f"A checkpoint cannot hold what {type(layer).__name__}.state_dict() returns, so a resumed run will lack it. "
        "Return only numbers, strings, arrays, lists, and dicts with strings as keys."
    )
    return None


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_plain(part) for key, part in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufU"
    return isinstance(value, _SCALARS)


def _scalars(layer: Any) -> dict[str, Any]:
    values = {name: value.item() if isinstance(value, np.generic) else value for name, value in vars(layer).items()}
    return {name: value for name, value in values.items() if type(value) in _SCALARS}


def _changed_scalars(layer: Any, as_made: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in _scalars(layer).items() if name not in as_made or value != as_made[name]}


def _digest(value: Any) -> str:
    """The length, and the numbers among the items. Other items may print their address."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return hashlib.sha1(value.tobytes(), usedforsecurity=False).hexdigest()
    items = value.values() if isinstance(value, dict) else value.flat if isinstance(value, np.ndarray) else value
    return repr((len(value), sum(float(item) for item in items if isinstance(item, int | float | np.number))))
