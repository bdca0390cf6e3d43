"""The line between a vector env and one worker: arrays through shared memory, the rest through a socket."""

import math
import mmap
import os
import pickle
import socket
import struct
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.vec import pickling

_LENGTH = struct.Struct("Q")
_ALIGNMENT = 64
_SIGN_OF_LIFE = _LENGTH.pack(0)


class StillAtWork(Exception):
    """The other end gave a sign of life, and its answer is yet to come."""


def _shared_file() -> int:
    """Memory with no name, which the kernel frees with its last user, and which `/dev/shm` does not limit."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("baselines-compat")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class _SharedArrays:
    """Arrays side by side in one shared file. The sender lays it out anew whenever their types or shapes change."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.layout: list[tuple[np.dtype, tuple[int, ...]]] = []
        self.arrays: list[np.ndarray] = []

    def arrange(self, layout: list[tuple[np.dtype, tuple[int, ...]]]) -> None:
        offsets = [0]
        for dtype, shape in layout:
            offsets.append(offsets[-1] + (dtype.itemsize * math.prod(shape) // _ALIGNMENT + 1) * _ALIGNMENT)
        if os.fstat(self._descriptor).st_size < offsets[-1]:
            os.ftruncate(self._descriptor, offsets[-1])
        memory = mmap.mmap(self._descriptor, offsets[-1])
        self.layout = layout
        self.arrays = [
            np.ndarray(shape, dtype, memory, at) for (dtype, shape), at in zip(layout, offsets, strict=False)
        ]


class Channel:
    """One end of the line. The two ends take turns, so received arrays hold until the receiver sends.

    `descriptors` are a socket and two shared files. Between ranks there is only the socket, which then carries all.
    """

    def __init__(self, descriptors: Sequence[int]) -> None:
        self.descriptors = tuple(descriptors)
        self._socket = socket.socket(fileno=descriptors[0])
        self._socket.setblocking(True)
        self._shares_memory = len(descriptors) > 1
        self._outgoing, self._incoming = map(_SharedArrays, descriptors[1:] or (-1, -1))

    @classmethod
    def pair(cls) -> tuple["Channel", "Channel"]:
        near, far = socket.socketpair()
        there, back = _shared_file(), _shared_file()
        return cls([near.detach(), there, back]), cls([far.detach(), os.dup(back), os.dup(there)])

    def fileno(self) -> int:
        return self.descriptors[0]

    def send(self, message: Any, arrays: Sequence[np.ndarray] = (), *, plain: bool = False) -> None:
        """`plain` promises a message with no class or function from the script, which plain pickle sends faster."""
        layout = [(array.dtype, array.shape) for array in arrays]
        # What the receiver must know of the arrays: True for "shared as before", a new layout, or themselves.
        news: Any = True
        if not arrays or layout != self._outgoing.layout:
            numeric = not any(dtype.hasobject for dtype, _ in layout)
            news, plain = layout if arrays and numeric and self._shares_memory else tuple(arrays), plain and numeric
        data = _dumps((message, news), plain)
        if news is layout:
            self._outgoing.arrange(layout)
        if not isinstance(news, tuple):
            for shared, array in zip(self._outgoing.arrays, arrays, strict=True):
                shared[...] = array
        self._socket.sendall(_LENGTH.pack(len(data)) + data)

    def show_life(self) -> None:
        self._socket.sendall(_SIGN_OF_LIFE)

    def limit(self, seconds: float) -> None:
        """Make `send` and `receive` raise BlockingIOError if a message stands still for so long."""
        if seconds < math.inf:
            # The socket's own timeout would cost a further system call for each message.
            interval = struct.pack("ll", math.ceil(seconds), 0)
            for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
                self._socket.setsockopt(socket.SOL_SOCKET, option, interval)

    def receive(self) -> tuple[Any, Sequence[np.ndarray]]:
        """The next message and its arrays. Raises EOFError once the other end is gone."""
        data = bytearray()
        while len(data) < _LENGTH.size or len(data) < _LENGTH.size + _LENGTH.unpack_from(data)[0]:
            try:
                received = self._socket.recv(1 << 16)
            except ConnectionError:
                raise EOFError from None
            if not received:
                raise EOFError
            data += received
            while data.startswith(_SIGN_OF_LIFE):
                del data[: _LENGTH.size]
            if not data:
                raise StillAtWork
        message, news = pickle.loads(memoryview(data)[_LENGTH.size :])
        if isinstance(news, tuple):
            return message, news
        if news is not True:
            self._incoming.arrange(news)
        return message, self._incoming.arrays

    @property
    def closed(self) -> bool:
        return self._socket.fileno() < 0

    def close(self) -> None:
        if not self.closed:
            self._socket.close()
            self._outgoing.arrays = self._incoming.arrays = []
            for descriptor in self.descriptors[1:]:
                os.close(descriptor)


def _dumps(value: Any, plain: bool) -> bytes:
    if plain:
        try:
            return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        except (pickle.PicklingError, AttributeError, TypeError):
            pass  # An info holds something from the script after all.
    return pickling.dumps(value)
