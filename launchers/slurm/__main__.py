"""Start a launcher or an old script on the tasks of a SLURM job, as the batch scripts do.

python -m launchers.slurm LAUNCHER [FLAGS]                  inside a job
python -m launchers.slurm script [OPTIONS] OLD.py [ARGS]    inside a job
python -m launchers.slurm --script NAME                     prints atari, mujoco, robotics or script, to copy

OPTIONS are the runner's, and --every-rank, which runs the script on each task. Otherwise several tasks mean --spread.
With sbatch --export, list PATH there, or activate your environment in a copy of the script.
"""

import os
import shutil
import sys
from pathlib import Path

from baselines_compat.support.errors import UserError
from baselines_compat.training.requeue import ARRAY_TASK
from launchers.slurm import inherited, old_script, tasks
from launchers.slurm.supervisor import say, supervise
from launchers.slurm.tasks import RANKS_PER_NODE


def batch_script(name: str) -> str:
    package = Path(__file__).parent.parent
    # A wheel keeps the scripts inside the package, and a checkout beside it.
    folders = (package / "sbatch", package.parent / "slurm")
    scripts = {path.stem: path for folder in folders for path in folder.glob("*.sh")}
    if name not in scripts:
        raise UserError(f"There is no script {name!r}. Choose from {', '.join(sorted(scripts))}.")
    return scripts[name].read_text()


def _note_spare_cpus(ranks: int) -> None:
    """sbatch has no default that gives way to both `--ntasks` and `--ntasks-per-node`, so ours is `--mincpus`."""
    env = os.environ
    asked = ranks * int(env.get("SLURM_CPUS_PER_TASK", 1)) / int(env.get("SLURM_JOB_NUM_NODES", 1))
    if asked < int(env.get("SLURM_CPUS_ON_NODE", 0)) == RANKS_PER_NODE:
        say(f"The tasks share this node's {RANKS_PER_NODE} CPUs. For a smaller job, give sbatch --mincpus 1.")


def _run(what: str, arguments: list[str]) -> int:
    if "SLURM_JOB_ID" not in os.environ or not shutil.which("srun"):
        raise UserError("This is not a SLURM job. Submit the script with sbatch.")
    inherited.drop_variables()
    os.environ[ARRAY_TASK] = os.environ.get("SLURM_ARRAY_TASK_ID", "")
    if what != "script":
        is_per_gpu = tasks.default_to_one_per_gpu(arguments)
        ranks = tasks.count(RANKS_PER_NODE)
        if not is_per_gpu:
            _note_spare_cpus(ranks)
        return supervise(["-m", f"launchers.{what}", *arguments], ranks).status
    ranks = tasks.count(1)
    command = old_script.command(arguments, ranks)
    if ranks == 1 and os.environ.get("SLURM_CPUS_ON_NODE") == "1":
        say("The job has one core. If the script has workers, ask sbatch for more --cpus-per-task or --ntasks.")
    return supervise(command, ranks).status


def main(arguments: list[str]) -> None:
    try:
        if len(arguments) == 2 and arguments[0] == "--script":
            print(batch_script(arguments[1]), end="")
        elif arguments and not arguments[0].startswith("-"):
            sys.exit(_run(arguments[0], arguments[1:]))
        else:
            print(__doc__)
            sys.exit(0 if arguments in (["-h"], ["--help"]) else 2)
    except UserError as error:
        sys.exit(f"slurm: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
