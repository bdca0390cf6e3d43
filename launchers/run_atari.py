"""Train PPO on an Atari game.

mpirun -n 8 python -m launchers.run_atari --env BreakoutNoFrameskip-v4
"""

import argparse
from typing import Any

from baselines_compat import cmd_util
from baselines_compat.atari import Protocol, make_pipeline
from baselines_compat.atari.pipeline import check_id
from launchers.job.main import main
from launchers.job.preset import Preset
from launchers.job.settings import Settings


class Atari(Preset):
    name = "run_atari"
    cnn = True
    sample_bytes = 84 * 84 * 4

    def parser(self) -> argparse.ArgumentParser:
        return cmd_util.atari_arg_parser()

    def check(self, env_id: str) -> None:
        check_id(env_id)

    def make_env(self, settings: Settings, index: int, monitor: Any) -> Any:
        return make_pipeline(settings.env, Protocol(), settings.env_seed(index), monitor)


if __name__ == "__main__":
    main(Atari())
