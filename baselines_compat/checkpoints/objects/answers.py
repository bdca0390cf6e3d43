"""Messages that are taken out of a pipe before the script asks for them, so that a checkpoint can hold them."""

import io
import pickle
from multiprocessing.connection import Connection, Pipe
from typing import Any

import cloudpickle

_recv_bytes, _fileno = vars(Connection)["_recv_bytes"], Connection.fileno


def early(end: Connection) -> list[tuple[Any] | bytes]:
    """Each is an object in a tuple, or else bytes that are no pickle."""
    return vars(end).setdefault("_early", [])


def take_one(end: Connection) -> None:
    data = _recv_bytes(end).getvalue()
    try:
        early(end).append((pickle.loads(data),) if data.startswith(pickle.PROTO) else data)
    except Exception:
        early(end).append(data)


def _next_bytes(end: Any, maxsize: int | None = None) -> io.BytesIO | None:
    if not end._early:
        return _recv_bytes(end, maxsize)
    message, buffer = end._early.pop(0), io.BytesIO()
    buffer.write(message if isinstance(message, bytes) else cloudpickle.dumps(message[0]))
    return buffer


def _descriptor(end: Any) -> int:
    """While a message waits, `poll`, `wait` and `select` get a pipe without a writer, which is always ready."""
    if not end._early or end.closed:
        return _fileno(end)
    if "_ready" not in vars(end):
        end._ready = Pipe(duplex=False)[0]
    return end._ready.fileno()


def install() -> None:
    for name, value in {"_early": (), "_recv_bytes": _next_bytes, "fileno": _descriptor}.items():
        setattr(Connection, name, value)
