"""The error for a file that could run code."""

import contextlib
from collections.abc import Iterator
from typing import Any

from baselines_compat.support.errors import UserError


class Refused(Exception):
    """Its text says what a file asks for, as in "names os.system"."""


@contextlib.contextmanager
def explaining(file: Any, way_out: str) -> Iterator[None]:
    try:
        yield
    except Refused as refused:
        name = getattr(file, "name", "The file")
        raise UserError(f"{name} {refused}. Loading that could run code. If you trust the file, {way_out}.") from None
