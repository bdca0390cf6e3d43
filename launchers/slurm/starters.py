"""The ways to start a job's ranks, how each is told to stop them, and the choice among them."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable

import psutil

from baselines_compat.parallel import library, slurm_job
from baselines_compat.support.errors import UserError

OVERRIDE = "BASELINES_COMPAT_MPI"
TRIAL_SECONDS = 60
_TRIAL = f"""
import sys
from {library.__package__} import world
try:
    world.current()
except Exception as error:
    sys.exit(str(error).partition(". ")[0])
"""


class Starter:
    command: list[str]
    blocked_signals: tuple[signal.Signals, ...] = ()

    def start(self, program: list[str]) -> subprocess.Popen:
        # The child inherits the mask.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, self.blocked_signals)
        try:
            return subprocess.Popen([*self.command, *program])
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def terminate(self, process: subprocess.Popen) -> None:
        """Get TERM to the ranks, and leave them the time to save."""
        process.terminate()


class Srun(Starter):
    def __init__(self, plugin: str, tasks: int) -> None:
        self.command = ["srun", f"--mpi={plugin}", f"--ntasks={tasks}", "--kill-on-bad-exit"]
        if cores := os.environ.get("SLURM_CPUS_PER_TASK"):  # srun does not inherit it.
            self.command.append(f"--cpus-per-task={cores}")
        if plugin == "none" and tasks == 1:
            # A script may import MPI itself. Open MPI starts alone only if it does not see that srun started it.
            self.command += ["env", "--unset=SLURM_STEP_ID", "--unset=SLURM_STEPID"]

    def terminate(self, process: subprocess.Popen) -> None:
        # srun would answer TERM with KILL, so SLURM is asked to deliver it.
        with contextlib.suppress(UserError):
            slurm_job.terminate_steps()


class Mpirun(Starter):
    def __init__(self, tasks: int) -> None:
        # mpirun reaches the nodes through srun, and MPICH's ranks fail if they inherit a PMIx plugin's variables.
        self.command = ["env", "SLURM_MPI_TYPE=none", library.mpirun(), "-n", str(tasks), "--bind-to", "none"]


class OpenMpirun(Mpirun):
    """Open MPI's mpirun must not get TERM, as KILL follows: after a second in version 4, and a fixed quarter in 5."""

    blocked_signals = (signal.SIGTERM,)

    def terminate(self, process: subprocess.Popen) -> None:
        # The ranks vote on a signal, so those of this node are enough.
        has_ranks = False
        for child in psutil.Process(process.pid).children():
            with contextlib.suppress(psutil.Error):
                if "OMPI_COMM_WORLD_RANK" in child.environ():  # Another may be the srun that reaches the other nodes.
                    child.terminate()
                    has_ranks = True
        if not has_ranks:
            process.send_signal(signal.SIGINT)


def _mpirun(tasks: int) -> Mpirun:
    return OpenMpirun(tasks) if library.is_open_mpi() else Mpirun(tasks)


def _fault(srun: Srun) -> str | None:
    """Why this srun cannot start one world. Its plugin may be missing, or have a PMIx of another version."""
    command = [*srun.command, "--quiet", sys.executable, "-c", _TRIAL]
    trial = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    try:
        output, _ = trial.communicate(timeout=TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        trial.terminate()  # Unlike KILL, this lets srun end its step, which holds the job's CPUs.
        return f"it did not finish in {TRIAL_SECONDS} s"
    if trial.returncode == 0:
        return None
    return next((line for line in output.splitlines() if line.strip("- ")), f"its status was {trial.returncode}")


def choose(tasks: int, say: Callable[[str], None]) -> Starter:
    if choice := os.environ.get(OVERRIDE):
        return _mpirun(tasks) if choice == "mpirun" else Srun(choice, tasks)
    if tasks == 1:
        return Srun("none", tasks)
    # The site's default comes first, as some libraries work with no other plugin. Cray's is one.
    default = os.environ.get("SLURM_MPI_TYPE") or slurm_job.site_setting("MpiDefault")
    for plugin in dict.fromkeys([default, library.srun_plugin()]):
        if plugin not in ("", "none", "(null)"):
            say(f"Trying srun --mpi={plugin}, for up to {TRIAL_SECONDS} s.")
            if not (fault := _fault(Srun(plugin, tasks))):
                return Srun(plugin, tasks)
            say(f"That does not work here: {fault}")
    say(f"Using mpirun instead. {OVERRIDE}=mpirun skips the trials.")
    return _mpirun(tasks)
