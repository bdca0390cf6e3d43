"""What rank 0 says: notes, and progress as a bar on a terminal or as plain lines in a log."""

import contextlib
import datetime
import os
import shutil
import sys
import time
from pathlib import Path

from baselines_compat.parallel import launch

_LINE_SECONDS = 10
_MPIRUNS = ("mpirun", "mpiexec", "orterun", "prterun")


def _on_terminal() -> bool:
    if launch.detect().launcher is None:
        return sys.stdout.isatty()
    # Open MPI always gives a rank a terminal, and MPICH never does, so see where mpirun's own output goes.
    pid = os.getppid()
    with contextlib.suppress(OSError):
        while pid > 1:
            name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(")")
            if name.startswith(_MPIRUNS):
                return os.readlink(f"/proc/{pid}/fd/1").startswith(("/dev/pts/", "/dev/tty"))
            pid = int(rest.split()[1])
    return False


class Console:
    def __init__(self, speaks: bool) -> None:
        self._speaks = speaks
        self._bar = speaks and _on_terminal()
        self._bar_shown = False
        self._last_line = -float("inf")

    def say(self, *notes: str) -> None:
        if notes:
            self.end_bar()
            self._write("\n".join(notes) + "\n")

    def end_bar(self) -> None:
        if self._bar_shown:
            self._bar_shown = False
            self._write("\n")

    def progress(self, steps: int, total: int, scores: dict[str, float], speed: float) -> None:
        done = min(steps / total, 1)
        left = datetime.timedelta(seconds=round(min(max(total - steps, 0) / speed, 1e12)))
        shown = ", ".join(f"{name} {score:.4g}" if score == score else f"{name} -" for name, score in scores.items())
        text = f"{done:4.0%} {steps:,} steps, {shown}, {speed:,.0f} steps/s, {left} left"
        if self._bar:
            columns = shutil.get_terminal_size().columns
            width, text = min(columns - len(text) - 4, 40), text[: columns - 5]
            self._write(f"\r[{'#' * int(done * width):-<{max(width, 1)}}] {text}\x1b[K")
            self._bar_shown = True
        elif done == 1 or time.monotonic() - self._last_line > _LINE_SECONDS:
            self._last_line = time.monotonic()
            self.say(text.strip())

    def _write(self, text: str) -> None:
        if self._speaks:
            with contextlib.suppress(OSError):  # A closed or full log must not cost the checkpoint.
                print(text, end="", flush=True)
