"""A launcher's checkpoint of a user's wrappers, around an env that saves itself. Their objects are walked."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.graph import Graph, LostState
from baselines_compat.checkpoints.objects.roots import global_roots
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.global_streams import GlobalStreams
from baselines_compat.envs.independence import layers
from baselines_compat.envs.state import CannotRestore, Resumable
from baselines_compat.envs.wrapper import Wrapper


class UsersWrappers(Wrapper):
    """`wrap(env)`, with global random streams of its own."""

    SAVES_ALL_AS = "UsersWrappers"

    def __init__(self, env: Env, wrap: Callable[[Env], Env], seed: int) -> None:
        numpy: Any = np.random.MT19937(seed).state | {"has_gauss": 0, "gauss": 0.0}
        self._streams = GlobalStreams(numpy, random.Random(seed).getstate())
        self._streams.use()
        super().__init__(wrap(env))
        self._inner = Resumable(env)
        self._graph = Graph({"wrappers": self.env} | global_roots(), ignored=layers(env), reads_all=True)
        self.losses: list[LostState] = []

    def __getattr__(self, name: str) -> Any:
        """A job calls the monitor's methods, which a gymnasium wrapper would not pass on."""
        return super().__getattr__(name) if name.startswith("_") else getattr(self._inner, name)

    def reset(self) -> Any:
        self._streams.use()
        return self.env.reset()

    def step(self, action: Any) -> Step:
        self._streams.use()
        return self.env.step(action)

    def state_dict(self) -> dict[str, Any]:
        self._streams.use()
        capture = self._graph.capture()
        self.losses = capture.losses
        return {"objects": capture.state, "losses": capture.losses, "inner": self._inner.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._streams.use()
        self.losses = [LostState(*loss) for loss in state["losses"]] + self._graph.restore(state["objects"])
        if not self._inner.load_state_dict(state["inner"]):
            raise CannotRestore
