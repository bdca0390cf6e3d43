"""Vector envs and their wrappers."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat import vec
from baselines_compat.legacy.baselines import env_statistics
from baselines_compat.legacy.common import normalize
from baselines_compat.logs.monitor import ResultsWriter
from baselines_compat.support.attributes import Computed, Gone
from baselines_compat.vec.base import VecEnv, VecStep
from baselines_compat.vec.buffers import obs_space_info


class SubprocVecEnv(vec.SubprocVecEnv):
    ps = Computed(lambda self: self.processes)
    nremotes = Computed(lambda self: self.num_envs)
    in_series = 1  # The envs behind each remote.

    def __init__(
        self, env_fns: Sequence[Callable[[], Any]], spaces: Any = None, context: str | None = None, in_series: int = 1
    ) -> None:
        env_fns = list(env_fns)
        super().__init__(env_fns, context, workers=math.ceil(len(env_fns) / in_series) if in_series > 1 else None)

    @property
    def spec(self) -> Any:
        return self.get_attr("spec", 0)[0]


class ShmemVecEnv(SubprocVecEnv):
    procs = Computed(lambda self: self.processes)
    waiting_step = Computed(lambda self: self.waiting)
    obs_keys = Computed(lambda self: obs_space_info(self.observation_space)[0])
    obs_shapes = Computed(lambda self: obs_space_info(self.observation_space)[1])
    obs_dtypes = Computed(lambda self: obs_space_info(self.observation_space)[2])
    obs_bufs = Gone("Keep the observations that step() and reset() return.")
    parent_pipes = Gone("Use env_method(), or remotes.")

    def __init__(self, env_fns: Sequence[Callable[[], Any]], spaces: Any = None, context: str | None = None) -> None:
        super().__init__(env_fns, None, context)
        if spaces:
            self.observation_space, self.action_space = spaces


class VecFrameStack(vec.VecFrameStack):
    def __init__(self, venv: VecEnv, nstack: int) -> None:
        super().__init__(venv, nstack)
        self.nstack = nstack


class VecNormalize(normalize.VecNormalize):
    """Statistics that are None, or set to None, turn their half off."""

    _UNCALLED = "_normalize_observation"
    carries_returns = False  # Whether the returns run on past an episode's end, as in the early releases.

    def __init__(
        self,
        venv: VecEnv,
        ob: bool = True,
        ret: bool = True,
        clipob: float = 10.0,
        cliprew: float = 10.0,
        gamma: float = 0.99,
        epsilon: float = 1e-8,
        use_tf: bool = False,
    ) -> None:
        super().__init__(venv, True, ob, ret, clipob, cliprew, gamma, epsilon)
        self.norm_reward = ret
        if use_tf:
            env_statistics.declare(self)

    @property
    def ob_rms(self) -> Any:
        return self.obs_rms if self.norm_obs else None

    @ob_rms.setter
    def ob_rms(self, statistics: Any) -> None:
        self.obs_rms, self.norm_obs = statistics or self.obs_rms, statistics is not None

    @property
    def ret_rms(self) -> Any:
        return vars(self)["ret_rms"] if self.norm_reward else None

    @ret_rms.setter
    def ret_rms(self, statistics: Any) -> None:
        if statistics is not None:
            vars(self)["ret_rms"] = statistics
        self.norm_reward = statistics is not None

    clipob = property(lambda self: self.clip_obs, lambda self, value: setattr(self, "clip_obs", value))
    cliprew = property(lambda self: self.clip_reward, lambda self, value: setattr(self, "clip_reward", value))

    def step_wait(self) -> VecStep:
        before, result = self.ret, super().step_wait()
        if self.carries_returns and self.training:
            self.ret = before * self.gamma + self.old_rews
        return result

    def _obfilt(self, obs: Any) -> Any:
        """Counts and normalises observations. Subclasses often replace it, to hold the statistics still."""
        return super()._observe(obs)

    def _observe(self, obs: Any) -> Any:
        return self._obfilt(obs)

    def _first_observation(self) -> Any:
        return self._obfilt(self.old_obs)

    def _update_reward(self, reward: np.ndarray) -> None:
        self.ret = self.ret * self.gamma + reward
        vars(self)["ret_rms"].update(self.ret)


class VecEnvObservationWrapper(vec.VecEnvWrapper):
    def process(self, obs: Any) -> Any:
        raise NotImplementedError

    def reset(self) -> Any:
        return self.process(self.venv.reset())

    def step_wait(self) -> VecStep:
        observations, rewards, dones, infos = self.venv.step_wait()
        return self.process(observations), rewards, dones, infos


class VecExtractDictObs(VecEnvObservationWrapper):
    def __init__(self, venv: Any, key: str) -> None:
        super().__init__(venv, venv.observation_space.spaces[key])
        self.key = key

    def process(self, obs: Any) -> Any:
        return obs[self.key]


class VecMonitor(vec.VecEnvWrapper):
    """One monitor for all the envs. `keep_buf` keeps that many recent returns and lengths."""

    keep_buf = Computed(lambda self: self.epret_buf.maxlen)

    def __init__(
        self, venv: VecEnv, filename: str | None = None, keep_buf: int = 0, info_keywords: Sequence[str] = ()
    ) -> None:
        super().__init__(venv)
        self.tstart, self.epcount, self.info_keywords = time.time(), 0, info_keywords
        self.results_writer = ResultsWriter(filename, {"t_start": self.tstart}, info_keywords) if filename else None
        self.eprets, self.eplens = np.zeros(self.num_envs, np.float32), np.zeros(self.num_envs, np.int32)
        self.epret_buf: deque[float] = deque(maxlen=keep_buf)
        self.eplen_buf: deque[int] = deque(maxlen=keep_buf)

    def reset(self) -> Any:
        self.eprets[:] = self.eplens[:] = 0
        return self.venv.reset()

    def step_wait(self) -> VecStep:
        observations, rewards, dones, infos = self.venv.step_wait()
        self.eprets += rewards
        self.eplens += 1
        infos = list(infos)
        for env in np.flatnonzero(dones):
            row = {"r": self.eprets[env], "l": self.eplens[env], "t": round(time.time() - self.tstart, 6)}
            row |= {key: infos[env][key] for key in self.info_keywords}
            infos[env] = {**infos[env], "episode": row}
            self.epret_buf.append(row["r"])
            self.eplen_buf.append(row["l"])
            self.epcount += 1
            self.eprets[env] = self.eplens[env] = 0
            if self.results_writer is not None:
                self.results_writer.write_row(row)
        return observations, rewards, dones, infos

    def close(self) -> None:
        if self.results_writer is not None:
            self.results_writer.close()
        super().close()
