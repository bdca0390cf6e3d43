"""Train PPO on a MuJoCo task.

mpirun -n 2 python -m launchers.run_mujoco --env Hopper-v2 --play
"""

import argparse

from baselines_compat import cmd_util
from launchers.job.main import main
from launchers.run_gym import Gym


class Mujoco(Gym):
    name = "run_mujoco"

    def old_parser(self) -> argparse.ArgumentParser:
        return cmd_util.mujoco_arg_parser()


if __name__ == "__main__":
    main(Mujoco())
