"""The interface of vector envs and their wrappers."""

import inspect
import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs import display
from baselines_compat.envs.spaces import Space
from baselines_compat.support.attributes import Computed, Gone, from_inner
from baselines_compat.support.errors import UserError

Indices = int | Iterable[int] | None
VecStep = tuple[Any, np.ndarray, np.ndarray, Sequence[dict[str, Any]]]


class AlreadySteppingError(RuntimeError):
    """`step_async` was called while a step was under way."""

    def __init__(self) -> None:
        super().__init__("A step is under way. Call step_wait() first.")


class NotSteppingError(RuntimeError):
    """`step_wait` was called while no step was under way."""

    def __init__(self) -> None:
        super().__init__("No step is under way. Call step_async() first.")


class WrongInner(UserError, AttributeError):
    """A wrapper cannot wrap this. The old ones failed on the first attribute that it lacked."""


def tile_images(img_nhwc: Any) -> np.ndarray:
    """A batch of images as one, in a grid that is as near to square as can be."""
    images = np.asarray(img_nhwc)
    count, height, width, channels = images.shape
    rows = math.ceil(math.sqrt(count))
    columns = math.ceil(count / rows)
    grid = np.zeros((rows * columns, height, width, channels), images.dtype)
    grid[:count] = images
    return grid.reshape(rows, columns, height, width, channels).swapaxes(1, 2).reshape(rows * height, -1, channels)


class VecEnv:
    """`num_envs` envs. One that ends is reset at once, and its last observation is `info["terminal_observation"]`."""

    metadata: dict[str, Any] = {"render.modes": ["human", "rgb_array"]}
    viewer = None
    get_viewer = Gone("Call render(), or show render('rgb_array') in a window of your own.")
    closed = False

    def __init__(self, num_envs: int, observation_space: Space, action_space: Space) -> None:
        self.num_envs, self.observation_space, self.action_space = num_envs, observation_space, action_space

    def reset(self) -> Any:
        """Start an episode in every env, and return the batch of first observations."""
        raise NotImplementedError

    def step_async(self, actions: Any) -> None:
        """Begin a step, with one action for each env."""
        raise NotImplementedError

    def step_wait(self) -> VecStep:
        """Wait for that step, and return what `step` does."""
        raise NotImplementedError

    def step(self, actions: Any) -> VecStep:
        """Step every env. Returns the batches of observations, rewards and dones, and each env's info.

        Of more actions than envs, the first are used. A lone env's action may lack the batch axis.
        """
        self.step_async(actions)
        return self.step_wait()

    def close(self) -> None:
        """Close the envs, and end any workers."""
        if not self.closed:
            self.close_extras()
            self.closed = True

    def close_extras(self) -> None:
        """Another name under which a subclass may free what it holds."""

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """An attribute of each env, or of those at `indices`."""
        raise NotImplementedError

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        """Set an attribute of each env, or of those at `indices`."""
        raise NotImplementedError

    def env_method(
        self, method_name: str, *method_args: object, indices: Indices = None, **method_kwargs: object
    ) -> list:
        """Call a method of each env, or of those at `indices`, and return the results."""
        raise NotImplementedError

    def seed(self, seed: int | None = None) -> list[Any]:
        """Seed env `i` with `seed + i`."""
        return [self.env_method("seed", None if seed is None else seed + i, indices=i)[0] for i in range(self.num_envs)]

    def get_images(self) -> Sequence[np.ndarray]:
        """Each env's picture."""
        return self.env_method("render", mode="rgb_array")

    def render(self, mode: str = "human") -> Any:
        """Show all the envs in one grid, or with `rgb_array` return that picture."""
        if mode == "human":
            return display.show(lambda: tile_images(self.get_images()))
        if mode != "rgb_array":
            raise NotImplementedError(f"Vector envs render as 'human' or 'rgb_array', not as {mode!r}.")
        return tile_images(self.get_images())

    @property
    def unwrapped(self) -> "VecEnv":
        return self

    def getattr_depth_check(self, name: str, already_found: bool) -> str | None:
        """The class of the layer whose attribute `name` is hidden by an outer layer's, if there is one."""
        return _path(self) if already_found and hasattr(self, name) else None

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _get_indices(self, indices: Any) -> list[int]:
        every = range(self.num_envs)
        if indices is None:
            return list(every)
        return [every[index] for index in ([indices] if isinstance(indices, numbers.Integral) else indices)]


def _path(layer: VecEnv) -> str:
    return f"{type(layer).__module__}.{type(layer).__name__}"


class VecEnvWrapper(VecEnv):
    """A vector env that changes another. Attributes that it lacks are read from the inner one."""

    closed: Any = Computed(lambda self: getattr(self.venv, "closed", False))
    class_attributes = Computed(lambda self: dict(inspect.getmembers(type(self))))

    def __init__(self, venv: VecEnv, observation_space: Space | None = None, action_space: Space | None = None) -> None:
        if not hasattr(venv, "num_envs") or (hasattr(venv, "single_action_space") and not hasattr(venv, "step_wait")):
            raise WrongInner(
                f"{type(self).__name__} wraps a VecEnv, not a {type(venv).__name__}. "
                "Put single envs in one, as in DummyVecEnv([lambda: env])."
            )
        self.venv = venv
        self.metadata = getattr(venv, "metadata", self.metadata)
        super().__init__(
            venv.num_envs,
            venv.observation_space if observation_space is None else observation_space,
            venv.action_space if action_space is None else action_space,
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "venv":
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return from_inner(self, self.venv, name)

    def getattr_recursive(self, name: str) -> Any:
        """An attribute of this wrapper, or else of the nearest layer inside that has it."""
        return getattr(self, name)

    def getattr_depth_check(self, name: str, already_found: bool) -> str | None:
        is_own = name in vars(self) or hasattr(type(self), name)
        if is_own and already_found:
            return _path(self)
        return self.venv.getattr_depth_check(name, is_own or already_found)

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: Any) -> None:
        self.venv.step_async(actions)

    def step_wait(self) -> VecStep:
        return self.venv.step_wait()

    def close(self) -> None:
        self.venv.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return self.venv.get_attr(attr_name, indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self.venv.set_attr(attr_name, value, indices)

    def env_method(
        self, method_name: str, *method_args: object, indices: Indices = None, **method_kwargs: object
    ) -> list:
        return self.venv.env_method(method_name, *method_args, indices=indices, **method_kwargs)

    def seed(self, seed: int | None = None) -> list[Any]:
        return self.venv.seed(seed)

    def get_images(self) -> Sequence[np.ndarray]:
        return self.venv.get_images()

    def render(self, mode: str = "human") -> Any:
        return self.venv.render(mode)

    @property
    def unwrapped(self) -> VecEnv:
        return self.venv.unwrapped
