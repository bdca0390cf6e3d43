"""Takes from a process the power to change files, start programs or reach the network.

The kernel enforces it, by a seccomp filter, so it holds for compiled code too. Changes to files seem to succeed, so
that a script which makes its folders and opens its log first still gets as far as its flags.
"""

import builtins
import ctypes
import errno
import functools
import importlib.util
import io
import multiprocessing
import os
import resource
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from baselines_compat.support.errors import UserError

SECONDS = 120  # How long a check waits for the user's code.
_PRETENDED = """
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat mknod mknodat truncate
    truncate64 chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat setxattr
    lsetxattr fsetxattr removexattr lremovexattr fremovexattr kill pidfd_send_signal
""".split()
_DENIED = "execve execveat socket creat openat2 io_uring_setup".split()
_FLAGS_ARGUMENT = {"open": 1, "openat": 2}
_WRITING = (os.O_WRONLY, os.O_RDWR, os.O_CREAT, os.O_TRUNC)
_ALLOW, _ERRNO, _MASKED_EQUAL, _ALL_THREADS = 0x7FFF0000, 0x00050000, 7, 4  # From seccomp.h.
_UNSEALED = "it cannot be kept from changing files on this machine"
STOPS = "it stops early where it may change no file and start no program"
_unwritten: set[str] = set()
T = TypeVar("T")


class Inconclusive(Exception):
    """The sandbox cannot show what the code does. The message ends a sentence that says why."""


class _Comparison(ctypes.Structure):
    _fields_ = [("arg", ctypes.c_uint), ("op", ctypes.c_int), ("mask", ctypes.c_uint64), ("value", ctypes.c_uint64)]


def _filter_system_calls() -> None:
    try:
        seccomp = ctypes.CDLL("libseccomp.so.2")
    except OSError as error:
        raise Inconclusive(f"{_UNSEALED} ({error})") from None
    seccomp.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))

    def answer(call: str, error: int, *conditions: _Comparison) -> int:
        if (number := seccomp.seccomp_syscall_resolve_name(call.encode())) < 0:  # Not every processor has every call.
            return 0
        array = (_Comparison * len(conditions))(*conditions)
        return seccomp.seccomp_rule_add_array(context, _ERRNO | error, number, len(conditions), array)

    statuses = [answer(call, 0) for call in _PRETENDED] + [answer(call, errno.EPERM) for call in _DENIED]
    for call, at in _FLAGS_ARGUMENT.items():
        statuses += [answer(call, errno.EROFS, _Comparison(at, _MASKED_EQUAL, flag, flag)) for flag in _WRITING]
    statuses += [seccomp.seccomp_attr_set(context, _ALL_THREADS, 1), seccomp.seccomp_load(context)]
    if any(statuses):
        raise Inconclusive(f"{_UNSEALED} (seccomp: {os.strerror(-min(statuses))})")


def _open_in_memory(really: Callable[..., int], path: Any, flags: int, *more: Any, **options: Any) -> int:
    if not flags & sum(_WRITING):
        return really(path, flags, *more, **options)
    _unwritten.add(os.path.basename(os.fsdecode(path)))
    return os.memfd_create("unwritten")


def seal() -> None:
    """For good. Files that are open already can still be written."""
    sys.dont_write_bytecode = True
    os.environ["MPI4PY_RC_INITIALIZE"] = "0"  # MPI cannot start without programs and sockets.
    if glfw := importlib.util.find_spec("glfw"):  # MuJoCo imports it, and it would start a program to find its library.
        os.environ.setdefault("PYGLFW_LIBRARY", os.path.join(os.path.dirname(str(glfw.origin)), "x11", "libglfw.so"))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _filter_system_calls()
    os.open = functools.partial(_open_in_memory, os.open)
    builtins.open = io.open = functools.partial(io.open, opener=os.open)  # type: ignore[assignment]


def _is_own_fault(error: BaseException) -> bool:
    """Whether it is certain that the code would have failed outside the sandbox too."""
    if isinstance(error, ModuleNotFoundError):
        return f"{error.name}.py" not in _unwritten
    if isinstance(error, UserError):
        cause = error.__cause__ or error.__context__
        return not isinstance(cause, OSError | ImportError) or _is_own_fault(cause)
    return isinstance(error, SyntaxError | NameError)


def verdict(error: BaseException) -> UserError | Inconclusive:
    """What an error in a sealed process shows."""
    if isinstance(error, Inconclusive):
        return error
    said = str(error) if isinstance(error, UserError) else "".join(traceback.format_exception_only(error)).strip()
    return UserError(said) if _is_own_fault(error) else Inconclusive(f"{STOPS} ({said})")


def _answer(function: Callable[[], Any], connection: Connection) -> None:
    try:
        seal()
        connection.send(function())
    except BaseException as error:
        connection.send(verdict(error))
    os._exit(0)


def call(function: Callable[[], T]) -> T:
    """Call a function in a sealed copy of this process. Its error becomes a `verdict`."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_answer, args=(function, sender))
    child.start()
    sender.close()
    try:
        result = receiver.recv() if receiver.poll(SECONDS) else Inconclusive(f"it takes more than {SECONDS} s")
    except EOFError:
        result = Inconclusive(STOPS)
    finally:
        child.kill()
        child.join()
    if isinstance(result, Exception):
        raise result
    return result
