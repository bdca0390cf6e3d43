"""Refusing a script that uses MPI itself. It runs on one rank only, so its collectives would wait for ever."""

from typing import Any, NoReturn

from baselines_compat.parallel import library
from baselines_compat.support.errors import UserError


def refuse(what: str) -> NoReturn:
    raise UserError(
        f"{what} needs a copy of the script on every rank, and --spread runs only one. "
        "Run it without --spread, or give script.sh --every-rank."
    )


class _Refusing:
    """Stands in for a communicator or a function of MPI's."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        refuse(f"The script uses MPI itself (MPI.{self._name}). That")

    def __getattr__(self, name: str) -> Any:
        # Tools that look over a module's globals ask for private names, which is no use of MPI.
        if name.startswith("_"):
            raise AttributeError(name)
        return self()


def disarm() -> None:
    """Make `mpi4py.MPI` explain itself, where the library, which is not initialised, would abort the process."""
    mpi = library.load()
    for name in ("COMM_WORLD", "COMM_SELF", "Init", "Init_thread", "Finalize", "Get_processor_name", "Query_thread"):
        setattr(mpi, name, _Refusing(name))
