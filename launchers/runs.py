"""What a launcher's run folder tells of its training, without loading it."""

from pathlib import Path

from baselines_compat.checkpoints.index import newest_first
from baselines_compat.logs import tables


def saved_steps(folder: Path) -> int:
    """The steps of the run's model. A row of the log may be ahead of it, so that counts only without checkpoints."""
    if checkpoints := newest_first(folder / "checkpoints"):
        return int(checkpoints[0].stem)
    if not (folder / "model.zip").exists():
        return 0
    try:
        table = tables.parse(tables.text_of(folder / "progress.csv"))
        column = table.names.index("total_timesteps")
        return max(int(float(cells[column])) for cells in table.rows.values())
    except (OSError, IndexError, ValueError):
        return 0
