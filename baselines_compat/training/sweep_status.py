"""The hook that keeps a swept run's status file up to date."""

import os
import time

from baselines_compat.logs import status_file
from baselines_compat.parallel import launch
from baselines_compat.training.hooks import Hook, Report

_SECONDS = 2


class SweepStatus(Hook):
    def __init__(self) -> None:
        self._first: tuple[int, float] | None = None
        self._due = 0.0

    def on_iteration(self, report: Report) -> None:
        steps, now = report.progress.steps, time.monotonic()
        if now < self._due and not report.progress.finished:
            return
        first_steps, began = self._first = self._first or (steps, now)
        speed = (steps - first_steps) / (now - began) if now > began else 0.0
        status_file.update(steps=steps, total=report.progress.end, speed=speed)
        self._due = now + _SECONDS


def status_hooks() -> list[Hook]:
    """One on rank 0 of a sweep's run, and none anywhere else."""
    return [SweepStatus()] if status_file.VARIABLE in os.environ and launch.rank() == 0 else []
