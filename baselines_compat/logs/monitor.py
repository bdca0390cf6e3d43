"""A row for each episode: its return, its length and when it ended."""

import contextlib
import csv
import json
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from baselines_compat.envs import Wrapper
from baselines_compat.envs.core import Env, Step
from baselines_compat.logs import monitor_names, tables, writers
from baselines_compat.logs.log_file import open_log
from baselines_compat.logs.monitor_names import EXTENSION
from baselines_compat.parallel import launch
from baselines_compat.support.attributes import Computed

__all__ = ["EXTENSION", "Monitor", "ResultsWriter"]


def _begin_anew(path: str) -> tuple[str, dict[str, Any]]:
    """This writer's file, and what its header must record so that a reader can tell runs apart."""
    facts: dict[str, Any] = {"job": writers.job.number, "job_start": writers.job.start} if os.path.exists(path) else {}
    monitor_names.clear_further(Path(path))
    if launch.has_peers():
        path = monitor_names.create_among_ranks(path, launch.rank())
        facts |= {"rank": launch.rank(), "ranks": writers.job.ranks}
    return path, facts


class ResultsWriter:
    """A monitor file: `#` and a JSON header on the first line, then CSV. A header that is text is written as it is."""

    f = Computed(lambda self: self.file)
    logger = Computed(lambda self: csv.DictWriter(self.file, self._names))
    extra_keys = Computed(lambda self: self._names[3:])

    def __init__(
        self,
        filename: str | os.PathLike,
        header: dict[str, Any] | str = "",
        extra_keys: Sequence[str] = (),
        append: bool = False,
    ) -> None:
        path = monitor_names.monitor_path(filename)
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        self._names = ("r", "l", "t", *extra_keys)
        with writers.ranks_in_turn(path):
            path, facts = (path, {}) if append else _begin_anew(path)
            self.file = open_log(path, append)
            with writers.in_turn(self.file.fileno()):
                if os.fstat(self.file.fileno()).st_size == 0:
                    self.file.write(header if isinstance(header, str) else f"#{json.dumps(header | facts)}\n")
                    self._write(self._names)

    def write_row(self, row: dict[str, Any]) -> None:
        if unknown := row.keys() - self._names:
            raise ValueError(f"{self.file.name} has no columns for {list(unknown)}. Name them in extra_keys.")
        # Writers that share a path find their places at their first rows.
        with contextlib.nullcontext() if self.file.buffer.has_rows else writers.ranks_in_turn(self.file.buffer.path):
            self._write(map(row.get, self._names))

    def _write(self, cells: Iterable[Any]) -> None:
        self.file.write(tables.line(cells, "\r\n"))
        self.file.flush()

    def close(self) -> None:
        self.file.close()


class Monitor(Wrapper):
    """A wrapper that records each episode's return, length and time.

    Puts each finished episode in `info["episode"]`, and in a file unless `filename` is None.

    `reset_keywords` and `info_keywords` name further columns, from `reset`'s arguments and the last info.
    """

    EXT = EXTENSION
    file_handler = Computed(lambda self: self.results_writer and self.results_writer.file)
    logger = Computed(lambda self: self.results_writer and self.results_writer.logger)

    def __init__(
        self,
        env: Env,
        filename: str | os.PathLike | None,
        allow_early_resets: bool = True,
        reset_keywords: Sequence[str] = (),
        info_keywords: Sequence[str] = (),
        *,
        append: bool = False,
    ) -> None:
        super().__init__(env)
        self.t_start = time.time()
        self.allow_early_resets = allow_early_resets
        self.reset_keywords, self.info_keywords = tuple(reset_keywords), tuple(info_keywords)
        self.results_writer = None
        if filename is not None:
            header = {"t_start": self.t_start, "env_id": getattr(self.spec, "id", None)}
            self.results_writer = ResultsWriter(filename, header, self.reset_keywords + self.info_keywords, append)
            if append:  # A file's times all count from the start in its header.
                self.t_start = monitor_names.written_header(self.results_writer.file.name).get("t_start", self.t_start)
        self.needs_reset = True
        self.total_steps = 0
        self.rewards: list[Any] = []
        self.episode_rewards: list[float] = []
        self.episode_lengths: list[int] = []
        self.episode_times: list[float] = []
        self.current_reset_info: dict[str, Any] = {}

    def reset(self, *args: object, **kwargs: object) -> Any:
        if not (self.needs_reset or self.allow_early_resets):
            raise RuntimeError("reset() came in the middle of an episode. Pass allow_early_resets=True to permit that.")
        if missing := [key for key in self.reset_keywords if key not in kwargs]:
            raise ValueError(f"reset() needs {missing}, as they are among the monitor's reset_keywords.")
        self.current_reset_info = {key: kwargs[key] for key in self.reset_keywords}
        self.rewards, self.needs_reset = [], False
        return self.env.reset(*args, **kwargs)

    def step(self, action: Any) -> Step:
        if self.needs_reset:
            raise RuntimeError("No episode is running. Call reset() before step().")
        observation, reward, done, info = self.env.step(action)
        self.rewards.append(reward.item() if hasattr(reward, "item") else reward)
        self.total_steps += 1
        if done:
            info = {**info, "episode": self._finish_episode(info)}
        return observation, reward, done, info

    def _finish_episode(self, info: dict[str, Any]) -> dict[str, Any]:
        self.needs_reset = True
        total, seconds = sum(self.rewards), time.time() - self.t_start
        self.episode_rewards.append(total)
        self.episode_lengths.append(len(self.rewards))
        self.episode_times.append(seconds)
        row = {"r": round(total, 6), "l": len(self.rewards), "t": round(seconds, 6)}
        row |= {key: info[key] for key in self.info_keywords} | self.current_reset_info
        if self.results_writer is not None:
            self.results_writer.write_row(row)
        return row

    def log_changes(self) -> tuple[int, bytes]:
        """What has been written since a launcher's last snapshot."""
        assert self.results_writer is not None
        return self.results_writer.file.buffer.changes()

    def state_dict(self) -> dict[str, Any]:
        return {"rewards": np.array(self.rewards), "seconds": time.time() - self.t_start, "steps": self.total_steps}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.rewards, self.total_steps, self.needs_reset = state["rewards"].tolist(), state["steps"], False
        if self.results_writer is None:  # A file's times count from its header's, or it would not merge with others.
            self.t_start = time.time() - state["seconds"]

    def close(self) -> None:
        if self.results_writer is not None:
            self.results_writer.close()
        super().close()

    def get_total_steps(self) -> int:
        """The steps taken so far, over all episodes."""
        return self.total_steps

    def get_episode_rewards(self) -> list[float]:
        """The return of each finished episode."""
        return self.episode_rewards

    def get_episode_lengths(self) -> list[int]:
        """The steps of each finished episode."""
        return self.episode_lengths

    def get_episode_times(self) -> list[float]:
        """When each episode ended, in seconds from the monitor's start."""
        return self.episode_times
