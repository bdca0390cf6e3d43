"""Which of the script's running loops are watched, and when each is saved.

A checkpoint is taken at the top of a turn. The outermost loop is preferred, as its checkpoint replaces those of the
loops within it. An inner one is saved while an outer turn is long, as a seed or an epoch may be.
"""

import _thread
import collections
import contextlib
import inspect
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Collection, Iterable, Iterator
from types import FrameType

from baselines_compat.checkpoints.objects.actors import actors
from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.legacy.resume.loops import advice, meetings, sites
from baselines_compat.legacy.resume.loops.loop import Loop, is_edited_away, key_of
from baselines_compat.legacy.resume.loops.sites import Site
from baselines_compat.legacy.resume.point import listed
from baselines_compat.legacy.resume.session import Session
from baselines_compat.parallel.exits import Exit

_TICK_SECONDS = 0.25
_FIRST_SECONDS = 2  # Until the first checkpoint, which shows what cannot be saved.
_LONG_TURN_SECONDS = 5  # A stop can wait for the end of a shorter turn.
_LONG_RATIO = 30  # Work is worth a checkpoint of its own if it takes this many times as long as one.
_CLEAN_TURN_SECONDS = 5  # How long to look for a turn at whose top no gradient is under way.
_SHORT_LOOP_SECONDS = 30
_NO_LOOP_SECONDS = 20
_LOST_SECONDS = 300  # Of work on the way back to the last checkpoint, beyond the time between two.
_HANDLER_SECONDS = 30


class Watch:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._meetings = meetings.among(session.world)
        self._loops: list[Loop] = []
        self._saved_at = time.monotonic()  # Or resumed at.
        self._has_saved = self._has_given_up = False
        self._is_whole = True  # Whether the last checkpoint lacks nothing.
        self._tentative_since: dict[str, float] = {}
        self._redo_seconds: dict[str, float] = {}  # The work before a loop's entry that a resume would repeat.
        self._rest_until: dict[str, float] = {}  # By site, as is the next.
        self._short_runs: collections.Counter[str] = collections.Counter()
        self._saved_sites = {key.rpartition("-")[0] for key in session.ledger.loops()}
        self._is_busy = False  # Walking the objects may run the user's code, which may have loops.
        session.stops.can_save, session.stops.is_training = self._can_save, self._is_training
        session.stops.hurry = self._sound_alarms
        sites.watch = self
        os.register_at_fork(after_in_child=self._end)
        # A script may wait for all the threads that `threading` knows of.
        _thread.start_new_thread(self._tick, ())

    def _end(self) -> None:
        sites.watch = None
        for site in sites.by_name.values():
            site.watch_from, site.alarm = math.inf, False

    def _can_save(self) -> bool:
        is_working = not (self._session.is_catching_up or self._session.goes_its_own_way)
        return self._is_busy or (is_working and not self._has_given_up and any(loop.can_save for loop in self._loops))

    def _is_training(self) -> bool:
        """Whether a stop would cost work."""
        is_looping = any(not loop.calls_learn for loop in self._loops) and not self._session.is_catching_up
        return is_looping or self._has_given_up or self._session.goes_its_own_way or bool(actors())

    def _sound_alarms(self) -> None:
        for loop in self._loops:
            loop.site.alarm = True

    def _tick(self) -> None:
        session, unseen_ticks = self._session, 0
        while not session.is_over:
            time.sleep(_TICK_SECONDS)
            if session.is_learning or self._is_busy or session.is_over:
                continue
            is_seen = any(not loop.site.alarm for loop in self._loops)
            self._sound_alarms()
            unseen_ticks = 0 if is_seen or _is_importing() else unseen_ticks + 1
            if not (
                self._has_saved
                or self._has_given_up
                or session.calls
                or session.ledger.entries
                or session.options.is_late
            ):
                self._look_for_actors(unseen_ticks * _TICK_SECONDS)
            session.stops.check()

    def _look_for_actors(self, unseen_seconds: float) -> None:
        """The main thread takes no turns, so the training may be elsewhere."""
        if unseen_seconds >= _FIRST_SECONDS and (found := actors()):
            self._give_up(advice.without_loop(f"the main thread waits for {listed(found)}"))
        elif unseen_seconds >= _NO_LOOP_SECONDS:
            self._session.say(advice.without_loop("no loop of the script's own has taken a turn so far"))

    def _give_up(self, message: str) -> None:
        self._has_given_up = True
        self._session.give_up(message)

    @contextlib.contextmanager
    def _working(self) -> Iterator[None]:
        self._is_busy = True
        try:
            with self._session.leaving_on_failure(self._session.world):
                yield
        finally:
            self._is_busy = False

    def _wants(self, site: Site, frame: FrameType) -> bool:
        """Taking note of the objects costs time, so a site whose runs are short is watched ever more seldom."""
        session = self._session
        if site.loop or self._is_busy or threading.get_ident() != threading.main_thread().ident:
            return False
        if not self._can_come_back_to(frame):
            site.watch_from = 0 if session.is_catching_up else site.entries * 1.25
            return False
        if key_of(site) in session.ledger.entries:
            return not session.is_learning
        if time.monotonic() >= self._rest_until.get(site.name, 0) and not session.is_learning:
            return True
        if not (session.is_catching_up and key_of(site).rpartition("-")[0] in self._saved_sites):
            site.watch_from = site.entries * 1.25
        return False

    def _can_come_back_to(self, frame: FrameType) -> bool:
        """A generator's loop goes on rightly only if its items go straight to a loop, which asks for no more."""
        is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
        return not is_generator or any(loop.draws_from(frame) for loop in self._loops)

    def iterate(self, site: Site, frame: FrameType, iterable: Iterable) -> Iterable:
        is_wanted = type(iterable).__name__ != "resumable" and self._wants(site, frame)
        return self.items(site, frame, iterable) if is_wanted else iterable

    def enter(self, site: Site, frame: FrameType) -> None:
        if self._wants(site, frame):
            self._begin(site, frame, None)

    def items(self, site: Site, frame: FrameType, iterable: Iterable, only: Collection[str] | None = None) -> Iterator:
        loop = self._begin(site, frame, iterable, only)
        if self.turn(loop):
            for position, item in enumerate(loop.items(), loop.position + 1):
                yield item
                if site.alarm:
                    loop.position = position
                    self.turn(loop)

    def _begin(
        self, site: Site, frame: FrameType, iterable: Iterable | None, only: Collection[str] | None = None
    ) -> Loop:
        session, entered_at = self._session, time.monotonic()
        with self._working():
            loop = Loop(session, site, frame, self._loops[-1] if self._loops else None, iterable, only)
        if iterable is not None:
            loop.draw_from(iterable)
        if site.is_public:
            loop.meeting = 1
        self._redo_seconds[loop.key] = entered_at - self._saved_at
        if loop.key in session.ledger.entries:
            with self._working():
                if not session.takes_own_way(session.world):
                    loop.resume()
            self._saved_at, self._redo_seconds[loop.key] = time.monotonic(), 0
            self._has_saved = loop.has_checkpoint
        self._loops.append(loop)
        site.loop, site.alarm = loop, True
        return loop

    def turn(self, loop: Loop) -> bool:
        """At the top of a turn. Returns whether the loop goes on."""
        session, now = self._session, time.monotonic()
        loop.site.alarm = self._meetings.counts_turns or session.stops.is_waiting
        turn_seconds, loop.seen_at = now - loop.seen_at, now
        loop.turns += 1
        if loop.turns == 1:
            return not loop.had_ended
        if (
            session.stops.cause
            and now - session.stops.told_at > _HANDLER_SECONDS
            and loop.began < session.stops.told_at
        ):
            session.stops.forget()
        if session.stops.cause or session.goes_its_own_way or loop.calls_learn:
            return True
        if session.is_catching_up:
            self._check_way(loop)
        elif loop.can_save and self._meetings.is_time(loop):
            with self._working():
                self._decide(loop, turn_seconds)
        if loop.problem and not session.is_catching_up:
            self._report_problem(loop)
        return True

    def _check_way(self, loop: Loop) -> None:
        session = self._session
        is_astray = not loop.has_checkpoint and time.monotonic() - self._saved_at > _LOST_SECONDS + session.seconds
        if is_astray or is_edited_away(str(session.ledger.latest)):
            with self._working():
                raise Exit(session.not_reached())

    def _report_problem(self, loop: Loop) -> None:
        has_others = any(outer.can_save for outer in loop.around())
        is_covered = self._session.ledger.inside(loop.key) or self._loops[-1] is not loop
        if loop.age > (_SHORT_LOOP_SECONDS if has_others else _FIRST_SECONDS) and not (
            is_covered or self._has_given_up
        ):
            message = advice.for_loop(loop.point.name, loop.site.header, loop.frame, loop.problem)
            (self._session.say if has_others or loop.has_checkpoint else self._give_up)(message)

    def _decide(self, loop: Loop, turn_seconds: float) -> None:
        session, world = self._session, self._session.world
        interval = session.seconds if self._has_saved else min(session.seconds, _FIRST_SECONDS)
        is_due = time.monotonic() - self._saved_at >= interval
        # After a long turn, the next may be long too. The loops within it can be resumed only from its top.
        is_long = turn_seconds > max(_LONG_TURN_SECONDS, _LONG_RATIO * loop.save_seconds)
        has_inner = bool(session.ledger.inside(loop.key))
        # A checkpoint spares a resume this loop's work, but not the unsaved work before it.
        has_better = any(outer.can_save for outer in loop.around())
        is_worth_it = not has_better or self._redo_seconds[loop.key] < max(loop.age, _LONG_TURN_SECONDS)
        cause = session.signals.vote(world, urgent_only=False)
        is_ripe = loop.age > min(interval, _FIRST_SECONDS)
        is_wanted = has_inner or is_long or (is_worth_it and (cause is not None or (is_due and is_ripe)))
        if world.any(is_wanted) and self._save(loop, has_ended=False) and cause:
            self._stop(loop, cause)

    def _stop(self, loop: Loop, cause: signal.Signals) -> None:
        session = self._session
        session.say(f"Stopped by {cause.name}, and saved {loop.point.name} in {session.folder.path}.")
        if not session.stops.has_own_handler(cause):
            session.ending.stop(cause)
        session.stops.pass_on(cause, loop.frame)

    def _save(self, loop: Loop, has_ended: bool) -> bool:
        """Returns whether the checkpoint was fit to be written."""
        session, began, is_written = self._session, time.monotonic(), False
        if session.takes_own_way(session.world):
            return False
        session.caught_up()

        def write() -> None:
            nonlocal is_written
            snapshot, losses = loop.capture(has_ended)
            if is_written := self._is_fit(loop, losses, has_ended):
                loop.write(snapshot)
                loop.point.name_losses(snapshot.shared["losses"])
            else:
                loop.drop_unsaved()

        session.folder.watch.save(session.world, f"in {loop.point.name}", write, loop.move_to)
        loop.seen_at = time.monotonic()
        loop.save_seconds = loop.seen_at - began
        if is_written:
            self._saved_at, self._has_saved = loop.seen_at, True
            self._has_given_up, self._is_whole = False, loop.is_whole
        return is_written

    def _is_fit(self, loop: Loop, losses: list[LostState], has_ended: bool) -> bool:
        ledger, world = self._session.ledger, self._session.world
        lost = [loss.description for loss in losses if not loss.is_tentative]
        if working := [loss.description for loss in losses if loss.is_concurrent]:
            loop.problem = f"its turns do not end the work of {listed(working)}"
        elif lost and ledger.inside(loop.key) and self._is_whole:
            loop.problem = f"it would lose {listed(lost)}"
        elif lost and has_ended and world.broadcast(loop.total_seconds < _SHORT_LOOP_SECONDS):
            ledger.remove([loop.key])  # A resume will run it again.
            return False
        elif losses and not lost and not has_ended:
            since = self._tentative_since.setdefault(loop.key, time.monotonic())
            loop.site.alarm = True
            return world.any(time.monotonic() - since > _CLEAN_TURN_SECONDS)
        self._tentative_since.pop(loop.key, None)
        return not loop.problem

    def finish(self, loop: Loop) -> None:
        session = self._session
        if not loop.can_save or session.stops.cause or session.goes_its_own_way or session.is_catching_up:
            return
        is_saved = loop.has_checkpoint or session.ledger.inside(loop.key)
        is_long = loop.age > max(_FIRST_SECONDS, _LONG_RATIO * loop.save_seconds)
        # The next turn of an outer loop saves this one's work soon enough.
        is_wanted = is_saved or (is_long and not any(outer.can_save for outer in loop.around()))
        if self._meetings.is_end(loop):
            with self._working():
                cause = session.signals.vote(session.world, urgent_only=False) if not loop.outer else None
                is_wanted = is_wanted or cause in (signal.SIGINT, signal.SIGTERM)
                if session.world.any(bool(is_wanted)) and self._save(loop, has_ended=True) and cause:
                    self._stop(loop, cause)

    def leave(self, loop: Loop) -> None:
        while self._loops[-1] is not loop:
            self.leave(self._loops[-1])  # It is in a generator, which has not ended.
        site = self._loops.pop().site
        site.loop, site.alarm = None, False
        loop.iterator = iter(())
        self._has_given_up = self._has_given_up and not loop.problem
        self._redo_seconds.pop(loop.key)
        self._tentative_since.pop(loop.key, None)
        if loop.has_checkpoint or loop.age > max(_FIRST_SECONDS, _LONG_RATIO * loop.entry_seconds):
            self._short_runs[site.name] = 0
            return
        # A short trial may come before the training, so a loop that did some work gets a few more chances.
        self._short_runs[site.name] += 1 if loop.age > 1e-3 else 3
        if (excess := self._short_runs[site.name] - 3) >= 0:
            self._rest_until[site.name] = time.monotonic() + 500 * loop.entry_seconds * 2 ** min(excess, 20)


def _is_importing() -> bool:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
