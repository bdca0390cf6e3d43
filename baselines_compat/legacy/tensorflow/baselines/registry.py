"""baselines' networks by their names."""

from collections.abc import Callable
from typing import Any

from baselines_compat.support.errors import UserError

mapping: dict[str, Callable[..., Any]] = {}


def register(name: str) -> Callable[[Any], Any]:
    def add(builder: Any) -> Any:
        mapping[name] = builder
        return builder

    return add


def get_network_builder(name: Any) -> Callable[..., Any]:
    if not callable(name) and name not in mapping:
        raise UserError(f"There is no network {name!r}. There are: {', '.join(mapping)}.")
    return name if callable(name) else mapping[name]
