"""The state of an env and all its wrappers, for checkpoints."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.envs.independence import is_independent
from baselines_compat.envs.wrapper import Wrapper


class CannotRestore(Exception):
    """The env did not come back to the state that was saved."""


def stream_state(stream: np.random.RandomState | np.random.Generator) -> Any:
    return stream.bit_generator.state if isinstance(stream, np.random.Generator) else list(stream.get_state())


def restore_stream(stream: np.random.RandomState | np.random.Generator, state: Any) -> None:
    if isinstance(stream, np.random.Generator):
        stream.bit_generator.state = state
    else:
        stream.set_state(tuple(state))


def give_up_game(env: Any) -> None:
    """Make the next reset a real one, where `EpisodicLifeEnv`, or a script's copy of it, would play on."""
    while isinstance(env, Wrapper):
        if "was_real_done" in vars(env):
            env.was_real_done = True  # type: ignore[attr-defined]
        env = env.env


class Resumable(Wrapper):
    """The outermost wrapper. It gathers the state of each layer that defines `state_dict`, under its class name.

    A layer with `SAVES_ALL_AS` has that name, and answers for all inside it. Its `losses` are what it cannot restore.
    """

    def _layers(self) -> Iterator[tuple[str, Any]]:
        layer = self.env
        while isinstance(layer, Wrapper):
            if name := getattr(type(layer), "SAVES_ALL_AS", None):
                yield name, layer
                return
            if hasattr(type(layer), "state_dict"):
                yield type(layer).__name__, layer
            layer = layer.env

    def is_independent(self) -> bool:
        return is_independent(self.env)

    def losses(self) -> list[Any]:
        """Those of the state that was last given or loaded."""
        return [loss for _, layer in self._layers() for loss in vars(layer).get("losses", ())]

    def state_dict(self) -> dict[str, Any]:
        return {name: layer.state_dict() for name, layer in self._layers()} | {"losses": self.losses()}

    def load_state_dict(self, state: dict[str, Any]) -> bool:
        """Returns whether the episode can go on. If not, the env needs a reset."""
        try:
            for name, layer in self._layers():
                layer.load_state_dict(state[name])
        except CannotRestore:
            give_up_game(self)
            return False
        return True
