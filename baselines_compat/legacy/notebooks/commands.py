"""The programs that a notebook's shell lines find first. Colab's machine was thrown away, but this environment stays.

`_finder` also serves this as pip's `main`, which catches `sys.executable -m pip` and `pip.main`.
"""

import argparse
import getpass
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from baselines_compat.support import digests, files
from baselines_compat.support.notices import say

VARIABLE = "BASELINES_COMPAT_NOTEBOOK"  # It is `sys.prefix`, so that the pip of any other environment is left alone.
INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_SYSTEM = ("apt", "apt-get", "add-apt-repository", "yum")
_VERSIONS = ("", "2", "3", "3.5", "3.6", "3.7", "3.8")
_REMOVALS = ("uninstall", "remove", "update", "upgrade", "sync")
# These would replace what is installed with the same release, but perhaps with another build of it.
_REINSTALLING = ("--force-reinstall", "--ignore-installed", "-I")
_PIN = re.compile(r"\w[\w.\[\], -]*(==|~=|!=|<|>)")
_PYTHON_CASES = """case "$1 $2" in
"setup.py install") exec pip install .;;
"setup.py develop") exec pip install -e .;;
"-m atari_py.import_roms") echo 'baselines-compat: ale-py already has the ROMs.' >&2; exit;;
esac"""
_WITHOUT_XVFB = {
    "Xvfb": "echo 'baselines-compat: Xvfb is absent, but frames and videos need no display.' >&2",
    "xvfb-run": 'while case $1 in -[sefnpw]|--server-args) shift;; -*) ;; *) false;; esac; do shift; done; exec "$@"',
}


def _scripts() -> dict[str, str]:
    python = shlex.quote(sys.executable)
    scripts = {name: f'exec {python} -m {__name__} "$0" "$@"' for name in (*INSTALLERS, *_SYSTEM)}
    for version in _VERSIONS:
        scripts[f"pip{version}"] = f'exec {python} -m {__name__} pip "$@"'
        scripts[f"python{version}"] = f'{_PYTHON_CASES}\nexec {python} "$@"'
    scripts["sudo"] = 'while case $1 in -[EH]) ;; *) false ;; esac; do shift; done\nexec env "$@"'
    return scripts | ({} if shutil.which("Xvfb") else _WITHOUT_XVFB)


def put_on_path() -> None:
    if os.environ.get(VARIABLE) == sys.prefix:
        return
    scripts = _scripts()
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(cache, "baselines-compat", digests.sha256(repr(scripts), 12))
    try:
        _write(scripts, folder)
    except OSError:  # A compute node's home may be read-only.
        _write(scripts, folder := Path(tempfile.mkdtemp(prefix="baselines-compat-")))
    os.environ["PATH"] = os.pathsep.join([str(folder), os.path.dirname(sys.executable), *os.get_exec_path()])
    os.environ[VARIABLE] = sys.prefix


def _write(scripts: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in scripts.items():
        if not os.access(folder / name, os.X_OK):
            with files.replacing(folder / name, "w") as file:
                file.write(f"#!/bin/sh\n{text}\n")
                os.fchmod(file.fileno(), 0o755)


def spec_as(name: str) -> "importlib.machinery.ModuleSpec | None":
    return importlib.util.spec_from_file_location(name, __file__)


def _python(*arguments: str) -> int:
    return subprocess.call([sys.executable, *arguments], env=os.environ | {VARIABLE: ""})


def _install(arguments: list[str]) -> int:
    """One at a time, since the ranks of a job and the runs of a sweep all come to the same line."""
    from filelock import FileLock

    folder = sys.prefix if os.access(sys.prefix, os.W_OK) else tempfile.gettempdir()
    with FileLock(Path(folder, f".baselines-compat-{getpass.getuser()}.lock")):
        return _python("-m", "launchers.install", *arguments)


def _skip(command: list[str], reason: str) -> int:
    say(f"Skipped `{shlex.join(command)}`, since {reason}.")
    return 0


def _command(arguments: list[str], commands: tuple[str, ...]) -> str | None:
    """Options and their values may come before it."""
    return next((word for word in arguments if word in commands), None)


def main(args: list[str] | None = None) -> int:
    """pip."""
    arguments = list(sys.argv[1:] if args is None else args)
    command = _command(arguments, ("install", "uninstall", "sync", "show", "download", "help", "wheel", "config"))
    if command in _REMOVALS:
        return _skip(["pip", *arguments], "a notebook may remove nothing from this environment")
    if command != "install":
        return _python("-m", "pip", *arguments)
    arguments.remove(command)
    # The installer insists on a pin that is typed. These are as old as those of a requirements file.
    pins = list(filter(_PIN.match, arguments))
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        print(*pins, sep="\n", file=file, flush=True)
        return _install(["-r", file.name, *(word for word in arguments if word not in (*pins, *_REINSTALLING))])


cli = main  # Its name in later releases of pip.


def _conda_install(arguments: list[str], default_files: list[str]) -> int:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("-c", "--channel", "-n", "--name", "-p", "--prefix")
    parser.add_argument("-f", "--file", action="append")
    args, rest = parser.parse_known_args(arguments)
    specs = [word for word in rest if not word.startswith("-")]
    args.file = args.file or default_files
    lists = [file for file in args.file if not file.endswith((".yml", ".yaml"))]
    specs += [line for file in lists for line in Path(file).read_text().splitlines() if line[:1].isalnum()]
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
        print(json.dumps({"dependencies": specs}), file=file, flush=True)
        return _install([word for name in (file.name, *args.file) if name not in lists for word in ("-r", name)])


def _run(program: str, arguments: list[str]) -> int:
    name, command = os.path.basename(program), _command(arguments, ("install", "create", *_REMOVALS))
    if name in _SYSTEM:
        return _skip([name, *arguments], "it needs root. The served libraries need no system package")
    if name == "pip" or (name == "uv" and "pip" in arguments):
        return main(arguments if name == "pip" else [word for word in arguments if word not in ("pip", "--system")])
    if arguments[:2] in (["env", "create"], ["env", "update"]):
        return _conda_install(arguments[2:], ["environment.yml"])
    if command == "install":
        return _conda_install([word for word in arguments if word != command], [])
    if command in _REMOVALS:
        return _skip([name, *arguments], "it could break this environment")
    path = os.pathsep.join(folder for folder in os.get_exec_path() if folder != os.path.dirname(program))
    real = shutil.which(name, path=path)
    return subprocess.call([real, *arguments]) if real else _skip([name, *arguments], f"there is no {name} here")


if __name__ == "__main__":
    sys.exit(_run(sys.argv[1], sys.argv[2:]))
