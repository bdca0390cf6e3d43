"""What tells one launcher from another."""

import argparse
from typing import TYPE_CHECKING, Any

from baselines_compat.agents.settings import PPOSettings

if TYPE_CHECKING:
    from launchers.job.settings import Settings


class Preset:
    name: str
    ppo = PPOSettings()
    num_envs = 8
    cnn = False
    sample_bytes = 64  # The least that one step of one env takes in a rollout.

    def parser(self) -> argparse.ArgumentParser:
        """A parser with `--env`, `--seed`, `--num-timesteps` and the launcher's own flags."""
        raise NotImplementedError

    def check(self, env_id: str) -> None:
        """Refuse an env that this launcher cannot train on, before anything is started."""

    def make_env(self, settings: "Settings", index: int, monitor: Any) -> Any:
        """The run's env number `index`, seeded, with `monitor` wrapped around whole episodes. This runs in a worker."""
        raise NotImplementedError
