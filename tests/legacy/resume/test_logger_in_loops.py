"""The old logger in a script's own loop."""

import pytest

SCRIPT = """
import os, signal
from stable_baselines import logger

logger.configure("first", ["csv", "tensorboard"])
for turn in range(12):
    if turn == 2 and AGAIN:
        logger.configure("second", ["csv", "tensorboard"])
    if turn == 6:
        os.kill(os.getpid(), signal.SIGTERM)
    logger.logkv_mean("turn", turn)
    if turn % 4 == 3:
        logger.dumpkvs()
"""


@pytest.mark.parametrize("folder", ["first", "second"])
def test_a_mean_goes_on_from_the_values_before_the_stop(script, tmp_path, folder):
    (tmp_path / "old.py").write_text(f"AGAIN = {folder == 'second'}{SCRIPT}")
    stopped = script(tmp_path, "--checkpoint-dir", "state", "old.py", status=143)
    resumed = script(tmp_path, "--checkpoint-dir", "state", "old.py")
    assert "cannot" not in stopped.err and "Resuming the loop" in resumed.err
    first = "2.5" if folder == "second" else "1.5"
    assert (tmp_path / folder / "progress.csv").read_text().split() == ["turn", first, "5.5", "9.5"]
