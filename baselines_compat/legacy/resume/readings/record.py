"""The readings of one script, or of one env while a worker makes it.

A reading is known by its *site*, the line that took it, and by the number of readings there before it. A checkpoint
holds those numbers. The way from the script's top is made of *stretches*, each of which begins at a checkpoint. Only
the first readings of a site in each stretch are kept, since later ones come from a loop that a resume jumps over.
"""

import collections
import difflib
import functools
import hashlib
import linecache
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypedDict, TypeVar

KEPT = 256  # For each site and stretch.
_real_pid = os.getpid
T = TypeVar("T")

current: "Record"
# The values that were handed out as they really were. Where one turns up in a variable, that is no setting.
unreplayed: collections.deque[Any] = collections.deque(maxlen=100_000)


def forget_unreplayed() -> None:
    global unreplayed
    unreplayed = collections.deque(maxlen=0)


@dataclass(slots=True)
class Site:
    name: str  # The kind of reading, the module, the function and the line's text, on a line each.
    count: int = 0
    limit: int = KEPT  # The count from which readings are not kept.


class Stretch(TypedDict):
    point: str
    turn: int
    readings: list[tuple[str, int, Any]]


class Record:
    """`salt` is what entropy is derived from. The other arguments are what `to_data` gave at an earlier start."""

    def __init__(
        self, salt: str, constants: dict[str, Any] | None = None, sites: Iterable[str] = (), way: Iterable[Stretch] = ()
    ) -> None:
        self.salt = salt
        self.constants = constants or {}
        self.by_line: dict[tuple[str, str, int], Site] = {}
        self.thread: int | None = threading.get_ident()  # Other threads have no fixed order.
        self._process = _real_pid()
        self._sites = {name: Site(name) for name in sites}
        self._way = list(way) or [Stretch(point="top", turn=0, readings=[])]
        self._at = 0
        self._values = {(name, index): value for stretch in self._way for name, index, value in stretch["readings"]}

    def to_data(self) -> dict[str, Any]:
        return {"salt": self.salt, "constants": self.constants, "sites": list(self._sites), "way": self._way}

    def is_open(self) -> bool:
        """Forks must not share their parent's entropy, and one may draw before it has been told that it is one."""
        return self.thread == threading.get_ident() and self._process == _real_pid()

    def close(self) -> None:
        self.thread = None

    def constant(self, name: str, real: T) -> T:
        """A value that is the same wherever it is read."""
        return self.constants.setdefault(name, real)

    def site(self, kind: str, frame: FrameType) -> Site:
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        place = kind, module, frame.f_lineno
        if place not in self.by_line:
            lines = _lines(code.co_filename)
            name = "\n".join([kind, module, code.co_name, "".join(lines[frame.f_lineno - 1 : frame.f_lineno])])
            name = name if name in self._sites else self._name_before_edit(name, lines)
            self.by_line[place] = self._sites.setdefault(name, Site(name))
        return self.by_line[place]

    def _name_before_edit(self, name: str, lines: list[str]) -> str:
        """A site whose line was edited, or whose function was renamed, is the most similar of those that are gone."""
        taken = {site.name for site in self.by_line.values()}
        alike = [other for other in self._sites if other.split("\n")[:2] == name.split("\n")[:2] and other not in taken]
        gone = {other.split("\n", 2)[2]: other for other in alike if not _is_in(other, lines)}
        nearest = difflib.get_close_matches(name.split("\n", 2)[2], gone, n=1, cutoff=0.5)
        return gone[nearest[0]] if nearest else name

    def take(self, site: Site, real: T) -> T:
        """The site's next reading, which is `real` unless an earlier start has taken it."""
        key = site.name, site.count
        site.count += 1
        if key in self._values:
            return self._values[key]
        if site.count <= site.limit:
            self._values[key] = real
            self._way[self._at]["readings"].append((*key, real))
        return real

    def draw(self, site: Site, size: int) -> bytes:
        """The site's next entropy. It is derived and not kept, so there is no limit to it."""
        site.count += 1
        return hashlib.shake_256(f"{self.salt}\n{site.name}\n{site.count}".encode()).digest(size)

    def counts(self) -> dict[str, int]:
        return {name: site.count for name, site in list(self._sites.items())}

    def set_counts(self, counts: dict[str, int]) -> None:
        for name, count in counts.items():
            site = self._sites.setdefault(name, Site(name))
            site.count, site.limit = count, count + KEPT

    def mark(self, point: str, turn: int) -> None:
        """No start will again pass through the point's earlier turn, or through the points within that."""
        self.set_counts(self.counts())
        places = {stretch["point"]: at for at, stretch in enumerate(self._way)}
        at = places.get(point, self._at + 1)
        if point not in places or self._way[at]["turn"] != turn:
            passed = slice(at, max(at, self._at) + 1 if point in places else at)
            for stretch in self._way[passed]:
                for name, index, _ in stretch["readings"]:
                    self._values.pop((name, index), None)
            self._way[passed] = [Stretch(point=point, turn=turn, readings=[])]
        self._at = at


@functools.cache
def _lines(file: str) -> list[str]:
    return [line.strip() for line in linecache.getlines(file)]


def _is_in(site: str, lines: list[str]) -> bool:
    _, _, function, text = site.split("\n")
    return text in lines and (function.startswith("<") or any(f" {function}" in line for line in lines))
