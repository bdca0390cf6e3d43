"""The run folder: its name, its claim, its description and its logs."""

import contextlib
import errno
import fcntl
import importlib.metadata
import itertools
import json
import os
import platform
import re
import socket
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from baselines_compat import __version__, files
from baselines_compat.errors import UserError
from baselines_compat.logs.monitor import EXTENSION

VERSION = 1
_LIBRARIES = ("ale-py", "gymnasium", "mpi4py", "mujoco", "numpy", "opencv-python-headless", "shimmy", "torch")
_CLAIM_SECONDS = 3


def default_path(env_id: str, seed: int) -> Path:
    """A new folder under `runs/` or, in a requeued SLURM job, the one that the job had."""
    job = os.environ.get("SLURM_JOB_ID")
    stem = (
        re.sub(r"[^\w.-]+", "_", env_id)[:150]
        + f"-seed{seed}-"
        + (f"job{job}" if job else time.strftime("%y%m%d-%H%M%S"))
    )
    names = (Path("runs", stem if count == 1 else f"{stem}-{count}") for count in itertools.count(1))
    previous = None
    for path in names:
        if previous and not path.exists() and int(os.environ.get("SLURM_RESTART_COUNT", 0)):
            return previous
        with contextlib.suppress(FileExistsError):
            os.makedirs(path)
            return path
        previous = path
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
        self.description = path / "run.json"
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
        self.path.mkdir(parents=True, exist_ok=True)
        self._claim = open(self.path / ".lock", "a+")  # noqa: SIM115
        deadline = time.monotonic() + _CLAIM_SECONDS  # A job that was just killed may need a moment.
        while True:
            try:
                fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except OSError as error:
                if error.errno not in (errno.EAGAIN, errno.EACCES):
                    return [f"This file system has no locks ({error.strerror}). Keep other jobs out of {self.path}."]
                if time.monotonic() > deadline:
                    holder = (self.path / ".lock").read_text() or "another job"
                    raise UserError(f"{self.path} is in use by {holder}. Stop it, or use another --log-dir.") from None
                time.sleep(0.1)
        self._claim.truncate(0)
        print(f"process {os.getpid()} on {socket.gethostname()}", end="", file=self._claim, flush=True)
        for unfinished in self.path.glob(f"**/.*{files.PARTIAL}"):
            if unfinished.parent in (self.path, self.checkpoints, self.path / "models"):
                unfinished.unlink()
        return []

    def read_description(self) -> dict[str, Any] | None:
        """What `describe` wrote, or None in a folder that holds no run."""
        if not self.description.exists():
            if taken := [path.name for path in (*self.logs(), self.model, self.checkpoints) if path.exists()]:
                raise UserError(f"{self.path} holds {taken[0]} but no run.json to go on from. Use another --log-dir.")
            return None
        try:
            description = json.loads(self.description.read_text(encoding="utf-8-sig"))
            newer = description["format"] > VERSION
            description["settings"]["num_envs"] = int(description["settings"]["num_envs"])
            description["versions"] = dict(description["versions"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{self.description} is damaged ({type(error).__name__}: {error}).") from None
        if newer:
            raise UserError(f"{self.path} has run format {description['format']}. Upgrade baselines-compat to open it.")
        return description

    def describe(self, settings: dict[str, Any]) -> None:
        with files.replacing(self.description, "w") as file:
            json.dump({"format": VERSION, "settings": settings, "versions": library_versions()}, file, indent=2)
            file.write("\n")

    def sizes(self, logs: Iterable[Path]) -> dict[str, int]:
        return {path.name: path.stat().st_size for path in logs}

    def cut_logs(self, sizes: dict[str, int]) -> list[str]:
        """Drop the rows written after a checkpoint, which will be written again. Returns any warnings."""
        warnings = []
        for name, size in (dict.fromkeys((path.name for path in self.logs()), 0) | sizes).items():
            path = self.path / Path(name).name
            kept = path.read_bytes()[:size] if path.exists() else b""
            if len(kept) < size:
                warnings.append(f"{path} is shorter than it was at the checkpoint, so it lacks some rows.")
            if path.exists():
                os.truncate(path, kept.rfind(b"\n") + 1)
        return warnings
