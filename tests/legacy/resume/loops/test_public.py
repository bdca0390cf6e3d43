"""`resumable` under plain python and mpirun, and ranks that each run a script with its own loop."""

import pytest

from baselines_compat.legacy.resume.loops.public import resumable
from baselines_compat.support.errors import UserError
from tests.helpers import run
from tests.legacy.resume.loops.scripts import COMMAND, steps_of, write

ALONE = """
from baselines_compat import resumable
total = 0
for turn in resumable(range(30), "total", "work", folder="state"):
    total += random.random()
    work(total)
"""
COUNT = "def count():\n    global counted\n    counted += 1\n"
TOGETHER = """
from baselines_compat import resumable
from mpi4py import MPI
rank, total = MPI.COMM_WORLD.Get_rank(), 0
random.seed(rank)
if rank == 0:
    for turn in range(3):
        time.sleep(0.01)
for turn in SOURCE:
    total += MPI.COMM_WORLD.allreduce(random.random())
    time.sleep(0.01)
    if rank == 1:
        work(total)
digest = MPI.COMM_WORLD.bcast(digest, 1)
"""


def result(output):
    return {line for line in output.splitlines() if line.startswith("result")}


def test_plain_python(tmp_path):
    calm = run("old.py", cwd=write(tmp_path / "calm", ALONE))
    run("old.py", cwd=write(tmp_path, ALONE), env={"AT": "7", "STOP": "SIGTERM"}, status=143)
    resumed = run("old.py", cwd=tmp_path)
    assert steps_of(resumed) == [*range(8, 31)] and result(resumed) == result(calm)
    assert (tmp_path / "log.txt").read_text() == (tmp_path / "calm/log.txt").read_text()


@pytest.mark.parametrize(
    ("source", "command"),
    [("resumable(range(300), folder='state')", ["old.py"]), ("range(300)", ["-m", "baselines_compat", *COMMAND])],
)
def test_ranks_stop_at_one_turn_when_one_has_a_signal(tmp_path, source, command):
    body = TOGETHER.replace("SOURCE", source)
    calm = run("old.py", ranks=2, cwd=write(tmp_path / "calm", body))
    stopped = run(*command, ranks=2, cwd=write(tmp_path, body), env={"AT": "7", "STOP": "SIGUSR1"})
    resumed = run(*command, ranks=2, cwd=tmp_path)
    assert not result(stopped) and steps_of(stopped) + steps_of(resumed) == [*range(1, 301)]
    assert result(resumed) == result(calm)


@pytest.mark.parametrize("change", ["rate *= 0.9", "scores.append(turn)", "count()"])
def test_state_that_is_not_named_is_a_loss(script, tmp_path, change):
    body = f"rate, scores, counted = 1.0, [], 0\n{COUNT}{ALONE}    {change}\nprint(rate, scores)\n"
    stopped = script(write(tmp_path, body), *COMMAND, env={"AT": "7", "STOP": "SIGTERM"}, status=143)
    assert f"cannot restore {change[:4]}" in stopped.err
    assert "not named" in script(tmp_path, *COMMAND, status=2).err


def test_misuse_is_refused():
    with pytest.raises(UserError, match="straight after"):
        enumerate(resumable(range(3)))
    with pytest.raises(UserError, match="'modle'"):
        for _ in resumable(range(3), "modle"):
            pass
    with pytest.raises(UserError, match="names of variables"):
        for _ in resumable(range(3), []):
            pass
