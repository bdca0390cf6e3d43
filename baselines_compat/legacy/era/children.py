"""Has the Pythons that a script starts bring back the era too. `_finder` reads the variables as each of them starts.

A child gets none of the runner's options.
"""

import functools
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from typing import Any

# A script that has its era sets these to its `sys.prefix`, so that the Python of any other environment ignores them.
RUNNER, ERA = "BASELINES_COMPAT_RUNNER", "BASELINES_COMPAT_ERA"


def is_under_runner() -> bool:
    return os.environ.get(RUNNER) == sys.prefix


def has_era() -> bool:
    return is_under_runner() or os.environ.get(ERA) == sys.prefix


def pass_on_era() -> None:
    os.environ[ERA] = sys.prefix
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_marked(self: Any, args: Any, *more: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = _marked(args, options["env"])
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = start_marked  # type: ignore[method-assign]
    for name in ("execve", "posix_spawn", "posix_spawnp"):  # The other `exec` and `spawn` functions call these.
        setattr(os, name, _marking(getattr(os, name)))


def _marking(execute: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(execute)
    def execute_marked(path: Any, argv: Any, env: Any, **options: Any) -> Any:
        return execute(path, argv, env if env is None else _marked((path, argv), env), **options)

    return execute_marked


def _marked(command: Any, environment: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """An environment that the script has made from nothing gets the variable only if this Python is to run in it."""
    variable = RUNNER if is_under_runner() else ERA
    return {variable: sys.prefix, **environment} if sys.executable in repr(command) else environment
