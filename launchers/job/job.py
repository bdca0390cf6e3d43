"""A run under way: how far it is, what it logs, and when it saves."""

import argparse
import math
import time
from typing import Any

from baselines_compat import files
from baselines_compat.agents.on_policy.rollout import Rollout
from baselines_compat.logs.formats import CSVOutputFormat
from baselines_compat.parallel.world import World
from launchers.command import FAILED, Exit, together
from launchers.job import checkpoints
from launchers.job.console import Console
from launchers.job.episodes import RecentEpisodes
from launchers.job.folder import RunFolder
from launchers.job.learner import Learner


class Job:
    """Every method but `close` is collective. The state after each update is kept in memory, so a job that is told to
    stop in the middle of the next can save at once."""

    def __init__(
        self,
        learner: Learner,
        folder: RunFolder,
        checkpoint: dict[str, Any] | None,
        args: argparse.Namespace,
        world: World,
        console: Console,
    ) -> None:
        self.learner, self.folder, self.args, self.world, self.console = learner, folder, args, world, console
        self.settings, self.leads = learner.settings, world.rank == 0
        start = checkpoint or {"timesteps": 0, "seconds": 0.0, "episodes": {}, "logs": {}}
        self.timesteps: int = start["timesteps"]
        self._episodes = RecentEpisodes(self.settings.env_ids, start["episodes"])
        self._earlier_logs = {name: size for name, size in start["logs"].items() if (folder.path / name).exists()}
        self._logs = [folder.monitor(index) for index in learner.share]
        if self.leads:
            self._progress = CSVOutputFormat(folder.progress, append=True)
            self._logs.append(folder.progress)
        self._board = None
        if self.leads and args.tensorboard:
            from baselines_compat.logs.tensorboard import TensorBoardOutputFormat  # It is slow to import.

            self._board = TensorBoardOutputFormat(folder.tensorboard, from_step=self.timesteps + 1)
        self._last_update = self._last_save = time.monotonic()
        self._origin = self._last_update - start["seconds"]
        self._resumed_at = (self.timesteps, self._last_update)
        self._remember()

    @property
    def finished(self) -> bool:
        return self.timesteps >= self.settings.num_timesteps

    @property
    def progress(self) -> float:
        return self.timesteps / self.settings.num_timesteps

    def checkpoint_due(self) -> bool:
        return self.world.any(self.finished or time.monotonic() - self._last_save >= self.args.checkpoint_every)

    def record(self, rollout: Rollout, losses: dict[str, float]) -> None:
        self._check_finite(losses)
        ended = [episode for part in self.world.gather(rollout.episodes) for episode in part]
        for _, env, row in sorted(ended, key=lambda episode: episode[:2]):
            self._episodes.add(self.settings.env_id(env), row)
        self.timesteps += self.settings.batch_size
        if self.leads:
            self._report(rollout.number + 1, losses)
        self._remember()
        every = self.args.save_every
        if self.leads and every and self.timesteps % every < self.settings.batch_size:
            self.learner.model(self._state["weights"]).save(self.folder.model_at(self.timesteps))

    def _check_finite(self, losses: dict[str, float]) -> None:
        broken = [name for name, value in losses.items() if not math.isfinite(value) and name != "explained_variance"]
        if self.world.any(bool(broken) or not math.isfinite(self.learner.ppo.optimizer.shard.sum())):
            raise Exit(
                f"{' and '.join(broken[:2]) or 'the weights'} turned NaN or infinite after {self.timesteps:,} steps. "
                "The last checkpoint is kept. Check the env's rewards and observations, or lower --learning-rate.",
                FAILED,
            )

    def _report(self, updates: int, losses: dict[str, float]) -> None:
        now, averaged = time.monotonic(), self.learner.preset.averaged
        row = {"total_timesteps": self.timesteps, "n_updates": updates} | self._episodes.columns(averaged) | losses
        row["fps"] = round(self.settings.batch_size / (now - self._last_update))
        row["time_elapsed"] = round(now - self._origin, 3)
        self._progress.writekvs(row)
        if self._board is not None:
            self._board.add_scalars({key: value for key, value in row.items() if value == value}, self.timesteps)
            self._board.flush()
        self._last_update = now
        speed = (self.timesteps - self._resumed_at[0]) / (now - self._resumed_at[1])
        returns = self._episodes.returns_by_id() or {"return": row["ep_reward_mean"]}
        scores = returns | {column: row[column] for column in averaged}
        self.console.progress(self.timesteps, self.settings.num_timesteps, scores, speed)

    def _remember(self) -> None:
        self._state: dict[str, Any] = self.learner.state_dict(with_weights=self.leads) | {
            "timesteps": self.timesteps,
            "seconds": time.monotonic() - self._origin,
            "episodes": self._episodes.state_dict(),
            "logs": self.folder.sizes(self._logs),
        }

    def save(self) -> None:
        """Write the state after the last update as the model and as a checkpoint."""
        with together(self.world):
            for log in self._logs:  # A checkpoint must not count rows that a crash can still take away.
                files.sync(log)
        parts = self.world.collect(self._state)
        with together(self.world):
            if self.leads:
                logs = self._earlier_logs | {name: size for part in parts for name, size in part["logs"].items()}
                self.learner.model(self._state["weights"]).save(self.folder.model)
                checkpoints.save(self.folder.checkpoints, self.learner.join(parts) | {"logs": logs})
        self._last_save = time.monotonic()

    def close(self) -> None:
        if self._board is not None:
            self._board.close()
