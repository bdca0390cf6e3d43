"""A rank's share of the envs."""

import faulthandler
import functools
import math
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.envs import Env, Wrapper
from baselines_compat.envs.core import Step
from baselines_compat.envs.state import Resumable
from baselines_compat.experience.terse import Terse
from baselines_compat.logs.monitor import Monitor
from baselines_compat.parallel import failure, launch, timeouts
from baselines_compat.parallel.timeouts import Stopwatch
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnv
from launchers.presets.base import Options, Preset


class _Timed(Wrapper):
    def __init__(self, index: int, make: Callable[[], Env], owner: "_TimedVecEnv") -> None:
        self._index = index
        self._owner = owner
        super().__init__(self._timed(make))

    def _timed(self, call: Callable[..., Any], *args: object) -> Any:
        self._owner.at_work = [self._index]
        try:
            return call(*args)
        finally:
            self._owner.at_work = None

    def reset(self) -> Any:
        return self._timed(self.env.reset)

    def step(self, action: Any) -> Step:
        return self._timed(self.env.step, action)

    def close(self) -> None:
        self._timed(self.env.close)


class _TimedVecEnv(DummyVecEnv):
    """In-process envs with the timeout that workers have. A thread keeps it, since an env may be in compiled code."""

    _REWARD_DTYPE = np.float64  # As from workers, so that their number does not change a run.

    def __init__(self, env_fns: Sequence[Callable[[], Env]], timeout: float) -> None:
        self.at_work: list[int] | None = None  # The env's index, in a new list for each call.
        self._is_closed = threading.Event()
        threading.Thread(target=self._watch, args=[timeout], daemon=True).start()
        super().__init__([functools.partial(_Timed, index, make, self) for index, make in enumerate(env_fns)])

    def _watch(self, timeout: float) -> None:
        call, waited = None, Stopwatch()
        while not self._is_closed.wait(0.5):
            before, call = call, self.at_work
            if call is None or call is not before:
                waited.reset()
            elif waited.read() > timeout:
                env = f"env {call[0]} of rank {launch.rank()}"
                reason = f"{env} did not answer within {timeout:g} s: it hangs in {timeouts.whereabouts()}"
                failure.give_up(reason, timeouts.advice())

    def close(self) -> None:
        super().close()
        self._is_closed.set()


def _make_one(preset: Preset, env_id: str, options: Options, seed: int, file: Path | None) -> Resumable:
    def monitor(env: Env) -> Monitor:
        monitored = Monitor(env, file, info_keywords=list(preset.averaged.values()), append=True)
        if monitored.results_writer is not None:
            monitored.results_writer.file.buffer.keep_for_launcher()
        return monitored

    return Resumable(Terse(preset.make_env(env_id, options, seed, monitor)))


def env_maker(preset: Preset, env_id: str, options: Options, seed: int, file: Path | None) -> Callable[[], Env]:
    """A function that a worker can unpickle without loading torch."""
    return functools.partial(_make_one, preset, env_id, options, seed, file)


def make_envs(makers: Sequence[Callable[[], Env]], workers: int, timeout: float) -> VecEnv:
    timeout = timeout or math.inf
    if workers == 0:
        faulthandler.enable(file=2)  # A crash in an env's compiled code would end the rank without a word.
        return _TimedVecEnv(makers, timeout)
    return SubprocVecEnv(makers, workers=workers, timeout=timeout)
