"""What `--help` and a mistyped flag cost. Neither may import torch."""

import re
import subprocess
import sys
from functools import partial

from benchmarks.measure import ROOT, seconds
from benchmarks.table import Row, Table

COMMANDS = ("run_atari --help", "run_atari --no-such-flag", "run_mujoco --help")


def run(command: str, *options: str) -> str:
    words = [sys.executable, *options, "-m", *f"launchers.{command}".split()]
    return subprocess.run(words, cwd=ROOT, capture_output=True, text=True).stderr


def imports_of_torch(command: str) -> float:
    return len(re.findall(r"\| +torch$", run(command, "-X", "importtime"), re.MULTILINE))


def tables():
    yield Table("Start-up", "", [Row(line, partial(seconds, partial(run, line))) for line in COMMANDS], "seconds")
    rows = [Row(line, partial(imports_of_torch, line), at_most=0) for line in COMMANDS]
    yield Table("Start-up", "", rows, "imports of torch", rounds=1)
