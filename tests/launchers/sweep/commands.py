"""The two commands, run in the test's own process. The runs that a sweep starts are real processes."""

import contextlib
import io
import os
import signal
import sys
from unittest import mock

from baselines_compat.parallel.exits import Exit
from baselines_compat.parallel.world import World
from baselines_compat.support import notices
from launchers.report import __main__ as report_command
from launchers.sweep import __main__ as sweep_command
from tests.helpers import ROOT

GATED = "run_gym --env tests.launchers.sweep.gated:Gated-v0 "
GATED += "--num-envs 2 --n-steps 8 --noptepochs 1 --nminibatches 1 --workers 0"
SIGNALS = [signal.Signals[f"SIG{name}"] for name in "INT TERM USR1 HUP QUIT TSTP".split()]


def _output(module, words, status):
    handlers = {number: signal.getsignal(number) for number in SIGNALS}
    with (
        mock.patch.object(sys, "argv", ["command", *map(str, words)]),
        mock.patch.object(notices, "_said", set()),
        mock.patch.dict(os.environ, PYTHONPATH=str(ROOT)),
        contextlib.redirect_stdout(io.StringIO()) as output,
    ):
        try:
            module.main(World())
            found = 0
        except Exit as leaving:
            print(leaving)
            found = leaving.status
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    assert found == status, output.getvalue()
    return output.getvalue()


def sweep(line, *more, status=0):
    return _output(sweep_command, [*line.split(), *more], status)


def report(*words, status=0):
    return _output(report_command, words, status)
