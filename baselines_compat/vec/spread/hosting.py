"""What a rank above 0 does: it starts and ends workers for rank 0, which then talks to them directly."""

import socket
from multiprocessing.connection import Connection

from baselines_compat.vec.channel import Channel
from baselines_compat.vec.process import Child, StartSettings
from baselines_compat.vec.spread import link


class Hosting:
    """Each public method is a request that rank 0 can make, on a connection of its own."""

    heartbeat_socket: socket.socket  # The line that carries heartbeats.

    def __init__(self) -> None:
        self._workers: dict[int, Child] = {}

    def serve(self, connection: Connection) -> None:
        request, *arguments = connection.recv()
        try:
            reply = getattr(self, request)(connection, *arguments)
        except OSError as error:
            reply = error
        connection.send(reply)

    def watch(self, connection: Connection) -> None:
        self.heartbeat_socket = link.as_socket(connection)

    def start(self, connection: Connection, settings: StartSettings) -> int:
        worker = Child(line=Channel([link.as_socket(connection).detach()]), settings=settings)
        self._workers[worker.pid] = worker
        return worker.pid

    def status(self, _: Connection, pid: int, timeout: float) -> int | None:
        return self._workers[pid].status(timeout)

    def end(self, _: Connection, pid: int, timeout: float) -> int | None:
        worker = self._workers.pop(pid)
        worker.end(timeout)
        return worker.status()
