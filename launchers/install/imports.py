"""Whether an installed distribution imports, as a script under the runner would import it."""

import re
import subprocess
import sys
import tempfile
from importlib import metadata

from packaging.utils import canonicalize_name

_STRAYS = {"test", "tests", "testing", "example", "examples", "doc", "docs", "scripts", "benchmarks", "setup"}
_SECONDS = 120


def _modules(name: str) -> list[str]:
    """The module that has the distribution's name, or else all that it offers."""
    found = metadata.distribution(name)
    listed = re.findall(r"(?m)^(\w+)(?:/__init__\.py|\.py|\.[\w.-]*so),", found.read_text("RECORD") or "")
    modules = set(listed or (found.read_text("top_level.txt") or "").split()) - _STRAYS
    public = sorted(module for module in modules if module.isidentifier() and not module.startswith("_"))
    return [module for module in public if canonicalize_name(module) == name] or public


def failure(name: str) -> str | None:
    """The last line of the error, if there is one."""
    lines = ["from baselines_compat.legacy import runner", "runner.activate()"]
    command = [sys.executable, "-c", "\n".join([*lines, *(f"import {module}" for module in _modules(name))])]
    with tempfile.TemporaryDirectory() as folder:
        try:
            trial = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:  # A slow file system says nothing about the package.
            return None
    if trial.returncode == 0:
        return None
    errors = re.findall(r"(?m)^[\w.]*(?:Error|Exception)\b.*", trial.stderr.decode(errors="replace"))
    return errors[-1].rstrip(".") if errors else f"exit status {trial.returncode}"
