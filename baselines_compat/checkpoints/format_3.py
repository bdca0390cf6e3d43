"""What a launcher's checkpoint of format 3 has of a user's env, beside its episode's actions.

For each of the user's layers, that is its `state_dict` or else its numbers and strings as they were before the episode.
Of its arrays and containers there are only digests.
"""

import collections
from typing import Any

import numpy as np

from baselines_compat.envs.independence import layers
from baselines_compat.support import digests
from baselines_compat.support.user_code import package_of

_CONTAINERS = (list, dict, set, collections.deque, np.ndarray)
_LIBRARIES = ("baselines_compat", "gym", "gymnasium", "gymnasium_robotics", "shimmy")


def _is_custom(cls: type) -> bool:
    return package_of(cls.__module__) not in _LIBRARIES


def _custom_layers(env: Any) -> list[Any]:
    return [layer for layer in layers(env) if _is_custom(type(layer))]


def load_carried(env: Any, state: dict[str, Any]) -> None:
    for layer, saved in zip(_custom_layers(env), state.get("carried", ()), strict=False):
        own = {name for base in type(layer).__mro__ if _is_custom(base) for name in vars(base)}
        if not {"state_dict", "load_state_dict"} <= own:
            vars(layer).update(saved)
        elif saved is not None:
            layer.load_state_dict(saved)


def differing(env: Any, state: dict[str, Any]) -> list[str]:
    """The arrays and containers that playing the episode again has not brought back."""
    now = {f"{type(each).__name__}.{name}": value for each in _custom_layers(env) for name, value in vars(each).items()}
    return [name for name, digest in state.get("digests", {}).items() if _digest(now.get(name)) != digest]


def _digest(value: Any) -> str | None:
    if not isinstance(value, _CONTAINERS):
        return None
    if isinstance(value, np.ndarray) and value.dtype != object:
        return digests.sha1(value.tobytes())
    items = value.values() if isinstance(value, dict) else value.flat if isinstance(value, np.ndarray) else value
    return repr((len(value), sum(float(item) for item in items if isinstance(item, int | float | np.number))))
