"""Digests in hexadecimal. Stored files hold them, so a caller must keep its kind and its length."""

import hashlib
from typing import Any


def sha1(data: Any, length: int | None = None) -> str:
    """For large data, as it is the quickest."""
    return hashlib.sha1(_bytes(data), usedforsecurity=False).hexdigest()[:length]


def sha256(data: Any, length: int | None = None) -> str:
    return hashlib.sha256(_bytes(data)).hexdigest()[:length]


def _bytes(data: Any) -> Any:
    return data.encode(errors="replace") if isinstance(data, str) else data
