"""Old gym's way from a seed to a random stream, on which every old episode depends."""

import hashlib
import numbers
import os
from types import SimpleNamespace

import numpy as np

from baselines_compat.envs.error import Error

# Up to gym 0.10, all spaces drew from one stream. Once a script has seeded it, those without their own still do.
for_spaces = SimpleNamespace(stream=np.random.RandomState(0), is_seeded=False)


def seed_spaces(seed: int | None = None) -> None:
    for_spaces.stream.seed(seed)
    for_spaces.is_seeded = True


def np_random(seed: int | None = None, *, _kind: type = np.random.RandomState) -> tuple[np.random.RandomState, int]:
    """A stream for `seed`, and the seed itself, which is drawn if it is None."""
    if seed is not None and not (isinstance(seed, numbers.Integral) and seed >= 0):
        raise Error(f"A seed is None or a whole number from 0 up, not {seed!r}.")
    seed = create_seed(seed)
    high, low = divmod(hash_seed(seed), 2**32)
    return _kind([low, high] if high else [low]), seed


def hash_seed(seed: int | None = None, max_bytes: int = 8) -> int:
    """Scramble a seed, so that neighbouring seeds give unrelated streams."""
    if seed is None:
        seed = create_seed(max_bytes=max_bytes)
    return int.from_bytes(hashlib.sha512(str(seed).encode()).digest()[:max_bytes], "little")


def create_seed(a: int | str | None = None, max_bytes: int = 8) -> int:
    """A seed of at most `max_bytes` bytes from a number, a text, or the system's entropy."""
    if a is None:
        return int.from_bytes(os.urandom(max_bytes), "little")
    if isinstance(a, str):
        text = a.encode()
        return int.from_bytes((text + hashlib.sha512(text).digest())[:max_bytes], "little")
    if isinstance(a, numbers.Integral):
        return int(a) % 2 ** (8 * max_bytes)
    raise Error(f"A seed is a whole number or a text, not {a!r}.")
