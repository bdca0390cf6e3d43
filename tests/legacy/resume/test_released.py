"""A script's checkpoint names attributes of our own classes, so this fails if one is renamed without a migration."""

import shutil

import numpy as np

from tests.helpers import ROOT, rows


def test_a_script_goes_on_from_a_released_checkpoint(script, tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/script-1", tmp_path / "run")
    resumed = script(folder, "--checkpoint-dir", "state", "old.py")
    assert "number 1 had finished" in resumed.err and "Resuming learn() number 2" in resumed.err
    assert "Not restored" not in resumed.err
    printed, expected = (np.array(text.split(), float) for text in (resumed.out, (folder / "printed.txt").read_text()))
    # Another CPU may round differently.
    np.testing.assert_allclose(printed, expected, atol=1e-4)
    assert [len(rows(folder / f"{name}.monitor.csv")) for name in ("ppo2", "eval", "sac")] == [3, 2, 6]
