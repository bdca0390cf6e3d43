"""A launcher's settings for an entry, without a run."""

import textwrap

from baselines_compat.parallel.world import World
from launchers.job import flags, settings
from launchers.presets.table import PRESETS

BASE = "n_timesteps: 1e4\npolicy: MlpPolicy\n"


def write(path, entry, name="CartPole-v1"):
    """The entry gets the steps and a policy, unless it has its own."""
    own = [line for line in BASE.splitlines() if line.partition(" ")[0] not in entry]
    path.write_text(f"{name}:\n" + textwrap.indent("\n".join([*own, *entry.split("; ")]), "  ") + "\n")
    return path


def settled(path, words, launcher="run_gym", ranks=1):
    preset = PRESETS[launcher]()
    args = flags.parse(preset, ["--config", str(path), *words.split()], World())
    return settings.settle(settings.from_arguments(preset, args), args, None, ranks)[0]


def asked(folder, algo, entry, words="", ranks=1):
    env = "Pendulum-v0" if algo in ("sac", "td3", "ddpg") else "CartPole-v1"
    return settled(write(folder / "own.yml", entry, env), f"--algo {algo} --env {env} {words}", ranks=ranks)
