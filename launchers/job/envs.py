"""A rank's share of the envs."""

import functools
import signal
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.envs.state import Resumable
from baselines_compat.logs.monitor import Monitor
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnv, WorkerError
from baselines_compat.vec.base import VecStep
from launchers.job.folder import RunFolder
from launchers.job.preset import Preset
from launchers.job.settings import Settings


class _TimedVecEnv(DummyVecEnv):
    """In-process envs with the timeout that workers have."""

    def __init__(self, env_fns: Sequence[Callable[[], Any]], timeout: float) -> None:
        self._timeout = timeout
        signal.signal(signal.SIGALRM, self._give_up)
        self._timed(super().__init__, env_fns)

    def _give_up(self, *_: Any) -> None:
        raise WorkerError(f"an env did not answer within {self._timeout:g} s: it hangs.")

    def _timed(self, call: Callable[..., Any], *args: Any) -> Any:
        signal.setitimer(signal.ITIMER_REAL, self._timeout)
        try:
            return call(*args)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def reset(self) -> Any:
        return self._timed(super().reset)

    def step_wait(self) -> VecStep:
        return self._timed(super().step_wait)


def _make_one(preset: Preset, settings: Settings, index: int, file: str) -> Resumable:
    monitor = functools.partial(Monitor, filename=file, info_keywords=list(preset.averaged.values()), append=True)
    return Resumable(preset.make_env(settings.env_id(index), settings.options, settings.env_seed(index), monitor))


def make_envs(
    preset: Preset, settings: Settings, folder: RunFolder, share: range, workers: int, timeout: float
) -> VecEnv:
    makers = [functools.partial(_make_one, preset, settings, index, str(folder.monitor(index))) for index in share]
    if workers == 0:
        return _TimedVecEnv(makers, timeout)
    return SubprocVecEnv(makers, "spawn", workers=workers, timeout=timeout or None)
