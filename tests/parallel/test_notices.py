from tests.helpers import run

COMMAND = """
import sys
from baselines_compat.support.notices import say_once
from launchers.cli import command

def main(world):
    say_once("from every rank")
    world.any(False)
    if world.rank == 1:
        say_once("from one rank")
        if sys.argv[1] == "fails":
            raise RuntimeError
    world.any(False)

command.run("job", main)
"""


def test_each_ranks_notices_are_said_once_however_the_job_ends():
    for end, status in (("finishes", 0), ("fails", None)):
        output = run("-c", COMMAND, end, ranks=2, status=status)
        assert output.count("from every rank") == output.count("from one rank") == 1, output
