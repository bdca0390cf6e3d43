"""`python -m tests.launchers.several JSON`: several commands in one job, which saves loading torch for each.

The JSON is a list of `[module, arguments, stop]`. With a stop of `[signal, steps]`, the last rank signals itself then,
in the middle of collecting.
"""

import json
import os
import runpy
import signal
import sys

from baselines_compat.parallel.world import current
from baselines_compat.training.trainer import Trainer

on_step = Trainer._on_step


def signalling(self, step):
    if stop and self.progress.steps >= stop[1] and current().rank == current().size - 1:
        os.kill(os.getpid(), signal.Signals[stop[0]])
    on_step(self, step)


Trainer._on_step = signalling
# mpirun keeps no order between its two pipes.
sys.stderr = sys.stdout
for module, arguments, stop in json.loads(sys.argv[1]):  # noqa: B007
    sys.argv[1:] = arguments
    status = 0
    try:
        runpy.run_module(f"launchers.{module}", run_name="__main__")
    except SystemExit as leaving:
        status = leaving.code
    if current().rank == 0:
        print(f"[status {status}]", flush=True)
