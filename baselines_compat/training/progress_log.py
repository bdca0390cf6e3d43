"""The hook that writes `progress.csv`, TensorBoard's events and the progress bar."""

import contextlib
import math
import time
from typing import Any

from baselines_compat.algorithms.state import StateByName
from baselines_compat.checkpoints.run_folder import RunFolder
from baselines_compat.experience.segment import Info
from baselines_compat.logs.formats import CSVOutputFormat
from baselines_compat.logs.log_file import LogFile
from baselines_compat.training.console import Console
from baselines_compat.training.episodes import RecentEpisodes
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.trainer import Trainer


class ProgressLog(Hook):
    """Writes a row every so many steps, and at the end. It has the mean of each metric since the row before."""

    def __init__(
        self,
        trainer: Trainer,
        folder: RunFolder,
        episodes: RecentEpisodes,
        console: Console,
        every: int,
        tensorboard: bool,
    ) -> None:
        self._algorithm = trainer.algorithm
        self._progress = trainer.progress
        self._world = trainer.algorithm.world
        self._folder = folder
        self._episodes = episodes
        self._console = console
        self._every = every
        self._tensorboard = tensorboard
        self._board: Any = None
        self.file: LogFile | None = None  # Only rank 0 has one.
        self._closing = contextlib.ExitStack()
        self._metrics: dict[str, list[float]] = {}  # The sum and the count of each.
        self._ended: list[tuple[int, int, Info]] = []  # This rank's episodes that the others have not heard of.
        self._origin = time.monotonic()

    def on_start(self) -> None:
        self._first = self._last = (self._progress.steps, time.monotonic())
        if self._world.rank != 0:
            return
        self._table = CSVOutputFormat(self._folder.progress, append=True)
        self._closing.callback(self._table.close)
        self.file = self._table.file.buffer
        self.file.keep_for_launcher()
        if self._tensorboard:
            from baselines_compat.logs.tensorboard import TensorBoardOutputFormat  # It is slow to import.

            self._board = TensorBoardOutputFormat(self._folder.tensorboard, from_step=self._progress.steps + 1)
            self._closing.callback(self._board.close)

    def close(self) -> None:
        self._closing.close()

    def on_iteration(self, report: Report) -> None:
        progress, segment = report.progress, report.segment
        for step, env, row in segment.episodes:
            when = progress.steps - (len(segment) - step) * progress.stride
            self._ended.append((when, self._algorithm.streams.envs[env], row))
        for name, value in report.metrics.items():
            total, count = self._metrics.get(name, (0.0, 0))
            self._metrics[name] = [total + value, count + 1]
        # An early stop gets no row of its own, since the log must go on as if there had been none.
        if report.crossed(self._every) or progress.steps >= progress.total:
            self._share_episodes()
            if self._world.rank == 0:
                self._write_row()
            self._metrics = {}

    def _share_episodes(self) -> None:
        ended = [episode for own in self._world.allgather(self._ended) for episode in own]
        for _, env, row in sorted(ended, key=lambda episode: episode[:2]):
            self._episodes.add(env, row)
        self._ended = []

    def _write_row(self) -> None:
        steps, now = self._progress.steps, time.monotonic()
        row = {
            "total_timesteps": steps,
            "n_updates": self._algorithm.updates,
            **self._episodes.columns(),
            **{name: total / count for name, (total, count) in self._metrics.items()},
            "fps": round(self._speed_since(*self._last)),
            "time_elapsed": round(now - self._origin, 3),
        }
        self._table.writekvs(row)
        self.add_scalars(row)
        self._last = (steps, now)
        self._console.progress(steps, self._progress.end, self._episodes.scores(), self._speed_since(*self._first))

    def add_scalars(self, scalars: dict[str, Any]) -> None:
        """To TensorBoard's log, if there is one."""
        if self._board is not None:
            known = {name: value for name, value in scalars.items() if not math.isnan(value)}
            self._board.add_scalars(known, self._progress.steps)

    def _speed_since(self, steps: int, moment: float) -> float:
        return (self._progress.steps - steps) / (time.monotonic() - moment)

    def shared_state(self) -> StateByName:
        return {"log": self}

    def state_dict(self) -> dict[str, Any]:
        """Every rank must call this, since it gathers their episodes."""
        self._share_episodes()
        seconds = time.monotonic() - self._origin
        return {"seconds": seconds, "episodes": self._episodes.state_dict(), "metrics": dict(self._metrics)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._origin = time.monotonic() - state["seconds"]
        self._episodes.load_state_dict(state["episodes"])
        self._metrics = state["metrics"]
