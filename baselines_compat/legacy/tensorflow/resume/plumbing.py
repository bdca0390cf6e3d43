"""Our own operations in a script's graph."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from baselines_compat.legacy.tensorflow.api import Operation, Session, Tensor

T = TypeVar("T")
SCOPE = "baselines_compat/"


def attached(cls: Callable[[], T], owner: Any) -> T:
    """The `cls` that belongs to a graph or a session. A weak dictionary would keep the graph alive through it."""
    name = f"_baselines_compat_{cls.__name__}"
    if not hasattr(owner, name):
        setattr(owner, name, cls())
    return getattr(owner, name)


@contextlib.contextmanager
def aside(graph: Any) -> Iterator[None]:
    """Operations that are made here take none of the script's names, and none of the scopes that it is in."""
    was_finalized, graph._finalized = graph.finalized, False
    try:
        with graph.as_default(), graph.name_scope(SCOPE), graph.control_dependencies(None), graph.device(None):
            yield
    finally:
        graph._finalized = was_finalized


def run(
    session: Session,
    fetches: Sequence[Tensor] = (),
    targets: Sequence[Operation] = (),
    feeds: Mapping[Any, np.ndarray] | None = None,
) -> list:
    """A run that is not counted, and that may feed any tensor, by its `ref()`, with any shape."""
    if not (fetches or targets):
        return []
    uncounted = type(session)._do_run.__wrapped__
    return uncounted(session, None, targets, fetches, feeds or {}, None, None)


class Unreadable:
    """Stands for some state that cannot be read. One that a loop's entry did not have is a loss."""


class Marks:
    """An `Unreadable` for each such state, which is replaced whenever the state may have changed."""

    def __init__(self) -> None:
        self.by_name: dict[str, Unreadable] = {}

    def touch(self, name: str) -> None:
        self.by_name[name] = Unreadable()
