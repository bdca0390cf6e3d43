"""When a loop is saved.

The outermost loop is preferred, as its checkpoint replaces those of the loops within it. An inner one is saved while an
outer turn is long, as a seed or an epoch may be.
"""

import signal
import time

from baselines_compat.checkpoints.objects.graph import LostState
from baselines_compat.legacy.resume.loops.loop import Loop
from baselines_compat.legacy.resume.session import Session
from baselines_compat.support.notices import listed

FIRST_SECONDS = 2  # Until the first checkpoint, which shows what cannot be saved.
SHORT_LOOP_SECONDS = 30
_LONG_TURN_SECONDS = 5  # A stop can wait for the end of a shorter turn.
_LONG_RATIO = 30  # Work is worth a checkpoint of its own if it takes this many times as long as one.
_CLEAN_TURN_SECONDS = 5  # How long to look for a turn at whose top no gradient is under way.


class Saver:
    """All ranks call `at_turn` and `at_end` together."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.saved_at = time.monotonic()  # Or resumed at.
        self.has_saved = False
        self._is_whole = True  # Whether the last checkpoint lacks nothing.

    def note_saved(self, loop: Loop) -> None:
        self.saved_at, self.has_saved, self._is_whole = time.monotonic(), loop.has_checkpoint, loop.is_whole

    def at_turn(self, loop: Loop, turn_seconds: float) -> None:
        session = self._session
        interval = session.seconds if self.has_saved else min(session.seconds, FIRST_SECONDS)
        is_due = time.monotonic() - self.saved_at >= interval and loop.age > min(interval, FIRST_SECONDS)
        cause = session.signals.vote(session.world, urgent_only=False)
        # A checkpoint spares a resume this loop's work, but not the unsaved work before it.
        is_worth_it = not loop.has_saving_outer or loop.unsaved_before < max(loop.age, _LONG_TURN_SECONDS)
        # After a long turn, the next may be long too. The loops within it can be resumed only from its top.
        is_long = turn_seconds > max(_LONG_TURN_SECONDS, _LONG_RATIO * loop.save_seconds)
        is_wanted = bool(session.ledger.inside(loop.key)) or is_long or (is_worth_it and (is_due or bool(cause)))
        if session.world.any(is_wanted) and self._save(loop, has_ended=False) and cause:
            self._stop(loop, cause)

    def at_end(self, loop: Loop) -> None:
        session = self._session
        # A stop can wait for an outer loop's next turn, which saves this one's work too.
        cause = None if loop.has_saving_outer else session.signals.vote(session.world, urgent_only=True)
        is_long = not loop.has_saving_outer and loop.age > max(FIRST_SECONDS, _LONG_RATIO * loop.save_seconds)
        is_wanted = loop.has_checkpoint or bool(session.ledger.inside(loop.key)) or is_long or bool(cause)
        if session.world.any(is_wanted) and self._save(loop, has_ended=True) and cause:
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
                loop.name_losses(snapshot)
                self.note_saved(loop)
            else:
                loop.point.chunks.drop_unsaved()

        session.folder.watch.save(session.world, f"in {loop.point.name}", write, loop.point.move_to)
        loop.seen_at = time.monotonic()
        loop.save_seconds = loop.seen_at - began
        return is_written

    def _is_fit(self, loop: Loop, losses: list[LostState], has_ended: bool) -> bool:
        ledger, world = self._session.ledger, self._session.world
        lost = [loss.description for loss in losses if not loss.is_tentative]
        if losses and world.any(bool(loop.returned)):
            return False  # Rather than lose a part of the value, a resume repeats the last turns.
        if working := [loss.description for loss in losses if loss.is_concurrent]:
            loop.problem = f"its turns do not end the work of {listed(working)}"
        elif lost and ledger.inside(loop.key) and self._is_whole:
            loop.problem = f"it would lose {listed(lost)}"
        elif lost and has_ended and world.broadcast(loop.total_seconds < SHORT_LOOP_SECONDS):
            ledger.remove([loop.key])  # A resume will run it again.
            if not loop.is_whole:
                loop.point.tell(f"As {loop.point.name} was short, a resume will run it again, and not be refused.")
            return False
        elif losses and not lost and not has_ended:
            loop.tentative_since = loop.tentative_since or time.monotonic()
            loop.site.alarm = True
            return world.any(time.monotonic() - loop.tentative_since > _CLEAN_TURN_SECONDS)
        loop.tentative_since = None
        return not loop.problem
