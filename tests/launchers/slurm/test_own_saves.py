"""Under `script.sh`, a script with its own loop saves as it would without us."""

from tests.helpers import find_mpi

SCRIPT = """
import atexit, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
atexit.register(print, "At exit")
try:
    print("Looping")
    time.sleep(200)
finally:
    time.sleep(1.5)
    print("Saved")
"""


def test_a_cancelled_job_lets_the_script_save(cluster, tmp_path):
    (tmp_path / "own.py").write_text(SCRIPT)
    script = """
        sbatch --nodes 2 slurm/script.sh own.py
        said 1 1 Looping
        scancel 1
        drain
    """
    assert {"Saved", "At exit"} <= set(cluster(script, **find_mpi("openmpi").env).splitlines())
