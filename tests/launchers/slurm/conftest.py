import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import PERMISSIVE, ROOT, need

HELPERS = r"""
set -eu
shopt -s inherit_errexit
field() { scontrol show job "$2" | grep -oP "\b$1=\K\S+"; }
state() { field JobState "$1"; }
# A requeued job would otherwise wait for minutes. One that starts in the second of its requeue fails to launch.
hurry() {
    for job in $(squeue --noheader --array --states PD --format '%i %r %V' |
        awk -v settled="$(date --date '2 seconds ago' +%FT%T)" '$2 == "BeginTime" && $3 <= settled {print $1}'); do
        scontrol update jobid="$job" StartTime=now || true
    done
}
until_true() {
    until eval "$1"; do
        ((SECONDS < ${PATIENCE-250})) || { echo "waited in vain for: $1"; scontrol show job; sinfo -Nl; exit 1; }
        hurry
        sleep 0.25
    done
}
# Waits until the output of job $1 has $2 lines that hold $3.
said() { until_true "((\$(cat slurm-$1.out 2>/dev/null | grep -c '$3') >= $2))"; }
drain() { until_true '[[ -z $(squeue --noheader) ]]'; }
"""


@pytest.fixture
def cluster(tmp_path):
    """Runs a shell script beside a real, throw-away SLURM of two nodes, and returns its output and the jobs'."""
    need(os.geteuid() == 0 and shutil.which("slurmctld", path=os.environ["PATH"] + ":/usr/sbin"), "root and SLURM")
    (tmp_path / "slurm").symlink_to(ROOT / "slurm")
    (tmp_path / "pretend.py").symlink_to(ROOT / "tests/launchers/slurm/pretend.py")

    def run_script(script, **env):
        path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        env = {**os.environ, **PERMISSIVE, "PATH": path, "PYTHONPATH": str(ROOT), **env}
        env.pop("PYTHONUNBUFFERED", None)  # The scripts must see to that themselves.
        command = [ROOT / "tests/launchers/slurm/with-slurm", "bash", "-c", HELPERS + script]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        output = done.stdout + done.stderr + "".join(log.read_text() for log in sorted(tmp_path.glob("slurm-*.out")))
        assert done.returncode == 0, output
        return output

    return run_script
