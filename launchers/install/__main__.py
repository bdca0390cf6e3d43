"""Install an old project, or its requirements, as pip would, but leave this package and what it needs working."""

import argparse
import dataclasses
import importlib
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from baselines_compat.support.errors import UserError
from launchers.install import environment, pip_rules
from launchers.install.pip_rules import Outcome, Rules

_EPILOG = """pip does the work, so hashes, constraints and its other options hold. Each exception is printed. gym,
stable-baselines, baselines, atari-py, TensorFlow, Keras and mujoco-py are left out, but a fork of the first four from a
folder or URL is installed. opencv-python, box2d-py and pygame are left out, since they would overwrite this package's
builds. What this package needs keeps its version, and so does what that needs, unless you pin it on the command line.
torchvision and torchaudio get the release that fits torch. A pin that pip cannot meet is dropped, unless it is on the
command line, is in a constraints file or has a hash. pip check then lists what was left out."""


def _install(arguments: list[str], rules: Rules) -> Outcome:
    """After a failure, each pin is tried alone, and pip runs again without those that it cannot meet."""
    tried: set[str] = set()
    while (outcome := pip_rules.install(arguments, rules)).status:
        before = len(rules.dropped)
        kept: dict[str, list[str]] = {}
        for pin, may_be_dropped in outcome.asked.items():
            # Of two pins that conflict, the first holds.
            pins = kept.setdefault(Requirement(pin).name, [])
            if may_be_dropped and pin not in tried and not _can_meet([*pins, pin], arguments, rules):
                rules.dropped.add(pin)
            else:
                pins.append(pin)
        tried.update(outcome.asked)
        if len(rules.dropped) == before:
            raise UserError(f"pip has failed:\n{outcome.errors}")
    return outcome


def _can_meet(pins: list[str], arguments: list[str], rules: Rules) -> bool:
    """The user's arguments bring their indexes and constraints."""
    if all(environment.is_met(Requirement(pin)) for pin in pins):
        return True
    with tempfile.TemporaryDirectory() as folder:
        trial = [*arguments, *pins, "--no-deps", "--no-user", "--target", folder]
        return pip_rules.install(trial, dataclasses.replace(rules, only=pins)).status == 0


def _check_fits_torch(name: str) -> None:
    """pip matches the releases, but knows nothing of torch's builds for the CPU and for each CUDA."""
    trial = subprocess.run([sys.executable, "-c", f"import {name}"], capture_output=True, text=True)
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2]
        torch, own = (Version(environment.version(part) or "0") for part in ("torch", name))
        index = f" --index-url https://download.pytorch.org/whl/{torch.local}" if torch.local else ""
        raise UserError(
            f"{name} {own} does not import with torch {torch} ({cause}). Take it from "
            f"where torch came from, as in: pip install --force-reinstall --no-deps {name}=={own.public}{index}"
        )


def _tell(outcome: Outcome) -> None:
    left_out = [name for name in outcome.left_out if name not in outcome.installed]  # A fork has taken its place.
    lines = [f"Left out {name}: {environment.LEFT_OUT[name]}." for name in left_out] + outcome.notes
    lines += [f"Installed {name} {environment.version(name) or 'elsewhere'}." for name in outcome.installed]
    for line in dict.fromkeys(lines):
        print(f"install: {line}")


def make_parser() -> argparse.ArgumentParser:
    usage = "%(prog)s [-r FILE] [-e FOLDER] [REQUIREMENT ...] [other options of pip install]"
    return argparse.ArgumentParser("python -m launchers.install", usage, __doc__, _EPILOG, allow_abbrev=False)


def main() -> None:
    parser = make_parser()
    if not (for_pip := parser.parse_known_args()[1]):
        parser.error("name what to install")
    if importlib.util.find_spec("pip") is None:
        raise UserError("This environment has no pip. Run: python -m ensurepip")
    direct, bounds = environment.own_requirements()
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"{name}=={environment.version(name)}" for name in direct]
        lines += [f"{name}{bound}" for name, bound in bounds.items() if name not in direct]
        (constraints := Path(folder, "baselines-compat.txt")).write_text("\n".join(lines))
        outcome = _install(["--constraint", str(constraints), *for_pip], Rules(direct, bounds.keys() - direct))
    importlib.invalidate_caches()
    _tell(outcome)
    for name in {Requirement(text).name for text in outcome.asked}.intersection(pip_rules.FOLLOW_TORCH):
        _check_fits_torch(name)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"install: {error}")
