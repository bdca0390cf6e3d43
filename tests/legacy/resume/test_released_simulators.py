"""The keys of our classes' state are those that a release stored: here of emulators, workers and priorities."""

import shutil

import numpy as np

from tests.helpers import ROOT


def test_a_script_goes_on_from_a_released_checkpoint_in_the_middle_of_its_games(script, tmp_path):
    folder = shutil.copytree(ROOT / "tests/released/script-1-simulators", tmp_path / "run")
    resumed = script(folder, "--checkpoint-dir", "state", "old.py")
    assert "number 1 had finished" in resumed.err and "Resuming learn() number 2" in resumed.err
    assert "Not restored" not in resumed.err
    printed, expected = (np.array(text.split(), float) for text in (resumed.out, (folder / "printed.txt").read_text()))
    # Another CPU may round differently.
    np.testing.assert_allclose(printed, expected, rtol=0, atol=1e-4)
