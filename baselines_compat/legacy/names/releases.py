"""Tells an installed release of an old library, which the runner replaces, from a fork, which it must not."""

import base64
import hashlib
import importlib.metadata
import json
import re
from pathlib import Path

UPSTREAM = re.compile(
    r"github\.com[/:](openai/(gym|baselines|atari-py|mujoco-py)|(hill-a|Stable-Baselines-Team)/stable-baselines)(\.git)?(/|$)",
    re.IGNORECASE,
)


def is_release(origin: str) -> bool:
    """Whether a package's `__init__.py` was installed from an index or from its makers, and no module edited since."""
    package = Path(origin).parent
    for found in importlib.metadata.distributions(path=[str(package.parent)]):
        if f"\n{package.name}/__init__.py," in f"\n{found.read_text('RECORD')}":
            modules = (file for file in found.files or () if file.suffix == ".py")
            return is_from_its_makers(found) and all(map(_is_as_installed, modules))
    return False


def is_from_its_makers(found: importlib.metadata.Distribution) -> bool:
    source = found.read_text("direct_url.json")
    # conda's packages name the folder that they were built in.
    if source is None or (found.read_text("INSTALLER") or "").strip() == "conda":
        return True
    return bool(UPSTREAM.search(json.loads(source)["url"]))


def _is_as_installed(file: importlib.metadata.PackagePath) -> bool:
    if file.hash is None:
        return True
    digest = hashlib.new(file.hash.mode, file.read_binary()).digest()
    return base64.urlsafe_b64encode(digest).rstrip(b"=").decode() == file.hash.value
