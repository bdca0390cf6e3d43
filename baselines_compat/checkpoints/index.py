"""Which checkpoints a folder has. Looking loads no torch."""

from pathlib import Path

MANIFEST = "manifest.zip"
# A run folder has this file while an evaluation is under way or broken off. Such a run is not finished.
EVALUATION_DUE = ".evaluation-due"


def newest_first(folder: Path) -> list[Path]:
    """The whole checkpoints, each named after its steps. One of the first format is a single zip."""
    found = [path.parent for path in folder.glob(f"*/{MANIFEST}")] + list(folder.glob("*.zip"))
    numbered = [path for path in found if path.name.removesuffix(".zip").isdigit()]
    return sorted(numbered, key=lambda path: int(path.stem), reverse=True)
