"""Old-style scripts must print what they printed on the old stack."""

import subprocess

from tests.support import ROOT, run

PROBES = ROOT / "tests" / "probes"


def test_atari_factory(tmp_path):
    script = (PROBES / "atari_factory.py").read_text().replace("stable_baselines.common.vec_env", "baselines_compat")
    (tmp_path / "probe.py").write_text(
        script.replace("stable_baselines.common", "baselines_compat").replace("stable_baselines", "baselines_compat")
    )
    assert run(tmp_path / "probe.py", stderr=subprocess.DEVNULL) == (PROBES / "atari_factory.expected").read_text()
