"""An algorithm's settings are the fields of a frozen Config. Those made with `flag` are the launchers' flags.

Nothing here imports torch, so that a launcher can read its command line at once.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

# A number, or a function of the share of the training that is left.
Schedule = float | Callable[[float], float]


def value_at(schedule: Schedule, remaining: float) -> float:
    return schedule(remaining) if callable(schedule) else schedule


@dataclasses.dataclass(frozen=True)
class Flag:
    """How a field appears on the command line. Its type is that of its default, and "auto" stands for a number."""

    help: str
    low: float = 0
    high: float = 1e6
    choices: tuple[str, ...] = ()
    needs: str | None = None  # A switch, without which this flag would do nothing.
    split_over_envs: bool = False  # Every env takes an equal share of it.


def flag(default: object, help: str, **details: Any) -> Any:
    return dataclasses.field(default=default, metadata={"flag": Flag(help, **details)})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config:
    """The fields that are not flags hold the ways in which an old library differed."""

    gamma: float = flag(0.99, "the discount", high=1)
    bootstrap: bool = True  # Whether the value of what a time limit cuts off counts.
    one_copy: bool = False  # Whether a node's ranks may have their weights in common, as no script can touch them.

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        return {field.name: field.metadata["flag"] for field in dataclasses.fields(cls) if field.metadata}

    def check(self) -> None:
        """Raise a `UserError` for flags that do not fit each other."""
