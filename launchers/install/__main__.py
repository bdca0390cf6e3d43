"""Install an old project, or its requirements, as pip would, but leave this package and what it needs working."""

import argparse
import dataclasses
import importlib
import importlib.util
import os
import sys
import tempfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from baselines_compat.support.errors import UserError
from launchers.install import conda, environment, imports, pip_rules
from launchers.install.pip_rules import Outcome, Rules

_EPILOG = """pip does the work, so hashes, constraints and its other options hold. -r also takes conda's
environment.yml, whose Python packages then come from pip's index. Each exception is printed. gym, stable-baselines,
baselines and atari-py are left out, but a fork from a folder or URL is installed. For TensorFlow, Keras, mujoco-py,
gym-retro, box2d-py and pygame, this package's extras are installed. opencv-python is left out, since it would overwrite
this package's build. What this package needs keeps its version, and so does what that needs, unless you pin it on the
command line. torchvision and torchaudio get the release that fits torch. A pin that pip cannot meet is dropped, unless
it is on the command line, is in a constraints file or has a hash. A release that does not import under the runner gives
way to the newest, if that one does. A release that needs gymnasium, or gym 0.22 or later, is taken only if no other
will do. pip check then lists what was left out."""


def _install(arguments: list[str], rules: Rules, folder: Path) -> Outcome:
    """After a failure, each requirement is tried alone, and pip runs again without those that it cannot meet."""
    tried: set[str] = set()
    while (outcome := pip_rules.install(arguments, rules)).status:
        # Many an old setup.py imports this, which setuptools has dropped.
        if "No module named 'pkg_resources'" in outcome.errors and "PIP_BUILD_CONSTRAINT" not in os.environ:
            os.environ["PIP_BUILD_CONSTRAINT"] = (folder / "builds.txt").as_uri()
            (folder / "builds.txt").write_text("setuptools<81")
            continue
        before = len(rules.dropped) + len(rules.absent)
        kept: dict[str, list[str]] = {}
        is_offline = "Retrying (" in outcome.errors
        for pin, may_be_dropped in {} if is_offline else outcome.asked.items():
            # Of two pins that conflict, the first holds.
            pins = kept.setdefault(name := Requirement(pin).name, [])
            if not may_be_dropped or pin in tried or _can_meet([*pins, pin], arguments, rules):
                pins.append(pin)
            elif pin != name:
                rules.dropped.add(pin)
            elif not pins:
                rules.absent.add(name)
        tried.update(outcome.asked)
        if len(rules.dropped) + len(rules.absent) == before:
            raise UserError(f"pip has failed:\n{outcome.errors}")
    return outcome


def _can_meet(pins: list[str], arguments: list[str], rules: Rules) -> bool:
    """The user's arguments bring their indexes and constraints."""
    if all(environment.is_met(Requirement(pin)) for pin in pins):
        return True
    with tempfile.TemporaryDirectory() as folder:
        trial = [*arguments, *pins, "--no-deps", "--no-user", "--target", folder]
        return pip_rules.install(trial, dataclasses.replace(rules, only=pins)).status == 0


def _add(pins: list[str], arguments: list[str], rules: Rules, outcome: Outcome) -> bool:
    """Install only these, from the user's indexes."""
    added = pip_rules.install([*arguments, *pins], dataclasses.replace(rules, only=pins))
    outcome.installed += added.installed
    importlib.invalidate_caches()
    return added.status == 0


def _mend_import(name: str, arguments: list[str], rules: Rules, outcome: Outcome) -> str | None:
    """Move off a release that does not import. Returns what is wrong if that does not help."""
    if not (old := environment.version(name)) or not (cause := imports.failure(name)):
        return None
    if name in pip_rules.FOLLOW_TORCH:  # pip knows nothing of torch's builds for the CPU and for each CUDA.
        torch = Version(environment.version("torch") or "0")
        index = f" --index-url https://download.pytorch.org/whl/{torch.local}" if torch.local else ""
        return (
            f"{name} {old} does not import with torch {torch} ({cause}). Take it from where torch came from, "
            f"as in: pip install --force-reinstall --no-deps {name}=={Version(old).public}{index}"
        )
    is_pinned = any(text != name == Requirement(text).name for text in outcome.asked)
    if is_pinned and _add([f"{name}>{Version(old).public}"], arguments, rules, outcome):
        if not imports.failure(name):
            outcome.notes.append(f"{name} {old} does not import ({cause}), so the pin is dropped.")
            return None
        _add([f"{name}=={old}"], arguments, rules, outcome)
    return f"{name} {old} does not import ({cause})."


def _check_imports(arguments: list[str], rules: Rules, outcome: Outcome) -> list[str]:
    """Returns the failures of what was typed. A file may list what no script imports, so its failures are notes."""
    asked = {Requirement(text).name for text in outcome.asked} - rules.direct - rules.indirect
    vital = {Requirement(text).name for text, may_be_dropped in outcome.asked.items() if not may_be_dropped}
    failures: list[str] = []
    for name in dict.fromkeys(
        [*outcome.installed, *sorted(asked)]
    ):  # pip installs a package after those that it needs.
        if failure := _mend_import(name, arguments, rules, outcome):
            (failures if name in vital or name in pip_rules.FOLLOW_TORCH else outcome.notes).append(failure)
    return failures


def _translate_conda_files(arguments: list[str], folder: Path) -> tuple[list[str], conda.Environment]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-r", "--requirement", action="append", default=[])
    files, others = parser.parse_known_args(arguments)
    listed = conda.Environment()
    for number, file in enumerate(files.requirement):
        if file.endswith((".yml", ".yaml")):
            file, lines = str(folder / f"{number}-{Path(file).name}.txt"), listed.read(Path(file))
            Path(file).write_text("\n".join(lines), "utf-8-sig")
        others += ["-r", file]
    return others, listed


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
        for_pip, from_conda = _translate_conda_files(for_pip, Path(folder))
        arguments, rules = ["--constraint", str(constraints), *for_pip], Rules(direct, bounds.keys() - direct)
        outcome = _install(arguments, rules, Path(folder))
        importlib.invalidate_caches()
        for extra in sorted(outcome.extras):
            missing = environment.missing_from(extra)
            if missing and not _add(missing, arguments, dataclasses.replace(rules, is_for_extra=True), outcome):
                outcome.notes.append(f"pip cannot install baselines-compat[{extra}] here: {' '.join(missing)}")
        failures = _check_imports(arguments, rules, outcome)
    if not_for_pip := from_conda.left_out + sorted(rules.absent & from_conda.names):
        outcome.notes.append(f"Left out conda's {', '.join(not_for_pip)}: pip cannot install them.")
    _tell(outcome)
    if absent := ", ".join(sorted(rules.absent - from_conda.names)):
        failures.append(
            f"All else is installed, but pip cannot install {absent}. For the cause, run pip on that alone."
        )
    if failures:
        raise UserError("\n".join(failures))


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"install: {error}")
