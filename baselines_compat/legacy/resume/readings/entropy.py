"""The system's entropy, and the seeds and uuids that are made of it."""

import _random
import os
import random
import sys
import uuid
from types import FrameType, ModuleType
from typing import Any

import numpy.random.bit_generator

from baselines_compat.legacy.era import restoring
from baselines_compat.legacy.era.classes import set_methods
from baselines_compat.legacy.resume.readings import callers, record

_real_urandom, _real_seed, _real_uuid1 = os.urandom, _random.Random.seed, uuid.uuid1


def _bits(count: int, frame: FrameType | None) -> int:
    site, size = callers.site("entropy", frame), -(-count // 8)
    return int.from_bytes(record.current.draw(site, size) if site else _real_urandom(size), "little") % 2**count


def _install_python() -> None:
    def urandom(size: int, /) -> bytes:
        real = _real_urandom(size)
        site = callers.scripts_site("entropy", callers.caller())
        return record.current.draw(site, size) if site else real

    def seed(generator: Any, n: Any = None, /) -> None:
        frame = callers.caller() if n is None else None
        _real_seed(generator, _bits(256, frame) if callers.is_for_script(frame) else n)

    def uuid1(node: int | None = None, clock_seq: int | None = None) -> uuid.UUID:
        real = _real_uuid1(node, clock_seq)
        site = callers.scripts_site("uuid", callers.caller())
        return uuid.UUID(record.current.take(site, real.hex)) if site else real

    callers.replace(os, "urandom", urandom)
    vars(random)["_urandom"] = os.urandom  # For `secrets`.
    set_methods(_random.Random, {"seed": seed})
    callers.replace(uuid, "uuid1", uuid1)


def _seed_bits(count: int) -> int:
    """Every unseeded generator of numpy's starts from this, whoever makes it: an env of gymnasium's, for one."""
    return _bits(count, callers.caller())


def _seed_torch(torch: ModuleType) -> None:
    def seed() -> int:
        return torch.manual_seed(_bits(64, callers.caller())).initial_seed()

    callers.replace(torch, "seed", seed)
    callers.replace(torch.random, "seed", seed)
    if record.current.is_open():
        torch.manual_seed(int.from_bytes(record.current.draw(record.Site("torch"), 8), "little"))


def seed_loaded_torch() -> None:
    """torch has seeded itself as it loaded."""
    if "torch" in sys.modules:
        _seed_torch(sys.modules["torch"])


def install() -> None:
    _install_python()
    vars(numpy.random.bit_generator)["randbits"] = _seed_bits
    if "torch" not in sys.modules:
        restoring.on_load["torch"] = _seed_torch
