"""The version numbers of `distutils.version`, which compare with each other and with text."""

import functools
import re
from typing import Any

from packaging.version import Version


@functools.total_ordering
class LooseVersion:
    def __init__(self, vstring: str) -> None:
        self.vstring = vstring
        words = re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)
        self.version = [int(word) if word.isdigit() else word for word in words]

    def __str__(self) -> str:
        return self.vstring

    def __eq__(self, other: object) -> bool:
        return self._order() == type(self)(str(other))._order()

    def __lt__(self, other: object) -> bool:
        return self._order() < type(self)(str(other))._order()

    def _order(self) -> Any:
        return self.version


class StrictVersion(LooseVersion):
    def _order(self) -> Any:
        return Version(self.vstring)
