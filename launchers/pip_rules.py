"""pip, with some requirements left out and some pins dropped. It does all the parsing, checking and resolving itself.

pip has no option for this. But it asks every requirement, at any depth, whether its markers match, and `Rules` answers.
"""

import contextlib
import copy
import importlib
import io
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from launchers import environment

# Each release of these fits one release of torch, which pip must find.
FOLLOW_TORCH = ("torchvision", "torchaudio")


@dataclass
class Outcome:
    status: int = 0
    errors: str = ""
    notes: list[str] = field(default_factory=list)
    installed: list[str] = field(default_factory=list)
    # What was asked for, as "name<2", with the user's own first. Each has whether its pin may be dropped.
    asked: dict[str, bool] = field(default_factory=dict)


@dataclass
class Rules:
    direct: set[str]  # The installed distributions that this package needs itself.
    indirect: set[str]  # Those that they need.
    dropped: set[str] = field(default_factory=set)
    only: list[str] | None = None  # In a trial, all else is left out.

    def admit(self, wanted: Any, outcome: Outcome) -> bool:
        """Whether pip should meet this `InstallRequirement`, whose pin may then be gone."""
        name = canonicalize_name(wanted.name or _repository(wanted.link.url))
        text = f"{name}{wanted.specifier if wanted.req else ''}"
        if self.only is not None and not wanted.constraint:
            return text in self.only
        if name in environment.LEFT_OUT:
            outcome.notes += [] if wanted.constraint else [f"Left out {name}: {environment.LEFT_OUT[name]}."]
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
            outcome.asked.setdefault(f"{name}{wanted.specifier}", bool(wanted.specifier) and not is_firm)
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


def _repository(url: str) -> str:
    """pip learns a repository's name by building it, and an old library's own may not even build today."""
    found = re.fullmatch(r"git\+.*/([\w-]+)(\.git)?(@[^/]*)?", url)
    return found[1] if found else ""


def install(arguments: list[str], rules: Rules) -> Outcome:
    """`pip install`, in a process of its own, since pip can run only once in each."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_install, arguments, rules).result()


def _install(arguments: list[str], rules: Rules) -> Outcome:
    main = importlib.import_module("pip._internal.cli.main").main
    cls = importlib.import_module("pip._internal.req.req_install").InstallRequirement
    match_markers, put_in_place, outcome = cls.match_markers, cls.install, Outcome()

    def install_unless_served(wanted: Any, *args: Any, **options: Any) -> None:
        """Only now is the name of a folder's project known."""
        if canonicalize_name(wanted.name) not in environment.LEFT_OUT or rules.admit(wanted, outcome):
            put_in_place(wanted, *args, **options)
            outcome.installed.append(canonicalize_name(wanted.name))

    cls.match_markers = lambda wanted, *args: match_markers(wanted, *args) and rules.admit(wanted, outcome)
    cls.install = install_unless_served
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        try:
            outcome.status = main(["install", "--quiet", "--no-warn-conflicts", *arguments])
        except SystemExit:  # For an option that pip does not have.
            outcome.status = 2
    outcome.errors = errors.getvalue().strip()
    return outcome
