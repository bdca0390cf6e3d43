"""Usage: compare.py FOLDER UPDATES ARGUMENTS...

Trains the project in the working directory for that many updates: twice undisturbed, and once under --checkpoint-dir
with a TERM after a third of them and a KILL after two thirds. Prints whether each update gives the same weights.
FOLDER gets the copies of the project, and their logs.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

CHECKPOINTS = ("--checkpoint-dir", "state", "--checkpoint-every", "1")


class Copy:
    """A copy of the project, in which each start finds the files of the one before."""

    def __init__(self, folder: Path, arguments: list[str]) -> None:
        shutil.copytree(".", folder)
        # There the runner takes it for a library, and not for a part of the project.
        self.library = shutil.copytree(Path(__file__).parent, folder / "site-packages")
        self.folder = folder
        self.arguments = arguments
        self.last_line = ""

    def train(self, is_due: Callable[[list[str]], bool], stop: signal.Signals = signal.SIGKILL) -> list[str]:
        """The digests of the weights, up to the end, or to where `is_due` had the signal sent."""
        command = ["timeout", "-s", "KILL", os.environ.get("TIMEOUT", "600"), sys.executable, "-m", "baselines_compat"]
        variables = os.environ | {"PYTHONPATH": f"{self.library}:{self.folder}", "PYTHONUNBUFFERED": "1"}
        digests: list[str] = []
        is_stopped = False
        with (
            open(f"{self.folder}.log", "a", buffering=1) as log,
            subprocess.Popen(
                [*command, *self.arguments],
                cwd=self.folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                process_group=0,
            ) as job,
        ):
            for line in job.stdout:
                log.write(line)
                if not (found := re.search(r"weights=(\w{40})", line)):
                    self.last_line = line.strip() or self.last_line
                elif not is_stopped and found[1] not in digests:
                    digests.append(found[1])
                    if is_stopped := is_due(digests):
                        with contextlib.suppress(ProcessLookupError):
                            os.killpg(job.pid, stop)
        return digests


def undisturbed(folder: Path, updates: int, arguments: list[str]) -> list[str]:
    copy = Copy(folder, arguments)
    digests = copy.train(lambda digests: len(digests) == updates)
    if len(digests) < updates:
        sys.exit(f"no: it ended after {len(digests)} updates: {copy.last_line}")
    return digests


def disturbed(folder: Path, expected: list[str], arguments: list[str]) -> str:
    copy = Copy(folder, [*CHECKPOINTS, *arguments])
    third = len(expected) // 3
    starts = (
        ("before any stop", expected[third], signal.SIGTERM),
        ("after the TERM", expected[2 * third], signal.SIGKILL),
        ("after the KILL", expected[-1], signal.SIGKILL),
    )
    for when, goal, stop in starts:
        digests = copy.train(lambda digests, goal=goal: digests[-1] == goal or digests[-1] not in expected, stop)
        if digests and digests[-1] not in expected:
            return f"no: other weights {when}"
        if goal not in digests:
            return f"no: it ended {when}: {copy.last_line}"
        if stop == signal.SIGKILL and expected[third // 2] in digests:
            return f"no: it started over {when}"
    return "the same weights"


def compare(folder: Path, updates: int, arguments: list[str]) -> str:
    expected = undisturbed(folder / "first", updates, arguments)
    if undisturbed(folder / "second", updates, arguments) != expected:
        return "two undisturbed runs disagree"
    return disturbed(folder / "stopped", expected, arguments)


if __name__ == "__main__":
    print(compare(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
