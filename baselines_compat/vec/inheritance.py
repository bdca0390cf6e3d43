"""What a fresh worker must be told, to see this process as a fork of it would."""

import contextlib
import dataclasses
import functools
import pickle
import sys
import warnings
from collections.abc import Callable

from baselines_compat.envs.registration import portable, registry
from baselines_compat.logs import logger, writers
from baselines_compat.vec import pickling

_REGISTERED_ON_DEMAND = ("ale_py", "shimmy", "gymnasium_robotics")
# Functions that every worker calls before anything else.
on_start: list[Callable[[], None]] = []


def for_worker() -> Callable[[], None]:
    """A function for the worker to call."""
    specs = {}
    for env_id, spec in registry.added.items():
        with contextlib.suppress(Exception):  # The worker may well not need this id, or can import it itself.
            specs[env_id] = pickling.dumps(spec.portable())
    return _Bequest(on_start, sys.argv, logger.get_dir(), writers.job, specs, _gymnasium_specs())


def _gymnasium_specs() -> list[bytes]:
    specs = []
    for spec in getattr(sys.modules.get("gymnasium"), "registry", {}).values():
        if not any(library in str(spec.entry_point) for library in _REGISTERED_ON_DEMAND):
            with contextlib.suppress(Exception):
                specs.append(pickling.dumps(dataclasses.replace(spec, entry_point=portable(spec.entry_point))))
    return specs


@dataclasses.dataclass(frozen=True)
class _Bequest:
    functions: list[Callable[[], None]]
    argv: list[str]
    log_dir: str | None
    job: writers.Job
    specs: dict[str, bytes]
    gymnasium_specs: list[bytes]

    def __call__(self) -> None:
        for function in self.functions:
            function()
        sys.argv = self.argv
        logger.Logger.CURRENT.dir = self.log_dir
        writers.job = self.job
        registry.inherited = {env_id: functools.partial(pickle.loads, spec) for env_id, spec in self.specs.items()}
        if self.gymnasium_specs:
            self._register_with_gymnasium()

    def _register_with_gymnasium(self) -> None:
        import gymnasium

        # An env's module registers its id again when the worker imports it.
        warnings.filterwarnings("ignore", ".*Overriding environment")
        for pickled in self.gymnasium_specs:
            with contextlib.suppress(Exception):
                spec = pickle.loads(pickled)
                gymnasium.registry[spec.id] = spec
