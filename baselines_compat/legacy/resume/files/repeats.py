"""Rows for a file to which others append too. It cannot be cut back, so the rows that it has are not written again."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from baselines_compat.legacy.resume.files.journal import Claim


class Repeats:
    """While the script catches up, its rows wait here. A jump shows that they had been written before."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self.waiting: dict[str, bytearray] | None = defaultdict(bytearray)
        self._expected: dict[str, list[tuple[int, bytes]]] = {}

    def drop_waiting(self) -> None:
        if self.waiting:
            self.waiting.clear()

    def expect(self, path: str, claims: Iterable[Claim], start: int) -> None:
        """The script will come again to what it has written from `start` on."""
        pieces = self._expected[path] = []
        for claim in claims:
            if claim.end > start:
                start = max(start, claim.start)
                with open(path, "rb") as file:
                    pieces.append((start, os.pread(file.fileno(), claim.end - start, start)))
                start = claim.end
        pieces.reverse()

    def place(self, path: str) -> int | None:
        """Where the rows start that have yet to come again."""
        return pieces[-1][0] if (pieces := self._expected.get(path)) else None

    def news(self, path: str, data: Any) -> bytes:
        """The part of `data` that is to be written."""
        if self.waiting is not None:
            self.waiting[path] += data
            return b""
        whole = rest = bytes(data)
        pieces = self._expected.get(path, [])
        while pieces and rest:
            start, piece = pieces.pop()
            length = min(len(piece), len(rest))
            if piece[:length] != rest[:length]:
                pieces.clear()  # The run has taken another course.
                return whole
            rest = rest[length:]
            if length < len(piece):
                pieces.append((start + length, piece[length:]))
        return rest
