"""The IPython that serves a notebook's magics under the runner, where nobody watches."""

import builtins
import contextlib
import io
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic_arguments import parse_argstring
from IPython.display import display
from IPython.utils.capture import capture_output
from traitlets.config import Config

from baselines_compat.legacy.notebooks import colab, extension
from baselines_compat.support.notices import say

_RUNS_PYTHON = re.compile(r"(^|[\s/;&|])python[\d.]* +(?!-m +pip\b|setup\.py\b)")


def transform(cell: str) -> str:
    code = TransformerManager().transform_cell(cell).replace(".run_line_magic('tensorboard', ", ".skip_tensorboard(")
    return "".join(colab.redirect([code]))


def _call(command: str) -> int:
    sys.stdout.flush()
    pipe = subprocess.PIPE if isinstance(sys.stdout, io.StringIO) else None  # Under %%capture.
    done = subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, stdout=pipe, errors="replace")
    print(done.stdout or "", end="")
    return done.returncode


def _prepare(command: str) -> int:
    """By this frame, the watch on loops knows that a long wait is for an install or a download, and no training."""
    return _call(command)


class Shell(InteractiveShell):
    def init_virtualenv(self) -> None:
        """IPython would add the packages of whichever environment is activated."""

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def showtraceback(self, *args: Any, **options: Any) -> None:
        """`%run` and others only show an error, and would let the notebook go on."""
        raise

    showsyntaxerror = show_usage_error = showtraceback

    def run_line(self, line: str) -> None:
        self.run_cell(line).raise_error()

    def skip_tensorboard(self, line: str) -> None:
        """Its server would outlive the run."""
        say(f"No TensorBoard is started. To see the logs, run: tensorboard {self.var_expand(line)}")

    def system(self, cmd: str) -> None:
        """As in Jupyter, `mkdir` or `nvidia-smi` may fail. A Python program is the notebook's work, and may not."""
        command = self.var_expand(cmd, depth=1)
        is_work = _RUNS_PYTHON.search(command)
        status = vars(builtins)["_exit_code"] = _call(command) if is_work else _prepare(command)
        if status and is_work:
            raise subprocess.CalledProcessError(status, command)
        if status:
            say(f"The notebook goes on, although this has exited with {status}: {command}")


class Cells:
    """What the notebook's script calls around each cell."""

    def __init__(self, shell: Shell) -> None:
        self.value: Any = None
        self._shell = shell
        self._magics = contextlib.ExitStack()

    def time(self, line: str) -> None:
        start = time.perf_counter()
        self._magics.callback(lambda: print(f"Wall time: {time.perf_counter() - start:.3g} s"))

    def capture(self, line: str) -> None:
        args = parse_argstring(self._shell.find_cell_magic("capture"), line)
        captured = self._magics.enter_context(capture_output(not args.no_stdout, not args.no_stderr))
        if args.output:
            self._magics.callback(self._shell.push, {args.output: captured})

    def end(self, names: Callable[[], Any]) -> None:
        if self.value is not None:
            display(self.value)
        self.value = None
        self._shell.events.trigger("post_execute")
        self.close()

    def close(self) -> None:
        self._magics.close()


def start(module: ModuleType) -> Cells:
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"cache_size": 0}})
    config.DisplayFormatter.active_types = ["text/plain"]
    shell = Shell.instance(user_module=module, config=config)
    # A checkpoint would take these for the notebook's own variables.
    for name in ("get_ipython", "exit", "quit", "open"):
        vars(module).pop(name, None)
    vars(builtins)["get_ipython"] = shell.get_ipython
    extension.load(shell)
    return Cells(shell)
