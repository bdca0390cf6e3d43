"""TCP connections on which both ends have proved that they know a key, before anything is unpickled."""

import contextlib
import secrets
import socket
import struct
import threading
import time
from collections.abc import Callable
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge

import psutil

# Everything that a wrong address, a stray caller or a lost peer can cause. Python 3.11 asserts on a bad challenge.
FAILURES = (OSError, EOFError, AuthenticationError, AssertionError)
LOOPBACK = "127.0.0.1"
_TIMEOUT_SECONDS = 60


def _connection(line: socket.socket, timeout: int) -> Connection:
    line.setblocking(True)
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    _limit_reads(line, timeout)
    return Connection(line.detach())


def _limit_reads(line: socket.socket, seconds: int) -> None:
    # A Connection reads its descriptor directly, so only the kernel's own limit applies.
    line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", seconds, 0))


def as_socket(connection: Connection) -> socket.socket:
    """Another handle on the connection, whose reads wait for as long as it takes."""
    line = socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
    _limit_reads(line, 0)
    return line


def connect(address: str, port: int, key: bytes, timeout: int = _TIMEOUT_SECONDS) -> Connection:
    connection = _connection(socket.create_connection((address, port), timeout), timeout)
    answer_challenge(connection, key)
    deliver_challenge(connection, key)
    return connection


def own_addresses() -> list[str]:
    """The ways to this node that are worth trying. Its name alone will not do, as that may resolve to loopback."""
    found = [way.address for ways in psutil.net_if_addrs().values() for way in ways if way.family == socket.AF_INET]
    return [socket.gethostname(), *(address for address in found if address != LOOPBACK)]


class Server:
    """Calls `serve` with each caller that knows `key`. Each has its own thread, so a stray one holds nobody up."""

    def __init__(self, address: str, serve: Callable[[Connection], None]) -> None:
        self._listener, self._serve = socket.create_server((address, 0)), serve
        self.port, self.key = self._listener.getsockname()[1], secrets.token_bytes(32)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            try:
                threading.Thread(target=self._greet, args=[self._listener.accept()[0]], daemon=True).start()
            except (OSError, RuntimeError):  # Descriptors or threads have run out, until some stray callers time out.
                time.sleep(0.1)

    def _greet(self, line: socket.socket) -> None:
        with contextlib.suppress(*FAILURES), line, _connection(line, _TIMEOUT_SECONDS) as connection:
            deliver_challenge(connection, self.key)
            answer_challenge(connection, self.key)
            self._serve(connection)
