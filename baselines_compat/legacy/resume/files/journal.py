"""What one process has done to files since the last checkpoint. It is written ahead, so that it survives a KILL.

Each line is a JSON list that starts with its kind and the number of a path. A *claim* says that the script wrote
certain bytes of a file. It is updated in place, so a file that is written at every step needs only one.
"""

import contextlib
import json
import os
import secrets
import threading
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from baselines_compat.legacy.resume.files import versions
from baselines_compat.legacy.resume.files.versions import Version
from baselines_compat.logs import writers
from baselines_compat.support import audit

_CLAIM = b'["claim",%9d,%15d,%15d,%10d,%15d,%10d]\n'
_ANY_END = -1


class Claim(NamedTuple):
    start: int
    end: int
    crc: int

    @classmethod
    def of(cls, version: Version) -> "Claim":
        return cls(0, version.size, version.crc)


ANYTHING = Claim(0, _ANY_END, 0)  # For a writer whose bytes cannot be seen.


@dataclass
class Deeds:
    """What a journal says of one path."""

    first_seen: tuple[int, Version | None] | None = None  # When, and what it held.
    claims: set[Claim] = field(default_factory=set)
    is_rewritten: bool = False
    is_shared: bool = False
    is_temporary: bool = False  # Its name was drawn at random.


class Journal:
    """Without a `stem` for its name, it is kept in memory."""

    def __init__(self, stem: Path | None) -> None:
        self._stem = stem
        self._descriptor: int | None = None
        self._lock = threading.RLock()
        self._unwritten = bytearray()
        self._size = 0
        self.paths: dict[str, int] = {}
        self._said: set[tuple[str, str]] = set()
        self._claims: dict[str, tuple[int, Claim]] = {}

    def attach(self, stem: Path) -> None:
        self._stem = stem
        if self._unwritten:
            self._write(0, bytes(self._unwritten))
            self._unwritten.clear()

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = self._stem = None

    def _write(self, place: int, line: bytes) -> None:
        if self._stem is None:
            self._unwritten[place : place + len(line)] = line
            return
        try:
            if self._descriptor is None:
                name = f"{self._stem}-{os.getpid()}-{secrets.token_hex(4)}"
                with audit.unseen():
                    self._descriptor = os.open(name, os.O_RDWR | os.O_CREAT, 0o666)
                writers.hold(self._descriptor)
            os.pwrite(self._descriptor, line, place)
        except OSError:
            pass  # What has no claim is taken for someone else's, and so is left alone.

    def _add(self, *fields: Any) -> None:
        line = json.dumps(fields).encode() + b"\n"
        self._write(self._size, line)
        self._size += len(line)

    def note(self, path: str) -> int:
        with self._lock:
            if path not in self.paths:
                self.paths[path] = len(self.paths)
                self._add("path", self.paths[path], path)
            return self.paths[path]

    def note_first_sight(self, path: str, version: Version | None) -> None:
        with self._lock:
            self._add("first", self.note(path), time.time_ns(), version)

    def note_that(self, path: str, fact: str) -> None:
        """A path is "rewritten", "shared" or "temporary"."""
        with self._lock:
            if (path, fact) not in self._said:
                self._said.add((path, fact))
                self._add(fact, self.note(path))

    def claim(self, path: str, claim: Claim, is_ahead: bool = False) -> None:
        """Replace the path's last claim. That one still holds if this one `is_ahead` of what it tells."""
        with self._lock:
            number = self.note(path)
            if path not in self._claims:
                self._claims[path] = self._size, claim
                self._size += len(_CLAIM % ((0,) * 6))
            place, last = self._claims[path]
            other = last if is_ahead and last.start == claim.start else claim
            self._claims[path] = place, claim
            self._write(place, _CLAIM % (number, *claim, other.end, other.crc))

    def end_claim(self, path: str) -> None:
        """The next one does not replace it."""
        self._claims.pop(path, None)

    def early_deeds(self) -> dict[str, Deeds]:
        """Those from before it had a file."""
        return read(bytes(self._unwritten))

    def claim_next(self, path: str, start: int, data: Any) -> Claim:
        """Claim bytes that are about to be written. Returns the claim that holds if they are not."""
        with self._lock:
            last = self._claims[path][1] if path in self._claims else None
            if last == ANYTHING:
                return ANYTHING
            if last is None or last.end != start:
                self._claims.pop(path, None)
                last = Claim(start, start, 0)
            self.claim(path, Claim(last.start, start + len(data), zlib.crc32(data, last.crc)), is_ahead=True)
            return last


def _lines(journal: bytes) -> Iterator[list]:
    for line in journal.splitlines():
        with contextlib.suppress(ValueError):  # A full disk or a crash has cut it short.
            yield json.loads(line)


def read(journal: bytes) -> dict[str, Deeds]:
    paths: dict[int, str] = {}
    all_deeds: dict[str, Deeds] = {}
    for kind, number, *rest in _lines(journal):
        if kind == "path":
            paths[number] = rest[0]
        if number not in paths:
            continue
        deeds = all_deeds.setdefault(paths[number], Deeds())
        deeds.is_rewritten |= kind == "rewritten"
        deeds.is_shared |= kind == "shared"
        deeds.is_temporary |= kind == "temporary"
        if kind == "first":
            deeds.first_seen = rest[0], versions.decode(rest[1])
        elif kind == "claim":
            deeds.claims |= {Claim(*rest[:3]), Claim(rest[0], *rest[3:])}
    return all_deeds


def true_claims(path: str | Path, claims: set[Claim]) -> Iterator[Claim]:
    """Those that the file's bytes bear out, in the order of their starts."""
    with contextlib.suppress(FileNotFoundError, IsADirectoryError), open(path, "rb") as file:
        size = versions.size_of(path)
        for claim in sorted(claims, key=lambda claim: (claim.start, -claim.end)):
            if claim.start < claim.end <= size and versions.crc_of(file, claim.start, claim.end) == claim.crc:
                yield claim


def is_all_claimed(path: str | Path, claims: set[Claim], known_bytes: int = 0) -> bool:
    if ANYTHING in claims:
        return True
    size = versions.size_of(path)
    for claim in true_claims(path, {claim for claim in claims if claim.end > known_bytes}):
        if claim.start > known_bytes or known_bytes >= size:
            break
        known_bytes = max(known_bytes, claim.end)
    return known_bytes >= size
