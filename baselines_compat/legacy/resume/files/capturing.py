"""Bringing the table up to date, and making a checkpoint's state from it."""

from typing import Any

from baselines_compat.legacy.resume.files import journal, versions
from baselines_compat.legacy.resume.files.events import watch
from baselines_compat.legacy.resume.files.held import Holding
from baselines_compat.legacy.resume.files.journal import ANYTHING, Claim
from baselines_compat.legacy.resume.files.table import Entry, Table
from baselines_compat.legacy.resume.files.versions import LARGEST_BYTES
from baselines_compat.legacy.resume.files.watcher import is_chart, stamp
from baselines_compat.support import files

# "number" counts the captures. By the keys of the table's entries, "versions" has those that are not as at first,
# "shared" has the place of the script's next row in each file that others write too, and "held" has the `Holding`s.
State = dict[str, Any]
# A file that has only been appended to is read again in full up to this size, in case someone has edited it.
_REREAD_BYTES = 2**26
_TOO_LARGE = f"it may change in place, and is larger than {LARGEST_BYTES // 2**30} GiB"


def capture(table: Table, holdings: list[Holding], copies_all: bool) -> tuple[State, list[str]]:
    """Returns the state, and what it cannot bring back."""
    table.captures += 1
    held = {holding.path for holding in holdings}
    in_place = {holding.path for holding in holdings if not holding.appends}
    lost = [path for path, before in watch().too_large.items() if stamp(path) != before]
    state: State = {"number": table.captures, "versions": {}, "shared": {}}
    state["held"] = [[table.entries[path].key, *rest] for path, *rest in holdings]
    for path, entry in list(table.entries.items()):
        if path in in_place and versions.size_of(path) > LARGEST_BYTES:
            lost.append(path)
        elif entry.is_changed or path in held:
            # Any other is copied only when this process announces that it will overwrite it.
            is_exposed = entry.is_changed_by_worker or (path in held and not is_chart(path))
            must_copy = copies_all or is_exposed or table.places.may_vanish(path)
            _look_again(path, entry, only_appended=not entry.is_rewritten and path not in in_place)
            if must_copy and not entry.is_shared and table.store.exists():
                table.copies.keep(path, entry.version)
        _add_to(state, table, path)
    return state, [f"the file {path} ({_TOO_LARGE})" for path in lost]


def _look_again(path: str, entry: Entry, only_appended: bool) -> None:
    before = now = entry.version
    if not (entry.is_shared or (only_appended and versions.is_untouched(path, before))):
        now = versions.look(path, before, has_only_grown=only_appended and versions.size_of(path) > _REREAD_BYTES)
        if only_appended and now and now.is_file:
            known_bytes = before.size if before and before.copy == now.copy else 0
            entry.is_shared = not journal.is_all_claimed(path, entry.claims, known_bytes)
    if entry.is_shared:
        entry.claims.discard(ANYTHING)
        return entry.settle(before)
    # The next start may resume from the checkpoint before this one.
    entry.claims = {claim for claim in entry.claims if only_appended and claim.end > versions.length(before)}
    if now is not None:
        entry.claims.add(Claim.of(now))
    entry.settle(now)


def _add_to(state: State, table: Table, path: str) -> None:
    entry = table.entries[path]
    entry.first_capture = min(entry.first_capture, table.captures)
    if entry.is_shared:
        place = watch().repeats.place(path)
        state["shared"][entry.key] = versions.size_of(path) if place is None else place
    elif not versions.are_equal(entry.version, entry.original):
        state["versions"][entry.key] = entry.version
    elif entry.version is None and entry.first_capture == table.captures and _is_temporary(path, entry):
        del table.entries[path]  # A script may go through any number of these.


def _is_temporary(path: str, entry: Entry) -> bool:
    return entry.is_temporary or path.endswith(files.PARTIAL)


def forget_old_rows(table: Table, states: list[State]) -> None:
    """The script's rows in a shared file matter only while a resume may repeat them."""
    last = sorted(states, key=lambda state: state["number"])[-3:]
    for entry in table.entries.values():
        if entry.is_shared and (place := min((state["shared"].get(entry.key, 0) for state in last), default=0)):
            entry.claims = {claim for claim in entry.claims if claim.end > place}
