"""Env wrappers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.atari import wrappers
from baselines_compat.envs import RewardWrapper
from baselines_compat.envs.core import Env
from baselines_compat.legacy.gym.wrappers import ClipAction
from baselines_compat.logs import monitor
from baselines_compat.support.attributes import Computed, Gone, from_inner
from baselines_compat.support.unused_overrides import refuse_uncalled


class Monitor(monitor.Monitor):
    tstart = Computed(lambda self: self.t_start)
    f = None  # The file is `results_writer.f`.
    update = Gone("step() counts the reward, and writes the episode's row.")
    reset_state = Gone("reset() starts the episode's count.")

    def __init__(
        self,
        env: Env,
        filename: str | None,
        allow_early_resets: bool = False,
        reset_keywords: Sequence[str] = (),
        info_keywords: Sequence[str] = (),
    ) -> None:
        refuse_uncalled(self, "update reset_state", "Replace step() and reset().")
        super().__init__(env, filename or None, allow_early_resets, reset_keywords, info_keywords)

    def __getattr__(self, name: str) -> Any:
        return from_inner(self, None, name) if name in ("update", "reset_state") else super().__getattr__(name)

    def close(self) -> None:
        """The file stays open, since scripts close an env to be rid of its window, and then play on."""
        self.env.close()


class FrameStack(wrappers.FrameStack):
    def __init__(self, env: Env, k: int) -> None:
        super().__init__(env, k)
        self.k = k


class ClipActionsWrapper(ClipAction):
    def action(self, action: Any) -> np.ndarray:
        return super().action(np.nan_to_num(action))


class RewardScaler(RewardWrapper):
    def __init__(self, env: Env, scale: float = 0.01) -> None:
        super().__init__(env)
        self.scale = scale

    def reward(self, reward: float) -> float:
        return reward * self.scale


def wrap_atari_dqn(env: Env) -> Any:
    return wrappers.wrap_deepmind(env, frame_stack=True)
