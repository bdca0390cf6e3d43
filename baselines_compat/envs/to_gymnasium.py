"""Old-style envs in gymnasium, through shimmy."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from shimmy.openai_gym_compatibility import GymV21CompatibilityV0

from baselines_compat.envs.core import Env
from baselines_compat.envs.spaces import Space, convert


def new_space(space: Space) -> gymnasium.Space:
    converted = space if isinstance(space, gymnasium.Space) else convert(space, spaces, new_space)
    if converted is None:
        raise TypeError(f"gymnasium has no counterpart of the space {space}.")
    return converted


def _conform(space: gymnasium.Space, observation: Any) -> Any:
    """Old envs seldom gave their space's exact type, on which gymnasium insists."""
    if isinstance(space, spaces.Dict):
        return {key: _conform(part, observation[key]) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(map(_conform, space, observation))
    if isinstance(space, spaces.Discrete):
        return int(observation)
    return observation if space.shape is None else np.array(observation, space.dtype)


class ToGymnasium(GymV21CompatibilityV0):
    _STATE_KEYS = "gym_env _mode observation_space action_space metadata render_mode"

    def __init__(self, env: Env, render_mode: str | None = None) -> None:
        # shimmy's own constructor knows only the spaces of whichever package is importable as `gym`.
        self.gym_env, self._mode = env, render_mode
        self.observation_space, self.action_space = new_space(env.observation_space), new_space(env.action_space)
        metadata = getattr(env, "metadata", {})
        self.metadata = {
            "render_modes": list(metadata.get("render.modes", [])),
            "render_fps": metadata.get("video.frames_per_second", 30),
        }
        self.render_mode = render_mode

    def __getattr__(self, name: str) -> Any:
        if name == "gym_env" or name.startswith("_"):
            raise AttributeError(name)
        # Today's libraries expect ale-py's emulator, and not atari-py's.
        return getattr(self.gym_env, "emulator" if name == "ale" and hasattr(self.gym_env, "emulator") else name)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:  # type: ignore[override]
        if seed is not None and hasattr(self.gym_env, "give_up"):  # A seeded reset must not go on with the next life.
            self.gym_env.give_up()
        gymnasium.Env.reset(self, seed=seed)  # shimmy 2.0 leaves this out.
        observation, info = super().reset(seed, options or None)
        return _conform(self.observation_space, observation), info

    def step(self, action: Any) -> Any:
        # shimmy renders at every step in any mode, but only a person's window needs that.
        self.render_mode = self._mode if self._mode == "human" else None
        try:
            observation, *rest = super().step(action)
        finally:
            self.render_mode = self._mode
        return _conform(self.observation_space, observation), *rest


class ForWrappers(ToGymnasium):
    """For a gymnasium wrapper in the middle of old ones. It reads and assigns the real env through `unwrapped`."""

    @property
    def unwrapped(self) -> Any:
        return getattr(self.gym_env, "unwrapped", self.gym_env)
