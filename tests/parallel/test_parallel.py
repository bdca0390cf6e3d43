import pytest

from baselines_compat.parallel import cores, launch
from tests.support import run

COLLECTIVES = """
import numpy as np
from baselines_compat.parallel import world
w = world.current()
shards = np.full((3, 2), w.rank + 1, np.float32) * [[1], [10], [100]]
shards[w.rank] = w.sum_shards(shards)
w.share_shards(shards)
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
