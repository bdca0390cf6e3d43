"""The old DummyVecEnv's buffers, which scripts read after a step, and which subclasses fill in a step of their own."""

import copy
import functools
import weakref
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs.spaces import Space, parts_of
from baselines_compat.vec import batch


def obs_space_info(obs_space: Space) -> tuple[list[Any], dict[Any, Any], dict[Any, Any]]:
    """The keys of a space's parts, with their shapes and types. A plain space has the one key None."""
    parts = parts_of(obs_space)
    parts = {None: obs_space} if parts is None else parts
    return list(parts), {key: parts[key].shape for key in parts}, {key: parts[key].dtype for key in parts}


def copy_obs_dict(obs: Mapping[Any, Any]) -> OrderedDict:
    return OrderedDict((key, np.copy(part)) for key, part in obs.items())


def dict_to_obs(*space_and_parts: Any) -> Any:
    """The observation for a dict with `obs_space_info`'s keys. stable-baselines passed the space first."""
    *space, parts = space_and_parts
    if space and isinstance(getattr(space[0], "spaces", None), tuple):
        return tuple(parts.values())
    return parts.get(None, parts)


def put(buffers: Mapping[Any, np.ndarray], index: int, observation: Any) -> None:
    for key, buffer in buffers.items():
        buffer[index] = observation if key is None else observation[key]


class Buffers:
    """What the envs gave last. It becomes arrays only when it is read."""

    def __init__(self, space: Space, count: int, rewards: Any = None, dones: Any = None, infos: Any = None) -> None:
        self._space, self._count = space, count
        self._rewards = rewards or [0] * count
        self._dones = dones or [False] * count
        self._infos = infos or [{}] * count
        self._observations: Sequence[Any] = ()

    def observe(self, observations: Sequence[Any]) -> None:
        self._observations = observations
        vars(self).pop("observations", None)

    @functools.cached_property
    def observations(self) -> OrderedDict:
        keys, shapes, dtypes = obs_space_info(self._space)
        buffers = OrderedDict((key, np.zeros((self._count, *shapes[key]), dtypes[key])) for key in keys)
        for index, observation in enumerate(self._observations):
            put(buffers, index, observation)
        return buffers

    @functools.cached_property
    def rewards(self) -> np.ndarray:
        return batch.column(self._rewards, np.float32)

    @functools.cached_property
    def dones(self) -> np.ndarray:
        return batch.column(self._dones, bool)

    @functools.cached_property
    def infos(self) -> list[Any]:
        return [copy.copy(info) for info in self._infos]

    def state_dict(self) -> dict[str, Any]:
        """Copies, with any arrays that a subclass has filled. Of an info, only the numbers and texts are kept."""
        own = vars(self)
        state = {
            "observations": self._observations,
            "rewards": list(own.get("rewards", self._rewards)),
            "dones": list(own.get("dones", self._dones)),
            "infos": list(map(_scalars_of, own.get("infos", self._infos))),
            "filled": own.get("observations"),
        }
        return copy.deepcopy(state) | {"space": self._space, "count": self._count}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._rewards, self._dones, self._infos = state["rewards"], state["dones"], state["infos"]
        self.observe(state["observations"])
        if state["filled"] is not None:
            self.observations = state["filled"]


def _scalars_of(info: Any) -> dict[Any, Any]:
    return {key: value for key, value in info.items() if np.isscalar(value)} if isinstance(info, Mapping) else {}


# Kept outside the vector envs, since an info may hold what neither a pickle nor a checkpoint can.
latest: "weakref.WeakKeyDictionary[Any, Buffers]" = weakref.WeakKeyDictionary()


def of(venv: Any) -> Buffers:
    if venv not in latest:
        latest[venv] = Buffers(venv.observation_space, venv.num_envs)
    return latest[venv]
