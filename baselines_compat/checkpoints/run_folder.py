"""The run folder: its name, its lock, its description and its logs."""

import contextlib
import importlib.metadata
import itertools
import os
import platform
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baselines_compat import __version__
from baselines_compat.checkpoints.folder_lock import FolderLock
from baselines_compat.checkpoints.index import EVALUATION_DUE
from baselines_compat.checkpoints.rescue import FolderWatch
from baselines_compat.checkpoints.store import saved_settings
from baselines_compat.logs import description, rebuilding
from baselines_compat.logs.monitor_names import EXTENSION
from baselines_compat.support import files
from baselines_compat.support.archive import DamagedFile, unzip
from baselines_compat.support.errors import UserError

FLAG = "--log-dir"
# Numbers, nan, inf, True and False, and the zeros that a crash can leave. Anything else is a person's addition.
_OWN_ROWS = re.compile(rb"[-+.,\d\r\n\0naifTrueFls]*")
_MAY_CHANGE = ("num_envs", "num_timesteps")
_LIBRARIES = ("ale-py", "gymnasium", "mpi4py", "mujoco", "numpy", "opencv-python-headless", "shimmy", "torch")


def _default_paths(label: str, seed: int) -> Iterator[Path]:
    job = os.environ.get("SLURM_JOB_ID")
    ending = f"job{job}" if job else time.strftime("%y%m%d-%H%M%S")
    stem = re.sub(r"[^\w.-]+", "_", label)[:150] + f"-seed{seed}-{ending}"
    return (Path("runs", stem if count == 1 else f"{stem}-{count}") for count in itertools.count(1))


def requeued_path(label: str, seed: int) -> Path | None:
    """In a SLURM job that was requeued, the folder under `runs/` that it had."""
    if not int(os.environ.get("SLURM_RESTART_COUNT", 0)):
        return None
    return [None, *itertools.takewhile(Path.exists, _default_paths(label, seed))][-1]


def new_path(label: str, seed: int) -> Path:
    """Make a new folder under `runs/`."""
    return files.create_first(_default_paths(label, seed), os.makedirs)


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "baselines-compat": __version__}
    for name in _LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


class RunFolder:
    watch: FolderWatch  # Once it is locked.

    def __init__(self, path: Path) -> None:
        self.move_to(path)

    def move_to(self, path: Path) -> None:
        self.path = path
        self.progress = path / "progress.csv"
        self.model = path / "model.zip"
        self.checkpoints = path / "checkpoints"
        self.tensorboard = path / "tensorboard"
        self.initial_model = path / "initial_model.zip"
        self.best_model = path / "best_model.zip"
        self.evaluations = path / "evaluations.csv"
        self.evaluation_due = path / EVALUATION_DUE

    def where_now(self) -> "RunFolder":
        """This folder or, if it has been moved or deleted since the last checkpoint, the one that takes its place."""
        if not (lost := self.watch.check()):
            return self
        lost.new_folder.mkdir(parents=True, exist_ok=True)
        return RunFolder(lost.new_folder)

    def monitor(self, env: int) -> Path:
        return self.path / f"{env}.{EXTENSION}"

    def model_at(self, steps: int) -> Path:
        (self.path / "models").mkdir(parents=True, exist_ok=True)
        return self.path / "models" / f"{steps}.zip"

    def logs(self) -> list[Path]:
        monitors = [path for path in self.path.glob(f"*.{EXTENSION}") if path.name.split(".")[0].isdigit()]
        return [*self.path.glob(self.progress.name), *monitors]

    def lock(self) -> FolderLock:
        """Keep other jobs out for as long as the lock lives."""
        lock = FolderLock(self.path, FLAG)
        for unfinished in self.path.glob(f"**/.*{files.PARTIAL}"):
            if unfinished.parent in (self.path, self.path / "models") or self.checkpoints in unfinished.parents:
                unfinished.unlink()
        return lock

    def read_description(self) -> tuple[description.Description | None, list[str]]:
        """What `describe` wrote, or None in a folder that holds no run, and a note if it had to be rebuilt."""
        path, saved = self.path / description.NAME, saved_settings(self.checkpoints)
        try:
            found = description.read(self.path)
            if found is not None and not isinstance(found.settings.get("num_envs"), int):
                raise DamagedFile(f"{path} is damaged (its num_envs is not a whole number).")
        except DamagedFile:
            if saved is None:
                raise
            found = None
        if saved is not None and (found is None or not _is_same_run(found.settings, saved)):
            aside = files.set_aside(path, edited) if (edited := files.content(path)) else None
            self.describe(saved)
            return description.read(self.path), [rebuilding.notice(path, aside)]
        taken = [path.name for path in (*self.logs(), self.model, self.checkpoints) if path.exists()]
        if found is None and taken:
            raise UserError(f"{self.path} holds {taken[0]} but no run.json to go on from. Use another {FLAG}.")
        return found, []

    def describe(self, settings: dict[str, Any]) -> None:
        earlier: tuple[dict[str, Any], ...] = ()
        with contextlib.suppress(DamagedFile):
            if (before := description.read(self.path)) and self.has_trained():
                changed = {
                    name: before.settings.get(name)
                    for name in _MAY_CHANGE
                    if before.settings.get(name) != settings[name]
                }
                earlier = (*before.earlier, changed) if changed else before.earlier
        description.write(self.path, description.Description(settings, library_versions(), earlier))

    def move_stop(self, stop_at: int | None) -> None:
        """Record a stop that the run has already reached. All else stays as its last training left it."""
        before = description.read(self.path)
        if before and stop_at != before.settings.pop("stop_at", None):
            before.settings.update({"stop_at": stop_at} if stop_at else {})
            description.write(self.path, before)

    def has_trained(self) -> bool:
        """Whether anything shows that a run got beyond its first checkpoint."""
        begun = (path.name for path in self.checkpoints.glob("[0-9]*"))
        return bool(files.content(self.progress)) or any(name.partition(".")[0].strip("0") for name in begun)

    def has_whole_model(self) -> bool:
        with contextlib.suppress(FileNotFoundError, DamagedFile):
            return bool(unzip(self.model, self.model))
        return False

    def has_all_results(self) -> bool:
        return self.has_whole_model() and not self.evaluation_due.exists()

    def restore_logs(self, saved: dict[str, bytes]) -> list[str]:
        """Make the logs what they were at a checkpoint. Later rows will be written again. Returns any notes."""
        self.watch.require_own()
        contents = dict.fromkeys(self.logs(), b"") | {self.path / name: content for name, content in saved.items()}
        notes = [note for log in contents if (note := rebuilding.keep_if_edited(log, contents[log], _OWN_ROWS))]
        for path, content in contents.items():
            # A new file is shared neither with a job that has lost its lock nor with a copy made of hard links.
            with files.replacing(path, follow_symlinks=False) as file:
                file.write(content)
        return notes


def _is_same_run(described: dict[str, Any], saved: dict[str, Any]) -> bool:
    """A job may change two of the settings and the stop, and end before its first checkpoint."""
    return all(
        type(described.get(name)) is type(value) if name in _MAY_CHANGE else described.get(name) == value
        for name, value in saved.items()
        if name != "stop_at"
    )
