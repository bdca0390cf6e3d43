"""Which monitor files of a folder are of one run. A rerun with fewer envs or ranks leaves some behind."""

import re
from typing import Any, NamedTuple

from baselines_compat.logs import monitor_names


class Span(NamedTuple):
    """When a monitor file was written. `end` is None until it has an episode."""

    path: str
    header: dict[str, Any]
    end: float | None

    @property
    def start(self) -> float:
        return self.header["t_start"]

    def ended_before(self, other: "Span") -> bool:
        """The ranks of one job need not run at the same time, nor agree on the time."""
        own, others = self.header, other.header
        are_peers = "ranks" in own and own["ranks"] == others.get("ranks") and own.get("rank") != others.get("rank")
        return self.end is not None and self.end < other.start and not are_peers


def _place(span: Span) -> tuple[str, list[int]]:
    """The file's name without its numbers, and the numbers, which end with the rank."""
    name = monitor_names.parse(span.path)
    assert name is not None
    return re.sub(r"\d+", "0", name.given), [*map(int, re.findall(r"\d+", name.given)), name.rank]


def ended_early(spans: list[Span]) -> list[tuple[Span, Span]]:
    """Each file that had ended before another began, with that other."""
    last_start = max((span.start for span in spans), default=0)
    early = [span for span in spans if span.end is not None and span.end < last_start]
    return [(span, other) for span in early for other in spans if span.ended_before(other)]


def find(spans: list[Span]) -> set[str]:
    """The files that are known to be an earlier job's. Raises `ValueError` where that is likely, but not recorded."""
    known, doubtful = set(), []
    for earlier, later in ended_early(spans):
        (kind, numbers), (later_kind, later_numbers) = _place(earlier), _place(later)
        # A run that goes on in a new file gives it a higher number, and not a lower one.
        if kind != later_kind or numbers <= later_numbers:
            continue
        if earlier.end < later.header.get("job_start", 0):
            known.add(earlier.path)
        elif not any(later_numbers):
            doubtful.append((earlier, later))
    for earlier, later in doubtful:
        if earlier.path not in known:
            raise ValueError(
                f"{later.path} was begun after {earlier.path} had ended, so they are of different runs. "
                "Move one run's files to another folder"
            )
    return known
