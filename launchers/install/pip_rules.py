"""pip, with some requirements left out and some pins dropped. It does all the parsing, checking and resolving itself.

pip has no option for this. But it asks every requirement, at any depth, whether its markers match, and `Rules` answers.
"""

import contextlib
import copy
import importlib
import io
import multiprocessing
import os
import re
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from baselines_compat.legacy.names.releases import UPSTREAM
from launchers.install import environment

# Each release of these fits one release of torch, which pip must find.
FOLLOW_TORCH = ("torchvision", "torchaudio")
# No release meets this, so pip goes back to an earlier release of the package that asks for it.
_NO_GYM = "gym<0"
# The later releases of these are for a later gym too, or have dropped what the projects of its days import.
_CEILINGS = {"torch-ac": "<1.2", "stable-baselines3": "<2", "sb3-contrib": "<2", "optuna": "<3", "ruamel-yaml": "<0.18"}


@dataclass
class Outcome:
    status: int = 0
    errors: str = ""
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    extras: set[str] = field(default_factory=set)  # Those of ours that replace what is left out.
    installed: list[str] = field(default_factory=list)
    has_passed_over: bool = False  # Some release was for a later gym than ours.
    # What was asked for, as "name<2", with the user's own first. Each has whether it may be given up.
    asked: dict[str, bool] = field(default_factory=dict)


@dataclass
class Rules:
    direct: set[str]  # The installed distributions that this package needs itself.
    indirect: set[str]  # Those that they need.
    dropped: set[str] = field(default_factory=set)
    absent: set[str] = field(default_factory=set)  # No release of these can be installed.
    takes_later_gyms: bool = False
    only: list[str] | None = None  # All else is left out, except for what these need.
    is_for_extra: bool = False  # Ours need today's TensorFlow and Keras.

    def admit(self, wanted: Any, outcome: Outcome) -> bool:
        """Whether pip should meet this `InstallRequirement`, whose pin may then be gone."""
        name: str = canonicalize_name(wanted.name or _upstream_name(wanted.link))
        if name in environment.MEANT and not wanted.link:
            outcome.notes.append(f"Took {environment.MEANT[name]} for {name}.")
            wanted.req = type(wanted.req)(name := environment.MEANT[name])
        # In a conda environment, `pip freeze` names the folders in which the packages were built.
        if isinstance(wanted.comes_from, str) and _is_lost_build_folder(wanted):
            outcome.notes.append(f"Took {name} from the index, as there is no {wanted.link.file_path}.")
            wanted.req, wanted.link, wanted.original_link = type(wanted.req)(name), None, None
        text = f"{name}{wanted.specifier if wanted.req else ''}"
        is_dependency = hasattr(wanted.comes_from, "req")
        if self.only is not None and not (wanted.constraint or is_dependency):
            return text in self.only
        if name in self.absent:
            return False
        if is_dependency and not self.is_for_extra and _is_later_gym(name, wanted):
            if not self.takes_later_gyms:
                wanted.req, outcome.has_passed_over = type(wanted.req)(_NO_GYM), True
                return True
            outcome.notes.append(f"{wanted.comes_from.name} is written for {text}, and not for gym 0.21.")
        if name in _CEILINGS and not (self.takes_later_gyms or wanted.link):
            wanted.req, outcome.has_passed_over = (
                type(wanted.req)(f"{name}{wanted.specifier & _CEILINGS[name]}"),
                True,
            )
        is_fork = name in environment.SERVED and wanted.link and not _upstream_name(wanted.link)
        if name in environment.LEFT_OUT and not is_fork and not (self.is_for_extra and is_dependency):
            if not wanted.constraint:
                outcome.left_out.append(name)
                parts = [name, *(f"{name}[{extra}]" for extra in wanted.extras)]
                outcome.extras.update(filter(None, map(environment.EXTRA_FOR.get, parts)))
            return False
        if wanted.link:
            if name in self.direct:
                outcome.notes.append(f"Kept {name} {environment.version(name)}, in place of {wanted.link}.")
            return name not in self.direct
        if note := self._why_dropped(name, text, wanted):
            outcome.notes.append(note)
            wanted.req = copy.copy(wanted.req)  # pip shares it among equal requirements.
            wanted.req.specifier = type(wanted.specifier)()
        if not wanted.constraint:
            is_firm = wanted.comes_from is None or wanted.has_hash_options  # It was typed, or its file is named.
            outcome.asked.setdefault(f"{name}{wanted.specifier}", not is_firm)
        return True

    def _why_dropped(self, name: str, text: str, wanted: Any) -> str | None:
        if text in self.dropped and not wanted.constraint:
            return f"pip cannot install {text} here, so the pin is dropped."
        if name in FOLLOW_TORCH and wanted.specifier and not (wanted.constraint or wanted.has_hash_options):
            return f"Took the {name} that fits torch {environment.version('torch')}, in place of {text}."
        if name == "torch" and getattr(wanted.comes_from, "name", None) in FOLLOW_TORCH:
            return None
        # An old `pip freeze` pins all that is installed, to releases that today's libraries allow but fail with.
        is_frozen = wanted.is_pinned and wanted.comes_from is not None
        if (name in self.direct or (name in self.indirect and is_frozen)) and not environment.is_met(Requirement(text)):
            return f"Kept {name} {environment.version(name)}, in place of {text}."
        return None


def _is_later_gym(name: str, wanted: Any) -> bool:
    """Whether a release that is not yet installed asks for an API that came after gym 0.21."""
    if name not in ("gym", "gymnasium") or not wanted.comes_from.link or wanted.comes_from.name == environment.OURS:
        return False
    floors = [part.version.removesuffix(".*") for part in wanted.specifier if part.operator in ("==", "~=", ">=", ">")]
    return name == "gymnasium" or any(Version(floor) >= Version("0.22") for floor in floors)


def _is_lost_build_folder(wanted: Any) -> bool:
    url = getattr(wanted.req, "url", None) or ""
    is_build = url.startswith("file:") and any(part in url for part in ("/work", "/conda", "/croot", "/ci/"))
    return is_build and not os.path.exists(wanted.link.file_path)


def _upstream_name(link: Any) -> str:
    """The old library whose own repository this is, if any. pip would have to build it to learn its name."""
    found = link and UPSTREAM.search(link.url_without_fragment.replace("@", "/"))
    return found[1].partition("/")[2] if found else ""


def _mend_setup(path: Path) -> None:
    """Python 3.11 has dropped `open`'s mode U, which had long done nothing."""
    if path.is_file():
        path.write_bytes(re.sub(rb"""(\bopen\(.*, *(?:mode=)?["'])(?:rU|Ur?)(?=["'])""", rb"\1r", path.read_bytes()))


def install(arguments: list[str], rules: Rules) -> Outcome:
    """`pip install`, in a process of its own, since pip can run only once in each."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        outcome = pool.submit(_install, arguments, rules).result()
    if outcome.status and outcome.has_passed_over:
        return install(arguments, replace(rules, takes_later_gyms=True))
    return outcome


def _install(arguments: list[str], rules: Rules) -> Outcome:
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)  # GitHub has shut git's own protocol.
    os.environ[f"GIT_CONFIG_KEY_{count}"] = "url.https://github.com/.insteadOf"
    os.environ.update({f"GIT_CONFIG_VALUE_{count}": "git://github.com/", "GIT_CONFIG_COUNT": str(count + 1)})
    main = importlib.import_module("pip._internal.cli.main").main
    cls = importlib.import_module("pip._internal.req.req_install").InstallRequirement
    match_markers, put_in_place, outcome = cls.match_markers, cls.install, Outcome()

    def install_and_note(wanted: Any, *args: Any, **options: Any) -> None:
        put_in_place(wanted, *args, **options)
        outcome.installed.append(canonicalize_name(wanted.name))

    def mend_and_prepare(wanted: Any) -> None:
        if wanted.link and not (wanted.editable or wanted.link.is_existing_dir()):  # It is pip's own copy.
            _mend_setup(Path(wanted.setup_py_path))
        prepare(wanted)

    prepare, cls.load_pyproject_toml = cls.load_pyproject_toml, mend_and_prepare
    cls.match_markers = lambda wanted, *args: match_markers(wanted, *args) and rules.admit(wanted, outcome)
    cls.install = install_and_note
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        try:
            outcome.status = main(["install", "--quiet", "--no-warn-conflicts", *arguments])
        except SystemExit:  # For an option that pip does not have.
            outcome.status = 2
    outcome.errors = errors.getvalue().strip()
    return outcome
