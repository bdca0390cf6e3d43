"""The start of a spread job, which is all that it uses MPI for. Ranks that waited in MPI would spin."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

from baselines_compat.parallel import cores, launch
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from baselines_compat.vec.process import STOP_SIGNALS
from baselines_compat.vec.spread import link, mpi_child
from baselines_compat.vec.spread.hosting import Hosting
from baselines_compat.vec.spread.remote import Host
from baselines_compat.vec.spread.watch import Watch


def meet() -> tuple[int, list[Host]]:
    """On rank 0, its own cores and the other ranks. Those never return."""
    with mpi_child.started() as ranks:
        launch.forget()
        name, own_cores = f"rank {ranks.rank} on {socket.gethostname()}", cores.whole_cores(ranks.core_share)
        if ranks.rank == 0:
            return own_cores, _lead(ranks, name)
        watch = _host(ranks, name, own_cores)
    if watch:
        watch.wait()
    # The workers die with this process, and the job is left with rank 0's status.
    os._exit(0)


def _lead(ranks: World, name: str) -> list[Host]:
    described: list[Host | None] = ranks.gather(None)
    hosts = [host for host in described if host]
    try:
        with ThreadPoolExecutor(32) as threads:
            sockets = {host.name: line for host, line in zip(hosts, threads.map(Host.reach, hosts), strict=True)}
    except UserError:
        ranks.broadcast(None)
        raise
    ranks.broadcast(name)
    if sockets:
        Watch(sockets, leads=True).dismiss_at_exit()
    return hosts


def _host(ranks: World, name: str, own_cores: int) -> Watch | None:
    """Start serving rank 0. Returns None if it could not reach every host."""
    hosting = Hosting()
    one_node = ranks.local_size == ranks.size
    server = link.Server(link.LOOPBACK if one_node else "", hosting.serve)
    ranks.gather(Host(name, own_cores, [link.LOOPBACK] if one_node else link.own_addresses(), server.port, server.key))
    if (leader := ranks.broadcast(None)) is None:
        return None
    watch = Watch({leader: hosting.heartbeat_socket}, leads=False)
    for number in STOP_SIGNALS:
        # Rank 0 may need the workers in order to save. The watchdog passes the signal on to it.
        signal.signal(number, lambda *_: None)
    return watch
