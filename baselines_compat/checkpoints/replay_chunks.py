"""Replay on the disk, in chunks that are written once. A checkpoint lists those that it needs."""

from pathlib import Path
from typing import NamedTuple

from baselines_compat.experience.ring import Ring
from baselines_compat.support import archive

KIND = "replay"
VERSION = 1
LARGEST_BYTES = 2**28
# A checkpoint is due when this much replay is unsaved, so that a stop never has more than that to write.
UNSAVED_BYTES = 2**30
# A last chunk below this size is written again with what follows it, so that frequent checkpoints make few files.
_SMALL_BYTES = 2**18


class Chunk(NamedTuple):
    """One env's transitions from number `start` up to `stop`."""

    env: int
    start: int
    stop: int

    def path(self, folder: Path) -> Path:
        return folder / f"{self.env}-{self.start}-{self.stop}.zip"


def write_new(folder: Path, env: int, ring: Ring, written: list[Chunk]) -> list[Chunk]:
    """Write what the `written` chunks lack of this env. Returns the chunks that hold the whole ring."""
    oldest = ring.count - len(ring)
    chunks = [chunk for chunk in written if chunk.env == env and chunk.stop > oldest]
    if not all(chunk.path(folder).exists() for chunk in chunks):
        chunks = []
    if chunks and chunks[-1].stop < ring.count and chunks[-1].path(folder).stat().st_size < _SMALL_BYTES:
        chunks.pop()
    rows = max(LARGEST_BYTES // ring.row_bytes(stack=1), 1)
    for start in range(chunks[-1].stop if chunks else oldest, ring.count, rows):
        chunk = Chunk(env, start, min(start + rows, ring.count))
        folder.mkdir(exist_ok=True)
        archive.write(chunk.path(folder), KIND, VERSION, {"rows": ring.read(chunk.start, chunk.stop)})
        chunks.append(chunk)
    return chunks


def verify(folder: Path, chunk: Chunk) -> None:
    archive.unzip(chunk.path(folder), chunk.path(folder))


def read_into(folder: Path, chunk: Chunk, ring: Ring) -> None:
    ring.restore(chunk.start, archive.read(chunk.path(folder), KIND, VERSION)["rows"])
