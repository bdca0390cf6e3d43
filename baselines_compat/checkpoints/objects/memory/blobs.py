"""Runs of bytes. A short one stays in the checkpoint, and a long one goes to chunks."""

from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.chunks import CHUNK_BYTES, Chunks
from baselines_compat.checkpoints.objects.packing import pack, unpack

SMALL_BYTES = 2**16
# Its pieces, each of which is bytes or a chunk's name, and its size.
Blob = tuple[list[bytes | str], int]


class Blobs:
    """Without `chunks`, all stay in the checkpoint. A flat run of bytes is an array, or a tensor on a GPU."""

    def __init__(self, chunks: Chunks | None) -> None:
        self._chunks = chunks
        self.names: set[str] = set()  # Of the chunks that were used.

    def put(self, flat: Any) -> Blob:
        flat = np.frombuffer(flat, np.uint8) if isinstance(flat, bytes) else flat
        pieces: list[bytes | str] = []
        for start in range(0, len(flat), CHUNK_BYTES):
            piece = on_host(flat[start : start + CHUNK_BYTES])
            if self._chunks is None or len(piece) <= SMALL_BYTES:
                pieces.append(piece.tobytes())
            else:
                pieces.append(name := self._chunks.write(piece))
                self.names.add(name)
        return pieces, len(flat)

    def read_into(self, blob: Blob, flat: Any) -> None:
        for start, piece in zip(range(0, len(flat), CHUNK_BYTES), blob[0], strict=True):
            target = flat[start : start + CHUNK_BYTES]
            host = on_host(target)
            if isinstance(piece, str):
                assert self._chunks is not None
                self._chunks.read_into(piece, host)
            elif host.tobytes() != piece:
                host[:] = np.frombuffer(piece, np.uint8)
            if host is not target:
                target.copy_(target.new_tensor(host))

    def get(self, blob: Blob) -> np.ndarray:
        flat = np.zeros(blob[1], np.uint8)
        self.read_into(blob, flat)
        return flat

    def put_page(self, content: Any) -> tuple[Blob, int]:
        """JSON with bytes in it, as one blob."""
        packed = pack(content)
        return self.put(np.concatenate([packed["json"], packed["bytes"]])), len(packed["json"])

    def get_page(self, page: tuple[Blob, int]) -> Any:
        text, data = np.split(self.get(page[0]), [page[1]])
        return unpack({"json": text, "bytes": data})


def on_host(flat: Any) -> np.ndarray:
    return flat if isinstance(flat, np.ndarray) else flat.cpu().numpy()
