"""Envs stepped in worker processes."""

import functools
import operator
import os
import pickle
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.support.attributes import Computed, Gone
from baselines_compat.vec import batch, pickling
from baselines_compat.vec.base import AlreadySteppingError, Indices, NotSteppingError, VecEnv, VecStep
from baselines_compat.vec.pool import Pool
from baselines_compat.vec.process import Process
from baselines_compat.vec.proxy import EnvProxy
from baselines_compat.vec.remotes import Remote
from baselines_compat.vec.starting import Starter

START_METHODS = (None, "spawn", "forkserver", "fork")


def check_start_method(start_method: str | None) -> None:
    if start_method not in START_METHODS:
        raise ValueError(f"start_method is one of {START_METHODS}, not {start_method!r}.")


class SubprocVecEnv(VecEnv):
    """A vector env whose envs step side by side in worker processes. Each of `env_fns` makes one.

    Observations keep the type that the envs give them, and rewards are float64.

    `workers` defaults to `$BASELINES_COMPAT_WORKERS`. Without either, built-in envs share a worker for each core,
    and any other env has a worker to itself. `timeout` is the seconds that an env may take to answer.

    A subclass of a built-in env, or one under your own wrapper, is not built in. A worker takes 30 MB or more, dies
    with its parent, and ignores INT, TERM and USR1. Later steps do not overwrite the arrays that you get. An env's
    exception is raised again here, and a dead or late worker gives a `WorkerError`. `envs[i]` is a proxy for env i,
    whose values come back as copies. `remotes[i]` takes stable-baselines' commands and gives its replies, and
    `processes` has an item for each worker. A reward with several components gives a row for each env.

    `spawn` and `forkserver` fork, with a notice, for a script that may change another module and has no `__main__`
    guard. A fork has a copy of each module's connections and generators, and cannot use CUDA once the script has.
    Unless you asked for `fork`, it reseeds a module's global such as `rng = RandomState()` that no line seeds. With
    `fork`, `np.random` starts as a copy of the script's.
    """

    _STATE_KEYS = "metadata _finished_step"
    _arrived: VecStep | None = None  # A step that a checkpoint has waited for, ahead of `step_wait`.
    _FORKED_BY_DEFAULT = False  # Whether the old class forked by default, and so passed on all that a script had done.

    work_remotes = Gone("Those ends of the pipes belong to the workers. Use env_method(), or remotes.")

    def __init__(
        self,
        env_fns: Sequence[Callable[[], Any]],
        start_method: str | None = None,
        *,
        workers: int | None = None,
        timeout: float | None = None,
    ) -> None:
        check_start_method(start_method)
        env_fns = list(env_fns)
        if workers is None and (variable := os.environ.get("BASELINES_COMPAT_WORKERS")):
            workers = int(variable)
        if not env_fns or (workers is not None and workers < 1):
            raise ValueError("SubprocVecEnv needs at least one env and one worker.")
        self._pool = Pool(timeout)
        try:
            starter = Starter(self._pool, env_fns, start_method, self._FORKED_BY_DEFAULT)
            self._space, action_space, metadata = starter.start(workers)
        except BaseException:
            self.close()
            raise
        super().__init__(len(env_fns), self._space, action_space)
        self.metadata = metadata or self.metadata

    @property
    def envs(self) -> list[EnvProxy]:
        """Stand-ins whose attributes and methods are those of the envs in the workers."""
        return [EnvProxy(functools.partial(self._apply_to, index)) for index in range(self.num_envs)]

    @Computed
    def remotes(self) -> tuple[Remote, ...]:
        replies = vars(self).setdefault("_unread_replies", [[] for _ in range(self.num_envs)])
        return tuple(Remote(functools.partial(self._apply_to, index), own) for index, own in enumerate(replies))

    def _get_target_remotes(self, indices: Indices) -> list[Remote]:
        return [self.remotes[index] for index in self._get_indices(indices)]

    @property
    def processes(self) -> list[Process]:
        return self._pool.processes

    @property
    def waiting(self) -> bool:
        return self._pool.busy or self._arrived is not None

    @property
    def _finished_step(self) -> VecStep | None:
        """The result of a step that is under way. The workers must be idle before they can be asked for their state."""
        if self._pool.busy and not self.closed:
            self._arrived = self._await_step()
        return self._arrived

    @_finished_step.setter
    def _finished_step(self, step: VecStep | None) -> None:
        self._arrived = step

    @property
    def closed(self) -> bool:  # type: ignore[override]
        return not self._pool.close.alive

    def reset(self) -> Any:
        if self._pool.busy:
            self._pool.wait()
        self._arrived = None
        replies = self._pool.call(dict.fromkeys(range(len(self.processes)), ("reset",)))
        return batch.nest(self._space, iter(self._join(replies)))

    def step_async(self, actions: Any) -> None:
        self._pool.check_idle()
        if self._arrived is not None:
            raise AlreadySteppingError
        actions = batch.per_env(self.action_space, actions, self.num_envs)
        for worker, share in enumerate(self._pool.shares):
            own = actions[share.start : share.stop]
            if isinstance(own, np.ndarray):
                self._pool.ask(worker, ("step",), [own], plain=True)
            else:
                self._pool.ask(worker, ("step", own))

    def step_wait(self) -> VecStep:
        if not self.waiting:
            raise NotSteppingError
        arrived, self._arrived = self._arrived, None
        return self._await_step() if arrived is None else arrived

    def _await_step(self) -> VecStep:
        replies = self._pool.wait()
        rewards, dones, *leaves = self._join(replies)
        return batch.nest(self._space, iter(leaves)), rewards, dones, [info for infos, _ in replies for info in infos]

    @staticmethod
    def _join(replies: list) -> list[np.ndarray]:
        """The workers' arrays end to end, copied out of shared memory so that the caller may keep them."""
        joined = []
        for parts in zip(*(arrays for _, arrays in replies), strict=True):
            try:
                joined.append(np.concatenate(parts))
            except ValueError:  # The workers' rows differ in shape.
                joined += batch.stack(None, [np.copy(row) for part in parts for row in part])
        return joined

    def close(self) -> None:
        self._pool.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return self._apply(operator.attrgetter(attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        pickled = pickling.dumps(value)  # Envs that share a worker must not share the value.
        self._apply(lambda env: setattr(env, attr_name, pickle.loads(pickled)), indices)

    def env_method(
        self, method_name: str, *method_args: object, indices: Indices = None, **method_kwargs: object
    ) -> list:
        pickled = pickling.dumps(operator.methodcaller(method_name, *method_args, **method_kwargs))
        return self._apply(lambda env: pickle.loads(pickled)(env), indices)

    def _apply_to(self, index: int, function: Callable[[Any], Any]) -> Any:
        return self._apply(function, index)[0]

    def _apply(self, function: Callable[[Any], Any], indices: Indices) -> list[Any]:
        """`function(env)` for the chosen envs, run in their workers."""
        wanted = self._get_indices(indices)
        groups = {worker: [i for i in wanted if i in share] for worker, share in enumerate(self._pool.shares)}
        replies = self._pool.call({worker: ("apply", group, function) for worker, group in groups.items() if group})
        results = {index: value for by_index, _ in replies for index, value in by_index.items()}
        return [results[index] for index in wanted]
