"""The Box2D envs."""

import copy
import itertools
from typing import Any

import numpy as np

from baselines_compat.envs.core import Step
from baselines_compat.envs.error import ResetNeeded
from baselines_compat.envs.state import CannotRestore, restore_stream, stream_state
from baselines_compat.envs.suites.revived import Revived


def _form(action: Any) -> tuple:
    return (action.dtype, action.shape) if type(action) is np.ndarray or isinstance(action, np.generic) else ()


def _in_runs(actions: list[Any]) -> list[Any]:
    """numpy's values are stacked, as there may be millions. Each keeps its type, and so its rounding."""
    return [np.array(list(run)) if form else tuple(run) for form, run in itertools.groupby(actions, _form)]


class _Box2D(Revived):
    """Box2D cannot save a world, so an episode is restored by playing it again."""

    needs = ("Box2D", "box2d")
    switches = ("continuous", "hardcore")
    _STATE_KEYS = "_needs_reset state_dict()"
    _actions: Any = None
    _observation: Any = None
    _before_reset: Any = None
    _needs_reset = False

    def reset(self, **kwargs: Any) -> Any:
        """An episode's first observation comes from a step, which is the subclass's if that has its own."""
        if type(self).step is _Box2D.step:
            return self._begin(**kwargs)
        self._bare.step = lambda action: [action]  # The successor's reset then returns the action that it would take.
        try:
            action = self._begin(**kwargs)
        finally:
            del self._bare.step
        observation, self._actions = self.step(action)[0], []
        return observation

    def _begin(self, **kwargs: Any) -> Any:
        self._before_reset = stream_state(self._bare.np_random)
        self._actions = []
        self._needs_reset = False
        self._renew_world()
        self._observation = super().reset(**kwargs)
        return self._observation

    def _renew_world(self) -> None:
        """A world orders its contacts by the bodies that it has had, so an episode would depend on those before it."""
        bare = self._bare
        bare._destroy()
        if bare.world.bodyCount == 0:  # Otherwise a script has added bodies of its own.
            bare.world = type(bare.world)(gravity=tuple(bare.world.gravity))

    def step(self, action: Any) -> Step:
        if self._needs_reset:
            raise ResetNeeded(
                "Reset this copy. More than its actions had moved the env, so its episode was not copied."
            )
        self._observation, reward, done, info = super().step(action)
        if self._before_reset is not None:
            self._actions.append(copy.copy(action))
        return self._observation, reward, done, info

    def __setstate__(self, state: dict[str, Any]) -> None:
        """gymnasium's own copy of the env is made anew, and has no episode."""
        vars(self).update(state)
        self._hand_over_overrides()
        self._bare.np_random = vars(self).pop("_stream", self._bare.np_random)
        try:
            _Box2D.load_state_dict(self, _Box2D.state_dict(self))
        except CannotRestore:
            self._needs_reset = True

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_stream": self._bare.np_random}

    def state_dict(self) -> dict[str, Any]:
        if self._before_reset is None:
            return {}
        streams = {"stream": self._before_reset, "stream_now": stream_state(self._bare.np_random)}
        return streams | {"runs": _in_runs(self._actions), "observation": self._observation}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if "world" not in vars(self._bare):
            self._complete()
        if not state:
            return
        restore_stream(self._bare.np_random, state["stream"])
        self._begin()
        # An earlier release's state has neither runs nor the present stream.
        for action in state["actions"] if "actions" in state else itertools.chain(*state["runs"]):
            _Box2D.step(self, action)
        if "stream_now" in state:  # The script may have seeded it, or drawn from it.
            restore_stream(self._bare.np_random, state["stream_now"])
        if not np.array_equal(self._observation, state["observation"]):
            raise CannotRestore


class LunarLander(_Box2D):
    today = "LunarLander-v3"


class LunarLanderContinuous(_Box2D):
    today = "LunarLanderContinuous-v3"


class BipedalWalker(_Box2D):
    today = "BipedalWalker-v3"


class BipedalWalkerHardcore(_Box2D):
    today = "BipedalWalkerHardcore-v3"


class CarRacing(_Box2D):
    today, positional = "CarRacing-v3", ("verbose",)

    def _renew_world(self) -> None:
        bare = self._bare
        if bare.car is not None and not hasattr(bare.car, "hull"):  # A checkpoint has made this car, without its body.
            bare.road, bare.world = None, type(bare.world)(gravity=tuple(bare.world.gravity))
        super()._renew_world()
