"""The call with which new code makes a loop resumable."""

import atexit
import dis
import math
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Generic, TypeVar

from baselines_compat.checkpoints.objects import pipes
from baselines_compat.legacy.resume import files
from baselines_compat.legacy.resume import session as sessions
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.legacy.resume.loops import sites
from baselines_compat.legacy.resume.loops.guest import Guest
from baselines_compat.legacy.resume.loops.watch import Watch
from baselines_compat.legacy.resume.session import Options, Session
from baselines_compat.parallel import failure
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training import requeue
from baselines_compat.training.signals import Signals

T = TypeVar("T")


def prepare() -> None:
    """As a script imports `resumable`. By its first loop, it may have emptied its logs and started its workers."""
    files.watch()
    pipes.watch(Guest)


class resumable(Generic[T]):
    """Wraps a `for` loop's iterable, so that the loop is checkpointed, and goes on from there when it is run again.

    `names` are the variables that hold the loop's state, such as `"network", "optimizer", "env", "observation"`.
    Without any, all that the loop can reach is saved. The global random streams and the script's files always are.

    `folder` holds the checkpoints, which are `every` seconds apart (300). `accept_losses` lets a resume go on without
    what could not be saved. These three are defaults for the runner's flags, which `slurm/script.sh` sets.

    Under `mpirun`, all ranks make the call, and take their turns together.
    """

    def __init__(
        self,
        iterable: Iterable[T],
        *names: str,
        folder: str | os.PathLike | None = None,
        every: float | None = None,
        accept_losses: bool = False,
    ) -> None:
        if every is not None and not 0 <= every < math.inf:
            raise UserError(f"resumable() got every={every}, which is not a number of seconds from 0 up.")
        self._iterable, self._names = iterable, names
        self._folder = None if folder is None else Path(folder)
        self._every, self._accept_losses = every, accept_losses

    def __iter__(self) -> Iterator[T]:
        frame = sys._getframe(1)
        self._check(frame)
        if (session := self._session()) is None:
            say_once(f"resumable() saves nothing, since it has no folder= and the script no {FLAG}.")
            return iter(self._iterable)
        is_main = threading.current_thread() is threading.main_thread()
        if sites.watch is None or session.is_learning or not is_main:
            raise UserError("resumable() works only in the script's main thread, and not within a call of learn().")
        return self._items(sites.watch, frame)

    def _check(self, frame: FrameType) -> None:
        code = frame.f_code
        if dis.opname[code.co_code[frame.f_lasti]] != "GET_ITER":
            raise UserError("resumable() must come straight after `in`. Write resumable(enumerate(x)), for example.")
        known = {*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names, *frame.f_globals}
        for name in self._names:
            if not isinstance(name, str):
                raise UserError(
                    f'resumable() takes the names of variables, such as "model", not a {type(name).__name__}.'
                )
            if name not in known:
                raise UserError(f"resumable() was given {name!r}, but {code.co_name} has no such variable.")

    def _session(self) -> Session | None:
        session = sessions.current
        if session is None:
            return self._open(self._folder) if self._folder else None
        if self._folder and self._folder.absolute() != session.folder.path:
            if session.options.is_late:
                raise UserError(f"All of a script's loops share one folder, which is already {session.folder.path}.")
            session.say(f"{FLAG} {session.folder.path} takes the place of resumable()'s folder, {self._folder}.")
        options = session.options
        options.seconds = self._every if options.seconds is None or options.is_late else options.seconds
        options.accepts_losses |= self._accept_losses
        return session

    def _open(self, folder: Path) -> Session:
        failure.end_other_ranks_on_error()
        # Whoever calls this from a batch script of their own wants the requeue too.
        os.environ.setdefault(requeue.MAX_REQUEUES, str(requeue.DEFAULT_MAX_REQUEUES))
        script = Path(sys.argv[0])
        options = Options(folder, self._every, self._accept_losses, is_late=True)
        source = script.read_bytes() if script.is_file() else b""
        session = Session(options, [script.name, *sys.argv[1:]], source, Signals(urgent=False))
        atexit.register(session.files.put_back)
        Watch(session)
        return session

    def _items(self, watch: Watch, frame: FrameType) -> Iterator[T]:
        stem = f"{frame.f_globals.get('__name__')}-{frame.f_code.co_name.strip('<>')}.resumable"
        stem = stem.replace("__main__", "script", 1)
        depth = 1
        while (site := sites.named(f"{stem}.{depth}", "resumable")).loop:
            depth += 1
        site.entries += 1
        site.is_public = True
        try:
            yield from watch.items(site, frame, self._iterable, self._names or None)
            if site.loop and sites.watch:
                watch.finish(site.loop)
        finally:
            if site.loop and sites.watch:
                watch.leave(site.loop)
