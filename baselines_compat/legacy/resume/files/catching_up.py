"""The files from a restart until the script does new work: rewound, brought to each checkpoint, or put back."""

import contextlib
import math
import os
import struct
from collections.abc import Collection
from pathlib import Path

from baselines_compat.legacy.resume.files import found, versions
from baselines_compat.legacy.resume.files.events import watch
from baselines_compat.legacy.resume.files.found import Found, is_bare, is_folder
from baselines_compat.legacy.resume.files.journal import ANYTHING, Claim
from baselines_compat.legacy.resume.files.scope import is_within
from baselines_compat.legacy.resume.files.table import Entry, Table
from baselines_compat.legacy.resume.files.versions import Version
from baselines_compat.legacy.resume.files.watcher import is_chart
from baselines_compat.logs import rebuilding, whole_file
from baselines_compat.support import files
from baselines_compat.support.notices import listed, say_once


def _set_aside(path: str, source: str | Path) -> Path:
    """Keep someone else's version of a file beside it."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    aside = files.numbered(Path(path), "edited")
    found.move(source, aside)
    return aside


def _is_leftover(path: str, entry: Entry, table: Table) -> bool:
    """A folder or an empty file that was made after the last checkpoint, or an empty file of the user's taken since."""
    if entry.first_capture <= table.last_saved:
        return False
    if entry.original is None:
        return is_bare(path)
    return entry.original.is_file and entry.original.is_empty and not os.path.lexists(path)


def put_back(table: Table, earlier: Collection[str], names: dict[str, str], trusts: Collection[str]) -> list[str]:
    """Undo a restart. `table` has taken in its journals, and `earlier` are the paths that it had before.

    `names` gives the path under which each was saved. Returns the new folders and empty files, which stay.
    """
    saved, staying = Found(table.store), []
    undone = [path for path in table.entries if path in names and saved.has(names[path])]
    for path in sorted(undone, reverse=True):
        name, is_there = names[path], os.path.lexists(path)
        was_absent = not os.path.lexists(saved.saved(name))
        is_marker = path not in earlier and is_bare(path) and not any(is_within(x, path) for x in undone if x != path)
        is_foreign = is_there and path not in trusts and not table.entries[path].is_own(path)
        if was_absent and (is_marker or is_foreign):
            staying += [path] if is_marker else []
            saved.forget_absence(name)
            continue
        if is_foreign and not versions.are_equal(versions.look(path), versions.look(saved.saved(name))):
            say_once(f"{path} was written by someone else while it was set aside. Theirs is {_set_aside(path, path)}.")
        whole_file.disown(Path(path))  # The script's open log must not take this for an edit, and undo it.
        saved.put_back(name, path)
    return staying


class CatchingUp:
    """`foreign` are the paths that someone else has changed, and `contested` those that other ranks have written."""

    def __init__(self, table: Table, foreign: set[str], peers: set[str], contested: set[str]) -> None:
        self._table, self._foreign, self._peers, self.contested = table, foreign, peers, contested
        self._found, self._copies = Found(table.store), table.copies
        self.earlier = {path: entry.version for path, entry in table.entries.items()}
        self.has_jumped = self._has_rewound = False
        self.resumed = 0  # The capture that the last jump went to.
        self._edited: set[str] = set()
        self._missing: set[str] = set()
        # Scripts use such things to remember across starts, and they hold nothing that could come twice.
        self._leftovers = {path for path, entry in table.entries.items() if _is_leftover(path, entry, table)}
        self.returned: set[str] = set()  # More of them, which were hidden.

    def _own(self) -> dict[str, Entry]:
        others = self._foreign | self._peers
        return {path: entry for path, entry in self._table.entries.items() if path not in others}

    def hide_files(self) -> None:
        self._has_rewound = True
        # Those in a folder that must go are away with it, until the script has caught up.
        going = [path for path, entry in self._own().items() if entry.original is None and path not in self._leftovers]
        going = list(filter(is_folder, going))
        self._leftovers = {path for path in self._leftovers if not any(is_within(path, folder) for folder in going)}
        for path, entry in self._own().items():
            if path not in self._leftovers and not is_folder(path):
                self._bring(path, entry, entry.original, is_held=False)

    def hide_folders(self) -> None:
        for path, entry in sorted(self._own().items(), reverse=True):
            if path not in self._leftovers and is_folder(path) and not is_within(os.getcwd(), path):
                self._bring(path, entry, entry.original, is_held=False)

    def jump(self, wanted: dict[str, Version | None], shared: Collection[str], held: Collection[str]) -> set[str]:
        """Returns the paths that have been written. Those that are not `wanted` were as at first."""
        self.has_jumped = True
        written = set()
        # What goes comes first, and a folder goes after its files.
        for path in sorted(self._table.entries, reverse=True):
            entry, version = self._table.entries[path], wanted.get(path, self._table.entries[path].original)
            is_new = path not in self.earlier
            if path in self._peers or (path not in wanted and path in self._leftovers):
                continue
            if is_new and is_chart(path):
                _keep_first_record(path)  # The earlier starts' files have the rest.
            elif is_new or (path in held and version is None):
                continue
            elif entry.is_shared or path in shared:
                if not self._return_to_found(path):
                    continue
            elif path in self._foreign and not self._found.has(path):
                continue
            else:
                self._edited |= {path} & self._foreign
                self._missing.discard(path)
                if not self._bring(path, entry, version, path in held):
                    self._missing.add(path)
                    self._return_to_found(path)
            written.add(path)
        return written

    def _return_to_found(self, path: str) -> bool:
        if not (version := versions.look(source := self._found.saved(path))) or not version.is_file:
            return False
        self._edited.discard(path)
        self._write(path, version, source)
        return True

    def _bring(self, path: str, entry: Entry, version: Version | None, is_held: bool) -> bool:
        """Returns False if there is no copy of that version."""
        is_plain = not (entry.is_changed or is_chart(path)) and versions.are_equal(entry.version, version)
        if not (is_plain and versions.is_untouched(path, entry.version)):
            if self._found.has(path) and not (path in self.contested or entry.is_own(path)):
                aside = files.numbered(Path(path), "edited")
                versions.duplicate(path, aside)
                say_once(f"{path} was written by someone else while it was set aside. Theirs is {aside}.")
            if not self._change(path, version, is_held):
                return False
        entry.settle(version)
        return True

    def _change(self, path: str, version: Version | None, is_held: bool) -> bool:
        is_near = version is not None and (not version.is_file or versions.size_of(path) == version.size)
        if (is_near and versions.are_equal(versions.look(path), version)) or not (version or os.path.lexists(path)):
            return True
        watch().journal.note(path)
        (self._found.save if is_held else self._found.take_away)(path)
        if version is None:
            return True
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if version.is_folder:
            os.makedirs(path, version.mode, exist_ok=True)
        elif version.target:
            watch().journal.claim(path, ANYTHING)
            os.symlink(version.target, path)
        elif not version.size:
            self._write(path, version, None)
        else:
            return self._fill(path, version, is_held)
        return True

    def _fill(self, path: str, version: Version, is_held: bool) -> bool:
        saved = self._found.saved(path)
        if not (is_held or path in self._foreign) and versions.is_untouched(saved, version):
            found.move(saved, path)  # So a large model is not copied.
            return True
        for source in (self._copies.path(version), saved, self._found.displaced(path)):
            if versions.begins_with(source, version):
                self._write(path, version, source)
                return True
        return False

    def _write(self, path: str, version: Version, source: Path | None) -> None:
        watch().journal.claim(path, ANYTHING)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        versions.write(path, version, source)
        watch().journal.claim(path, Claim.of(version))
        watch().journal.end_claim(path)

    def finish(self) -> None:
        """Deal with what was found and has not come back."""
        for path, earlier in sorted(self.earlier.items()):
            entry, saved = self._table.entries[path], self._found.saved(path)
            if path in self._peers:
                continue
            entry.is_changed |= path in self._leftovers
            is_gone = os.path.lexists(saved) and not os.path.lexists(path)
            if not self.has_jumped:
                self._begin_anew(path, entry, is_gone and not entry.is_rewritten)
                continue
            if is_gone and is_bare(saved) and entry.version is None and not entry.is_rewritten:
                self._bring_back_if_later(path, entry)
            elif not versions.are_equal(earlier, entry.version) and versions.is_untouched(saved, earlier):
                self._keep_if_needed(saved, earlier, entry)
            if path in self._edited or (path in self._foreign and entry.is_rewritten and not entry.is_shared):
                self._keep_edit(path, saved)
            elif path in self._foreign and not self._found.has(path):
                entry.is_shared = True
        if self._missing:
            say_once(f"These have been deleted or changed, and cannot be restored: {listed(sorted(self._missing))}.")
        shared = {path for path in self._foreign - self.contested if self._table.entries[path].is_shared}
        if shared:
            say_once(f"Someone else has written to these, so they are not taken back: {listed(sorted(shared))}.")

    def _keep_edit(self, path: str, saved: Path) -> None:
        if os.path.isfile(saved):
            say_once(rebuilding.notice(Path(path), _set_aside(path, saved)))

    def _keep_if_needed(self, saved: Path, earlier: Version | None, entry: Entry) -> None:
        """A later checkpoint than the one that was resumed may still be on disk."""
        if earlier and not (entry.version and entry.version.copy == earlier.copy):
            self._copies.keep(saved, earlier, is_doomed=True)

    def _bring_back_if_later(self, path: str, entry: Entry) -> None:
        if entry.first_capture > self.resumed:
            self._found.put_back(path, path)
            self.returned.add(path)
            entry.first_capture, entry.is_changed = math.inf, True

    def _begin_anew(self, path: str, entry: Entry, is_hidden: bool) -> None:
        """No checkpoint was used, so the earlier starts' output is no longer the script's to take away."""
        if is_hidden:
            self._found.put_back(path, path)
        elif self._found.has(path) and self._has_rewound:
            return
        source = self._found.saved(path) if self._found.has(path) else path
        if not versions.is_untouched(source, entry.version):
            entry.version = versions.look(source)
        entry.original = entry.version
        entry.is_shared = False
        if source != path:
            self._copies.keep(source, entry.original)


def _keep_first_record(path: str) -> None:
    """It tells an event file's version, and has 16 bytes around it."""
    with contextlib.suppress(FileNotFoundError, struct.error), open(path, "r+b") as file:
        file.truncate(min(versions.size_of(path), 16 + struct.unpack("<Q", file.read(8))[0]))
