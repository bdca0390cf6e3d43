"""Joining the ranks into `torch.distributed`'s process group. All ranks call these together, and get one answer.

NCCL may fail where a rank sees only its own GPU, so each rank first tries it in a child process. A GPU in exclusive
mode does not admit such a child. A failure, or a wait of two minutes, makes all ranks use MPI.
"""

import atexit
import datetime
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from torch import distributed

from baselines_compat.optimization import trial
from baselines_compat.parallel.world import World

TRIAL_SECONDS = 120
# A rank may rightly wait long for one that is restoring its envs.
_PATIENCE = datetime.timedelta(hours=1)
_outcomes: dict[tuple, str | None] = {}


def join(world: World, backend: str, device: torch.device, try_first: bool) -> str | None:
    """Returns why the backend cannot be used, if so."""
    members = (backend, *world.allgather((socket.gethostname(), os.getpid())))
    if members not in _outcomes:
        if world.any(distributed.is_initialized()):
            return "torch.distributed already serves the script, or another set of ranks"
        _outcomes[members] = _meet(world, backend, device, try_first)
    return _outcomes[members]


def _meet(world: World, backend: str, device: torch.device, try_first: bool) -> str | None:
    """The ranks meet in a private folder, since torch's own server listens on every interface and asks for no key."""
    on_one_node = world.local_size == world.size
    parent = tempfile.gettempdir() if on_one_node else os.getcwd()
    folder = world.broadcast(_private_folder(parent) if world.rank == 0 else None)
    if world.any(folder is None or not _join(Path(folder), world.rank)):
        return f"the ranks cannot all write in {world.broadcast(parent)}, where they would meet"
    if on_one_node:
        os.environ.setdefault(f"{backend.upper()}_SOCKET_IFNAME", "lo")
    if try_first and (problem := _try(world, backend, device, f"{folder}/trial")):
        return problem
    store = distributed.FileStore(f"{folder}/group", -1)
    store.set_timeout(_PATIENCE)
    distributed.init_process_group(backend, store=store, rank=world.rank, world_size=world.size, timeout=_PATIENCE)
    atexit.register(distributed.destroy_process_group)
    return None


def _private_folder(parent: str) -> str | None:
    try:
        return tempfile.mkdtemp(prefix=".rendezvous-", dir=parent)
    except OSError:
        return None


def _join(folder: Path, rank: int) -> bool:
    """The last rank to leave removes the folder. torch would wait for a file that another removed as it left."""

    def leave() -> None:
        own.unlink(missing_ok=True)
        if not any(folder.glob("rank-*")):
            shutil.rmtree(folder, ignore_errors=True)

    own = folder / f"rank-{rank}"
    try:
        own.touch()
    except OSError:
        return False
    atexit.register(leave)
    return True


def _try(world: World, backend: str, device: torch.device, store: str) -> str | None:
    """Where NCCL fails on one rank, it hangs on the others, beyond any interrupt. So each tries it in a child."""
    arguments = map(str, (backend, device, store, world.rank, world.size, 2 * TRIAL_SECONDS))
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        command = [sys.executable, trial.__file__, *arguments]
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            statuses = _wait(world, child)
        finally:
            child.kill()
        output.seek(0)
        last_words = world.allgather(output.read().strip().rpartition("\n")[2])
    for rank, status in enumerate(statuses):
        if status:
            return f"a trial failed on rank {rank}: {last_words[rank] or f'status {status}'}"
    late = [rank for rank, status in enumerate(statuses) if status is None]
    return f"a trial did not end within {TRIAL_SECONDS} s on ranks {late}" if late else None


def _wait(world: World, child: subprocess.Popen) -> list[int | None]:
    """Each child's status, once all have ended, one has failed, or the time is up."""
    deadline = time.monotonic() + TRIAL_SECONDS
    while True:
        statuses = world.allgather(child.poll())
        if any(statuses) or None not in statuses or world.any(time.monotonic() > deadline):
            return statuses
        time.sleep(0.1)
