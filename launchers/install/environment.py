"""What this package stands in for and what it stands on, among the distributions that pip knows."""

import sys
from importlib import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from baselines_compat.legacy.names.releases import is_from_its_makers

OURS = "baselines-compat"
SERVED = ("gym", "stable-baselines", "baselines", "atari-py")
_TENSORFLOW = ("tensorflow", "tensorflow-gpu", "tensorflow-cpu", "tf-nightly", "tf-nightly-gpu")
# Why each of these is never installed for an old project.
LEFT_OUT = {
    **dict.fromkeys(SERVED, "baselines-compat serves it"),
    **dict.fromkeys(
        (*_TENSORFLOW, "tensorflow-estimator", "tensorflow-tensorboard", "keras"),
        "the script runner serves it, and builds graphs with baselines-compat[tensorflow]",
    ),
    **dict.fromkeys(("opencv-python", "opencv-contrib-python"), "it would overwrite opencv-python-headless"),
    **dict.fromkeys(("box2d-py", "box2d-kengz"), "baselines-compat[box2d] brings Box2D"),
    "opencv-contrib-python-headless": "it would overwrite opencv-python-headless",
    "tb-nightly": "it would overwrite tensorboard",
    "pip": "the installer needs the release that is here",
    **dict.fromkeys(("autorom", "autorom-accept-rom-license"), "ale-py has the ROMs"),
    "pygame": "baselines-compat[render] brings pygame-ce",
    **dict.fromkeys(("mujoco-py", "free-mujoco-py"), "baselines-compat[mujoco] serves it"),
    "gym-retro": "baselines-compat[retro] serves it",
    **dict.fromkeys(("pkg-resources", "mkl-fft", "mkl-random", "mkl-service"), "it came with the author's Python"),
    **dict.fromkeys((*sys.stdlib_module_names, "enum34", "futures"), "Python has it"),
}
# The extra of ours that takes the place of a distribution, or of one of its extras.
EXTRA_FOR = {
    **dict.fromkeys((*_TENSORFLOW, "keras"), "tensorflow"),
    **dict.fromkeys(("box2d-py", "box2d-kengz", "gym[box2d]"), "box2d"),
    **dict.fromkeys(("mujoco-py", "free-mujoco-py", "gym[mujoco]"), "mujoco"),
    "gym[robotics]": "robotics",
    "gym[all]": "all",
    "gym-retro": "retro",
    "pygame": "render",
}
# Names on PyPI whose only release is an error that names the right one.
MEANT = {"sklearn": "scikit-learn", "skimage": "scikit-image", "pytorch": "torch"}
_EXTRAS = {"all", "notebook", "retro", "tensorflow"}


def version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def is_met(requirement: Requirement) -> bool:
    installed = version(requirement.name)
    return installed is not None and requirement.specifier.contains(installed, prereleases=True)


def _applies(requirement: Requirement, extras: set[str]) -> bool:
    return requirement.marker is None or any(requirement.marker.evaluate({"extra": extra}) for extra in {"", *extras})


def requirements_of(name: str, extras: set[str]) -> list[Requirement]:
    """What an installed distribution needs here."""
    listed = map(Requirement, (metadata.requires(name) or []) if version(name) else [])
    return [requirement for requirement in listed if _applies(requirement, extras)]


def missing_from(extra: str) -> list[str]:
    """What one of our extras needs and is not installed."""
    missing = []
    for needed in requirements_of(OURS, {extra}):
        if needed.name == OURS:
            missing += [text for part in needed.extras for text in missing_from(part)]
        elif not version(needed.name):
            missing.append(f"{canonicalize_name(needed.name)}{needed.specifier}")
    return missing


def own_requirements() -> tuple[set[str], dict[str, SpecifierSet]]:
    """What this package needs itself, with any of its extras, and the bounds on all that it needs at any depth.

    Both have only what is installed.
    """
    direct = {OURS} if version(OURS) else set()
    bounds: dict[str, SpecifierSet] = {}
    seen: set[tuple[str, frozenset[str]]] = set()
    waiting = [(OURS, frozenset(_EXTRAS))]
    while waiting:
        owner, extras = item = waiting.pop()
        for needed in [] if item in seen else requirements_of(owner, set(extras)):
            if version(name := canonicalize_name(needed.name)):
                bounds[name] = bounds.get(name, SpecifierSet()) & needed.specifier
                direct.update([name] if owner == OURS else [])
                waiting.append((name, frozenset(needed.extras)))
        seen.add(item)
    return direct, bounds


def _listed(names: list[str]) -> str:
    return ", ".join(f"{name} {version(name)}" for name in names)


def problems() -> list[str]:
    """What installing an old project with plain pip has done here, and the way out."""
    real = [name for name in SERVED if version(name) and is_from_its_makers(metadata.distribution(name))]
    real += [name for name in _TENSORFLOW if (version(name) or "").startswith("1.")]
    too_old = [needed for needed in requirements_of(OURS, set()) if version(needed.name) and not is_met(needed)]
    problems = []
    if real:
        problems.append(f"Plain `python` gets the real {_listed(real)}. Run pip uninstall {' '.join(real)}")
    if too_old:
        wanted = " ".join(f"'{needed.name}{needed.specifier}'" for needed in too_old)
        problems.append(
            f"Too old for this package: {_listed([needed.name for needed in too_old])}. Run pip install {wanted}"
        )
    return [f"{problem}, and install old projects with python -m launchers.install." for problem in problems]
