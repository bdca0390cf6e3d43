"""The interface of a preset."""

import argparse
from collections.abc import Callable
from typing import Any

from baselines_compat.envs import Env
from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import Architecture

# Settings under the names of their flags.
Options = dict[str, Any]
AddMonitor = Callable[[Env], Env]


class Preset:
    """A subclass's docstring is its launcher's description in `--help`."""

    name: str
    domain: str  # Chooses among an algorithm's defaults.
    num_envs = 8
    averaged: dict[str, str] = {}  # Further columns of progress.csv, and the key of each in an episode's last info.

    def parser(self) -> argparse.ArgumentParser:
        """A parser with `--env`, `--seed`, `--num-timesteps` and the launcher's own flags."""
        raise NotImplementedError

    def options(self, args: argparse.Namespace, off_policy: bool) -> Options:
        """The launcher's own settings. An unfit env id is refused here, before any env is made."""
        raise NotImplementedError

    def make_env(self, env_id: str, options: Options, seed: int, monitor: AddMonitor) -> Env:
        """One seeded env, with `monitor` wrapped around whole episodes and raw rewards. This runs in a worker."""
        raise NotImplementedError

    def has_images(self, observation_space: Space) -> bool:
        raise NotImplementedError

    def with_inputs(self, architecture: Architecture, options: Options, observation_space: Space) -> Architecture:
        """An algorithm's network, with any normalisation of its observations added."""
        raise NotImplementedError

    def stack(self, options: Options) -> int:
        """The frames in an observation, of which each step brings one."""
        return 1

    def scales_rewards(self, options: Options) -> bool:
        """Whether an on-policy algorithm gets its rewards scaled."""
        return False
