"""Train PPO on a goal env, and log its success rate.

mpirun -n 2 python -m launchers.run_robotics --env FetchReach-v0
"""

import argparse
import dataclasses
from typing import Any

from baselines_compat import cmd_util
from baselines_compat.envs.flatten import GOAL_KEYS, FlattenObservation
from baselines_compat.errors import UserError
from launchers.job.main import main
from launchers.run_gym import Gym


class Robotics(Gym):
    name = "run_robotics"
    # Episodes are short and rewards sparse.
    ppo = dataclasses.replace(Gym.ppo, gamma=0.9, lam=0.9, learning_rate=1e-3, nminibatches=8)
    averaged = {"success_rate": "is_success"}

    def old_parser(self) -> argparse.ArgumentParser:
        return cmd_util.robotics_arg_parser()

    def flatten(self, env: Any) -> Any:
        if not set(GOAL_KEYS) <= set(getattr(env.observation_space, "spaces", ())):
            raise UserError(f"{env.spec.id} is not a goal env. Use launchers.run_gym, or an id such as FetchReach-v0.")
        return FlattenObservation(env, GOAL_KEYS)


if __name__ == "__main__":
    main(Robotics())
