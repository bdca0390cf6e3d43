"""Scripts with handlers, losses or actors of their own."""

import sys

import pytest

from tests.legacy.resume.loops.scripts import COMMAND, steps_of, write

TERM = {"AT": "5", "STOP": "SIGTERM"}
LOSSY = """import sqlite3
numbers = sqlite3.connect(":memory:").execute("values " + ",".join(f"({number})" for number in range(99)))
for turn in range(30):
    work(next(numbers))
"""


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGUSR1", "SIGINT"])
def test_the_scripts_handler_runs_after_the_checkpoint(script, tmp_path, stop):
    body = f"""
must_stop = False
def handle(number, frame):
    global must_stop
    must_stop = True
signal.signal(signal.{stop}, handle)
assert signal.getsignal(signal.{stop}) is handle
first = int(open("own.txt").read()) if os.path.exists("own.txt") else 0
for turn in range(first, 30):
    if must_stop:
        open("own.txt", "w").write(str(turn))
        print("saved by itself")
        break
    work(turn)
"""
    calm = script(write(tmp_path / "calm", body), "old.py")
    assert "saved by itself" in script(write(tmp_path, body), *COMMAND, env={"AT": "5", "STOP": stop}).out
    resumed = script(tmp_path, *COMMAND)
    assert steps_of(resumed.out) == [*range(6, 31)] and resumed.out.split()[-1] == calm.out.split()[-1]


def test_a_loss_is_named_and_refuses_a_resume_until_it_is_accepted(script, tmp_path):
    assert "numbers" in script(write(tmp_path, LOSSY), *COMMAND, env=TERM, status=143).err
    refused = script(tmp_path, *COMMAND, status=2)
    assert "numbers" in refused.err and "--accept-losses" in refused.err and not steps_of(refused.out)
    accepted = script(tmp_path, "--accept-losses", *COMMAND)
    assert steps_of(accepted.out) == [*range(6, 31)] and "Not restored" in accepted.err


def test_a_script_with_a_loss_is_left_to_resume_in_its_own_way(script, tmp_path):
    own = 'first = int(open("own.txt").read()) if os.path.exists("own.txt") else 0\n'
    body = own + LOSSY.replace("(30)", "(first, 30)") + '    open("own.txt", "w").write(str(turn + 1))\n'
    script(write(tmp_path, body), *COMMAND, env=TERM, status=143)
    second = script(tmp_path, *COMMAND, env=TERM, status=143)
    assert "own way" in second.err and len(steps_of(script(tmp_path, *COMMAND).out)) == 21


ACTORS = {
    "a loop": "start()\n    for turn in range(500):\n        time.sleep(0.02)",
    "a join after a countdown": "for _ in range(22):\n        time.sleep(0.1)\n    actor = start()\n    actor.join()",
}


@pytest.mark.parametrize("waiting", ACTORS)
def test_actors_are_named_with_the_lines_to_add_and_a_stop_interrupts(script, tmp_path, waiting):
    body = f"""
import multiprocessing
def act():
    time.sleep(4)
    os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(3)
def start():
    actor = multiprocessing.Process(target=act, daemon=True)
    actor.start()
    return actor
try:
    {ACTORS[waiting]}
except KeyboardInterrupt:
    print("except")
finally:
    print("finally")
"""
    stopped = script(write(tmp_path, body), *COMMAND, status=143)
    assert stopped.out.startswith("except\nfinally\n") and " in resumable(range(" in stopped.err


@pytest.mark.skipif(not (3, 11) <= sys.version_info[:2] <= (3, 13), reason="A generator that has moved is a loss here.")
@pytest.mark.parametrize("source", ["(random.random() for _ in range(30))", "DataLoader(range(30), shuffle=True)"])
def test_an_iterable_with_effects_goes_on_where_it_was(script, tmp_path, source):
    opening = "import torch\nfrom torch.utils.data import DataLoader\ntorch.manual_seed(0)\n"
    body = f"{opening}for pair in enumerate({source}):\n    work(pair)\n"
    stopped = script(write(tmp_path, body), *COMMAND, env=TERM, status=143)
    assert stopped.out + script(tmp_path, *COMMAND).out == script(tmp_path, "old.py").out
