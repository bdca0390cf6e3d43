"""The batch script of one task of a sweep's array."""

import os
import sys
from pathlib import Path

from baselines_compat.parallel.exits import BAD_INPUT
from baselines_compat.support.errors import UserError
from launchers.slurm import inherited, tasks
from launchers.slurm.supervisor import Ending, say, supervise
from launchers.sweep.queue import run_name
from launchers.sweep.run import Run


def main(array: Path) -> int:
    inherited.drop_variables()
    run = Run.open(array.parent.parent / run_name(array, int(os.environ["SLURM_ARRAY_TASK_ID"])))
    if not run.begin():
        return BAD_INPUT
    cwd, env = run.cwd_and_environment()
    os.chdir(cwd)
    os.environ.update(env)
    ranks = tasks.count(1)
    try:
        ending = supervise(run.command(ranks), ranks)
    except UserError as error:
        say(f"error: {error}")
        ending = Ending(BAD_INPUT, was_terminated=False)
    run.end(ending)
    return ending.status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
