"""Many envs stepped as one batch, in this process or in workers."""

from baselines_compat.support.errors import WorkerError
from baselines_compat.vec.base import AlreadySteppingError, NotSteppingError, VecEnv, VecEnvWrapper
from baselines_compat.vec.frame_stack import VecFrameStack
from baselines_compat.vec.in_process import DummyVecEnv
from baselines_compat.vec.subproc import SubprocVecEnv

__all__ = [
    "AlreadySteppingError",
    "DummyVecEnv",
    "NotSteppingError",
    "SubprocVecEnv",
    "VecEnv",
    "VecEnvWrapper",
    "VecFrameStack",
    "WorkerError",
]
