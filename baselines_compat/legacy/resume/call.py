"""One call of `learn`, as its checkpoints see it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from baselines_compat.legacy.resume.point import Point
from baselines_compat.parallel.world import World

if TYPE_CHECKING:
    from baselines_compat.logs.tensorboard import TensorBoardOutputFormat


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
class NumberedCall(Point):
    """A call, with the folder and the name that it has from its place among the script's calls."""

    call: Call
