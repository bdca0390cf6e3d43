"""What baselines' env helpers did in the time of a learner's early signature, which tells a script's era.

Until October 2017, `wrap_deepmind` itself began games with no-ops and skipped frames. `make_atari` then took that over.
"""

from typing import Any

from baselines_compat.atari.wrappers import FireResetEnv, MaxAndSkipEnv, NoopResetEnv, WarpFrame
from baselines_compat.envs import Wrapper
from baselines_compat.envs.core import Step
from baselines_compat.envs.independence import is_independent
from baselines_compat.legacy.baselines.vec_envs import VecNormalize
from baselines_compat.legacy.common.misc import wrappers_of
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.vec import DummyVecEnv, SubprocVecEnv, VecEnvWrapper
from baselines_compat.vec.base import VecStep


def carry_returns(env: Any) -> None:
    """Until September 2018, the returns by which `VecNormalize` scales rewards ran on from episode to episode."""
    while isinstance(env, VecEnvWrapper):
        if isinstance(env, VecNormalize):
            env.carries_returns = True
        env = env.venv


def with_skip(env: Any, is_of_2017: bool) -> Any:
    """The env, with the skip that its `wrap_deepmind` lacks. If that is in doubt, a step of one frame is refused."""
    if not hasattr(env, "num_envs"):
        return env if _settle(env, is_of_2017) else _MustSkip(env)
    return env if all(_for_each(env, lambda one: _settle(one, is_of_2017))) else _VecMustSkip(env)


def _for_each(venv: Any, function: Any) -> list[Any]:
    inner = venv.unwrapped
    if isinstance(inner, SubprocVecEnv):
        return inner._apply(function, None)
    return list(map(function, inner.envs)) if isinstance(inner, DummyVecEnv) else []


def _settle(env: Any, is_of_2017: bool) -> bool:
    """Adds the skip if it is known to be missing. Returns whether the env is now known to be as the script meant it."""
    layers = list(wrappers_of(env))
    warp = next((layer for layer in layers if isinstance(layer, WarpFrame) and layer.may_be_of_2017), None)
    skips = getattr(env.unwrapped, "frameskip", None) != 1 or any(isinstance(layer, MaxAndSkipEnv) for layer in layers)
    if warp is None or skips:
        return True
    # A wrapper of the script's own may skip.
    if not (is_of_2017 and is_independent(env)):
        return False
    holder = warp.env if isinstance(warp.env, FireResetEnv) else warp
    holder.env = MaxAndSkipEnv(NoopResetEnv(holder.env))
    say_once("The script is of 2017, so wrap_deepmind skips 4 frames and starts with no-ops, as it did then.")
    return True


def _frames(env: Any) -> int:
    return env.unwrapped.ale.getFrameNumber()


def _require_skip(frames: int) -> None:
    if frames == 1:
        raise UserError(
            "This env shows every frame. wrap_deepmind skipped 4 until October 2017, and the script may be older than "
            "that. To skip, make the game with make_atari(id). Otherwise wrap it in MaxAndSkipEnv(env, skip=1)."
        )


class _MustSkip(Wrapper):
    _STATE_KEYS = "_is_checked"
    _is_checked = False

    def step(self, action: Any) -> Step:
        if self._is_checked:
            return self.env.step(action)
        before, result = _frames(self), self.env.step(action)
        _require_skip(_frames(self) - before)
        self._is_checked = True
        return result


class _VecMustSkip(VecEnvWrapper):
    _STATE_KEYS = "_before _is_checked"
    _before = 0
    _is_checked = False

    def step_async(self, actions: Any) -> None:
        if not self._is_checked:
            self._before = _for_each(self, _frames)[0]
        self.venv.step_async(actions)

    def step_wait(self) -> VecStep:
        result = self.venv.step_wait()
        if not self._is_checked:
            _require_skip(_for_each(self, _frames)[0] - self._before)
            self._is_checked = True
        return result
