"""What a session asks of the files."""

import functools
import os
import secrets
import shutil
import threading
from collections.abc import Iterable
from pathlib import Path

from baselines_compat.legacy.resume.files import capturing, catching_up, held, journal, versions
from baselines_compat.legacy.resume.files.capturing import State
from baselines_compat.legacy.resume.files.catching_up import CatchingUp
from baselines_compat.legacy.resume.files.events import watch, watch_in_worker
from baselines_compat.legacy.resume.files.found import Found, is_bare
from baselines_compat.legacy.resume.files.held import Holding
from baselines_compat.legacy.resume.files.journal import ANYTHING, Claim, Deeds
from baselines_compat.legacy.resume.files.scope import Places
from baselines_compat.legacy.resume.files.table import Entry, Table, writer_of
from baselines_compat.legacy.resume.files.watcher import Change, Orders
from baselines_compat.legacy.resume.files.workers import Workers, call_piped
from baselines_compat.logs import writers
from baselines_compat.parallel import world
from baselines_compat.parallel.exits import together
from baselines_compat.support import audit
from baselines_compat.support.notices import say_once
from baselines_compat.vec import inheritance


def _early_deeds() -> dict[str, Deeds]:
    """What a process has done to files before a late session has opened."""
    held.adopt()
    return watch().journal.early_deeds()


class ScriptFiles:
    """`folder` is the script's checkpoint folder, and `code` is the folder that the script itself is in."""

    def __init__(self, folder: Path, rank: int, code: str) -> None:
        self._name = f"files-{rank}"
        self._store = Path(os.path.realpath(folder), self._name)
        self._places = Places.now(code, folder)
        self._lock = threading.RLock()  # Another thread may end the process.
        self._process = os.getpid()
        self._watcher = watch()
        self._workers = Workers()
        self._catching_up: CatchingUp | None = None
        self._copies_at_capture: list[str] = []
        self._ended: list[Path] = []  # The journals that the table has taken in for good.
        self._recent: list[State] = []  # They may yet be written.

    @property
    def has_read_own_output(self) -> bool:
        """Whether the script has opened, for reading, a file that an earlier start wrote."""
        return self._watcher.has_read_earlier_output

    @audit.unseen()
    def begin(self, rewind: bool, is_late: bool = False) -> None:
        """All ranks call this together: before the script's first line, or else with `is_late`."""
        ranks, self._is_late = world.current(), is_late
        self._watcher.scope.leave_out_checkpoints(self._store.parent)
        own = _early_deeds() if is_late else self._watcher.journal.early_deeds()
        early = {path: deeds for some in [*call_piped(_early_deeds), own] for path, deeds in some.items()}
        self._early = {path: deeds for path, deeds in early.items() if self._watcher.scope.entry(path)}
        with together(ranks):
            self._make_folders()
            self._recover()
        with together(ranks):
            foreign = self._read_table()
        table = self._table
        everyones = ranks.allgather((set(table.entries), table.entries.keys() - foreign))
        others = everyones[: ranks.rank] + everyones[ranks.rank + 1 :]
        contested = {path for known, _ in others for path in known}
        # A path is restored by the first rank that can vouch for it.
        peers = {path for _, own in everyones[: ranks.rank] for path in own}
        peers |= {path for _, own in others for path in own & foreign}
        self._watcher.earlier_output = {path for path, entry in table.entries.items() if entry.claims}
        restart = self._catching_up = CatchingUp(table, foreign - peers, peers, contested)
        with together(ranks):
            self._start_journals()
        for hide in (restart.hide_files, restart.hide_folders):
            with together(ranks):
                if rewind:
                    hide()
        made = {path for path, entry in table.entries.items() if entry.was_made and is_bare(path)}
        self._give_orders(foreign - peers, peers, made)

    def _make_folders(self) -> None:
        for name in ("copies", "journals"):
            (self._store / name).mkdir(parents=True, exist_ok=True)

    def _recover(self, trusts: Iterable[str] = ()) -> None:
        """Put back what a restart has changed, if it has not caught up."""
        found = Found(self._store)
        if not found.folder.exists():
            return
        table, undone = Table.load(self._store, self._places), Table.load(self._store, self._places)
        undone.take_in(undone.journals())
        names = undone.relocate(self._places)
        earlier = {path for path, name in names.items() if name in table.entries}
        if table.places.is_original_of(self._places):
            names = {path: name for path, name in names.items() if path != name}
        for path in catching_up.put_back(undone, earlier, names, set(trusts)):
            table.entries[names[path]] = Entry(None, None, was_made=True)
        table.start = secrets.token_hex(4)
        table.save()
        found.give_up_rest()

    def _read_table(self) -> set[str]:
        """Returns the paths that someone else has changed."""
        table = self._table = Table.load(self._store, self._places)
        table.take_in(table.journals())
        is_copy = table.places.is_original_of(self._places)
        names = table.relocate(self._places)
        # The checkpoints may have moved to where the last start saw files, and so may the standard output.
        table.entries = {path: entry for path, entry in table.entries.items() if self._watcher.scope.entry(path)}
        in_use = held.held_by_others() - self._early.keys() if table.entries else set()
        foreign = set()
        for path, entry in table.entries.items():
            early = self._early.get(path, Deeds())
            entry.claims |= early.claims
            is_own = early.is_rewritten or entry.is_own(path) or self._is_cut_short(path, entry)
            if entry.is_shared or path in in_use or not is_own or (is_copy and names[path] == path):
                foreign.add(path)
            elif not versions.is_untouched(path, entry.version) and (now := versions.look(path)):
                entry.claims.add(Claim.of(now))
            entry.claims.discard(ANYTHING)
            entry.settle(entry.version)
        return foreign

    def _is_cut_short(self, path: str, entry: Entry) -> bool:
        now = versions.look(path)
        return bool(
            now and now.size and entry.version and versions.begins_with(self._table.copies.path(entry.version), now)
        )

    def _start_journals(self) -> None:
        self._table.start = secrets.token_hex(4)
        self._table.save()
        for old in (self._store / "journals").iterdir():
            old.unlink()
        Found(self._store).folder.mkdir()
        self._watcher.journal.attach(self._store / "journals" / self._table.start)

    def _give_orders(self, foreign: set[str], peers: set[str], leftovers: set[str]) -> None:
        watcher = self._watcher
        self._orders = Orders(self._store, self._table.start, foreign, peers, leftovers)
        self._tell_watcher()
        watcher.obey(self._orders)
        inheritance.on_start.append(functools.partial(watch_in_worker, self._orders))
        watcher.repeats.paths = set(foreign)
        call_piped(watch_in_worker, self._orders)
        for path, deeds in self._early.items():
            is_rewritten = deeds.is_rewritten or ANYTHING in deeds.claims
            watcher.before(Change.EMPTY if is_rewritten else Change.APPEND, path)

    def _tell_watcher(self) -> None:
        self._watcher.known = {path: entry.version for path, entry in self._table.entries.items()}
        self._watcher.scope.forget()

    def _pause(self) -> list[Holding]:
        """Bring the files and the table up to date, in all processes. Returns what they hold open."""
        table = self._table
        self._workers.notice({writer_of(name) for name in table.journals()} - {str(self._process)})
        own = held.pause()
        holdings = own + [holding for some in self._workers.call(held.pause) for holding in some]
        with audit.unseen():
            journals = set(table.journals()).difference(self._ended)
            ended = [name for name in journals if versions.size_of(name) and not writers.is_held(name)]
            table.take_in(journals)
        self._ended += ended
        return [holding for holding in holdings if holding.path in table.entries]

    def capture(self) -> tuple[State, list[str]]:
        """The state, and what it cannot bring back."""
        self.caught_up()
        holdings = self._pause()
        with audit.unseen():
            self._copies_at_capture = os.listdir(self._table.copies.folder) if self._store.exists() else []
            # A script that opens its session late will have overwritten its files by the time that they are known.
            state, losses = capturing.capture(self._table, holdings, copies_all=self._is_late)
            self._save_table()
        self._tell_watcher()
        self._recent = [*self._recent[-1:], state]
        return state, losses

    def _save_table(self) -> None:
        if not self._store.exists():
            return  # The folder has been lost, which the checkpoint's writer will find.
        self._table.save()
        for name in self._ended:
            name.unlink(missing_ok=True)
        self._ended = []

    def restore(self, state: State) -> None:
        """At a jump, after the objects have been restored. A checkpoint of format 1 has an empty state."""
        if self._catching_up is None:
            self._catch_up_again()
        restart, table, repeats = self._catching_up, self._table, self._watcher.repeats
        assert restart is not None
        holdings = self._pause()
        if any([held.end_children(), *self._workers.call(held.end_children)]):
            self._pause()
        if not state:
            restart.has_jumped = True
            return
        repeats.drop_waiting()
        paths = {entry.key: path for path, entry in table.entries.items()}
        if state["versions"].keys() - paths.keys():
            say_once(f"{self._store} has lost its record of the script's files, so they are not restored.")
        wanted = {paths[key]: versions.decode(fields) for key, fields in state["versions"].items() if key in paths}
        shared = {paths[key]: place for key, place in state["shared"].items() if key in paths}
        with self._lock, audit.unseen():
            written = restart.jump(wanted, shared, {holding.path for holding in holdings})
            restart.resumed = state["number"]
            for path in repeats.paths & table.entries.keys():
                entry = table.entries[path]
                version = wanted.get(path, entry.original)
                repeats.expect(
                    path, journal.true_claims(path, entry.claims), shared.get(path, versions.length(version))
                )
        saved = [Holding(paths[key], *rest) for key, *rest in state["held"] if key in paths]
        self._tell_watcher()
        self._watcher.earlier_output -= written
        written |= self._orders.peers
        held.go_on(written, saved)
        self._workers.call(held.go_on, written, saved)

    def _catch_up_again(self) -> None:
        """A point that an earlier start saved may follow one that it did not."""
        self._pause()
        self._save_table()
        orders = self._orders
        foreign = {path for path, entry in self._table.entries.items() if entry.is_shared}
        self._catching_up = CatchingUp(self._table, foreign, orders.peers, set(self._table.entries))
        Found(self._store).folder.mkdir()
        self._watcher.obey(orders)

    def caught_up(self) -> None:
        """New work begins."""
        if self._catching_up is None or os.getpid() != self._process:
            return
        restart, repeats = self._catching_up, self._watcher.repeats
        with self._lock, audit.unseen():
            self._table.take_in(set(self._table.journals()).difference(self._ended))
            restart.finish()
            for entry in self._table.entries.values():
                self._table.copies.cut(entry.version if restart.has_jumped else None)
            self._catching_up = None
            Found(self._store).give_up()
            self._save_table()
        self._watcher.known.update({path: entry.version for path, entry in self._table.entries.items()})
        self._orders.leftovers.update(restart.returned)
        waiting, repeats.waiting = repeats.waiting or {}, None
        for path, rows in waiting.items():
            with open(path, "ab") as file:
                file.write(rows)

    @audit.unseen()
    def keep_only(self, states: Iterable[State]) -> None:
        """No other state will be restored, unless it was captured just now."""
        table, states = self._table, [state for state in states if state]
        table.last_saved = max((state["number"] for state in states), default=0)
        capturing.forget_old_rows(table, states)
        self._save_table()
        kept = [versions.decode(fields) for state in states + self._recent for fields in state["versions"].values()]
        kept += [version for entry in table.entries.values() for version in (entry.original, entry.version)]
        for name in set(self._copies_at_capture) - {version.copy for version in kept if version}:
            (self._table.copies.folder / name).unlink(missing_ok=True)

    @audit.unseen()
    def put_back(self) -> None:
        """The process leaves. If it has not caught up, all is left as it was found."""
        if self._catching_up is None or os.getpid() != self._process:
            return
        try:
            with self._lock:
                self._recover(self._catching_up.contested)
        except OSError as error:
            say_once(f"The script's files could not all be put back ({error}). The next start will do that.")
            return
        # The script's exit handlers may still write. The next start undoes that.
        self._table = Table.load(self._store, self._places)
        self._orders = self._orders._replace(start=self._table.start)
        Found(self._store).folder.mkdir(exist_ok=True)
        self._tell_watcher()
        self._watcher.obey(self._orders)
        self._watcher.begin_journal()

    @audit.unseen()
    def move_to(self, folder: Path) -> None:
        """The checkpoint folder has been moved to `folder`, or lost."""
        table, old = self._table, self._store
        self._store = table.store = Path(os.path.realpath(folder), self._name)
        table.places = table.places._replace(checkpoints=str(self._store.parent))
        self._watcher.scope.leave_out_checkpoints(self._store.parent)
        if old.exists() and not self._store.exists():
            shutil.copytree(old, self._store)
        self._make_folders()
        for path, entry in table.entries.items():
            if entry.version and versions.begins_with(path, entry.version):
                self._table.copies.keep(path, entry.version)
        table.save()
