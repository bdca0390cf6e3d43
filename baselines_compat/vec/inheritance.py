"""What a fresh worker must be told, to see this process as a fork of it would."""

import contextlib
import functools
import pickle
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from baselines_compat.envs.registration import portable, registry
from baselines_compat.logs import logger, writers
from baselines_compat.vec import pickling

_REGISTERED_ON_DEMAND = ("ale_py", "shimmy", "gymnasium_robotics")
# Functions that every worker calls before anything else.
on_start: list[Callable[[], None]] = []


class Making:
    """Goes to the workers of one vector env, to be there as they make the envs. This one does nothing."""

    def around(self, index: int) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def notes(self) -> Any:
        """What a worker sends back."""

    def take(self, notes: Any) -> None:
        """In the parent."""


new_making: Callable[[], Making] = Making


class ParentState:
    """It is made in the parent, and restored in the worker."""

    def __init__(self) -> None:
        self._functions, self._argv = on_start, sys.argv
        self._log_dir, self._job = logger.get_dir(), writers.job
        self._specs = _pickled(registry.added.values())
        todays = getattr(sys.modules.get("gymnasium"), "registry", {}).values()
        self._gymnasium_specs = _pickled(spec for spec in todays if not _is_registered_on_demand(spec))

    def restore(self) -> None:
        for function in self._functions:
            function()
        sys.argv = self._argv
        logger.Logger.CURRENT.dir = self._log_dir
        writers.job = self._job
        registry.inherited = {env_id: functools.partial(pickle.loads, spec) for env_id, spec in self._specs.items()}
        if self._gymnasium_specs:
            import gymnasium

            # An env's module registers its id again when the worker imports it.
            warnings.filterwarnings("ignore", ".*Overriding environment")
            for env_id, spec in self._gymnasium_specs.items():
                with contextlib.suppress(Exception):
                    gymnasium.registry[env_id] = pickle.loads(spec)


def _is_registered_on_demand(spec: Any) -> bool:
    return any(library in str(spec.entry_point) for library in _REGISTERED_ON_DEMAND)


def _pickled(specs: Iterable[Any]) -> dict[str, bytes]:
    pickles = {}
    for spec in specs:
        with contextlib.suppress(Exception):  # The worker may well not need this id, or can import it itself.
            pickles[spec.id] = pickling.dumps(portable(spec))
    return pickles
