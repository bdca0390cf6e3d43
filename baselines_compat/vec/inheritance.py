"""What a fresh worker must be told, to see this process as a fork of it would."""

import contextlib
import functools
import pickle
import sys
from collections.abc import Callable

from baselines_compat.envs.registration import registry
from baselines_compat.logs import logger
from baselines_compat.vec import pickling

# Functions that every worker calls before anything else.
on_start: list[Callable[[], None]] = []


def bequest() -> Callable[[], None]:
    """A function for the worker to call."""
    specs = {}
    for env_id, spec in registry.added.items():
        with contextlib.suppress(Exception):  # The worker may well not need this id, or can import it itself.
            specs[env_id] = pickling.dumps(spec.portable())
    return functools.partial(_inherit, on_start, sys.argv, logger.get_dir(), specs)


def _inherit(
    functions: list[Callable[[], None]], argv: list[str], log_dir: str | None, specs: dict[str, bytes]
) -> None:
    for function in functions:
        function()
    sys.argv = argv
    logger.Logger.CURRENT.dir = log_dir
    registry.inherited = {env_id: functools.partial(pickle.loads, spec) for env_id, spec in specs.items()}
