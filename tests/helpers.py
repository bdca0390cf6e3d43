"""Running real commands, and reading what they leave."""

import csv
import functools
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "legacy"  # Large and third-party files, which a checkout may lack.
PERMISSIVE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
CLOCK_COLUMNS = ("t", "fps", "time_elapsed")


def need(condition, what):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@dataclass
class Mpi:
    mpirun: str
    env: dict = field(default_factory=dict)
    flags: list = field(default_factory=list)


@functools.cache
def _mpiruns():
    """Each mpirun on the PATH with its family. The first is that of the library which mpi4py loads by itself."""
    paths = filter(None, (shutil.which("mpirun", path=folder) for folder in os.get_exec_path()))
    versions = {path: subprocess.run([path, "--version"], capture_output=True, text=True).stdout for path in paths}
    return [(path, "openmpi" if "Open MPI" in version else "mpich") for path, version in versions.items()]


def find_mpi(family):
    """`any` gives the default, which in CI is the mpich wheel, as for a newcomer."""
    if family == "mpich" and (prefix := os.environ.get("TEST_MPICH")):
        return Mpi(f"{prefix}/bin/mpirun", {"MPI4PY_LIBMPI": f"{prefix}/lib/libmpi.so.12"})
    fitting = [found for found in _mpiruns() if family in ("any", found[1])]
    need(fitting, f"the mpirun of {family}")
    is_default = fitting[0] == _mpiruns()[0]
    library = {"openmpi": "libmpi.so.40", "mpich": "libmpi.so.12"}[fitting[0][1]]
    return Mpi(fitting[0][0], {} if is_default else {"MPI4PY_LIBMPI": library})


def srun_plugin():
    """The value of `srun --mpi=` that fits the default MPI."""
    need(_mpiruns(), "mpirun")
    return "pmix" if _mpiruns()[0][1] == "openmpi" else "pmi2"


def start(*args, ranks=None, mpi=None, env=None, cwd=None, **options):
    """Start `python ARGS`, under mpirun if `ranks` is given."""
    command = [sys.executable, *map(str, args)]
    env = {**os.environ, **PERMISSIVE, "PYTHONPATH": str(ROOT), **(env or {})}
    if ranks:
        mpi = mpi or find_mpi("any")
        command, env = [mpi.mpirun, *mpi.flags, "-n", str(ranks), *command], env | mpi.env
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, env=env, cwd=cwd, text=True, **pipes | options)


def finish(process, status=0, timeout=280):
    """The output of a process, which must end with `status`, or with any failure if that is None."""
    try:
        output, _ = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            member.kill()
        pytest.fail(f"still running after {timeout} s:\n{process.communicate()[0]}")
    assert process.returncode != 0 if status is None else process.returncode == status, output
    return output


def run(*args, status=0, **options):
    return finish(start(*args, **options), status)


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def rows(path):
    """A log's rows without their clock columns."""
    lines = [line for line in Path(path).read_text().splitlines() if not line.startswith("#")]
    return [{key: row[key] for key in row if key not in CLOCK_COLUMNS} for row in csv.DictReader(lines)]


def logs(folder):
    return {path.name: rows(path) for path in Path(folder).glob("*.csv")}
