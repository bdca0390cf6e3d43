"""What `--help` and a mistyped flag cost. Neither may import torch."""

import re
import subprocess
import sys
from functools import partial

from benchmarks.measure import ROOT, seconds
from benchmarks.table import Row, Table

COMMANDS = (
    "launchers.run_atari --help",
    "launchers.run_atari --no-such-flag",
    "launchers.run_atari --env NoSuchGame-v4",
    "launchers.run_mujoco --algo sac --help",
    "launchers.sweep --help",
    "launchers.report --help",
    "baselines_compat --help",
    "baselines.run --help",
    "stable_baselines.ppo2.run_atari --help",
)


def run(command: str, *options: str) -> str:
    words = [sys.executable, *options, "-m", *command.split()]
    return subprocess.run(words, cwd=ROOT, capture_output=True, text=True).stderr


def imports_of_torch(command: str) -> float:
    return len(re.findall(r"\| +torch$", run(command, "-X", "importtime"), re.MULTILINE))


def tables():
    yield Table(
        "Help and mistakes", "", [Row(line, partial(seconds, partial(run, line))) for line in COMMANDS], "seconds"
    )
    rows = [Row(line, partial(imports_of_torch, line), at_most=0) for line in COMMANDS]
    yield Table("Help and mistakes", "", rows, "imports of torch", rounds=1)
