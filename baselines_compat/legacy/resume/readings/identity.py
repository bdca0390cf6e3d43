"""The process's id, the host's name and the job's number.

A script names its files after them, so it keeps the first ones. But it may also act on them, and must then not reach
another process, host or job. Python's functions that take a process id are given the real one. A script whose code can
hand one of the three to anything else gets the real value, and its folder of that name changes.
"""

import contextlib
import functools
import os
import re
import socket
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

import psutil

from baselines_compat.legacy.resume import inputs, sources
from baselines_compat.legacy.resume.readings import callers, record

_JOB_VARIABLES = ("SLURM_JOB_ID", "SLURM_JOBID", "SLURM_ARRAY_JOB_ID")
_TAKE_A_PID = "kill killpg getpgid getsid setpgid pidfd_open sched_getaffinity sched_setaffinity sched_setscheduler"
# The code by which each can leave Python: as a path, in a command, a file or an address, or to a fresh interpreter.
_ACTS_ON = {
    "process": re.compile(
        r"""/proc/|\.pid["']|(?i:pid_?file)|["'](\S*/)?(kill|taskset|renice|ps|pmap|lsof|gdb|py-spy)[ "']"""
        r"""|\A(?=(?s:.*)\bkill\()(?s:.*)\b(spawn|forkserver)\b"""
    ),
    "host": re.compile(r"gethostbyname|getaddrinfo|MASTER_ADDR|tcp://|\.(bind|connect|allgather)\("),
    "job": re.compile(r"""["'](\S*/)?(scontrol|scancel|squeue|sacct|sstat|srun|sbatch)[ "']"""),
}
_real_pid, _real_host, _real_uname, _real_variable = os.getpid, socket.gethostname, os.uname, os._Environ.__getitem__
T = TypeVar("T")

real_pids: dict[int, int] = {}  # By those that the script was given in their place. A worker knows its parent's.
acted_on_by_parent: set[str] = set()


@functools.cache
def _subjects_of(source: sources.Source) -> set[str]:
    return {subject for subject, pattern in _ACTS_ON.items() if pattern.search(source.text)}


def acted_on() -> set[str]:
    return acted_on_by_parent.union(*map(_subjects_of, sources.loaded().values()))


def _first(subject: str, name: str, real: T, frame: FrameType | None) -> T:
    if not callers.is_for_script(frame):
        return real
    if subject in acted_on():
        record.unreplayed.extend([real, str(real)])
        return real
    return record.current.constant(name, real)


def _meant(pid: Any) -> Any:
    """In a container, a child may well have the number that the script itself had."""
    if type(pid) is not int or pid not in real_pids:
        return pid
    with contextlib.suppress(psutil.Error):
        if _real_pid() in (parent.pid for parent in psutil.Process(pid).parents()):
            return pid
    return real_pids[pid]


def _taking_a_pid(real: Callable[..., Any], at: int = 0) -> Callable[..., Any]:
    @functools.wraps(real)
    def call(*arguments: Any, **options: Any) -> Any:
        if real_pids and callers.is_for_script(callers.caller()):
            arguments = tuple(_meant(value) if index == at else value for index, value in enumerate(arguments))
            options = {name: _meant(value) if name == "pid" else value for name, value in options.items()}
        return real(*arguments, **options)

    return call


def _forget_process() -> None:
    record.current.close()
    record.current.constants.pop("process", None)


def install() -> None:
    def getpid() -> int:
        real = _real_pid()
        if (first := _first("process", "process", real, callers.caller())) != real:
            real_pids[first] = real
        return first

    def gethostname() -> str:
        return _first("host", "host", _real_host(), callers.caller())

    def uname() -> os.uname_result:
        system, host, *more = _real_uname()
        return os.uname_result((system, _first("host", "host", host, callers.caller()), *more))  # type: ignore[arg-type]

    def variable(environment: Any, name: Any) -> Any:
        frame = callers.caller()
        # A copy of the whole environment is for another program.
        if not callers.is_for_script(frame) or sys._getframe(1).f_code.co_name in ("copy", "__iter__"):
            return _real_variable(environment, name)
        inputs.note_variable(os.fsdecode(name))
        real = _real_variable(environment, name)
        if inputs.is_about_the_place(os.fsdecode(name)):
            record.unreplayed.append(real)
        return _first("job", name, real, frame) if name in _JOB_VARIABLES else real

    callers.replace(os, "getpid", getpid)
    callers.replace(os, "uname", uname)
    callers.replace(socket, "gethostname", gethostname)
    os._Environ.__getitem__ = variable  # type: ignore[method-assign,assignment]
    for name in filter(vars(os).__contains__, _TAKE_A_PID.split()):
        callers.replace(os, name, _taking_a_pid(getattr(os, name)))
    for name in ("getpriority", "setpriority"):
        callers.replace(os, name, _taking_a_pid(getattr(os, name), at=1))
    psutil.pid_exists = _taking_a_pid(psutil.pid_exists)
    psutil.Process.__init__ = _taking_a_pid(psutil.Process.__init__, at=1)  # type: ignore[method-assign]
    os.register_at_fork(after_in_child=_forget_process)
