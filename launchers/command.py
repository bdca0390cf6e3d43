"""How a command starts and fails: one clear message for the whole job, and no rank left waiting."""

import argparse
import contextlib
import errno
import io
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from baselines_compat import notices
from baselines_compat.errors import UserError
from baselines_compat.parallel import launch
from baselines_compat.parallel import world as worlds
from baselines_compat.parallel.world import World
from baselines_compat.vec import WorkerError

FAILED, BAD_INPUT = 1, 2
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO, errno.EACCES)


class Exit(Exception):
    """Raised by all ranks at once. Rank 0 prints the message."""

    def __init__(self, message: str, status: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.status = status


def _explain(error: BaseException) -> str | None:
    """A line for a failure that is no bug, and so needs no traceback."""
    if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
        return f"cannot write {error.filename or 'to the disk'}: {error.strerror}."
    return str(error) if isinstance(error, UserError | WorkerError | notices.MissingExtra) else None


@contextlib.contextmanager
def together(world: World) -> Iterator[None]:
    """If any rank meets a failure that can be explained, all leave with the first. No collectives inside."""
    problem = None
    try:
        yield
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        problem = (message, BAD_INPUT if isinstance(error, UserError) else FAILED)
    for problem in world.gather(problem):  # noqa: B020
        if problem is not None:
            raise Exit(*problem)


def parse(parser: argparse.ArgumentParser, argv: Sequence[str] | None, world: World) -> argparse.Namespace:
    def refuse(message: str) -> NoReturn:
        raise Exit(f"{message}. See --help.")

    parser.error = refuse  # type: ignore[method-assign]
    with contextlib.redirect_stdout(sys.stdout if world.rank == 0 else io.StringIO()):
        return parser.parse_args(argv)


def run(name: str, main: Callable[[World], None]) -> None:
    """Call `main` on this rank, and turn its failures into the job's exit."""
    try:
        world = worlds.current()
    except UserError as error:
        if launch.rank() == 0:
            print(f"{name}: {error}", file=sys.stderr, flush=True)
        else:
            time.sleep(2)  # The first exit ends the job, and rank 0 must speak before that.
        sys.exit(BAD_INPUT)
    if world.rank:
        notices.hold()
    try:
        main(world)
    except Exit as leaving:
        if world.rank == 0:
            print(f"{name}: {leaving}", file=sys.stderr, flush=True)
        world.any(False)  # Likewise.
        sys.exit(leaving.status)
    except Exception as error:
        where = name if world.size == 1 else f"{name}, rank {world.rank}"
        cause = _explain(error) or f"unexpected error.\n{traceback.format_exc()}"
        print(f"{where}: {cause}", file=sys.stderr)
        world.abort(FAILED)
