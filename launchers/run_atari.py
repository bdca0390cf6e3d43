"""Train PPO on an Atari game.

mpirun -n 8 python -m launchers.run_atari --env BreakoutNoFrameskip-v4
"""

import argparse
from collections.abc import Callable
from typing import Any

from baselines_compat import cmd_util
from baselines_compat.agents.architecture import Architecture
from baselines_compat.atari import Protocol, make_pipeline
from baselines_compat.atari.pipeline import check_id
from launchers.job.main import main
from launchers.job.preset import Options, Preset


class Atari(Preset):
    name = "run_atari"
    sample_bytes = 84 * 84 * 4

    def parser(self) -> argparse.ArgumentParser:
        return cmd_util.atari_arg_parser()

    def options(self, args: argparse.Namespace) -> Options:
        check_id(args.env)
        return {}

    def make_env(self, env_id: str, options: Options, seed: int, monitor: Callable[[Any], Any]) -> Any:
        return make_pipeline(env_id, Protocol(), seed, monitor)

    def architecture(self, options: Options, observation_space: Any) -> Architecture:
        return Architecture(extractor="cnn")


if __name__ == "__main__":
    main(Atari())
