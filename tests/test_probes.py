"""Old-style scripts must print what they printed on the old stack, under plain `python`."""

import subprocess

import pytest

from tests.helpers import ROOT, run

PROBES = ROOT / "tests" / "probes"


@pytest.mark.parametrize("name", sorted(path.stem for path in PROBES.glob("*.py")))
def test_probe(name, tmp_path):
    printed = run(PROBES / f"{name}.py", cwd=tmp_path, env={"PYTHONPATH": ""}, stderr=subprocess.DEVNULL)
    assert printed == (PROBES / f"{name}.expected").read_text()
