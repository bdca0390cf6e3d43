"""A short-lived fork that joins the MPI world on a rank's behalf.

The rank itself never starts MPI, and so may end in any way. MPICH's launcher would otherwise take a rank that ends by
`os._exit` for one that crashed, kill the others, and report a status of its own.
"""

import contextlib
import ctypes
import multiprocessing
import os
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection
from typing import Any

from baselines_compat.parallel import library, world
from baselines_compat.support.errors import UserError


class MpiChild(world.World):
    """The world of all ranks, of whose collectives it offers `gather` and `broadcast`."""

    def __init__(self, line: Connection) -> None:
        self._line = line
        self.rank, self.size, self.local_size, self.core_share = self._hear()

    def _hear(self) -> Any:
        try:
            reply = self._line.recv()
        except EOFError:
            raise UserError("MPI failed while --spread started. Try: python -m launchers.doctor") from None
        if isinstance(reply, UserError):
            raise reply
        return reply

    def gather(self, value: Any) -> list[Any]:
        self._line.send(("gather", value))
        return self._hear()

    def broadcast(self, value: Any) -> Any:
        self._line.send(("broadcast", value))
        return self._hear()


@contextlib.contextmanager
def started() -> Iterator[MpiChild]:
    """MPI has been finalised on every rank when the block ends."""
    near, far = multiprocessing.Pipe()
    if not (pid := os.fork()):
        try:
            near.close()
            _serve_collectives(far)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)
    far.close()
    with near:
        yield MpiChild(near)
    os.waitpid(pid, 0)


def _serve_collectives(line: Connection) -> None:
    try:
        ranks = world.current()
    except UserError as error:
        line.send(error)
        ctypes.CDLL(None).exit(0)
    line.send((ranks.rank, ranks.size, ranks.local_size, ranks.core_share))
    with contextlib.suppress(EOFError):
        while True:
            collective, value = line.recv()
            line.send(getattr(ranks, collective)(value))
    library.leave(0)
