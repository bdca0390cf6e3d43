"""The last two checkpoints of a run. Each is a folder, which is whole once its manifest is there.

checkpoints/STEPS/shared.zip     what all ranks share, from rank 0
checkpoints/STEPS/envs-N.zip     the envs of one rank, of which env N is the first
checkpoints/STEPS/LOG.copy       the rows of one of a launcher's logs
checkpoints/STEPS/manifest.zip   which of those there are, the chunks of replay, and a launcher's settings
checkpoints/replay/              the chunks, which the checkpoints share
checkpoints/replay-N.dropped     says that a script no longer needs the chunks of ring N, which are gone

A damaged checkpoint is renamed to end in `.damaged`, and the older one is used.
"""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from baselines_compat.checkpoints import format_1, log_copies, replay_chunks
from baselines_compat.checkpoints.index import MANIFEST, newest_first
from baselines_compat.checkpoints.log_copies import Extent, LogCopy
from baselines_compat.checkpoints.replay_chunks import Chunk
from baselines_compat.experience.ring import Ring
from baselines_compat.parallel.exits import Exit, together
from baselines_compat.parallel.world import World
from baselines_compat.support import archive, files
from baselines_compat.support.errors import UserError

KIND = "checkpoint"
VERSION = 4
_FOLDER_VERSIONS = (3, 4)
KEPT = 2


@dataclass
class Snapshot:
    """One rank's view. Replay is too large to copy, and goes straight to the disk."""

    shared: dict[str, Any]
    envs: dict[int, dict[str, Any]]  # Under their run-wide indices.

    @property
    def steps(self) -> int:
        return self.shared["progress"]["steps"]


@dataclass
class Checkpoint:
    """One rank's part of a checkpoint."""

    snapshot: Snapshot
    replay: list[Chunk]
    logs: dict[str, bytes] = field(default_factory=dict)  # Rank 0 has them all.
    warnings: list[str] = field(default_factory=list)


def _read(path: Path) -> dict[str, Any]:
    return archive.read(path, KIND, VERSION)


def _remove(path: Path) -> None:
    """As far as it goes. NFS keeps a deleted file as `.nfsXXXX` while it is open, and a later save tries again."""
    if path.is_dir():
        # Without its manifest, a folder that is half removed is never taken for a damaged checkpoint.
        (path / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            path.unlink()


def saved_settings(folder: Path) -> dict[str, Any] | None:
    """A launcher's settings, from the newest manifest that can be read."""
    for path in filter(Path.is_dir, newest_first(folder)):
        with contextlib.suppress(archive.DamagedFile):
            return _read(path / MANIFEST).get("settings")
    return None


@contextlib.contextmanager
def writing(world: World) -> Iterator[None]:
    """`together`, for writing into a folder that someone may delete at that moment."""
    with together(world):
        try:
            yield
        except FileNotFoundError as error:
            raise UserError(f"{error.filename} was deleted while a checkpoint was being written.") from None


class Checkpoints:
    """All ranks call `load` and `save` together. `envs` has the run-wide indices of this rank's envs.

    `flag` is how the user names another folder. Replay is filed under the number of its ring, which is that of its
    env where each env has one.
    """

    def __init__(self, folder: Path, envs: range, world: World, flag: str, rings_per_env: int = 1) -> None:
        self._flag = flag
        self.move_to(folder)
        self._envs = envs
        self._rings = range(envs.start * rings_per_env, envs.stop * rings_per_env)
        self._world = world
        self._replay: list[Chunk] = []

    def move_to(self, folder: Path) -> None:
        """The next checkpoint is written there, with any replay that the folder lacks."""
        self.folder = folder
        self._replay_folder = folder / "replay"

    def load(self, verify: Callable[[Snapshot], None] | None = None) -> tuple[Checkpoint | None, list[str]]:
        """The newest checkpoint that all ranks can read, if there are any, and a warning for each damaged one.

        `verify` raises `DamagedFile` if a snapshot needs other files that are not whole.
        """
        damaged: dict[Path, str] = {}
        for path in self._world.broadcast(newest_first(self.folder)):
            problem = None
            with together(self._world):
                try:
                    checkpoint = self._read_own_part(path)
                    if verify:
                        verify(checkpoint.snapshot)
                except archive.DamagedFile as error:
                    problem = str(error)
                except FileNotFoundError as error:
                    problem = f"{error.filename} is missing."
            if problems := [problem for problem in self._world.allgather(problem) if problem]:
                damaged[path] = problems[0]
                continue
            with together(self._world):
                for broken in damaged if self._world.rank == 0 else ():
                    self._set_aside(broken)
            self._replay = checkpoint.replay
            fallbacks = [f"{problem} Falling back on {path.name}." for problem in damaged.values()]
            return checkpoint, fallbacks + checkpoint.warnings
        if damaged:
            reasons = " ".join(dict.fromkeys(damaged.values()))
            raise Exit(f"No checkpoint can be read. {reasons} Restore one from a backup, or use a new {self._flag}.")
        return None, []

    def _read_own_part(self, path: Path) -> Checkpoint:
        run, leads = self.folder.parent, self._world.rank == 0
        if path.is_file():
            old = _read(path)
            logs, warnings = format_1.logs(old, run) if leads else ({}, [])
            return Checkpoint(Snapshot(*format_1.migrate(old, self._envs)), [], logs, warnings)
        manifest = _read(path / MANIFEST)
        if manifest["format"] not in _FOLDER_VERSIONS:
            raise UserError(f"{path} has format {manifest['format']}, which no release wrote. Use a new {self._flag}.")
        envs: dict[int, dict[str, Any]] = {}
        for first, stop in manifest["env_files"]:
            if first < self._envs.stop and stop > self._envs.start:
                stored = enumerate(_read(path / f"envs-{first}.zip")["envs"], first)
                envs |= {index: state for index, state in stored if index in self._envs}
        replay = [chunk for chunk in map(Chunk._make, manifest["replay"]) if chunk.env in self._rings]
        for chunk in replay:
            if not self._dropped(chunk.env).exists():
                replay_chunks.verify(self._replay_folder, chunk)
        extents = {Path(name).name: Extent(*extent) for name, extent in manifest["logs"].items() if leads}
        logs = {name: log_copies.read(path, run / name, extent) for name, extent in extents.items()}
        return Checkpoint(Snapshot(_read(path / "shared.zip")["shared"], envs), replay, logs)

    def _set_aside(self, path: Path) -> None:
        """A damaged checkpoint is kept for the user, but does not count among the last two."""
        aside = path.with_suffix(".damaged")
        _remove(aside)
        path.rename(path.with_suffix(f".{secrets.token_hex(4)}.damaged") if aside.exists() else aside)

    def restore_replay(self, rings: list[Ring]) -> None:
        """Fill this rank's rings from the checkpoint that `load` gave."""
        for chunk in self._replay:
            ring = rings[self._rings.index(chunk.env)]
            if self._dropped(chunk.env).exists():
                ring.drop(chunk.stop)
            else:
                replay_chunks.read_into(self._replay_folder, chunk, ring)

    def _dropped(self, ring: int) -> Path:
        return self.folder / f"replay-{ring}.dropped"

    def drop_replay(self, index: int) -> None:
        """Free the disk of one of this rank's rings. The checkpoints then restore only its length."""
        ring = self._rings[index]
        if chunks := list(self._replay_folder.glob(f"{ring}-*")):
            self._dropped(ring).touch()
            files.sync(self.folder)
            for chunk in chunks:
                _remove(chunk)

    def share_replay(self, other: "Checkpoints", index: int) -> None:
        """One of this rank's rings is as `other` last saved it, so its files need not be written again."""
        chunks = [chunk for chunk in other._replay if chunk.env == self._rings[index]]
        # Where the disk has no hard links, `save` finds the files missing, and writes them.
        with contextlib.suppress(OSError):
            self._replay_folder.mkdir(parents=True, exist_ok=True)
            for chunk in chunks:
                chunk.path(self._replay_folder).unlink(missing_ok=True)
                os.link(chunk.path(other._replay_folder), chunk.path(self._replay_folder))
            self._replay += chunks

    def save(
        self,
        snapshot: Snapshot,
        rings: Sequence[Ring],
        logs: Iterable[LogCopy] = (),
        settings: dict[str, Any] | None = None,
    ) -> None:
        """`logs` are those that this rank answers for."""
        path = self.folder / f"{snapshot.steps:012d}"
        leads = self._world.rank == 0
        with writing(self._world):
            if leads:
                _remove(path)  # A job that was killed may have begun it.
                path.mkdir(parents=True, exist_ok=True)
        with writing(self._world):
            extents = {log.name: log.write(path) for log in logs}
            archive.write(path / f"envs-{self._envs.start}.zip", KIND, VERSION, {"envs": [*snapshot.envs.values()]})
            self._replay = [
                chunk
                for env, ring in zip(self._rings, rings, strict=False)
                for chunk in replay_chunks.write_new(self._replay_folder, env, ring, self._replay)
            ]
            if leads:
                archive.write(path / "shared.zip", KIND, VERSION, {"shared": snapshot.shared})
        parts = self._world.gather((self._envs, self._replay, extents))
        with writing(self._world):
            if leads:
                manifest = {
                    "env_files": [[envs.start, envs.stop] for envs, _, _ in parts],
                    "replay": [chunk for _, replay, _ in parts for chunk in replay],
                    "logs": {name: extent for _, _, own in parts for name, extent in own.items()},
                    "settings": settings,
                }
                archive.write(path / MANIFEST, KIND, VERSION, manifest)
                files.sync(self.folder)
                self._remove_outdated()

    def _remove_outdated(self) -> None:
        kept = newest_first(self.folder)[:KEPT]
        for path in self.folder.iterdir():
            if path not in kept and path.name.removesuffix(".zip").isdigit():
                _remove(path)
        needed = {chunk.path(self._replay_folder) for path in kept for chunk in self._chunks_of(path)}
        for path in set(self._replay_folder.glob("*")) - needed:
            _remove(path)

    def _chunks_of(self, path: Path) -> list[Chunk]:
        try:
            return [] if path.is_file() else list(map(Chunk._make, _read(path / MANIFEST)["replay"]))
        except archive.DamagedFile:
            return []
