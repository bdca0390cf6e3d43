"""Envs stepped one after another in this process."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs import checks
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.spaces import Space
from baselines_compat.parallel import open_files
from baselines_compat.support.attributes import Computed
from baselines_compat.support.unused_overrides import refuse_uncalled
from baselines_compat.vec import batch, buffers
from baselines_compat.vec.base import Indices, NotSteppingError, VecEnv, VecStep


class DummyVecEnv(VecEnv):
    """A vector env whose envs step one after another in this process. Each of `env_fns` makes one.

    Observations get their space's type, if that keeps their values, and rewards are cast to float32.

    The old attributes, such as `buf_obs`, are computed when they are read. A subclass with its own step may fill them
    through `_save_obs` and `_obs_from_buf`.
    """

    _STATE_KEYS = "envs metadata actions _space _leaf_spaces closed _buffers"
    _REWARD_DTYPE: type = np.float32

    spec = Computed(lambda self: self.envs[0].spec)
    keys = Computed(lambda self: buffers.obs_space_info(self.observation_space)[0])
    buf_obs = Computed(lambda self: buffers.of(self).observations)
    buf_rews = Computed(lambda self: buffers.of(self).rewards)
    buf_dones = Computed(lambda self: buffers.of(self).dones)
    buf_infos = Computed(lambda self: buffers.of(self).infos)

    def __init__(self, env_fns: Sequence[Callable[[], Any]]) -> None:
        env_fns = list(env_fns)
        open_files.make_room(batch.FILES_PER_ENV * len(env_fns))
        refuse_uncalled(self, "_save_obs _obs_from_buf _get_target_envs", "Replace reset() and step_wait().")
        if not all(map(callable, env_fns)):
            raise TypeError("DummyVecEnv takes functions that make envs, as in DummyVecEnv([lambda: env]).")
        self.envs = [as_old(make()) for make in env_fns]
        if not self.envs:
            raise ValueError("A vector env needs at least one env.")
        first = self.envs[0]
        super().__init__(len(self.envs), first.observation_space, first.action_space)
        self.metadata = getattr(first, "metadata", self.metadata)
        self.actions: Any = None
        self._space = first.observation_space
        self._leaf_spaces = batch.leaf_spaces(self._space)

    @property
    def _buffers(self) -> dict[str, Any] | None:
        return buffers.latest[self].state_dict() if self in buffers.latest else None

    @_buffers.setter
    def _buffers(self, state: dict[str, Any] | None) -> None:
        if state is not None:
            # An env that a checkpoint makes gets its attributes in any order.
            buffers.latest[self] = buffers.Buffers(state["space"], state["count"])
            buffers.latest[self].load_state_dict(state)

    def reset(self) -> Any:
        observations = [batch.reset(env) for env in self.envs]
        buffers.of(self).observe(observations)
        return self._batch(observations)

    def step_async(self, actions: Any) -> None:
        self.actions = batch.per_env(self.action_space, actions, self.num_envs)

    def step_wait(self) -> VecStep:
        if self.actions is None:
            raise NotSteppingError
        observations, rewards, dones, infos = zip(*map(batch.step_and_reset, self.envs, self.actions), strict=True)
        latest = buffers.latest[self] = buffers.Buffers(self._space, self.num_envs, rewards, dones, infos)
        latest.observe(observations)
        infos_kept = [copy.copy(info) for info in infos]
        reward_column = batch.column(rewards, self._REWARD_DTYPE)
        return self._batch(observations), reward_column, batch.column(dones, bool), infos_kept

    def _batch(self, observations: Sequence[Any]) -> Any:
        return batch.nest(self._space, map(self._cast, batch.stack(self._space, observations), self._leaf_spaces))

    def _cast(self, leaf: np.ndarray, space: Space) -> np.ndarray:
        if getattr(space, "shape", None) is None:
            return leaf
        dtype = np.dtype(space.dtype)
        return checks.fitted(leaf, space.shape, dtype) if dtype.kind in "biuf" else leaf.astype(dtype)

    def close(self) -> None:
        for env in self.envs:
            env.close()
        self.closed = True

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self.envs[index], attr_name) for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        for index in self._get_indices(indices):
            setattr(self.envs[index], attr_name, value)

    def env_method(
        self, method_name: str, *method_args: object, indices: Indices = None, **method_kwargs: object
    ) -> list:
        return [method(*method_args, **method_kwargs) for method in self.get_attr(method_name, indices)]

    def _save_obs(self, env_idx: int, obs: Any) -> None:
        buffers.put(self.buf_obs, env_idx, obs)

    def _obs_from_buf(self) -> Any:
        return buffers.dict_to_obs(self.observation_space, buffers.copy_obs_dict(self.buf_obs))

    def _get_target_envs(self, indices: Indices) -> list[Any]:
        return [self.envs[index] for index in self._get_indices(indices)]

    def render(self, mode: str = "human") -> Any:
        return self.envs[0].render(mode=mode) if self.num_envs == 1 else super().render(mode)
