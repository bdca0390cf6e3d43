"""Starting a vector env's workers: whether they are fresh interpreters or forks, and which envs each holds."""

from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.envs import global_streams
from baselines_compat.envs.registration import registry
from baselines_compat.support.notices import say_once
from baselines_compat.vec import inheritance, pickling, script, spread
from baselines_compat.vec.effects import LIBRARIES, library_of
from baselines_compat.vec.pool import Pool
from baselines_compat.vec.process import Child
from baselines_compat.vec.worker import Start, Worker

_ADVICE = 'Make such changes at the top of the script, and put its work under `if __name__ == "__main__":`.'


class Starter:
    """Workers are fresh interpreters, unless the script asks for forks, or only a fork would see what it has done."""

    def __init__(
        self, pool: Pool, env_fns: Sequence[Callable[[], Any]], start_method: str | None, forked_of_old: bool
    ) -> None:
        self._pool, self._env_fns = pool, env_fns
        self._pickles: list[bytes] | None = None
        self._run_top: Callable[[], None] | None = None
        self._forks = self._prepare(start_method, forked_of_old and start_method is None)
        as_asked = start_method == "fork" or self._pickles is None
        self._numpy = global_streams.numpy_state() if as_asked else None

    def _prepare(self, start_method: str | None, forked_of_old: bool) -> bool:
        """Gathers what fresh workers need. Returns whether they must be forks instead."""
        may_fork, carried = start_method in (None, "fork"), pickling.Contents()
        try:
            # Pickled one by one, so that functions which close over one live env each get their own.
            self._pickles = [pickling.dumps(make, carried) for make in self._env_fns]
        except Exception as error:
            if not may_fork:
                raise
            spread.keep_here(f"It cannot pickle their functions ({error}). Create that object inside the functions.")
            return True
        if start_method == "fork" and not spread.is_on():
            return True
        changes = script.changes(carried, forked_of_old or start_method == "fork")
        if changes.needs_fork and may_fork:
            spread.keep_here(f"{changes.needs_fork}, which only a fork would see. {_ADVICE}")
            return True
        if changes.needs_fork and changes.has_source and not changes.run_top:
            reason = f"{changes.needs_fork}, which start_method={start_method!r} would lose. {_ADVICE}"
            say_once(f"The workers are forks. {reason}")
            spread.keep_here(reason)
            return True
        # A fork of built-in envs has nothing to share by mistake, and starts sooner than the script's top would run.
        if changes.run_top and may_fork and not spread.is_on() and _names_no_code_of_the_users(carried):
            return True
        self._run_top = changes.run_top
        return False

    def start(self, workers: int | None) -> tuple:
        """Fills the pool, and returns the first env's spaces and metadata."""
        envs = range(len(self._env_fns))
        # Without pickles, envs in one worker would share what their functions close over.
        count = len(envs) if self._pickles is None else min(workers or spread.core_count(), len(envs))
        shares = [envs[at * len(envs) // count : (at + 1) * len(envs) // count] for at in range(count)]
        described = self._add(shares, shares_any=workers is not None)
        held = {index for share in self._pool.shares for index in share}
        if left := [range(index, index + 1) for index in envs if index not in held]:
            self._add(left, shares_any=True)
        return described

    def _add(self, shares: list[range], shares_any: bool) -> tuple:
        """Starts a worker for each share. Only a made env shows what it is, so a worker may keep less than that."""
        pool = self._pool
        new = dict(enumerate(shares, len(pool.processes)))
        for share, host in zip(
            shares, [None] * len(shares) if self._forks else spread.assign_hosts(len(shares)), strict=True
        ):
            serve = Worker(self._env_fns[share.start :]).serve if self._forks else None
            pool.add(host.start_worker() if host else Child(serve), share)
        if not self._forks:
            pool.call(dict.fromkeys(new, ("inherit", inheritance.for_worker())))
        start, pickles = Start(shares_any, self._numpy, self._run_top), self._pickles
        replies = pool.call(
            {at: ("make", own, pickles and pickles[own.start : own.stop], start) for at, own in new.items()}
        )
        for worker, ((_, count), _) in zip(new, replies, strict=True):
            pool.shares[worker] = new[worker][:count]
        pool.arrange()
        return replies[0][0][0]


def _names_no_code_of_the_users(carried: pickling.Contents) -> bool:
    return not registry.added and set(map(library_of, carried.modules)) <= LIBRARIES | {"cloudpickle"}
