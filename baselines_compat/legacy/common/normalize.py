"""Observations and rewards normalised by statistics that move at every step."""

import contextlib
import copy
import os
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.support import old_pickles
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.files import output
from baselines_compat.support.running_stats import RunningMeanStd
from baselines_compat.support.safe_pickle import name_of
from baselines_compat.support.unused_overrides import refuse_uncalled
from baselines_compat.vec import VecEnvWrapper
from baselines_compat.vec.base import VecEnv, VecStep

_SETTINGS = ("training", "norm_obs", "norm_reward", "clip_obs", "clip_reward", "gamma", "epsilon")
_STATISTICS = ("obs_rms", "ret_rms")


def read_saved(path: str | os.PathLike) -> dict[str, Any]:
    """The attributes of a saved `VecNormalize`."""
    saved = old_pickles.read_object(path, "VecNormalize", (*_SETTINGS, *_STATISTICS))
    return saved | {name: old_pickles.statistics(saved[name], path) for name in _STATISTICS}


class VecNormalize(VecEnvWrapper):
    """Normalises a vector env's observations and rewards by running statistics.

    Rewards are divided by the deviation of the discounted return. Statistics move only while `training`.
    """

    _UNCALLED = "_obfilt _normalize_observation"

    def __init__(
        self,
        venv: VecEnv,
        training: bool = True,
        norm_obs: bool = True,
        norm_reward: bool = True,
        clip_obs: float = 10.0,
        clip_reward: float = 10.0,
        gamma: float = 0.99,
        epsilon: float = 1e-8,
    ) -> None:
        refuse_uncalled(self, self._UNCALLED, "Replace normalize_obs().")
        super().__init__(venv)
        self.training, self.norm_obs, self.norm_reward = training, norm_obs, norm_reward
        self.clip_obs, self.clip_reward, self.gamma, self.epsilon = clip_obs, clip_reward, gamma, epsilon
        self.obs_rms, self.ret_rms = RunningMeanStd(shape=self.observation_space.shape or ()), RunningMeanStd()
        self.ret = np.zeros(self.num_envs)
        self.old_obs: Any = None
        self.old_rews: Any = None

    def reset(self) -> Any:
        self.old_obs, self.ret = self.venv.reset(), np.zeros(self.num_envs)
        return self._first_observation()

    def _first_observation(self) -> Any:
        if self.training:
            self.ret_rms.update(self.ret)
        return self.normalize_obs(self.old_obs)

    def step_wait(self) -> VecStep:
        self.old_obs, self.old_rews, dones, infos = self.venv.step_wait()
        observations = self._observe(self.old_obs)
        if self.training:
            self._update_reward(self.old_rews)
        self.ret[dones] = 0
        return observations, self.normalize_reward(self.old_rews), dones, infos

    def _observe(self, obs: Any) -> Any:
        if self.training and not isinstance(obs, dict | tuple):
            self.obs_rms.update(obs)
        return self.normalize_obs(obs)

    def _update_reward(self, reward: np.ndarray) -> None:
        self.ret = self.ret * self.gamma + reward
        self.ret_rms.update(self.ret)

    def normalize_obs(self, obs: Any) -> Any:
        """Observations as the agent would see them. The statistics do not move."""
        if self.norm_obs and self.observation_space.shape is None:
            raise UserError("VecNormalize cannot normalise dicts or tuples. Flatten them, or pass norm_obs=False.")
        return self.obs_rms.normalize(obs, self.clip_obs, self.epsilon) if self.norm_obs else obs

    def normalize_reward(self, reward: Any) -> Any:
        """Rewards as the agent would get them. The statistics do not move."""
        return self.ret_rms.scale(reward, self.clip_reward, self.epsilon) if self.norm_reward else reward

    def get_original_obs(self) -> Any:
        """The latest observations, as the inner env gave them."""
        return copy.deepcopy(self.old_obs)

    def get_original_reward(self) -> Any:
        """The latest rewards, as the inner env gave them."""
        return copy.deepcopy(self.old_rews)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("venv", "ret", "metadata")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, venv=None)

    def set_venv(self, venv: VecEnv) -> None:
        """Give an unpickled `VecNormalize` the env to wrap."""
        if self.venv is not None:
            raise ValueError("This VecNormalize already has its env.")
        self._check_fits(self.obs_rms, venv)
        VecEnvWrapper.__init__(self, venv)
        self.ret = np.zeros(self.num_envs)

    @staticmethod
    def _check_fits(statistics: RunningMeanStd, venv: VecEnv) -> None:
        saved, shape = np.shape(statistics.mean), venv.observation_space.shape or ()
        if saved != shape:
            raise UserError(f"The statistics are for observations of shape {saved}, but the env's are {shape}.")

    def save(self, save_path: str | os.PathLike) -> None:
        """Write the statistics and the settings, without the env."""
        with output(save_path) as file:
            pickle.dump(self, file)

    @classmethod
    def load(cls, load_path: str | os.PathLike, venv: VecEnv) -> "VecNormalize":
        """What `save` wrote, here or on the old stack. No code from the file is run."""
        saved = read_saved(load_path)
        env = cls(venv)
        added = [name for name in saved if isinstance(name, str) and name not in vars(env) and not hasattr(cls, name)]
        plain = [name for name in added if not any(map(name_of, old_pickles.parts_of(saved[name])))]
        vars(env).update({name: saved[name] for name in (*_SETTINGS, *plain)})
        env._take([saved[name] for name in _STATISTICS])
        return env

    def save_running_average(self, path: str | os.PathLike) -> None:
        """Write `obs_rms.pkl` and `ret_rms.pkl` into a folder."""
        for name in _STATISTICS:
            with output(os.path.join(path, f"{name}.pkl")) as file:
                pickle.dump(vars(self)[name], file)

    def load_running_average(self, path: str | os.PathLike) -> None:
        """Read the statistics from a folder that `save_running_average` wrote."""
        files = [os.path.join(path, f"{name}.pkl") for name in _STATISTICS]
        self._take([old_pickles.statistics(old_pickles.read(file), file) for file in files])

    def _take(self, statistics: list[RunningMeanStd]) -> None:
        self._check_fits(statistics[0], self.venv)
        vars(self).update(zip(_STATISTICS, statistics, strict=True))


def unwrap_vec_normalize(env: object) -> VecNormalize | None:
    """The outermost `VecNormalize` among an env's wrappers, or None."""
    while isinstance(env, VecEnvWrapper) and not isinstance(env, VecNormalize):
        env = env.venv
    return env if isinstance(env, VecNormalize) else None


@contextlib.contextmanager
def raw_rewards(env: VecEnv) -> Iterator[None]:
    """Scaled returns cannot be compared over a run, since the scale moves."""
    normalizer = unwrap_vec_normalize(env)
    if normalizer is None or not normalizer.norm_reward:
        yield
        return
    normalizer.norm_reward = False
    try:
        yield
    finally:
        normalizer.norm_reward = True


def sync_envs_normalization(env: VecEnv, eval_env: VecEnv) -> None:
    """Give `eval_env` a copy of `env`'s statistics."""
    source, target = unwrap_vec_normalize(env), unwrap_vec_normalize(eval_env)
    if source is not None and target is not None:
        # In baselines' class, an assignment would also turn normalisation on or off.
        vars(target).update({name: copy.deepcopy(vars(source)[name]) for name in _STATISTICS})
    elif source is not None and source.norm_obs:
        raise FailedCheck("The training env normalises observations, so wrap the evaluation env in VecNormalize too.")
