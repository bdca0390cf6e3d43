import shutil

import pytest

from baselines_compat.parallel import cores, launch, library
from tests.helpers import Mpi, find_mpi, need, run

COLLECTIVES = """
import numpy as np
from baselines_compat.parallel import world
w = world.current()
shards = np.full((3, 2), w.rank + 1, np.float32) * [[1], [10], [100]]
shards[w.rank] = w.sum_shards(shards)
w.share_shards(shards)
from mpi4py.util import pkl5
pkl5._bigmpi.blocksize = 16  # A pickle of 2 GiB goes this way, in blocks.
assert w.allgather(bytes([w.rank]) * 100) == [bytes([rank]) * 100 for rank in range(3)]
seen = w.gather((w.sum([w.rank]).tolist(), w.any(w.rank == 2), w.broadcast(w.rank + 5), shards[:, 0].tolist()))
if w.rank == 0:
    print(seen)
"""


def test_collectives(mpi):
    assert run("-c", COLLECTIVES, ranks=3, mpi=mpi).strip() == str([([3.0], True, 5, [6.0, 60.0, 600.0])] * 3)


@pytest.mark.parametrize(
    ("node", "slurm_cpus", "share"),
    [
        ([{0, 1, 2, 3}] * 2, None, 2),
        ([{0, 1, 2, 3}, {4, 5}], None, 4),
        ([{0, 1, 2, 3}] * 8, None, 0.5),
        ([{0, 1, 2, 3}], 2, 2),
    ],
)
def test_a_rank_gets_its_share_of_the_cores(monkeypatch, node, slurm_cpus, share):
    monkeypatch.setattr(cores, "affinity", lambda: node[0])
    monkeypatch.setattr(cores, "_quota", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", str(slurm_cpus or 64))
    assert cores.core_share(node) == share


JOB = {"SLURM_JOB_ID": "7", "SLURM_TMPDIR": "/scratch", "SLURM_ARRAY_TASK_ID": "1", "SLURM_RESTART_COUNT": "2"}
STEP = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "3", "PMI_SIZE": "4", "PMI_RANK": "3", "PMIX_RANK": "3"}


def test_workers_know_their_rank_and_the_job_but_not_the_launcher(monkeypatch):
    monkeypatch.setattr("os.environ", JOB | STEP)
    environment = launch.worker_environment()
    monkeypatch.setattr("os.environ", environment)
    assert (launch.rank(), launch.detect().size) == (3, 1) and JOB.items() <= environment.items()


def test_a_process_that_forgets_its_launcher_is_alone_in_its_job(monkeypatch):
    monkeypatch.setattr("os.environ", JOB | STEP)
    launch.forget()
    assert launch.detect() == launch.Launch() and launch.worker_environment() == JOB


JOIN = "from baselines_compat.parallel import world; print(f'size {world.current().size}')"
WITHOUT_SIZE = "import os; del os.environ['OMPI_COMM_WORLD_SIZE'], os.environ['OMPI_COMM_WORLD_RANK']; "


def test_ranks_join_under_launchers_that_tell_no_size():
    mpich, open_mpi = find_mpi("mpich"), find_mpi("openmpi")
    by_port = ["-pmi-port"]
    assert run("-c", JOIN, ranks=3, mpi=Mpi(mpich.mpirun, mpich.env, by_port)).count("size 3") == 3
    assert "cannot join" in run("-c", JOIN, ranks=2, mpi=Mpi(mpich.mpirun, open_mpi.env, by_port), status=None)
    # That leaves what prterun sets.
    assert run("-c", WITHOUT_SIZE + JOIN, ranks=3, mpi=open_mpi).count("size 3") == 3


@pytest.mark.parametrize(
    ("variables", "launcher"),
    [
        ({"PRTE_LAUNCHED": "1", "SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0"}, "a PMIx launcher"),
        ({"OMPI_MCA_ess": "singleton"}, None),
    ],
)
def test_the_variables_of_an_ancestor_do_not_mislead(monkeypatch, variables, launcher):
    monkeypatch.setattr("os.environ", variables | {"PMIX_RANK": "0"})
    assert launch.detect().launcher == launcher


@pytest.mark.parametrize("open_mpi", [True, False])
def test_debians_mpirun_openmpi_is_known_for_what_it_is(monkeypatch, open_mpi):
    debians = shutil.which("mpirun.openmpi")
    need(debians, "Debian's Open MPI")
    monkeypatch.setattr(library, "name", lambda: "Open MPI 4.1" if open_mpi else "MPICH 4.0")
    monkeypatch.setattr(shutil, "which", lambda name: "/bin/echo" if name == "mpirun.mpich" else debians)
    assert library.mpirun() == (debians if open_mpi else "/bin/echo")
