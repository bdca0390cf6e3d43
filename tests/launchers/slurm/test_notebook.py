from tests.helpers import find_mpi
from tests.legacy.notebooks.conftest import write


def test_script_sh_runs_a_notebook_once(cluster, tmp_path):
    write(tmp_path / "old.ipynb", "rate = 1\n--\n!echo The rate is $rate")
    output = cluster("sbatch --nodes 2 slurm/script.sh old.ipynb --rate 2\ndrain", **find_mpi("openmpi").env)
    assert output.splitlines().count("The rate is 2") == 1
