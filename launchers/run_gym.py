"""Train PPO on any env id: old gym's, gymnasium's, or your own.

mpirun -n 2 python -m launchers.run_gym --env CartPole-v1
"""

import argparse
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat import cmd_util, envs
from baselines_compat.agents.architecture import SMALLEST_IMAGE, Architecture
from baselines_compat.agents.settings import PPOSettings
from baselines_compat.envs.flatten import FlattenObservation
from baselines_compat.envs.replay import Replayable
from launchers.job.main import main
from launchers.job.preset import Options, Preset


class Gym(Preset):
    name = "run_gym"
    ppo = PPOSettings(n_steps=256, nminibatches=32, noptepochs=10, learning_rate=3e-4, cliprange=0.2, ent_coef=0.0)

    def parser(self) -> argparse.ArgumentParser:
        parser = self.old_parser()
        summary = "normalise observations, unless they are images, and scale rewards"
        parser.add_argument("--normalize", action=argparse.BooleanOptionalAction, default=True, help=summary)
        return parser

    def old_parser(self) -> argparse.ArgumentParser:
        parser = cmd_util.mujoco_arg_parser()
        parser.set_defaults(env="CartPole-v1")
        return parser

    def options(self, args: argparse.Namespace) -> Options:
        envs.spec(args.env)
        return {"normalize": args.normalize}

    def flatten(self, env: Any) -> Any:
        return FlattenObservation(env) if hasattr(env.observation_space, "spaces") else env

    def make_env(self, env_id: str, options: Options, seed: int, monitor: Callable[[Any], Any]) -> Any:
        cmd_util.set_global_seeds(seed % 2**32)  # For envs that draw something as they are made.
        return monitor(Replayable(self.flatten(envs.make(env_id)), seed))

    def architecture(self, options: Options, observation_space: Any) -> Architecture:
        shape = observation_space.shape or ()
        if len(shape) == 3 and min(shape[:2]) >= SMALLEST_IMAGE and observation_space.dtype == np.uint8:
            return Architecture(extractor="cnn")
        hidden = Architecture(actor=(64, 64), critic=(64, 64))
        normalize = options["normalize"] and hasattr(observation_space, "low")
        return dataclasses.replace(hidden, normalize=True, clip=(-10, 10)) if normalize else hidden

    def scales_rewards(self, options: Options) -> bool:
        return options["normalize"]


if __name__ == "__main__":
    main(Gym())
