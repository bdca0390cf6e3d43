"""The code that gets the era: the user's own, and that of old projects that are installed. Today's libraries do not.

A library gets a removed name only where it would otherwise crash. If it tests for the name, it finds it absent.
"""

import contextlib
import functools
import os
import re
import sys
from pathlib import Path
from types import FrameType
from typing import Any

from baselines_compat.support.user_code import installed_package, is_users_file, package_of

VARIABLE = "BASELINES_COMPAT_OLD_PACKAGES"
# These are today's wherever they lie, as in an editable install.
_LIBRARIES = {"baselines_compat", "numpy", "pandas", "torch", "gymnasium"}
_LIBRARIES |= {"tensorflow", "tf_keras", "tf_slim", "keras", "tensorboard"}
_COMMANDS = os.path.join(sys.prefix, "bin", "")
# Only an old project cannot do without an old library, TensorFlow 1, or a numpy or torch of those days.
_OLD_REQUIREMENT = re.compile(
    r"^Requires-Dist: (?!.*\bextra\b)("
    r"(gym|baselines|stable[-_]baselines|atari[-_]py)(?![\w.-])"
    r"|(tensorflow([-_][cg]pu)?|torch)(?![\w.-])[^;\n]*((==|~=|<=?) ?[01]\.|< ?2(\.0)*(?![\d.]))"
    r"|numpy(?![\w.-])[^;\n]*(==|<=?) ?1\.1\d[^;\n]*$)",
    re.MULTILINE | re.IGNORECASE,
)
# Any other need of these makes a project old if it came from a checkout, or as a wheel that was built by 2022.
_MAY_BE_OLD = re.compile(r"(?im)^Requires-Dist: (gym|keras|tensorflow([-_][cg]pu)?)(?![\w.-])")
# A need of numpy makes only such a wheel old.
_NUMPY = re.compile(r"(?im)^Requires(-Dist)?: numpy(?![\w.-])")
# These come as source, whose requirements and wheel do not show their age.
_OLD_BY_NAME = ("keras_rl-", "keras_rl2-", "tflearn-")
_OLD_WHEEL = re.compile(r"Generator: bdist_wheel \(0\.([12]\d|3[0-7])\.")


def is_own(frame: FrameType) -> bool:
    """Code that has no file, such as what TensorFlow generates, belongs to whoever runs it."""
    module = frame.f_globals
    verdict = _is_own_module(module.get("__file__"), module.get("__name__"))
    return verdict if verdict is not None else frame.f_back is not None and is_own(frame.f_back)


def is_own_namespace(namespace: dict[str, Any]) -> bool:
    return bool(_is_own_module(namespace.get("__file__"), namespace.get("__name__")))


@functools.cache
def _is_own_module(file: str | None, name: str | None) -> bool | None:
    """None leaves it to the caller."""
    if file is None:
        return True if name == "__main__" else None
    if name == "baselines_compat._finder":  # It passes on the import at which a child has woken.
        return None
    file = str(file)
    if package_of(name) in _LIBRARIES:
        return False
    if installed := installed_package(file):
        folder, package = installed
        return package in os.environ.get(VARIABLE, "").split(",") or package in _old_packages(folder)
    return is_users_file(file) and not file.startswith(_COMMANDS)


@functools.cache
def _old_packages(folder: str) -> set[str]:
    """The top-level packages of the old projects that are installed in a folder, and of those that require one."""
    headers: dict[Path, str] = {}
    for info in Path(folder).glob("*.dist-info"):
        with contextlib.suppress(OSError):
            text = (info / "METADATA").read_text("utf-8", "replace").partition("\n\n")[0]
            # A library that also requires gymnasium is of today, and keeps gym for old users.
            if not re.search(r"(?im)^Requires-Dist: gymnasium(?!.*extra)", text):
                headers[info] = text
    packages = set()
    old = [info for info, text in headers.items() if _is_old(info, text)]
    while old:
        for info in old:
            del headers[info]
            with contextlib.suppress(OSError):
                files = (info / "RECORD").read_text("utf-8", "replace")
                packages.update(re.findall(r"(?m)^(\w+)(?:/[^,\n]*)?\.py,", files))
        names = "|".join(re.sub(r"[\W_]", "[-_.]", info.name.partition("-")[0]) for info in old)
        requirement = re.compile(rf"(?im)^Requires-Dist: (?!.*\bextra\b)({names})(?![\w.-])")
        old = [info for info, text in headers.items() if requirement.search(text)]
    return packages


def _is_old(info: Path, headers: str) -> bool:
    if _OLD_REQUIREMENT.search(headers) or info.name.lower().startswith(_OLD_BY_NAME):
        return True
    with contextlib.suppress(OSError):
        if not _MAY_BE_OLD.search(headers):
            return bool(_NUMPY.search(headers) and _OLD_WHEEL.search((info / "WHEEL").read_text()))
        # conda's packages name the folders that they were built in.
        is_checkout = (info / "direct_url.json").exists() and "conda" not in (info / "INSTALLER").read_text()
        return is_checkout or bool(_OLD_WHEEL.search((info / "WHEEL").read_text()))
    return False


def forget() -> None:
    """Packages have been installed since the verdicts were made."""
    _old_packages.cache_clear()
    _is_own_module.cache_clear()


def would_die(frame: FrameType, name: str) -> bool:
    """Whether a library uses a name outright. One that asks for it, by `hasattr` or within a `try`, can do without."""
    return (frame.f_lineno, name) in _outright_uses(frame.f_code.co_filename)


@functools.cache
def _outright_uses(file: str) -> set[tuple[int, str]]:
    import ast

    try:
        nodes: list[ast.AST] = [ast.parse(Path(file).read_bytes())]
    except (OSError, SyntaxError, ValueError):
        return set()
    uses: set[tuple[int, str]] = set()
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Attribute | ast.Import | ast.ImportFrom):
            names = [node.attr] if isinstance(node, ast.Attribute) else [alias.name for alias in node.names]
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            uses.update((line, name) for line in lines for name in names)
        is_guard = (isinstance(node, ast.Try) and node.handlers) or (
            isinstance(node, ast.With) and "suppress" in ast.dump(node.items[0])
        )
        guarded = getattr(node, "body") if is_guard else []  # noqa: B009
        nodes += [child for child in ast.iter_child_nodes(node) if child not in guarded]
    return uses
