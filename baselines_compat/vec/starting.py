"""Starting a vector env's workers: whether they are fresh interpreters or forks, and which envs each holds."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.envs.global_streams import States, numpy_state
from baselines_compat.envs.registration import registry
from baselines_compat.support.notices import say_once
from baselines_compat.support.user_code import package_of
from baselines_compat.vec import inheritance, pickling, spread
from baselines_compat.vec.channel import Channel
from baselines_compat.vec.pool import Pool
from baselines_compat.vec.process import Child, Process
from baselines_compat.vec.script import streams
from baselines_compat.vec.script.changes import find_changes
from baselines_compat.vec.script.source import LIBRARIES, users_source
from baselines_compat.vec.worker import Start, Worker

_ADVICE = 'Make such changes at the top of the script, and put its work under `if __name__ == "__main__":`.'


class Starter:
    """Workers are fresh interpreters, unless the script asks for forks, or only a fork would see what it has done."""

    def __init__(
        self, pool: Pool, env_fns: Sequence[Callable[[], Any]], start_method: str | None, forked_by_default: bool
    ) -> None:
        self._pool, self._env_fns = pool, env_fns
        self._pickles: list[bytes] | None = None
        self._pickled = pickling.Contents()
        self._run_top: Callable[[], None] | None = None
        self._forks = self._prepare(start_method, forked_by_default and start_method is None)
        self._making = inheritance.new_making()
        self._streams = States()
        self._unseeded: list[Any] = []
        if start_method == "fork" or self._pickles is None:
            self._streams = States(numpy_state())
        elif self._forks:  # The script did not ask for forks, so its envs must draw what they would in fresh workers.
            self._streams, self._unseeded = self._seeded_on_import(self._pickles[0]), streams.unseeded_generators()

    def _prepare(self, start_method: str | None, forked_by_default: bool) -> bool:
        """Gathers what fresh workers need. Returns whether they must be forks instead."""
        may_fork = start_method in (None, "fork")
        try:
            # Pickled one by one, so that functions which close over one live env each get their own.
            self._pickles = [pickling.dumps(make, self._pickled) for make in self._env_fns]
        except Exception as error:
            if not may_fork:
                raise
            spread.keep_here(f"It cannot pickle their functions ({error}). Create that object inside the functions.")
            return True
        if start_method == "fork" and not spread.is_on():
            return True
        changes = find_changes(self._pickled, guarded_calls_count=forked_by_default or start_method == "fork")
        if changes.needs_fork and may_fork:
            spread.keep_here(f"{changes.needs_fork}, which only a fork would see. {_ADVICE}")
            return True
        if changes.needs_fork and changes.has_source and not changes.run_top:
            reason = f"{changes.needs_fork}, which start_method={start_method!r} would lose. {_ADVICE}"
            say_once(f"The workers are forks. {reason}")
            spread.keep_here(reason)
            return True
        # A fork of built-in envs has nothing to share by mistake, and starts sooner than the script's top would run.
        is_built_in = not registry.added and set(map(package_of, self._pickled.modules)) <= LIBRARIES | {"cloudpickle"}
        if changes.run_top and may_fork and is_built_in and not spread.is_on():
            return True
        self._run_top = changes.run_top
        return False

    def _seeded_on_import(self, first_pickle: bytes) -> States:
        """The global streams that a fresh worker has once it has imported the envs' modules."""
        entry_points = [spec.entry_point for id, spec in registry.added.items() if id.encode() in first_pickle]
        registered = [getattr(entry, "__module__", str(entry).partition(":")[0]) for entry in entry_points]
        modules = sorted(filter(users_source, {*self._pickled.modules, *registered} - {None}))
        if streams.may_seed_on_import(modules):
            pool = Pool(self._pool.timeout)
            pool.add(Child(), range(1))
            # A module may be one that only this process can import.
            with contextlib.closing(pool), contextlib.suppress(Exception):
                pool.call({0: ("run", inheritance.ParentState().restore)})
                return pool.call({0: ("run", functools.partial(streams.seeded_by_importing, modules))})[0][0]
        return States()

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
        for share in shares:
            pool.add(self._start_process(share), share)
        if not self._forks:
            pool.call(dict.fromkeys(new, ("run", inheritance.ParentState().restore)))
        start, pickles = Start(shares_any, self._streams, self._making, self._run_top), self._pickles
        replies = pool.call(
            {at: ("make", own, pickles and pickles[own.start : own.stop], start) for at, own in new.items()}
        )
        for worker, ((_, count, notes), _) in zip(new, replies, strict=True):
            self._making.take(notes)
            pool.shares[worker] = new[worker][:count]
        pool.arrange()
        return replies[0][0][0]

    def _start_process(self, share: range) -> Process:
        def serve(channel: Channel) -> None:
            streams.reseed(self._unseeded)
            Worker(self._env_fns[share.start :]).serve(channel)

        return Child(serve) if self._forks else spread.start_worker()
