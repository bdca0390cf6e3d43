"""baselines' commands, as it last had each. `A2C_RUN_ATARI` is the module `baselines.a2c.run_atari`."""

import functools
import pkgutil
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from baselines_compat.cmd_util import atari_arg_parser, mujoco_arg_parser, robotics_arg_parser
from baselines_compat.legacy.baselines.vec_envs import VecNormalize
from baselines_compat.legacy.commands import recipes
from baselines_compat.legacy.commands.command import Command, humanoid_arg_parser
from baselines_compat.support import seeds

_POLICIES = {
    "cnn": "early_policies:CnnPolicy", "lstm": "early_policies:LstmPolicy", "lnlstm": "early_policies:LnLstmPolicy",
}  # fmt: skip
_SCHEDULE = {"lrschedule": "constant"}


class _Stepping:
    """Gives `--play` the `step` of a policy that has only `act`."""

    initial_state = None

    def __init__(self, pi: Any) -> None:
        self._pi = pi

    def step(self, observations: Any) -> tuple:
        return self._pi.act(False, observations[0])[0], None, None, None


def _part(name: str) -> Any:
    return pkgutil.resolve_name(f"baselines_compat.legacy.baselines.{name}")


def _synchronous(learn: str, policy: str = "") -> Callable[..., Any]:
    return lambda env, steps, args, **settings: _part(learn)(
        _part(policy or args.policy), env, args.seed, total_timesteps=steps, **settings
    )


def _on_ranks(learn: str, policy: str, **shape: int) -> Callable[..., Any]:
    def train(env: Any, steps: int, args: Namespace, **settings: Any) -> _Stepping:
        return _Stepping(_part(learn)(env, functools.partial(_part(policy), **shape), max_timesteps=steps, **settings))

    return train


def _learn_ppo2(env: Any, steps: int, args: Namespace, **settings: Any) -> Any:
    from baselines_compat.legacy.baselines import ppo2

    seeds.set_global_seeds(args.seed)
    policy = _part(vars(args).get("policy", "early_policies:MlpPolicy"))
    return ppo2.learn(policy=policy, env=env, total_timesteps=steps, log_interval=1, **settings)


def _learn_dqn(env: Any, steps: int, args: Namespace, **settings: Any) -> Any:
    from baselines_compat.legacy.baselines import deepq, networks

    q_func = networks.cnn_to_mlp([(32, 8, 4), (64, 4, 2), (64, 3, 1)], [256], dueling=bool(args.dueling))
    return deepq.learn(env, q_func=q_func, max_timesteps=steps, **settings)


def _learn_acktr(env: Any, steps: int, args: Namespace, **settings: Any) -> None:
    from baselines_compat.legacy.baselines import acktr_cont

    sizes = (env.observation_space.shape[0], env.action_space.shape[0])
    policy, vf = acktr_cont.GaussianMlpPolicy(*sizes), acktr_cont.NeuralNetValueFunction(*sizes)
    acktr_cont.learn(env, policy, vf, num_timesteps=steps, **settings)


_normalized = functools.partial(recipes.mujoco_for_ppo2, VecNormalize)
_PPO1_MLP = _on_ranks("mpi_learners:learn_ppo1", "mpi_policies:MlpPolicy", hid_size=64, num_hid_layers=2)
_CHECKPOINTS = {"checkpoint_freq": 10_000, "checkpoint_path": None}
_NOT_ANNEALED = {"anneal_clip": False}

A2C_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _synchronous("a2c:learn"), _SCHEDULE,
    {"policy": "cnn", **_SCHEDULE, "num_env": 16}, _POLICIES, overshoot=1.1,
)  # fmt: skip
ACER_RUN_ATARI = Command(
    atari_arg_parser, recipes.ataris, _synchronous("acer:learn_simple"), _SCHEDULE,
    {"policy": "cnn", **_SCHEDULE, "num_cpu": 16, "logdir": None},
    {"cnn": "acer:AcerCnnPolicy", "lstm": "acer:AcerLstmPolicy"}, overshoot=1.1,
)  # fmt: skip
ACKTR_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _synchronous("acktr:learn_disc", "early_policies:AcktrCnnPolicy"), {},
    {"num_cpu": 32}, overshoot=1.1,
)  # fmt: skip
ACKTR_RUN_MUJOCO = Command(mujoco_arg_parser, recipes.mujoco, _learn_acktr, recipes.ACKTR_MUJOCO, can_play=False)
DEEPQ_EXPERIMENTS_RUN_ATARI = Command(
    atari_arg_parser, functools.partial(recipes.atari_for_dqn, scale=True), _learn_dqn,
    recipes.DQN_ATARI | _CHECKPOINTS | {"lr": 1e-4}, recipes.DQN_OPTIONS | _CHECKPOINTS,
)  # fmt: skip
PPO1_RUN_ATARI = Command(
    atari_arg_parser, recipes.atari_of_rank, _on_ranks("mpi_learners:learn_ppo1", "mpi_policies:CnnPolicy"),
    recipes.PPO1_ATARI | _NOT_ANNEALED, overshoot=1.1,
)  # fmt: skip
PPO1_RUN_HUMANOID = Command(
    humanoid_arg_parser, recipes.humanoid, _PPO1_MLP,
    recipes.PPO1_MUJOCO | {"clip_param": 0.1, "optim_stepsize": 1e-4, "schedule": "constant"}, {"model_path": None},
)  # fmt: skip
PPO1_RUN_MUJOCO = Command(mujoco_arg_parser, recipes.mujoco, _PPO1_MLP, recipes.PPO1_MUJOCO | _NOT_ANNEALED)
PPO1_RUN_ROBOTICS = Command(
    robotics_arg_parser, recipes.robot_of_rank,
    _on_ranks("mpi_learners:learn_ppo1", "mpi_policies:MlpPolicy", hid_size=256, num_hid_layers=3),
    recipes.PPO1_ROBOTICS | _NOT_ANNEALED,
)  # fmt: skip
PPO2_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _learn_ppo2,
    recipes.PPO2_ATARI | {"nsteps": 128, "lr": lambda left: left * 2.5e-4, "cliprange": lambda left: left * 0.1},
    {"policy": "cnn", "num_env": 8}, _POLICIES | {"mlp": "early_policies:MlpPolicy"}, overshoot=1.1,
)  # fmt: skip
PPO2_RUN_MUJOCO = Command(
    mujoco_arg_parser, _normalized, _learn_ppo2, recipes.PPO2_MUJOCO | {"nsteps": 2048, "lr": 3e-4}
)
TRPO_MPI_RUN_ATARI = Command(
    atari_arg_parser, recipes.atari_of_rank, _on_ranks("mpi_learners:learn_trpo", "mpi_policies:NoSharingCnnPolicy"),
    recipes.TRPO_ATARI, overshoot=1.1,
)  # fmt: skip
TRPO_MPI_RUN_MUJOCO = Command(
    mujoco_arg_parser, recipes.mujoco_of_rank,
    _on_ranks("mpi_learners:learn_trpo", "mpi_policies:MlpPolicy", hid_size=32, num_hid_layers=2), recipes.TRPO_MUJOCO,
)  # fmt: skip
