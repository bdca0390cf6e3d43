"""How a call of `learn` finds its checkpoints: by the number of calls before it."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable

from baselines_compat.legacy.resume import session as sessions
from baselines_compat.legacy.resume.call import Call, NumberedCall
from baselines_compat.legacy.resume.checkpointer import ScriptCheckpointer
from baselines_compat.legacy.resume.folder import FLAG
from baselines_compat.parallel.exits import together
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.stopping import Stop
from baselines_compat.training.sweep_status import status_hooks
from baselines_compat.training.trainer import Trainer


def runner_for(call: Call) -> Callable[[Trainer], None]:
    """The function that runs this call's trainer, with checkpoints if the script was started with them."""
    session = sessions.current
    if session is None:
        return Trainer.run
    if os.getpid() != session.process or threading.current_thread() is not threading.main_thread():
        raise UserError(f"{FLAG} cannot follow a learn() in another thread or process. Run the script without it.")
    if session.is_learning:
        say_once(
            f"{FLAG} saves no optimiser or replay of a learn() within another. They are lost if its model is kept."
        )
        return Trainer.run
    session.calls += 1
    ordinal, leader = call.world.broadcast((session.calls, session.world.rank))
    with session.leaving_on_failure(call.world), together(call.world):
        folder = session.folder.learn(ordinal, leader)
    call.board_number = session.folder.read_notes(folder).board_number
    return functools.partial(_run, NumberedCall(session, call.world, folder, f"learn() number {ordinal}", call))


def _run(learn: NumberedCall, trainer: Trainer) -> None:
    session, checkpointer = learn.session, ScriptCheckpointer(trainer, learn)
    trainer.hooks += [*status_hooks(), checkpointer]
    session.is_learning = True
    try:
        with (
            session.leaving_on_failure(learn.world),
            session.signals.catching(),
            session.signals.hangs.watching(session.ending.leave),
        ):
            with contextlib.suppress(Stop):
                trainer.run()
            with session.signals.hangs.paused():
                checkpointer.finish()
    finally:
        session.is_learning = False
        session.readings.mark(learn.folder.name)
