"""The memory that this job was granted on this node, which may be less than the machine has, and its reuse."""

import contextlib
import ctypes
import functools
import os
from collections.abc import Iterator
from pathlib import Path


def _cgroup_limits(membership: Path, root: Path) -> Iterator[int]:
    """The limit of each cgroup that holds this process. SLURM sets it on the job's, some levels up."""
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        top, name = (root / "memory", "memory.limit_in_bytes") if controllers else (root, "memory.max")
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            # A cgroup without a limit has no such file, or says "max".
            with contextlib.suppress(OSError, ValueError):
                yield int((top / level / name).read_text())


def _slurm_limits() -> Iterator[int]:
    """Not every cluster enforces `--mem` by a cgroup. A value of 0 asks for the whole node."""
    per_node = int(os.environ.get("SLURM_MEM_PER_NODE", 0))
    per_cpu = int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * int(os.environ.get("SLURM_CPUS_ON_NODE", 0))
    return (megabytes * 2**20 for megabytes in (per_node, per_cpu) if megabytes)


@functools.cache
def keep_freed_blocks() -> None:
    """glibc otherwise hands each large tensor back to the kernel, and the next one pays for every page again."""
    trim_threshold, mmap_threshold = -1, -3  # From malloc.h.
    is_users_choice = any(name.startswith("MALLOC_") or name == "GLIBC_TUNABLES" for name in os.environ)
    if (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)) and not is_users_choice:
        mallopt(mmap_threshold, 32 << 20)
        mallopt(trim_threshold, 256 << 20)


def limit(membership: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")) -> int:
    """In bytes, for all of the job's processes on this node."""
    import psutil  # It takes a while to load, and most that import this module never ask.

    return min([psutil.virtual_memory().total, *_cgroup_limits(membership, root), *_slurm_limits()])
