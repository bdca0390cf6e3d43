"""A run's evaluations so far. Checkpoints hold them, and their two files are made from that."""

import csv
import dataclasses
import io
import re
import statistics
from collections.abc import Callable
from typing import Any

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.checkpoints.run_folder import RunFolder
from baselines_compat.logs import rebuilding
from baselines_compat.support import files
from baselines_compat.training.saving import Weights
from launchers.evaluate.summary import Episode, summarise

Row = dict[str, Any]
_COLUMNS = "total_timesteps env episodes mean_return standard_error mean_length success_rate cut_by_horizon".split()
_OWN_ROWS = re.compile(rb"(\d+,[^\n]*,\d+\n)*")


def _row(steps: int, env_id: str, episodes: list[Episode]) -> Row:
    summary = summarise(episodes)
    means = {"mean_return": summary.pop("mean"), "mean_length": statistics.fmean(one["steps"] for one in episodes)}
    return {"total_timesteps": steps, "env": env_id} | means | summary


class Scores:
    """Only rank 0's has rows."""

    def __init__(self, model: Callable[[Weights], ModelFile]) -> None:
        self._model = model
        self._rows: list[Row] = []
        self._best: dict[str, Any] | None = None
        self.is_due = False  # An evaluation has begun, and has not ended.

    def add(self, steps: int, episodes: dict[str, list[Episode]], weights: Weights, folder: RunFolder) -> list[Row]:
        """Returns a row for each env. Of equal models, the first stays the best."""
        rows = [_row(steps, env_id, own) for env_id, own in episodes.items()]
        self._rows += rows
        score = statistics.fmean(row["mean_return"] for row in rows)
        if self._best is None or score > self._best["score"]:
            self._best = {"score": score, "weights": weights, "spare": self._model(weights).spare}
            self._save_best(folder)
        self._save_table(folder)
        return rows

    def rebuild(self, folder: RunFolder) -> list[str]:
        """Put the files back to the checkpoint. Returns any notes."""
        note = rebuilding.keep_if_edited(folder.evaluations, self._table(), _OWN_ROWS) if self._rows else None
        self._save_table(folder)
        self._save_best(folder)
        return [note] if note else []

    def _table(self) -> bytes:
        text = io.StringIO()
        writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(self._rows)
        return text.getvalue().encode()

    def _save_table(self, folder: RunFolder) -> None:
        with files.replacing(folder.evaluations) as file:
            file.write(self._table())

    def _save_best(self, folder: RunFolder) -> None:
        if self._best is None:
            folder.best_model.unlink(missing_ok=True)
        else:
            dataclasses.replace(self._model(self._best["weights"]), spare=self._best["spare"]).save(folder.best_model)

    def state_dict(self) -> dict[str, Any]:
        return {"rows": list(self._rows), "best": self._best, "is_due": self.is_due}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._rows, self._best, self.is_due = state["rows"], state["best"], state["is_due"]
