"""The MPI library that mpi4py loads, and the launchers that fit it."""

import ctypes.util
import importlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError


def load() -> Any:
    """mpi4py's `MPI` module, not yet initialised, since a launcher that does not fit can make that crash."""
    import mpi4py

    mpi4py.rc.initialize, mpi4py.rc.finalize = False, True
    try:
        return importlib.import_module("mpi4py.MPI")
    except UserError:
        raise
    except ImportError as error:
        raise UserError(_advice(error)) from None


class _NoLibrary(UserError, ImportError, RuntimeError):
    """mpi4py's wheels raise a `RuntimeError`, and scripts catch an `ImportError` to run as one process."""


def find(search: Callable[[], Any]) -> Any:
    """The spec of `mpi4py.MPI`, for which mpi4py's `search` must find a library. `_finder` sends every import here."""
    try:
        return search()
    except RuntimeError as error:
        # Debian's MPICH has a name that mpi4py does not try.
        if "MPI4PY_LIBMPI" not in os.environ and (mpich := ctypes.util.find_library("mpich")):
            os.environ["MPI4PY_LIBMPI"] = mpich
            return find(search)
        # Ranks that each went on as one process would all do the same work.
        raise (_NoLibrary if launch.detect().size == 1 else UserError)(_advice(error)) from None


def _advice(error: Exception) -> str:
    cause = str(error).splitlines()[0]
    return f"mpi4py found no MPI library ({cause}). Load your site's MPI module, or run: pip install mpich"


def leave(status: int) -> NoReturn:
    """Finalise MPI and exit, with none of Python's clean-up.

    MPICH takes leave of its launcher only in C's `exit`. After `os._exit`, the launcher would report a crash.
    """
    load().Finalize()
    ctypes.CDLL(None).exit(status)
    os._exit(status)


def name() -> str:
    vendor, version = load().get_vendor()
    return f"{vendor} {'.'.join(map(str, version))}"


def is_open_mpi() -> bool:
    return name().startswith("Open MPI")


def cannot_join(launcher: str | None) -> bool:
    """Whether it is certain that the library does not speak this launcher's protocol."""
    offers_pmix = "PMIX_RANK" in os.environ
    if is_open_mpi():
        return not offers_pmix and (launcher == "MPICH's mpirun" or "PMI_FD" not in os.environ)
    return offers_pmix and name().startswith("MPICH") and "pmix" not in load().Get_library_version().lower()


def srun_plugin() -> str:
    """The value of `srun --mpi=` that fits."""
    return "pmix" if is_open_mpi() else "pmi2"


def mpirun() -> str:
    """The library's own `mpirun`: the one installed beside it, else one of its family on the PATH."""
    import psutil  # Every worker imports this module, and none needs psutil.

    open_mpi = is_open_mpi()
    loaded = [part.path for part in psutil.Process().memory_maps() if re.search(r"/libmpi(ch)?\.so[.\d]*$", part.path)]
    beside = [str(folder / "bin" / "mpirun") for file in loaded[:1] for folder in Path(file).parents[1:3]]
    for candidate in [*beside, "mpirun", "mpirun.openmpi" if open_mpi else "mpirun.mpich"]:
        if path := shutil.which(candidate):
            version = subprocess.run([path, "--version"], capture_output=True, text=True, timeout=60).stdout
            # Under any name but its first, version 4 calls itself OpenRTE.
            if ("Open MPI" in version or "OpenRTE" in version) == open_mpi:
                return path
    raise UserError(f"Found no mpirun for {name()}. Load the module that provides it.")
