"""JSON with bytes in it, as two arrays. An archive would be slow with an entry for each of a script's small arrays."""

import json
from typing import Any

import numpy as np

_BYTES = "$bytes"
Packed = dict[str, np.ndarray]


def pack(content: Any) -> Packed:
    heap = bytearray()

    def store(data: bytes) -> dict[str, list[int]]:
        heap.extend(data)
        return {_BYTES: [len(heap) - len(data), len(heap)]}

    text = json.dumps(content, default=store).encode()
    return {"json": np.frombuffer(text, np.uint8), "bytes": np.frombuffer(heap, np.uint8)}


def unpack(packed: Packed) -> Any:
    def fetch(value: dict[str, Any]) -> Any:
        return packed["bytes"][slice(*value[_BYTES])].tobytes() if _BYTES in value else value

    return json.loads(packed["json"].tobytes(), object_hook=fetch)
