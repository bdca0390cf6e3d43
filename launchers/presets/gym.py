"""Any other env id: old gym's, gymnasium's, or a user's own."""

import argparse
import dataclasses

import numpy as np

from baselines_compat import cmd_util, envs
from baselines_compat.checkpoints.users_env import UsersEnv, replayable
from baselines_compat.envs import Env
from baselines_compat.envs.flatten import GOAL_KEYS, FlattenObservation
from baselines_compat.envs.goals import RelabelledEnv
from baselines_compat.envs.independence import is_independent
from baselines_compat.envs.raw_rewards import RawRewards, WrappersRewards
from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.envs.stacking import ZeroPaddedStack
from baselines_compat.envs.suites import mujoco_bodies, mujoco_clock
from baselines_compat.networks.architecture import SMALLEST_IMAGE, Architecture
from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from launchers.presets import calls, own_env
from launchers.presets.base import AddMonitor, Options, Preset


class Gym(Preset):
    """Train on any env id: old gym's, gymnasium's, or your own as MODULE:ID or MODULE:CLASS."""

    name = "run_gym"
    domain = "small"

    def parser(self) -> argparse.ArgumentParser:
        parser = self.old_parser()
        parser.add_argument(
            "--normalize",
            action=argparse.BooleanOptionalAction,
            help="normalise observations, unless they are images, and scale an on-policy algorithm's rewards "
            "(default: on for on-policy algorithms and with --her, and else off)",
        )
        own_env.add_flags(parser, stacks=True)
        return parser

    def old_parser(self) -> argparse.ArgumentParser:
        parser = cmd_util.mujoco_arg_parser()
        parser.set_defaults(env="CartPole-v1")
        return parser

    def options(self, args: argparse.Namespace, off_policy: bool) -> Options:
        envs.spec(args.env)
        usually = not off_policy or getattr(args, "her", False)
        return {"normalize": usually if args.normalize is None else args.normalize} | own_env.options(args)

    def flatten(self, env: Env) -> Env:
        return FlattenObservation(env) if kind_of(env.observation_space) in ("Dict", "Tuple") else env

    def make_env(self, env_id: str, options: Options, seed: int, monitor: AddMonitor) -> Env:
        # Some envs draw from the global streams as they are made.
        cmd_util.set_global_seeds(seed % 2**32)
        with calls.fitting_arguments(f"{env_id} (--env-arg)"):
            env = envs.spec(env_id).make_limited(**calls.arguments(options.get("env_arg", [])))
        if is_independent(env):
            mujoco_clock.stop()
            mujoco_bodies.remember(env)
        if options.get("wrapper"):
            env = RawRewards(env, lambda bare: own_env.wrap_all(bare, options))
        env = RelabelledEnv(env) if options.get("her") else self.flatten(env)
        if "frame_stack" in options:
            env = ZeroPaddedStack(env, options["frame_stack"])
        # Even a library's wrapper may carry something from one episode to the next.
        env = monitor(UsersEnv(env, seed) if own_env.has_users_wrapper(options) else replayable(env, seed))
        return WrappersRewards(env) if options.get("wrapper") else env

    def has_images(self, observation_space: Space) -> bool:
        shape = observation_space.shape or ()
        return len(shape) == 3 and min(shape[:2]) >= SMALLEST_IMAGE and observation_space.dtype == np.uint8

    def with_inputs(self, architecture: Architecture, options: Options, observation_space: Space) -> Architecture:
        if options["normalize"] and kind_of(observation_space) == "Box" and not self.has_images(observation_space):
            return dataclasses.replace(architecture, normalize=True, clip=(-10, 10))
        off_policy = architecture.kind != "actor_critic" or architecture.action_values
        if options["normalize"] and off_policy and launch.rank() == 0:
            say_once("--normalize changes nothing: off-policy rewards stay raw, as do images and discrete states.")
        return architecture

    def stack(self, options: Options) -> int:
        return options.get("frame_stack", 1)

    def scales_rewards(self, options: Options) -> bool:
        return options["normalize"]


class Mujoco(Gym):
    """Train on a MuJoCo env, with each algorithm's defaults for those."""

    name = "run_mujoco"
    domain = "mujoco"

    def old_parser(self) -> argparse.ArgumentParser:
        return cmd_util.mujoco_arg_parser()


class Robotics(Gym):
    """Train on a goal env, such as Fetch or Hand, and log its success rate."""

    name = "run_robotics"
    domain = "robotics"
    averaged = {"success_rate": "is_success"}

    def old_parser(self) -> argparse.ArgumentParser:
        return cmd_util.robotics_arg_parser()

    def flatten(self, env: Env) -> Env:
        if not set(GOAL_KEYS) <= set(getattr(env.observation_space, "spaces", ())):
            raise UserError(f"{env.spec.id} is not a goal env. Use launchers.run_gym, or an id such as FetchReach-v0.")
        return FlattenObservation(env, GOAL_KEYS)
