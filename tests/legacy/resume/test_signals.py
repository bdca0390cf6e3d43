"""Signals that are meant for a fork, that another rank had, or that have also ended the reader of stderr."""

from tests.helpers import run

PRELUDE = """
import os, signal, time
from baselines_compat.parallel import failure, world
from baselines_compat.training import hangs
from baselines_compat.training.signals import Signals
"""


def test_a_signal_to_a_new_fork_ends_it_and_not_its_parent():
    script = """
os.register_at_fork(after_in_child=lambda: signal.raise_signal(signal.SIGTERM))
signals = Signals()
with signals.hangs.watching(os._exit):
    child = os.fork() or os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGTERM
print(signals.urgent, signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""
    assert run("-W", "ignore::DeprecationWarning", "-c", PRELUDE + script) == "False set()\n"


def test_a_broken_stderr_does_not_keep_a_stuck_job_from_saving():
    script = """
hangs._SECONDS_WITH_SNAPSHOT = 0
reader, writer = os.pipe()
os.dup2(writer, 2)
os.close(reader)
signals = Signals()
with signals.hangs.watching(failure.abort):
    signals.hangs.offer(lambda: print("saved"))
    signal.raise_signal(signal.SIGTERM)
    time.sleep(30)
"""
    assert run("-c", PRELUDE + script, status=143) == "saved\n"


def test_another_ranks_signal_is_heard_at_once_and_forgotten_with_the_watch():
    script = """
ranks, signals, raised = world.current(), Signals(urgent=False), []
signal.signal(signal.SIGTERM, lambda *_: raised.append(True))
with signals.catching(), signals.hangs.watching(os._exit):
    if ranks.rank == 1:
        signal.raise_signal(signal.SIGTERM)
    while not signals.urgent:
        time.sleep(0.01)
    assert signals.vote(ranks, urgent_only=True) == signal.SIGTERM
assert len(raised) == ranks.rank and not signals.urgent
# Beats that tell of the signal are still on their way.
with signals.hangs.watching(os._exit):
    time.sleep(1.5)
    assert signals.vote(ranks, urgent_only=True) is None
print("forgotten")
"""
    assert run("-c", PRELUDE + script, ranks=2).count("forgotten") == 2
