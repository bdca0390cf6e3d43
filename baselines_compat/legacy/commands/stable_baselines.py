"""stable-baselines' commands. `A2C_RUN_ATARI` is the module `stable_baselines.a2c.run_atari`."""

import functools
import pkgutil
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from baselines_compat.cmd_util import atari_arg_parser, mujoco_arg_parser, robotics_arg_parser
from baselines_compat.legacy.commands import baselines, recipes
from baselines_compat.legacy.commands.command import Command, humanoid_arg_parser
from baselines_compat.legacy.common.normalize import VecNormalize

_POLICIES = {"cnn": "CnnPolicy", "lstm": "CnnLstmPolicy", "lnlstm": "CnnLnLstmPolicy"}


def _learner(name: str, policy: str = "", is_seeded: bool = False) -> Callable[..., Any]:
    def learn(env: Any, steps: int, args: Namespace, **settings: Any) -> Any:
        from baselines_compat.legacy.baselines import variables

        cls = pkgutil.resolve_name(f"baselines_compat.legacy.stable_baselines.{name}")
        model = cls(policy or args.policy, env, **settings, seed=args.seed if is_seeded else None)
        variables.declare("pi", model)
        return model.learn(steps)

    return learn


def _learn_dqn(env: Any, steps: int, args: Namespace, **settings: Any) -> Any:
    shape = {"dueling": bool(args.dueling)}
    return _learner("dqn:DQN", "CnnPolicy")(env, steps, args, policy_kwargs=shape, **settings)


_normalized = functools.partial(recipes.mujoco_for_ppo2, VecNormalize)


A2C_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _learner("a2c:A2C", is_seeded=True), {"lr_schedule": "constant"},
    {"policy": "cnn", "lr_schedule": "constant", "num_env": 16}, _POLICIES, overshoot=1.1,
)  # fmt: skip
ACER_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _learner("acer:ACER", is_seeded=True),
    {"lr_schedule": "constant", "buffer_size": 5000},
    {"policy": "cnn", "lr_schedule": "constant", "num_cpu": 16, "logdir": None}, _POLICIES, overshoot=1.1,
)  # fmt: skip
ACKTR_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _learner("acktr:ACKTR", "CnnPolicy", is_seeded=True), {},
    {"num_cpu": 32}, overshoot=1.1,
)  # fmt: skip
ACKTR_RUN_MUJOCO = baselines.ACKTR_RUN_MUJOCO
DEEPQ_EXPERIMENTS_RUN_ATARI = Command(
    atari_arg_parser, recipes.atari_for_dqn, _learn_dqn, recipes.DQN_ATARI | {"learning_rate": 1e-4},
    recipes.DQN_OPTIONS,
)  # fmt: skip
PPO1_RUN_ATARI = Command(
    atari_arg_parser, recipes.atari_of_rank, _learner("ppo:PPO1", "CnnPolicy"), recipes.PPO1_ATARI | {"verbose": 2}
)
PPO1_RUN_HUMANOID = Command(
    humanoid_arg_parser, recipes.humanoid, _learner("ppo:PPO1", "MlpPolicy"), recipes.PPO1_MUJOCO, {"model_path": None}
)
PPO1_RUN_MUJOCO = Command(mujoco_arg_parser, recipes.mujoco, _learner("ppo:PPO1", "MlpPolicy"), recipes.PPO1_MUJOCO)
PPO1_RUN_ROBOTICS = Command(
    robotics_arg_parser, recipes.robot_of_rank, _learner("ppo:PPO1", "MlpPolicy"), recipes.PPO1_ROBOTICS
)
PPO2_RUN_ATARI = Command(
    atari_arg_parser, recipes.stacked_ataris, _learner("ppo:PPO2"),
    recipes.PPO2_ATARI
    | {"n_steps": 128, "learning_rate": lambda left: left * 2.5e-4, "cliprange": lambda left: left * 0.1, "verbose": 1},
    {"policy": "cnn", "n_envs": 8, "nminibatches": 4, "n_steps": 128}, _POLICIES | {"mlp": "MlpPolicy"},
)  # fmt: skip
PPO2_RUN_MUJOCO = Command(
    mujoco_arg_parser, _normalized, _learner("ppo:PPO2", "MlpPolicy"),
    recipes.PPO2_MUJOCO | {"n_steps": 2048, "learning_rate": 3e-4},
)  # fmt: skip
TRPO_MPI_RUN_ATARI = Command(
    atari_arg_parser, recipes.atari_of_rank, _learner("trpo:TRPO", "CnnPolicy"), recipes.TRPO_ATARI, overshoot=1.1
)
TRPO_MPI_RUN_MUJOCO = Command(
    mujoco_arg_parser, recipes.mujoco_of_rank, _learner("trpo:TRPO", "MlpPolicy"), recipes.TRPO_MUJOCO
)
