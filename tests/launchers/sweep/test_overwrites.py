"""A script that writes to one fixed place cannot destroy the results of the sweep's other runs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from baselines_compat.swept_run import overwrites
from tests.helpers import ROOT
from tests.launchers.sweep.commands import sweep


def test_a_second_run_stops_before_it_overwrites_the_firsts_model():
    Path("old.py").write_text("import sys\nopen('model', 'w').write(sys.argv[2])")
    line = "old.py --no-check --cwd . --over seed=0,1 --at-once 1 --log-dir paper"
    assert "model, which the run seed=0 has written" in sweep(line, status=1) and Path("model").read_text() == "0"
    sweep(f"{line} --allow-overwrites")
    assert Path("model").read_text() == "1"


@pytest.mark.parametrize(
    ("code", "is_stopped"),
    [
        ("shutil.rmtree('logs', ignore_errors=True)", True),
        ("os.remove('logs/model')", True),
        ("open('new', 'w').write('other'); os.replace('new', 'logs/model')", True),
        ("open('new', 'w').write('first'); os.replace('new', 'logs/model')", False),
        ("open('logs/model', 'a'); open('logs/lock', 'w'); open('logs/.cache', 'w'); open(os.devnull, 'w')", False),
    ],
)
def test_only_what_loses_a_file_is_stopped(code, is_stopped):
    def as_run(name, code):
        os.makedirs(f"paper/{name}")
        ledger = json.dumps([os.path.abspath("paper/ledger"), os.path.abspath(f"paper/{name}")])
        env = os.environ | {overwrites.VARIABLE: ledger, "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-c", f"import baselines_compat, os, shutil\n{code}"]
        return subprocess.run(command, env=env, capture_output=True, text=True).stderr

    os.mkdir("logs")
    files = "for name in ('logs/model', 'logs/model', 'logs/.cache', os.devnull): open(name, 'w').write('first')"
    assert not as_run("first", f"{files}\nopen('logs/lock', 'w')")
    errors = as_run("second", code)
    assert "would destroy" in errors if is_stopped else not errors
    assert Path("logs/model").read_text() == "first"


WRITERS = """
import baselines_compat, sys, torch
value, script = torch.tensor(int(sys.argv[1])), torch.jit.trace(torch.nn.Linear(1, 1), torch.zeros(1))
for write in (lambda: torch.save(value, "model.pt"), lambda: torch.jit.save(script, "script.pt")) * 2:
    try:
        write()
    except RuntimeError as error:
        print(error)
print(int(torch.load("model.pt")))
"""


def test_what_torch_writes_in_compiled_code_is_guarded():
    for number, refusals in enumerate((0, 4)):
        os.makedirs(f"paper/{number}")
        ledger = json.dumps([os.path.abspath("paper/ledger"), os.path.abspath(f"paper/{number}")])
        env = os.environ | {overwrites.VARIABLE: ledger, "PYTHONPATH": str(ROOT)}
        output = subprocess.check_output([sys.executable, "-c", WRITERS, str(number)], env=env, text=True)
        assert output.count("would destroy") == refusals and output.split()[-1] == "0"
