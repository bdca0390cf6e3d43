"""The envs and the settings that the commands of both libraries shared."""

import os
from argparse import Namespace
from typing import Any

from baselines_compat import cmd_util, envs
from baselines_compat.atari import make_pipeline
from baselines_compat.atari.protocol import deepmind_with
from baselines_compat.legacy.baselines import logger
from baselines_compat.legacy.baselines.wrappers import RewardScaler
from baselines_compat.legacy.common.normalize import VecNormalize
from baselines_compat.logs.monitor import Monitor
from baselines_compat.parallel import launch
from baselines_compat.support import seeds
from baselines_compat.vec import DummyVecEnv, VecEnv, VecFrameStack

Settings = dict[str, Any]

PPO1_ATARI: Settings = {
    "timesteps_per_actorbatch": 256, "clip_param": 0.2, "entcoeff": 0.01, "optim_epochs": 4, "optim_stepsize": 1e-3,
    "optim_batchsize": 64, "gamma": 0.99, "lam": 0.95, "schedule": "linear",
}  # fmt: skip
PPO1_MUJOCO = PPO1_ATARI | {"timesteps_per_actorbatch": 2048, "entcoeff": 0.0, "optim_epochs": 10}
PPO1_MUJOCO |= {"optim_stepsize": 3e-4}
PPO1_ROBOTICS = PPO1_MUJOCO | {"optim_epochs": 5, "optim_batchsize": 256}
PPO2_ATARI: Settings = {"nminibatches": 4, "lam": 0.95, "gamma": 0.99, "noptepochs": 4, "ent_coef": 0.01}
PPO2_MUJOCO = PPO2_ATARI | {"nminibatches": 32, "noptepochs": 10, "ent_coef": 0.0, "cliprange": 0.2}
TRPO_ATARI: Settings = {
    "timesteps_per_batch": 512, "max_kl": 0.001, "cg_iters": 10, "cg_damping": 1e-3, "gamma": 0.98, "lam": 1.0,
    "vf_iters": 3, "vf_stepsize": 1e-4,
}  # fmt: skip
TRPO_MUJOCO: Settings = {
    "timesteps_per_batch": 1024, "max_kl": 0.01, "cg_iters": 10, "cg_damping": 0.1, "gamma": 0.99, "lam": 0.98,
    "vf_iters": 5, "vf_stepsize": 1e-3,
}  # fmt: skip
DQN_ATARI: Settings = {
    "buffer_size": 10_000, "exploration_fraction": 0.1, "exploration_final_eps": 0.01, "train_freq": 4,
    "learning_starts": 10_000, "target_network_update_freq": 1000, "gamma": 0.99, "prioritized_replay": True,
    "prioritized_replay_alpha": 0.6,
}  # fmt: skip
DQN_OPTIONS: Settings = {"prioritized_replay": 1, "prioritized_replay_alpha": 0.6, "dueling": 1}
ACKTR_MUJOCO: Settings = {"gamma": 0.99, "lam": 0.97, "timesteps_per_batch": 2500, "desired_kl": 0.002}


def ataris(args: Namespace) -> VecEnv:
    """The number of envs had three names."""
    (count,) = (value for name, value in vars(args).items() if name in ("num_env", "num_cpu", "n_envs"))
    return cmd_util.make_atari_env(args.env, count, args.seed)


def stacked_ataris(args: Namespace) -> VecEnv:
    return VecFrameStack(ataris(args), 4)


def rank_seed(args: Namespace) -> Any:
    return None if args.seed is None else args.seed + 10_000 * launch.rank()


def _monitored(env: Any, name: str) -> Any:
    return Monitor(env, os.path.join(logger.get_dir(), name))


def atari_of_rank(args: Namespace) -> Any:
    """These commands stacked no frames."""
    seeds.set_global_seeds(seed := rank_seed(args))
    return make_pipeline(args.env, deepmind_with(), seed, lambda env: _monitored(env, str(launch.rank())))


def atari_for_dqn(args: Namespace, scale: bool = False) -> Any:
    """The old commands left the emulator unseeded, so `--seed` did not repeat a run. Here it does."""
    seeds.set_global_seeds(args.seed)
    protocol = deepmind_with(frame_stack=True, scale=scale)
    return make_pipeline(args.env, protocol, args.seed, lambda env: _monitored(env, ""))


def mujoco(args: Namespace) -> Any:
    """`make_mujoco_env` seeds the ranks' generators apart by itself."""
    return cmd_util.make_mujoco_env(args.env, args.seed)


def mujoco_of_rank(args: Namespace) -> Any:
    return cmd_util.make_mujoco_env(args.env, rank_seed(args))


def mujoco_for_ppo2(normalize: type[VecNormalize], args: Namespace) -> VecNormalize:
    """Seeded, unlike the old one."""
    env = envs.make(args.env)
    env.seed(args.seed)
    return normalize(DummyVecEnv([lambda: Monitor(env, logger.get_dir(), allow_early_resets=True)]))


def humanoid(args: Namespace) -> Any:
    return RewardScaler(mujoco(args), 0.1)


def robot_of_rank(args: Namespace) -> Any:
    return cmd_util.make_robotics_env(args.env, rank_seed(args), launch.rank())
