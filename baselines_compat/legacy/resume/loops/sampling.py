"""Which runs of a loop are watched. Taking note of the objects costs time, which is wasted on a short run."""

import collections
import time

from baselines_compat.legacy.resume.loops.loop import Loop
from baselines_compat.legacy.resume.loops.sites import Site

_LONG_SECONDS = 2
_TRIVIAL_SECONDS = 1e-3
_CHANCES = 3  # A short trial may come before the training.
_REST_RATIO = 500  # A site's first rest is this many times as long as the watching took. Each next one doubles.


class Sampler:
    """A site is watched until its runs have been short, and then ever more seldom."""

    def __init__(self) -> None:
        self._rest_until: dict[str, float] = {}
        self._short_runs: collections.Counter[str] = collections.Counter()

    def is_rested(self, site: Site) -> bool:
        return time.monotonic() >= self._rest_until.get(site.name, 0)

    def pass_over(self, site: Site) -> None:
        """Even asking takes time, so a site that is entered often asks seldom."""
        site.watch_from = site.entries * 1.25

    def note_end(self, loop: Loop) -> None:
        name = loop.site.name
        if loop.has_checkpoint or loop.age > _LONG_SECONDS:
            self._short_runs[name] = 0
            return
        usual = 2 if loop.has_saving_outer else 1  # An outer loop most likely saves the later runs.
        self._short_runs[name] += usual if loop.age > _TRIVIAL_SECONDS else _CHANCES
        if (excess := self._short_runs[name] - _CHANCES) >= 0:
            self._rest_until[name] = time.monotonic() + _REST_RATIO * loop.entry_seconds * 2 ** min(excess, 20)
