"""What tells one launcher from another."""

import argparse
from collections.abc import Callable
from typing import Any

from baselines_compat.agents.architecture import Architecture
from baselines_compat.agents.settings import PPOSettings

Options = dict[str, Any]


class Preset:
    name: str
    ppo = PPOSettings()
    num_envs = 8
    averaged: dict[str, str] = {}  # Further columns of progress.csv, and the key of each in an episode's last info.

    def parser(self) -> argparse.ArgumentParser:
        """A parser with `--env`, `--seed`, `--num-timesteps` and the launcher's own flags."""
        raise NotImplementedError

    def options(self, args: argparse.Namespace) -> Options:
        """The launcher's own settings, by the names of their flags. An unfit env is refused here, before any start."""
        raise NotImplementedError

    def sample_bytes(self, options: Options) -> int:
        """The least that one step of one env takes in a rollout."""
        return 64

    def make_env(self, env_id: str, options: Options, seed: int, monitor: Callable[[Any], Any]) -> Any:
        """One seeded env, with `monitor` wrapped around whole episodes and raw rewards. This runs in a worker."""
        raise NotImplementedError

    def architecture(self, options: Options, observation_space: Any) -> Architecture:
        raise NotImplementedError

    def scales_rewards(self, options: Options) -> bool:
        return False
