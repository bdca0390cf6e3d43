"""The other ranks and their workers, as rank 0 sees them."""

import contextlib
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from baselines_compat.support.errors import UserError, WorkerError
from baselines_compat.vec.channel import Channel
from baselines_compat.vec.process import Process, StartSettings
from baselines_compat.vec.spread import link

_TRIAL_SECONDS = 5


@dataclass
class Host:
    """A rank above 0. It describes itself so, and `reach` then finds the address that works."""

    name: str
    cores: int
    addresses: Sequence[str]
    port: int
    key: bytes = field(repr=False)

    def reach(self) -> socket.socket:
        """Returns the line for heartbeats."""
        self._environment = dict(os.environ)
        failures = []
        for address in self.addresses:
            try:
                link.connect(address, self.port, self.key, _TRIAL_SECONDS).close()
                self._address = address
                return self._open("watch")[1]
            except link.FAILURES as error:
                failures.append(f"{address}: {error!r}")
        raise UserError(
            f"--spread cannot reach {self.name} at port {self.port} ({'; '.join(failures)}). "
            "Allow TCP between the job's nodes, or run it on one node."
        )

    def _open(self, *request: object) -> tuple[Any, socket.socket]:
        with link.connect(self._address, self.port, self.key) as connection:
            connection.send(request)
            if isinstance(reply := connection.recv(), OSError):
                raise reply
            return reply, link.as_socket(connection)

    def ask(self, *request: object) -> Any:
        """The reply, or None from a host that is gone. It is for the watchdog to act on that."""
        with contextlib.suppress(*link.FAILURES):
            reply, line = self._open(*request)
            line.close()
            return reply

    def start_worker(self) -> Process:
        # Only the script's own changes travel, since the rest describes rank 0's node.
        before, now = self._environment, os.environ
        changes = {name: now.get(name) for name in {*before, *now} if before.get(name) != now.get(name)}
        try:
            pid, line = self._open("start", StartSettings(os.getcwd(), changes=changes))
        except link.FAILURES as error:
            missing = isinstance(error, FileNotFoundError)
            advice = " Run the script in a folder that all nodes share." if missing else ""
            raise WorkerError(f"{self.name} could not start a worker ({str(error) or 'it is gone'}).{advice}") from None
        return _Remote(self, pid, Channel([line.detach()]))


class _Remote(Process):
    def __init__(self, host: Host, pid: int, channel: Channel) -> None:
        super().__init__(channel)
        self._host, self.pid, self.place = host, pid, f" ({host.name})"

    def status(self, timeout: float = 0.0) -> int | None:
        if self._status is None:
            self._status = self._host.ask("status", self.pid, timeout)
        return self._status

    def end(self, timeout: float) -> None:
        # In a fork of rank 0 the channel is closed already, and the worker is not that fork's to end.
        if not self.channel.closed:
            self._status = self._host.ask("end", self.pid, timeout) or 0
        self.release()
