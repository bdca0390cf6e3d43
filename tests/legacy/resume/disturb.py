"""Runs scripts again and again in forks of one process, which saves importing torch each time.

`python -m tests.legacy.resume.disturb` reads a run from each line, as JSON, and answers with its status and outputs.
A run has the `folder` to work in and the runner's `arguments`. With a `signal`, it gets that after `steps` steps of its
envs.
"""

import json
import os
import signal
import sys
import tempfile
import traceback

import pandas  # noqa: F401

import baselines_compat.legacy.stable_baselines.her  # noqa: F401
from baselines_compat import __main__ as runner
from baselines_compat.experience.collector import Collector
from baselines_compat.legacy.resume import checkpointer


def signal_after(steps, name):
    record, count = Collector._record, 0

    def counting(*args):
        nonlocal count
        count += 1
        if count == steps:
            signal.raise_signal(signal.Signals[name])
        record(*args)

    Collector._record = counting


def child(run):
    os.makedirs(run["folder"], exist_ok=True)
    os.chdir(run["folder"])
    os.environ.update(run.get("env", {}))
    if "signal" in run:
        signal_after(run["steps"], run["signal"])
    if run.get("signal") == "SIGTERM":
        # Every iteration of PPO and TRPO then counts as long, and is dropped half-way.
        checkpointer._LONG_SECONDS = checkpointer._LONG_RATIO = 0
    try:
        runner.main(run["arguments"])
    except SystemExit as leaving:
        return leaving.code
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def perform(run):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        if not (pid := os.fork()):
            os.dup2(out.fileno(), 1)
            os.dup2(err.fileno(), 2)
            status = child(run)
            sys.stdout.flush()
            os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        out.seek(0)
        err.seek(0)
        return {"status": status, "out": out.read(), "err": err.read()}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(perform(json.loads(line))), flush=True)
