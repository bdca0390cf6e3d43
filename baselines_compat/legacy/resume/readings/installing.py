"""Putting the stand-ins in place, once in each process."""

import functools

from baselines_compat.legacy.resume.readings import clocks, entropy, identity, record, temporary
from baselines_compat.legacy.resume.readings.record import Record


def use(own: Record) -> None:
    record.current = own
    _install()


@functools.cache
def _install() -> None:
    for module in (clocks, entropy, identity, temporary):
        module.install()
