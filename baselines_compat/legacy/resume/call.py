"""One call of `learn`, as its checkpoints see it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from baselines_compat.legacy.resume.session import Session
from baselines_compat.parallel.world import World
from baselines_compat.support.notices import say_once

if TYPE_CHECKING:
    from baselines_compat.logs.tensorboard import TensorBoardOutputFormat

MOST_NAMED = 8


class Call(Protocol):
    """What resuming needs of a call. The model and the callback are walked as any of the script's objects are."""

    world: World
    total: int
    threads: int
    board_number: int | None

    @property
    def model(self) -> Any: ...

    @property
    def callback(self) -> object: ...

    @property
    def writer(self) -> "TensorBoardOutputFormat | None": ...


@dataclass
class NumberedCall:
    """A call, with the folder and the name that it has from its place among the script's calls."""

    call: Call
    session: Session
    folder: Path
    name: str

    def from_all_ranks(self, own: list[str]) -> list[str]:
        return list(dict.fromkeys(item for items in self.call.world.allgather(own) for item in items))

    def tell(self, message: str) -> None:
        """Ranks with models of their own may each have something else to tell."""
        if self.call.world.rank == 0:
            say_once(message)


def listed(items: list[str]) -> str:
    more = f"; and {len(items) - MOST_NAMED} more" if len(items) > MOST_NAMED else ""
    return "; ".join(items[:MOST_NAMED]) + more
