"""The replay in the checkpoints of a script's finished calls of `learn`, which is dropped once no resume can need it.

A script that runs again does between two calls what it did the first time. So a call's replay is not needed if the
script has not touched the buffer up to the moment that it let go of it, or that a later call saved it.
"""

from __future__ import annotations

import gc
import weakref
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from baselines_compat.checkpoints.store import Checkpoints
    from baselines_compat.experience.ring import Custody, Ring


class _Held(NamedTuple):
    ring: weakref.ref[Ring]
    custody: Custody
    checkpoints: Checkpoints
    position: int  # Among that call's rings.


class FinishedReplays:
    """Those of one rank."""

    def __init__(self) -> None:
        self._held: list[_Held] = []
        self._superseded: list[_Held] = []

    def begin(self, rings: list[Ring], checkpoints: Checkpoints, has_checkpoint: bool) -> None:
        """A call of `learn` goes on with these rings, and shares the files of any that is as another call left it."""
        self._held = [held for held in self._held if held.checkpoints.folder != checkpoints.folder]
        self._superseded = [held for held in self._held if held.ring() in rings]
        self._held = [held for held in self._held if held.ring() not in rings]
        for ring in rings:
            ring.custody = None
        for held in self._superseded:
            is_as_saved = rings[held.position] is held.ring() and not held.custody.is_changed
            if is_as_saved and not (has_checkpoint or rings[held.position].is_edited):
                checkpoints.share_replay(held.checkpoints, held.position)
        if self._held and len(self._superseded) < len(rings):
            gc.collect()  # A model refers to itself, so nothing else shows that the script has let go of one.

    def drop_unneeded(self) -> None:
        """The call that has begun has a checkpoint."""
        for held in [*self._superseded, *(held for held in self._held if held.ring() is None)]:
            if not held.custody.is_used:
                held.checkpoints.drop_replay(held.position)
        self._superseded, self._held = [], [held for held in self._held if held.ring() is not None]

    def end(self, rings: list[Ring], checkpoints: Checkpoints) -> None:
        """The call has ended, and its last checkpoint is on the disk."""
        for index, ring in enumerate(rings):
            self._held.append(_Held(weakref.ref(ring), ring.begin_custody(), checkpoints, index))
