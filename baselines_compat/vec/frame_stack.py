"""The last few observations of each env, side by side."""

from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.stacking import push
from baselines_compat.vec.base import VecEnvWrapper, VecStep, WrongInner


class VecFrameStack(VecEnvWrapper):
    """A vector env that shows the last `n_stack` observations of each env.

    Stacks along the last axis, oldest first. An episode starts with zeros before its first frame.
    """

    def __init__(self, venv: Any, n_stack: int) -> None:
        inner = venv.observation_space
        if not getattr(inner, "shape", None) or spaces.kind_of(inner) != "Box" or n_stack < 1:
            advice = " Wrap each env in FlattenObservation." * (n_stack >= 1)
            raise WrongInner(
                f"VecFrameStack stacks 1 or more observations from a Box, not {n_stack} from {inner}.{advice}"
            )
        low, high = (np.repeat(bound, n_stack, axis=-1) for bound in (inner.low, inner.high))
        super().__init__(venv, spaces.Box(low, high, dtype=inner.dtype))
        self.n_stack = n_stack
        self.stackedobs = np.zeros((self.num_envs, *low.shape), inner.dtype)

    def reset(self) -> np.ndarray:
        self.stackedobs = push(np.zeros_like(self.stackedobs), self.venv.reset())
        return self.stackedobs.copy()

    def step_wait(self) -> VecStep:
        observations, rewards, dones, infos = self.venv.step_wait()
        for index in np.flatnonzero(dones).tolist():
            if (last := infos[index].get("terminal_observation")) is not None:
                older = self.stackedobs[index, ..., observations.shape[-1] :]
                infos[index]["terminal_observation"] = np.concatenate([older, last], axis=-1)
            self.stackedobs[index] = 0
        self.stackedobs = push(self.stackedobs, observations)
        return self.stackedobs.copy(), rewards, dones, infos
