"""Whatever a script passes as an env, in the form that an algorithm needs."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from baselines_compat import envs
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.goals import HERGoalEnvWrapper
from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.notices import say_once
from baselines_compat.support.user_code import is_ours
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnv, VecEnvWrapper
from baselines_compat.vec.base import VecStep
from baselines_compat.vec.batch import stack

AnyEnv = envs.Env | VecEnv | str


class Unvec(VecEnvWrapper):
    """A vector env of one, with a single env's `reset` and `step`. It still resets itself."""

    def reset(self) -> Any:
        return _first(self.venv.reset())

    def step(self, action: Any) -> Any:
        observations, rewards, dones, infos = self.venv.step(np.asarray(action)[None])
        return _first(observations), float(rewards[0]), bool(dones[0]), infos[0]

    def compute_reward(self, achieved_goal: Any, desired_goal: Any, info: Any) -> Any:
        return self.venv.env_method("compute_reward", achieved_goal, desired_goal, info)[0]


class BatchOfOne(VecEnv):
    """A single env as a batch. It waits for `start_episode`, so that callbacks see an episode's end."""

    _STATE_KEYS = "_current _observation last_step"

    def __init__(self, current: Callable[[], envs.Env]) -> None:
        """`current` gives the env, which a callback may replace."""
        super().__init__(1, current().observation_space, current().action_space)
        self._current = current

    def reset(self) -> np.ndarray:
        self._observation = self._current().reset()
        return _as_batch_of_one(self._observation)

    def render(self, mode: str = "human") -> object:
        return self._current().render()

    def start_episode(self) -> np.ndarray:
        env = self._current()
        resets_itself = is_vector(env.env if isinstance(env, HERGoalEnvWrapper) else env)
        return np.asarray(self._observation)[None] if resets_itself else self.reset()

    def step(self, actions: np.ndarray) -> VecStep:
        observation, reward, done, info = self._current().step(actions[0])
        # The observation before the step, and then the env's own answer.
        self.last_step = (self._observation, observation, reward, done, info)
        self._observation = observation
        return _as_batch_of_one(observation), np.asarray(reward).reshape(1), np.array([bool(done)]), [info]


def _as_batch_of_one(observation: Any) -> np.ndarray:
    """An array is not copied, since a callback may change it in place."""
    return observation[None] if isinstance(observation, np.ndarray) else stack(None, [observation])[0]


def _first(batch: Any) -> Any:
    return {key: part[0] for key, part in batch.items()} if isinstance(batch, dict) else batch[0]


def is_vector(env: object) -> bool:
    return hasattr(type(env), "step_wait")


def has_monitor(env: Any) -> bool:
    """Whether a single env's wrappers include one that reports whole episodes."""
    if isinstance(env, Unvec) and isinstance(env.unwrapped, DummyVecEnv | SubprocVecEnv):
        env = env.unwrapped.envs[0]
    return hasattr(env, "get_episode_times")


def require_one(env: Any, user: str) -> Any:
    if is_vector(env) and env.num_envs != 1:
        raise FailedCheck(f"{user} takes one env, not {env.num_envs}.")
    return env


def as_vector(env: Any) -> VecEnv:
    if isinstance(env, Unvec):
        return env.venv
    if not is_vector(env):
        return DummyVecEnv([lambda: _single(env)])
    _check_is_env(env)
    _check_members(env)
    return env


def is_vector_of(vector: VecEnv, env: Any) -> bool:
    """Whether `vector` is what `as_vector` has made of `env`."""
    if is_vector(env):
        return (env.venv if isinstance(env, Unvec) else env) is vector
    return isinstance(vector, DummyVecEnv) and vector.envs[0] is env


def as_single(env: Any, user: str) -> Any:
    if is_vector(env):
        return Unvec(require_one(as_vector(env), user))
    return _single(env)


def _single(env: Any) -> Any:
    if isinstance(env, str):
        return envs.make(env)
    _check_is_env(env)
    # A script's own wrapper may know what to do with a batch, and ours do not.
    layer = env
    while isinstance(layer, envs.Wrapper) and is_ours(type(layer).__module__):
        if is_vector(layer.env) and not isinstance(layer.env, Unvec):
            raise UserError(
                f"{type(layer).__name__} wraps a single env, not a {type(layer.env).__name__}. "
                "Wrap each env in it, inside the vector env."
            )
        layer = layer.env
    return as_old(env)


def _check_is_env(env: Any) -> None:
    if isinstance(env, type) or not hasattr(env, "step"):
        raise UserError(f"An env, a VecEnv or an env's id is needed, not {env!r}.")
    # The vector envs of gym and gymnasium have the spaces of a whole batch.
    if hasattr(env, "single_action_space") and env.single_action_space != env.action_space:
        raise UserError(f"A model cannot use gym's {type(env).__name__}. Make it a DummyVecEnv or a SubprocVecEnv.")
    for name in ("observation_space", "action_space"):
        if not hasattr(space := getattr(env, name, None), "shape"):
            raise UserError(f"The env's {name} is {space!r}. Set it to a space of gym.spaces.")


def _check_members(env: Any) -> None:
    """A vector env gives its first env's spaces as its own, and does not look at the others."""
    inner = getattr(env, "unwrapped", env)
    if isinstance(inner, DummyVecEnv):
        if any(is_vector(member) and not isinstance(member, Unvec) for member in inner.envs):
            raise UserError("The DummyVecEnv holds an env that is already a VecEnv. Pass that one to the model itself.")
        if len({id(getattr(member, "unwrapped", member)) for member in inner.envs}) < inner.num_envs:
            raise UserError(
                "The DummyVecEnv holds one env several times, which mixes episodes. Let each function make its own."
            )
    if not isinstance(inner, DummyVecEnv | SubprocVecEnv) or inner.num_envs == 1:
        return
    for name in ("observation", "action"):
        if getattr(env, f"{name}_space") is getattr(inner, f"{name}_space"):  # Else a wrapper may make them agree.
            first, *others = inner.get_attr(f"{name}_space")
            for index, space in enumerate(others, 1):
                if not _is_same(first, space):
                    compare_space(name, "env 0", first, f"env {index}", space)
                    break


def _is_same(own: Space, given: Space) -> bool:
    """Some envs have since gained bounds where they had none."""
    if kind_of(own) != kind_of(given) or own.shape != given.shape:
        return False
    if kind_of(own) == "Box":
        bounds = [np.array(attrgetter("low", "high")(space), float) for space in (own, given)]
        return bool((np.isclose(bounds[0], bounds[1]) | np.isinf(bounds).any(axis=0)).all())
    return all(np.array_equal(getattr(own, size, 0), getattr(given, size, 0)) for size in ("n", "nvec"))


def _difference(name: str, owner: str, own: Space, other: str, given: Space) -> str:
    bounds_differ = ", whose bounds differ" * (str(own) == str(given))
    return f"{owner.capitalize()}'s {name} space is {own}, but {other}'s is {given}{bounds_differ}."


def check_space(name: str, own: Space, given: Space) -> None:
    """Refuse an env's space that is not the model's."""
    if not _is_same(own, given):
        difference = _difference(name, "the model", own, "the env", given)
        raise FailedCheck(f"{difference} Give the env the wrappers that the model was made with.")


def compare_space(name: str, owner: str, own: Space, other: str, given: Space) -> None:
    """Refuse a space of another shape. Any other difference may be meant, and gets a notice."""
    if not _is_same(own, given):
        message = f"{_difference(name, owner, own, other, given)} Wrap the env so that they agree."
        if own.shape != given.shape:
            raise UserError(message)
        say_once(message)
