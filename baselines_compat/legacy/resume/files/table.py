"""Every path that the script has written in any start, and what is known of it."""

import json
import math
import os
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from baselines_compat.legacy.resume.files import journal, versions
from baselines_compat.legacy.resume.files.journal import Claim, Deeds
from baselines_compat.legacy.resume.files.scope import Places
from baselines_compat.legacy.resume.files.versions import Copies, Version
from baselines_compat.support import archive, files
from baselines_compat.support.errors import UserError

_KIND = "files"
_VERSION = 1


@dataclass
class Entry:
    original: Version | None  # What the script's first start found.
    version: Version | None  # As of the last capture or jump.
    key: str = field(default_factory=lambda: secrets.token_hex(6))  # A state names it so, since paths may move.
    first_capture: float = math.inf
    claims: set[Claim] = field(default_factory=set)
    is_shared: bool = False  # Someone else writes it too, so it is never changed back.
    was_made: bool = False  # By the script, even if in a start that no longer counts.
    # Since the last capture or jump:
    is_changed: bool = False
    is_rewritten: bool = False
    is_changed_by_worker: bool = False
    is_temporary: bool = False

    def is_own(self, path: str) -> bool:
        """Whether the script has written, or has kept, all that the path now holds."""
        if not os.path.isfile(path) or os.path.islink(path):
            now = versions.look(path)
            is_known = any(versions.are_equal(now, known) for known in (None, self.version, self.original))
            return is_known or self.is_rewritten or bool(self.claims)
        if versions.is_untouched(path, self.version):
            return True
        whole = {Claim.of(known) for known in (self.version, self.original) if known}
        return journal.is_all_claimed(path, self.claims | whole)

    def settle(self, version: Version | None) -> None:
        self.version = version
        self.is_changed = self.is_rewritten = self.is_changed_by_worker = False


class Table:
    def __init__(self, store: Path, places: Places) -> None:
        self.store = store
        self.places = places
        self.start = secrets.token_hex(4)  # Only this start's journals are yet to be taken in.
        self.captures = 0
        self.last_saved = 0  # The capture that the last checkpoint holds.
        self.entries: dict[str, Entry] = {}
        self._saved = ""

    @classmethod
    def load(cls, store: Path, places: Places) -> "Table":
        table = cls(store, places)
        try:
            stored = archive.read(store / "table.zip", _KIND, _VERSION)
        except FileNotFoundError:
            return table
        except archive.DamagedFile as error:
            raise UserError(f"{error} To resume without restoring the script's files, move {store} away.") from None
        table.places, table.start = Places(*stored["places"]), stored["start"]
        table.captures, table.last_saved = stored["captures"], stored["last_saved"]
        for path, (original, version, key, first_capture, claims, *facts) in stored["entries"]:
            known = versions.decode(original), versions.decode(version)
            table.entries[path] = Entry(*known, key, first_capture, set(map(Claim._make, claims)), *facts)
        return table

    def save(self) -> None:
        entries = [
            [path, [e.original, e.version, e.key, e.first_capture, [*e.claims], e.is_shared, e.was_made]]
            for path, e in self.entries.items()
        ]
        numbers = {"captures": self.captures, "last_saved": self.last_saved}
        content = {"places": self.places, "start": self.start, "entries": entries} | numbers
        if (text := json.dumps([str(self.store), content])) != self._saved:
            archive.write(self.store / "table.zip", _KIND, _VERSION, content)
            self._saved = text

    @property
    def copies(self) -> Copies:
        return Copies(self.store)

    def journals(self) -> list[Path]:
        return list(self.store.glob(f"journals/{self.start}-*"))

    def take_in(self, journals: Iterable[Path]) -> None:
        read = [(name, path, deeds) for name in journals for path, deeds in journal.read(files.content(name)).items()]
        # Whoever came to a path first has seen it unchanged.
        read.sort(key=lambda item: item[2].first_seen[0] if item[2].first_seen else math.inf)
        for name, path, deeds in read:
            if path not in self.entries and deeds.first_seen:
                _, original = deeds.first_seen
                self.entries[path] = Entry(original, original, was_made=original is None)
            if path in self.entries:
                _add(self.entries[path], deeds, is_workers=writer_of(name) != str(os.getpid()))

    def relocate(self, now: Places) -> dict[str, str]:
        """Returns the earlier path for each present one."""
        earlier = {self.places.moved(path, now): path for path in self.entries}
        self.entries = {path: self.entries[old] for path, old in earlier.items()}
        self.places = now
        return earlier


def writer_of(journal: Path) -> str:
    return journal.name.split("-")[1]


def _add(entry: Entry, deeds: Deeds, is_workers: bool) -> None:
    entry.claims |= deeds.claims
    entry.is_shared |= deeds.is_shared
    entry.is_temporary |= deeds.is_temporary
    entry.is_changed = True
    entry.is_rewritten |= deeds.is_rewritten
    entry.is_changed_by_worker |= is_workers
