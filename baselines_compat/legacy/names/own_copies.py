"""A project's own copy of an old library. It may hold the paper's change, so ours never silently takes its place."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from baselines_compat.legacy.names.tables import table


def refuse_overlooked(root: str) -> None:
    """Stop if a copy lies where Python does not import it from, since only the user knows which one is meant."""
    for folder in _places(root):
        if os.path.isdir(folder) and _has_old_modules(folder, root):
            remedy = f"put {folder.parent} on PYTHONPATH" if _is_package(folder) else "give it an __init__.py"
            raise ImportError(
                f"{folder} has modules of {root}, but Python does not import them from there. To run that copy, "
                f"{remedy}. To run baselines-compat's {root} in its place, set BASELINES_COMPAT=force."
            )


def _places(root: str) -> Iterator[Path]:
    """Bare folders on the path, and the packages that a project's instructions would have had the user install."""
    path = [Path(os.path.realpath(entry)) for entry in sys.path]
    yield from (folder / root for folder in path if not _is_package(folder / root))

    script = getattr(sys.modules["__main__"], "__file__", None)
    above = list(Path(os.path.realpath(script)).parents) if script else []
    here = Path(os.path.realpath("."))
    clones = [folder / name for folder in (*above[:1], here) for name in (root, root.replace("_", "-"))]
    for folder in (*above, here, *clones):
        # Inside another package, it is imported by another name.
        if folder not in path and _is_package(folder / root) and not _is_package(folder):
            yield folder / root


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")


def _has_old_modules(folder: Path, root: str) -> bool:
    """Any folder of scripts may have a `run.py` or a `utils.py`, so those do not count."""
    names = (name for name in table(root) if name.count(".") > 1 or name.endswith(".logger"))
    paths = (folder.joinpath(*name.split(".")[1:]) for name in names)
    return any(os.path.isfile(f"{path}.py") for path in paths)
