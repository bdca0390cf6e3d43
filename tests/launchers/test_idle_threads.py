"""A launcher's idle threads soon sleep, unless the user has said how they are to wait."""

import re

import pytest

from tests.helpers import run

# OpenMP prints its settings as it loads. The device is refused just after that.
COMMAND = "-m launchers.run_gym --device nowhere".split()


@pytest.mark.parametrize(("chosen", "spins"), [({}, "5000"), ({"OMP_WAIT_POLICY": "passive"}, "0")])
def test_openmp_gets_its_spin_count_before_it_loads(chosen, spins, monkeypatch, tmp_path):
    monkeypatch.delenv("GOMP_SPINCOUNT", raising=False)
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    output = run(*COMMAND, status=None, cwd=tmp_path, env={"OMP_DISPLAY_ENV": "verbose", **chosen})
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\d+)'", output)) == {spins}
