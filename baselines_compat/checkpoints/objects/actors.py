"""The threads and processes that work for a script beside its own loop. No checkpoint can hold what they are doing."""

import contextlib
import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

import psutil

from baselines_compat.checkpoints.objects import pipes
from baselines_compat.support.frames import outwards
from baselines_compat.support.user_code import is_our_file, is_users_file
from baselines_compat.vec import process

# What these do has no bearing on training. Each is the start of a program's file name, or of a Python module's name.
_HELPERS = (
    *("avconv", "ffmpeg", "xvfb", "xorg", "xdummy"),
    *("hydra_pmi_proxy", "orted", "prte"),
    *("aim", "gpu_stats", "mlflow", "nvidia-smi", "tensorboard", "visdom", "wandb"),
    *("joblib.externals.loky", "torch_shm_manager"),
    *("from multiprocessing.resource_tracker", "from multiprocessing.forkserver", "from joblib.externals.loky"),
)
_TORCH_COMPILER = os.path.join("torch", "_inductor", "compile_worker")


def actors() -> list[str]:
    """A description of each, for the user. Any thread may ask."""
    return [*_threads(), *_processes()]


def _threads() -> Iterator[str]:
    frames = sys._current_frames()
    for thread in threading.enumerate():
        if thread is threading.main_thread() or thread.ident not in frames:
            continue
        stack = [frame.f_code for frame in outwards(frames[thread.ident])]
        # A thread that has only just started has not reached its target yet.
        first = [getattr(start, "__code__", None) for start in (getattr(thread, "_target", None), thread.run)]
        codes = [code for code in (*first, *reversed(stack)) if code and not code.co_filename.startswith("<")]
        if own := [code for code in codes if is_users_file(code.co_filename)]:
            yield f"a thread that runs {own[0].co_name}() of {os.path.basename(own[0].co_filename)}"


def _processes() -> Iterator[str]:
    harmless = {getattr(worker, "pid", None) for worker in list(process._alive)} | _idle_pool_workers() | _piped()
    # A fork server's processes are not children of this one. Unlike `active_children`, this reaps none of them.
    started = {child.pid: child for child in list(vars(multiprocessing.process)["_children"])}
    for pid in sorted((started.keys() | {child.pid for child in psutil.Process().children()}) - harmless):
        with contextlib.suppress(psutil.Error):
            command = psutil.Process(pid).cmdline()  # It is empty once the process has ended.
            if command and pid in started:
                yield f"the process {started[pid].name}"
            elif command == psutil.Process().cmdline():
                yield "a fork of the script"
            elif command and not _is_helper(command):
                yield f"a process that runs {' '.join(map(os.path.basename, command[:2]))}"


def _piped() -> set[int | None]:
    """These work only when they are told to, unless they have been seen not to rest, or been told to end."""
    return {worker.pid for worker in list(pipes.workers) if not (worker.is_restless or worker.is_released)}


def _is_helper(command: list[str]) -> bool:
    is_python = os.path.basename(command[0]).startswith("python")
    if is_python and command[-2:-1] == ["-c"] and command[-1].removeprefix("import sys; ").startswith(_HELPERS):
        return True
    program = next((word for word in command[is_python:] if not word.startswith("-")), "")
    name = os.path.basename(program).lower()
    return name.startswith(_HELPERS) or _TORCH_COMPILER in program or is_our_file(program)


def _idle_pool_workers() -> set[int]:
    """Each pool of processes has a thread that knows its workers and their tasks."""
    workers: list[Any] = []
    for thread in threading.enumerate():
        if getattr(getattr(thread, "_target", None), "__qualname__", "") == "Pool._handle_workers":
            tasks, _, _, _, _, pool, *_ = vars(thread)["_args"]
            workers += [] if tasks else pool
        elif getattr(thread, "pending_work_items", None) == {}:
            workers += vars(thread)["processes"].values()
    return {getattr(worker, "pid", 0) for worker in workers}
