"""The run folder: its name, its claim, its description and its logs."""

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

from baselines_compat import __version__, files
from baselines_compat.errors import UserError
from baselines_compat.logs import description
from baselines_compat.logs.monitor import EXTENSION
from baselines_compat.training.claim import Claim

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
    for path in _default_paths(label, seed):
        with contextlib.suppress(FileExistsError):
            os.makedirs(path)
            return path
    raise AssertionError("the names never run out")


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "baselines-compat": __version__}
    for name in _LIBRARIES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.progress = path / "progress.csv"
        self.model = path / "model.zip"
        self.checkpoints = path / "checkpoints"
        self.tensorboard = path / "tensorboard"

    def monitor(self, env: int) -> Path:
        return self.path / f"{env}.{EXTENSION}"

    def model_at(self, steps: int) -> Path:
        (self.path / "models").mkdir(exist_ok=True)
        return self.path / "models" / f"{steps}.zip"

    def logs(self) -> list[Path]:
        monitors = [path for path in self.path.glob(f"*.{EXTENSION}") if path.name.split(".")[0].isdigit()]
        return [*self.path.glob(self.progress.name), *monitors]

    def claim(self) -> list[str]:
        """Keep other jobs out until this process ends, however it ends. Returns any warning."""
        self._claim = Claim(self.path, "--log-dir")
        if self._claim.warnings:
            return self._claim.warnings
        for unfinished in self.path.glob(f"**/.*{files.PARTIAL}"):
            if unfinished.parent in (self.path, self.path / "models") or self.checkpoints in unfinished.parents:
                unfinished.unlink()
        return []

    def read_description(self) -> description.Description | None:
        """What `describe` wrote, or None in a folder that holds no run."""
        found = description.read(self.path)
        taken = [path.name for path in (*self.logs(), self.model, self.checkpoints) if path.exists()]
        if found is None and taken:
            raise UserError(f"{self.path} holds {taken[0]} but no run.json to go on from. Use another --log-dir.")
        if found is not None and not isinstance(found.settings.get("num_envs"), int):
            raise UserError(f"{self.path / description.NAME} is damaged (its num_envs is not a whole number).")
        return found

    def describe(self, settings: dict[str, Any]) -> None:
        description.write(self.path, description.Description(settings, library_versions()))

    def cut_logs(self, lines: dict[str, int]) -> list[str]:
        """Drop the rows written after a checkpoint, which will be written again. Returns any warnings."""
        warnings = []
        for name, count in (dict.fromkeys((path.name for path in self.logs()), 0) | lines).items():
            path = self.path / Path(name).name
            if (files.keep_lines(path, count) if path.exists() else 0) < count:
                warnings.append(f"{path} is shorter than it was at the checkpoint, so it lacks some rows.")
        return warnings
