"""Scripts that are stopped and killed end as they do with no checkpoints at all."""

import ast
import random
from pathlib import Path

import pytest

from tests.helpers import rows

CASES = Path(__file__).with_name("cases.py")
HELPERS = ("show", "report", "monitored", "counting", "writing")
NAMES = [
    node.name
    for node in ast.parse(CASES.read_text()).body
    if isinstance(node, ast.FunctionDef) and node.name not in HELPERS
]
CLOCKS = ("time_elapsed", "TimeElapsed", "total/duration", "total/steps_per_second", "misc/time_elapsed")
STATUS = {"SIGKILL": -9, "SIGTERM": 143, "SIGINT": 130, "SIGUSR1": 0}


def results(answer):
    return [line for line in answer.out.splitlines() if line.startswith("=")]


def logs(folder):
    tables = {path.name: rows(path) for path in (folder / "logs").glob("*.csv")}
    return {name: [{key: row[key] for key in row if key not in CLOCKS} for row in tables[name]] for name in tables}


@pytest.mark.parametrize("name", NAMES)
def test_a_disturbed_script_equals_a_plain_one(script, tmp_path, name):
    plain = script(tmp_path / "plain", CASES, name)
    command = (tmp_path / "disturbed", "--checkpoint-dir", "state", "--checkpoint-every", 0, CASES, name)
    stream = random.Random(name)
    for cause in ("SIGKILL", stream.choice(["SIGTERM", "SIGINT", "SIGUSR1"])):
        # Any number of workers may go on.
        workers = {"BASELINES_COMPAT_WORKERS": "1" if cause == "SIGKILL" else "2"}
        stopped = script(*command, signal=cause, steps=stream.randint(40, 60), status=STATUS[cause], env=workers)
        assert len(results(stopped)) < len(results(plain))
        assert "cannot restore" not in stopped.err and "may differ" not in stopped.err
    last = script(*command)
    assert "Resuming" in last.err or "had finished" in last.err
    assert "may differ" not in last.err
    assert results(last) == results(plain)
    assert logs(tmp_path / "disturbed") == logs(tmp_path / "plain")
    assert any(logs(tmp_path / "plain").values())


def test_a_finished_script_trains_no_more(script, tmp_path):
    command = (tmp_path, "--checkpoint-dir", "state", CASES, "several_models_and_calls")
    first = script(*command)
    first_logs = logs(tmp_path)
    again = script(*command, signal="SIGKILL", steps=1)
    assert again.err.count("is not run again") == 4
    assert results(again) == results(first) and logs(tmp_path) == first_logs
