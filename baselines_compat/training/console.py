"""What rank 0 says: notes, and progress as a bar on a terminal or as plain lines in a log."""

import contextlib
import math
import os
import shutil
import sys
import time

import psutil
from tqdm import tqdm

from baselines_compat.parallel import launch

_LINE_SECONDS = 10
_MPIRUNS = ("mpirun", "mpiexec", "orterun", "prterun")


def _on_terminal() -> bool:
    if launch.detect().launcher is None:
        return sys.stdout.isatty()
    # Open MPI always gives a rank a terminal, and MPICH never does, so see where mpirun's own output goes.
    with contextlib.suppress(OSError, psutil.Error):
        for parent in psutil.Process().parents():
            if parent.name().startswith(_MPIRUNS):
                return os.readlink(f"/proc/{parent.pid}/fd/1").startswith(("/dev/pts/", "/dev/tty"))
    return False


class Console:
    def __init__(self, speaks: bool) -> None:
        self._speaks = speaks
        self._draws_bar = speaks and _on_terminal()
        self._bar: tqdm | None = None
        self._last_line = -math.inf

    def say(self, *notes: str) -> None:
        if notes and self._speaks:
            self.end_bar()
            # A closed or full log must not cost the checkpoint.
            with contextlib.suppress(OSError):
                print("\n".join(notes) + "\n", end="", flush=True)

    def end_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def progress(self, steps: int, total: int, scores: dict[str, float], speed: float) -> None:
        shown = ", ".join(f"{name} {'-' if math.isnan(score) else f'{score:.4g}'}" for name, score in scores.items())
        left = tqdm.format_interval(min(max(total - steps, 0) / speed, 1e12))
        text = f"{steps:,} steps, {shown}, {speed:,.0f} steps/s, {left} left"
        if self._draws_bar:
            self._draw(min(steps, total), total, text)
        elif steps >= total or time.monotonic() - self._last_line > _LINE_SECONDS:
            self._last_line = time.monotonic()
            self.say(f"{min(100 * steps // total, 100)}% {text}")

    def _draw(self, steps: int, total: int, text: str) -> None:
        if self._bar is None:
            # Under mpirun, a rank's own terminal has no size.
            columns, rows = shutil.get_terminal_size()
            layout = "{percentage:3.0f}%|{bar}| {desc}"
            self._bar = tqdm(desc=text, total=total, file=sys.stdout, ncols=columns - 1, nrows=rows, bar_format=layout)
        self._bar.n = steps
        self._bar.set_description_str(text)
