"""Logged times and speeds go on after a resume. The script's clock gives each step a second."""

import pandas
import pytest

SCRIPT = """
import sys, types
import stable_baselines
from baselines_compat.experience.collector import Collector
from baselines_compat.legacy.stable_baselines import training
from tests.legacy.toys import quick

steps, record = [], Collector._record
Collector._record = lambda *arguments: steps.append(record(*arguments))
training.time = types.SimpleNamespace(time=lambda: len(steps))
stable_baselines.logger.configure(".", ["csv"])
name = sys.argv[1]
quick(getattr(stable_baselines, name), verbose=1).learn(80, log_interval=4 if name == "SAC" else 1)
"""


@pytest.mark.parametrize("algorithm", ["PPO2", "SAC"])
def test_the_clock_goes_on(script, tmp_path, algorithm):
    (tmp_path / "old.py").write_text(SCRIPT)
    command = (tmp_path, "--checkpoint-dir", "state", "old.py", algorithm)
    script(*command, signal="SIGTERM", steps=30, status=143)
    assert "Resuming" in script(*command).err
    table = pandas.read_csv(tmp_path / "progress.csv")
    assert table.time_elapsed.tolist() == [20, 40, 60, 80] and set(table.fps) == {1}
