"""Small vector wrappers, and helpers for scripts that write a vector env of their own."""

import os
import pickle
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.logs.video import VideoRecorder
from baselines_compat.support.attributes import Computed, Gone
from baselines_compat.support.unused_overrides import refuse_uncalled
from baselines_compat.vec import VecEnvWrapper, pickling
from baselines_compat.vec.base import VecEnv, VecStep


class CloudpickleWrapper:
    """Carries a closure through `multiprocessing`, as both `x` and `var`."""

    def __init__(self, var: Any) -> None:
        self.x = self.var = var

    def __getstate__(self) -> bytes:
        return pickling.dumps(self.var)

    def __setstate__(self, state: bytes) -> None:
        self.x = self.var = pickle.loads(state)


class VecCheckNan(VecEnvWrapper):
    """Warns, or raises, when an action, observation or reward is NaN or infinite."""

    _STATE_KEYS = "raise_exception warn_once check_inf _warned"

    def __init__(
        self, venv: VecEnv, raise_exception: bool = False, warn_once: bool = True, check_inf: bool = True
    ) -> None:
        refuse_uncalled(self, "_check_val", "Replace step_async() and step_wait().")
        super().__init__(venv)
        self.raise_exception, self.warn_once, self.check_inf = raise_exception, warn_once, check_inf
        self._warned = False

    def reset(self) -> Any:
        observations = self.venv.reset()
        self._check("the env, at a reset", observations=observations)
        return observations

    def step_async(self, actions: Any) -> None:
        self._check("the model", actions=actions)
        self.venv.step_async(actions)

    def step_wait(self) -> VecStep:
        observations, rewards, dones, infos = self.venv.step_wait()
        self._check("the env", observations=observations, rewards=rewards, dones=dones)
        return observations, rewards, dones, infos

    def _check(self, source: str, **values: Any) -> None:
        if self._warned and self.warn_once and not self.raise_exception:
            return
        tests = {"nan": np.isnan} | ({"inf": np.isinf} if self.check_inf else {})
        found = [
            f"{kind} in {name}"
            for name, value in values.items()
            for kind, test in tests.items()
            if any(test(part).any() for part in (value.values() if isinstance(value, dict) else [value]))
        ]
        if found:
            self._warned, message = True, f"Found {' and '.join(found)}, from {source}."
            if self.raise_exception:
                raise ValueError(message)
            warnings.warn(message, UserWarning, stacklevel=3)


class VecVideoRecorder(VecEnvWrapper):
    """Films `video_length` steps from each reset, and from each step that the trigger picks."""

    _STATE_KEYS = "video_folder name_prefix record_video_trigger video_length video_recorder step_id _last_step"
    env = Computed(lambda self: self.venv)
    directory = Computed(lambda self: self.video_folder)
    file_prefix = Gone("The files' names start with name_prefix.")
    file_infix = Gone("The files' names start with name_prefix.")

    def __init__(
        self,
        venv: Any,
        video_folder: str | os.PathLike | None = None,
        record_video_trigger: Callable[[int], bool] | None = None,
        video_length: int = 200,
        name_prefix: str = "rl-video",
        *,
        directory: str | os.PathLike | None = None,
    ) -> None:
        """`directory` is baselines' name for `video_folder`."""
        video_folder = directory if video_folder is None else video_folder
        if video_folder is None or record_video_trigger is None:
            raise TypeError("VecVideoRecorder needs a video_folder and a record_video_trigger.")
        super().__init__(venv)
        self.video_folder, self.name_prefix = os.path.abspath(video_folder), name_prefix
        self.record_video_trigger, self.video_length = record_video_trigger, video_length
        self.video_recorder = VideoRecorder(venv, enabled=False)
        self.step_id = self._last_step = 0

    @property
    def recording(self) -> bool:
        return self.video_recorder.functional

    @Computed
    def recorded_frames(self) -> int:
        return self.step_id - (self._last_step - self.video_length) + 1 if self.recording else 0

    def reset(self) -> Any:
        observations = self.venv.reset()
        self.start_video_recorder()
        return observations

    def start_video_recorder(self) -> None:
        """End any video under way, and begin a new one."""
        self.close_video_recorder()
        self._last_step = self.step_id + self.video_length
        base = os.path.join(self.video_folder, f"{self.name_prefix}-step-{self.step_id}-to-step-{self._last_step}")
        self.video_recorder = VideoRecorder(self.venv, metadata={"step_id": self.step_id}, base_path=base)
        self.video_recorder.capture_frame()

    def step_wait(self) -> VecStep:
        result = self.venv.step_wait()
        self.step_id += 1
        if self.recording:
            self.video_recorder.capture_frame()
            if self.step_id >= self._last_step:
                self.close_video_recorder()
        elif self._video_enabled():
            self.start_video_recorder()
        return result

    def _video_enabled(self) -> bool:
        return self.record_video_trigger(self.step_id)

    def close_video_recorder(self) -> None:
        """End the video under way."""
        self.video_recorder.close()

    def close(self) -> None:
        self.close_video_recorder()
        super().close()
