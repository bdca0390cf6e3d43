"""Any script that is stopped at any step ends as it does undisturbed. `TEST_RANDOM_STOPS=60` tries that many."""

import os
import random
from pathlib import Path

import pytest

from tests.legacy.resume.test_exactness import STATUS, logs, results

DRAWN = Path(__file__).with_name("drawn.py")


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_RANDOM_STOPS", 8))))
def test_a_random_script_stopped_at_a_random_step_equals_a_plain_one(script, tmp_path, seed):
    plain = script(tmp_path / "plain", DRAWN, seed)
    stream = random.Random(f"stop {seed}")
    cause, steps = stream.choice(list(STATUS)), stream.randint(1, 95)
    command = (tmp_path / "disturbed", "--checkpoint-dir", "state", "--checkpoint-every", 0, DRAWN, seed)
    stopped = script(*command, signal=cause, steps=steps, status=STATUS[cause])
    resumed = script(*command)
    case = f"{cause} at step {steps} of {results(plain)[0]}"
    assert len(results(stopped)) < len(results(plain)), case
    assert "may differ" not in stopped.err + resumed.err, case
    assert results(resumed) == results(plain), case
    assert logs(tmp_path / "disturbed") == logs(tmp_path / "plain"), case
