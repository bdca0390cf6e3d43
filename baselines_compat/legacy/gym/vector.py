"""`gym.vector`: our vector envs, with the spaces of a whole batch.

Observations have the dtype of their space, and rewards are float64. As just after gym 0.21, `info` has
`terminal_observation`, and a `Tuple` of continuous actions has `low` and `high`. `shared_memory`, `copy`, `daemon` and
the arguments of `close` have no effect.
"""

import functools
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from baselines_compat import envs
from baselines_compat.envs import Env, spaces
from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.gym.batches import batch_space, create_empty_array, map_leaves
from baselines_compat.legacy.gym.errors import AlreadyPendingCallError, ClosedEnvironmentError, NoAsyncCallError
from baselines_compat.support.attributes import Gone
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_ours
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnvWrapper
from baselines_compat.vec.base import VecEnv, VecStep


class VectorEnv(Env):
    """A subclass passes one env's spaces, and defines `reset_wait`, `step_async` and `step_wait`."""

    is_vector_env = True
    closed = False
    viewer = None

    def __init__(self, num_envs: int, observation_space: Space, action_space: Space) -> None:
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = observation_space, action_space
        self.observation_space = batch_space(observation_space, num_envs)
        self.action_space = spaces.Tuple([action_space] * num_envs)
        if isinstance(action_space, spaces.Box):
            # Just after 0.21.0, the batch's space became a Box, whose bounds scripts read.
            batched: Any = batch_space(action_space, num_envs)
            vars(self.action_space).update(low=batched.low, high=batched.high)

    def reset_async(self) -> None:
        pass

    def reset_wait(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define reset_wait()")

    def reset(self) -> Any:
        self.reset_async()
        return self.reset_wait()

    def step_async(self, actions: Any) -> None:
        pass

    def step_wait(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define step_wait()")

    def step(self, actions: Any) -> Any:
        self.step_async(actions)
        return self.step_wait()

    def close_extras(self, **kwargs: Any) -> None:
        """Where a subclass frees what it holds."""

    def close(self, **kwargs: Any) -> None:
        if not self.closed:
            self.close_extras(**kwargs)
            self.closed = True

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.num_envs})"


class VectorEnvWrapper(VectorEnv):
    """A vector env that changes another. Public attributes that it lacks are read from the inner one."""

    def __init__(self, env: VectorEnv) -> None:
        self.env = env
        self.observation_space, self.action_space = env.observation_space, env.action_space

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(self.env, name)

    def reset_async(self) -> None:
        self.env.reset_async()

    def reset_wait(self) -> Any:
        return self.env.reset_wait()

    def step_async(self, actions: Any) -> None:
        self.env.step_async(actions)

    def step_wait(self) -> Any:
        return self.env.step_wait()

    def seed(self, seeds: Any = None) -> Any:
        return self.env.seed(seeds)

    def close_extras(self, **kwargs: Any) -> None:
        self.env.close(**kwargs)

    @property
    def unwrapped(self) -> Any:
        return self.env.unwrapped


class _OnVecEnv(VectorEnv, VecEnvWrapper):
    """One of our vector envs does the work, and its methods remain at hand."""

    _STATE_KEYS = "copy observations"
    env_fns: Sequence[Callable[[], Any]] = ()
    render = VecEnvWrapper.render

    def __init__(
        self,
        make: Callable[..., VecEnv],
        env_fns: Sequence[Callable[[], Any]],
        observation_space: Space | None,
        action_space: Space | None,
        copy: bool,
    ) -> None:
        self.env_fns, self.copy = list(env_fns), copy
        VecEnvWrapper.__init__(self, make(self.env_fns), observation_space, action_space)
        VectorEnv.__init__(self, self.num_envs, self.observation_space, self.action_space)
        self.observations = create_empty_array(self.single_observation_space, self.num_envs)

    def seed(self, seeds: Any = None) -> list[Any]:
        if np.ndim(seeds) == 0:
            return self.venv.seed(seeds)
        if len(seeds) != self.num_envs:
            raise UserError(f"{self.num_envs} envs need {self.num_envs} seeds, not {len(seeds)}.")
        return [self.env_method("seed", seed, indices=index)[0] for index, seed in enumerate(seeds)]

    def reset_wait(self) -> Any:
        return self._as_declared(self.venv.reset())

    def step_async(self, actions: Any) -> None:
        self.venv.step_async(actions)

    def step_wait(self) -> VecStep:
        observations, rewards, dones, infos = self.venv.step_wait()
        return self._as_declared(observations), rewards, dones, infos

    def _as_declared(self, observations: Any) -> Any:
        def cast(space: Space, values: np.ndarray) -> np.ndarray:
            fits = getattr(space, "dtype", None) is not None and np.can_cast(values.dtype, space.dtype, "same_kind")
            return values.astype(space.dtype, copy=False) if fits else values

        observations = map_leaves(cast, self.single_observation_space, observations)
        # A subclass may write to its `observations`, which must not change what it has returned.
        self.observations = observations if is_ours(type(self).__module__) else deepcopy(observations)
        return observations

    def close_extras(self, timeout: float | None = None, terminate: bool = False) -> None:  # type: ignore[override]
        self.venv.close()


class _InProcess(DummyVecEnv):
    _REWARD_DTYPE = np.float64


class _InWorkers(SubprocVecEnv):
    _FORKED_BY_DEFAULT = True


class SyncVectorEnv(_OnVecEnv):
    """A subclass's own `step_wait` finds `_actions`, and may fill `observations`, `_rewards` and `_dones`."""

    _STATE_KEYS = "_actions _rewards _dones"
    _actions: Any = None

    def __init__(
        self,
        env_fns: Sequence[Callable[[], Any]],
        observation_space: Space | None = None,
        action_space: Space | None = None,
        copy: bool = True,
    ) -> None:
        super().__init__(_InProcess, env_fns, observation_space, action_space, copy)
        self._rewards, self._dones = np.zeros(self.num_envs), np.zeros(self.num_envs, bool)

    def reset_wait(self) -> Any:
        self._dones[:] = False
        return super().reset_wait()

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecStep:
        if self._actions is not None:
            super().step_async(self._actions)
        result = super().step_wait()
        self._rewards[:], self._dones[:] = result[1:3]
        return result


class AsyncVectorEnv(_OnVecEnv):
    _STATE_KEYS = "_pending shared_memory"
    parent_pipes = Gone("Reach the envs with env_method(), get_attr() and set_attr().")
    _pending: str | None = None  # The call that has been started, and not waited for.

    def __init__(
        self,
        env_fns: Sequence[Callable[[], Any]],
        observation_space: Space | None = None,
        action_space: Space | None = None,
        shared_memory: bool = True,
        copy: bool = True,
        context: str | None = None,
        daemon: bool = True,
        worker: Callable[..., None] | None = None,
    ) -> None:
        if worker is not None:
            raise UserError("AsyncVectorEnv cannot run another `worker`. Put what it does in a wrapper of each env.")
        super().__init__(lambda fns: _InWorkers(fns, context), env_fns, observation_space, action_space, copy)
        self.shared_memory = shared_memory

    def reset_async(self) -> None:
        self._check_idle()
        self._pending = "reset"

    def reset_wait(self, timeout: float | None = None) -> Any:
        self._finish("reset", timeout)
        return super().reset_wait()

    def step_async(self, actions: Any) -> None:
        self._check_idle()
        super().step_async(actions)
        self._pending = "step"

    def step_wait(self, timeout: float | None = None) -> VecStep:
        self._finish("step", timeout)
        return super().step_wait()

    def _check_idle(self) -> None:
        if self.closed:
            raise ClosedEnvironmentError("This AsyncVectorEnv has been closed.")
        if self._pending:
            raise AlreadyPendingCallError(f"A {self._pending} is under way. Call {self._pending}_wait() first.")

    def _finish(self, call: str, timeout: float | None) -> None:
        if timeout is not None:
            raise UserError(f"{call}_wait() cannot take a `timeout`. SubprocVecEnv(timeout=...) has one for all calls.")
        if self._pending != call:
            raise NoAsyncCallError(f"No {call} is under way. Call {call}_async() first.")
        self._pending = None


def make(id: str, num_envs: int = 1, asynchronous: bool = True, wrappers: Any = None, **kwargs: object) -> VectorEnv:
    layers = [wrappers] if callable(wrappers) else wrappers or []

    def make_one() -> Any:
        return functools.reduce(lambda env, wrap: wrap(env), layers, envs.make(id, **kwargs))

    return (AsyncVectorEnv if asynchronous else SyncVectorEnv)([make_one] * num_envs)
