"""The old env API: `reset()` returns an observation, and `step()` four values."""

from baselines_compat.envs.core import ActionWrapper, Env, GoalEnv, ObservationWrapper, RewardWrapper, Wrapper
from baselines_compat.envs.registration import make, register, spec

__all__ = [
    "ActionWrapper",
    "Env",
    "GoalEnv",
    "ObservationWrapper",
    "RewardWrapper",
    "Wrapper",
    "make",
    "register",
    "spec",
]
