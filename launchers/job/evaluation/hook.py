"""When a run is evaluated, and how the ranks share that."""

import contextlib
from collections.abc import Callable

from baselines_compat.algorithms.state import StateByName
from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.checkpoints.run_folder import RunFolder
from baselines_compat.checkpoints.store import writing
from baselines_compat.networks.weights import load_weights, weights_of
from baselines_compat.training.checkpointer import Checkpointer
from baselines_compat.training.console import Console
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.progress_log import ProgressLog
from baselines_compat.training.saving import Weights, require_finite
from baselines_compat.training.trainer import Trainer
from launchers.evaluate.player import in_rounds
from launchers.evaluate.summary import Episode
from launchers.job.evaluation.player import Interrupted, RunsPlayer, unnoticed
from launchers.job.evaluation.scores import Row, Scores
from launchers.presets.base import Options

_IN_TENSORBOARD = ("mean_return", "mean_length", "success_rate")


class Evaluate(Hook):
    """It comes just before the checkpointer, so a signal can save the run at once. The next job then plays again."""

    def __init__(
        self,
        trainer: Trainer,
        player: RunsPlayer,
        options: Options,
        folder: RunFolder,
        model: Callable[[Weights], ModelFile],
        log: ProgressLog,
        console: Console,
        checkpointer: Checkpointer,
    ) -> None:
        self._network, self._world = trainer.algorithm.network, trainer.algorithm.world
        self._progress = trainer.progress
        self._player = player
        self._every, self._episodes = options["eval_every"], options["eval_episodes"]
        self._folder = folder
        self._scores = Scores(model)
        self._log = log
        self._console = console
        self._checkpointer = checkpointer

    def shared_state(self) -> StateByName:
        return {"evaluations": self._scores}

    def on_start(self) -> None:
        self._write(lambda folder: self._console.say(*self._scores.rebuild(folder)))
        if self._scores.is_due:
            self._evaluate()
        else:
            self._write(lambda folder: folder.evaluation_due.unlink(missing_ok=True))

    def on_iteration(self, report: Report) -> None:
        # An early stop gets none of its own, since the run must go on as if there had been no stop.
        if report.crossed(self._every) or report.progress.steps >= report.progress.total:
            self._evaluate()

    def _write(self, work: Callable[[RunFolder], None]) -> None:
        with writing(self._world):
            if self._world.rank == 0:
                work(self._folder.where_now())

    def _evaluate(self) -> None:
        weights = self._world.broadcast(weights_of(self._network))
        require_finite(weights, self._progress.steps)
        self._scores.is_due = True
        self._write(lambda folder: folder.evaluation_due.touch())
        load_weights(self._player.subject.network, weights)
        episodes = self._play_all()
        self._scores.is_due = False

        def record(folder: RunFolder) -> None:
            self._tell(self._scores.add(self._progress.steps, episodes, weights, folder))
            folder.evaluation_due.unlink(missing_ok=True)

        self._write(record)

    def _play_all(self) -> dict[str, list[Episode]]:
        """Rank 0 gets the episodes of each env."""
        episodes: dict[str, list[Episode]] = {env_id: [] for env_id in self._player.subject.env_ids}
        tasks = [(env_id, episode) for env_id in episodes for episode in range(self._episodes)]
        for first in range(0, len(tasks), self._world.size):
            with unnoticed(self._network.device):
                (finished,) = in_rounds(self._world, tasks[first : first + self._world.size], self._play, per_rank=1)
            self._checkpointer.answer_signals()
            for (env_id, _), played in finished:
                episodes[env_id].append(played)
        return episodes

    def _play(self, task: tuple[str, int]) -> Episode:
        with contextlib.suppress(Interrupted):
            return self._player.play(*task)
        return {}  # The signal ends the job before anything reads this.

    def _tell(self, rows: list[Row]) -> None:
        for row in rows:
            prefix = f"eval/{row['env']}/" if len(rows) > 1 else "eval/"
            self._log.add_scalars({prefix + name: row[name] for name in _IN_TENSORBOARD if name in row})
            cut = f", of which the horizon cut {row['cut_by_horizon']}" if row["cut_by_horizon"] else ""
            self._console.say(
                f"Evaluated {row['env']} at {row['total_timesteps']:,} steps: "
                f"mean return {row['mean_return']:.6g} in {row['episodes']} episodes{cut}."
            )
