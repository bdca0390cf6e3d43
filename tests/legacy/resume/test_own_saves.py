"""Outside `learn` the runner has nothing to save, so a stop is left to the script."""

import signal

import pytest

from tests.helpers import run
from tests.legacy.resume.test_guards import COMMAND, write

SCRIPT = """
import atexit, os, signal, sys, time

atexit.register(print, "at exit")
# MORE
try:
    signal.raise_signal(signal.Signals[os.environ["STOP"]])
    print("went on")
except KeyboardInterrupt:
    print("interrupted")
    raise
finally:
    print("finally")
"""
LEARN = "from stable_baselines import A2C; A2C('MlpPolicy', 'CartPole-v1').learn(10)"
HANDLE = "signal.signal(signal.Signals[os.environ['STOP']], lambda *_: sys.exit(7))"


@pytest.mark.parametrize(
    ("stop", "more", "printed", "status"),
    [
        ("SIGINT", LEARN, "interrupted\nfinally\n", 1),
        ("SIGTERM", f"{HANDLE}; {LEARN}", "finally\n", 7),
        ("SIGUSR1", f"{HANDLE}; {LEARN}", "finally\n", 7),
        ("SIGTERM", "", "", -signal.SIGTERM),
        ("SIGUSR1", "", "went on\nfinally\n", 0),
    ],
)
def test_the_scripts_own_code_answers(script, tmp_path, stop, more, printed, status):
    assert script(write(tmp_path, more, SCRIPT), *COMMAND, env={"STOP": stop}, status=status).out == printed


def test_an_own_loop_is_interrupted_as_under_plain_python(tmp_path):
    write(tmp_path, text=SCRIPT)
    output = run("-m", "baselines_compat", *COMMAND, cwd=tmp_path, env={"STOP": "SIGINT"}, status=-signal.SIGINT)
    assert {"interrupted", "finally", "at exit"} <= set(output.splitlines())


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_the_first_rank_to_leave_does_not_cut_off_anothers_save(tmp_path, stop):
    more = """
from mpi4py import MPI
signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
if MPI.COMM_WORLD.Get_rank() == 0:
    atexit.register(lambda: time.sleep(1.5) or os.mkdir("saved"))
"""
    run("-m", "baselines_compat", *COMMAND, ranks=2, cwd=write(tmp_path, more, SCRIPT), env={"STOP": stop}, status=None)
    assert (tmp_path / "saved").exists()
