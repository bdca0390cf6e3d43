"""The wait for a sweep's check, for `evaluate`, and for a run that resumes. Each includes start-up."""

import os
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from benchmarks.measure import output, seconds
from benchmarks.table import Row, Table


def cpu_of_children() -> float:
    return os.times().children_user + os.times().children_system


def wait(*words: object):
    return partial(seconds, partial(output, sys.executable, *words), clock=cpu_of_children)


def sweep(folder: str, runs: int):
    seeds = ",".join(map(str, range(runs)))
    return wait("-m", "launchers.sweep", "run_atari", "--over", f"seed={seeds}", "--log-dir", folder, "--dry-run")


def after(earlier, measure):
    """`earlier` makes what `measure` needs."""
    return lambda: (earlier(), measure())[1]


def tables():
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run")
        train = wait("-m", "launchers.run_atari", "--num-timesteps", 1024, "--log-dir", run)
        commands = {
            "A sweep's check of 2 runs": sweep(f"{folder}/sweep", 2),
            "A sweep's check of 1,000 runs": sweep(f"{folder}/sweep", 1000),
            "`run_atari`, once it has finished": after(trained := cache(train), train),
            "`evaluate`, one episode of Breakout": after(
                trained, wait("-m", "launchers.evaluate", run, "--episodes", 1)
            ),
        }
        peer = wait("-c", "import torch")
        yield Table("Commands", "Importing torch", [Row(*row, peer) for row in commands.items()], "seconds of CPU")
