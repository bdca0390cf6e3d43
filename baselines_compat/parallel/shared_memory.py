"""Memory that all ranks of one node see. MPI's own windows lie in `/dev/shm`, which containers keep small."""

import contextlib
import mmap
import os
import secrets

from baselines_compat.parallel.world import MpiWorld


def zeros(world: MpiWorld, size: int) -> mmap.mmap | None:
    """That many bytes for each node, or for all None if a rank cannot reach its own. They are freed with the job."""
    with contextlib.ExitStack() as cleanup:
        offer: tuple[str, bytes] | None = None
        if world.local_rank == 0 and hasattr(os, "memfd_create"):
            descriptor, token = os.memfd_create("baselines-compat"), secrets.token_bytes(16)
            cleanup.callback(os.close, descriptor)
            os.pwrite(descriptor, token, size)
            offer = (f"/proc/{os.getpid()}/fd/{descriptor}", token)
        world.barrier()  # It waits without spinning.
        offer = world.nodes.local.bcast(offer)
        memory = None if offer is None else _open(offer[0], offer[1], size)
        return None if world.any(memory is None) else memory


def _open(path: str, token: bytes, size: int) -> mmap.mmap | None:
    # In another container, that path may be missing or another process's file.
    with contextlib.suppress(OSError):
        if os.readlink(path).startswith("/memfd:baselines-compat"):
            with open(path, "r+b") as file:
                if os.pread(file.fileno(), len(token), size) == token:
                    return mmap.mmap(file.fileno(), size)
    return None
