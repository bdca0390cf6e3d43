"""The manual's recipes for W&B, offline."""

import re

import pytest

from tests import helpers

LAUNCHER, OLD_SCRIPT = re.findall(r"```python\n(.*?)```", (helpers.ROOT / "docs/export.md").read_text(), re.DOTALL)
# Nothing may be sent, and nothing asked about the machine.
OFFLINE = {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_X_DISABLE_STATS": "true",
    "WANDB_X_DISABLE_MACHINE_INFO": "true",
}


def summary_of(folder, script, *arguments):
    """The last values that W&B has, as it prints them."""
    (folder / "tracked.py").write_text(script)
    output = helpers.run("tracked.py", *arguments, cwd=folder, env=OFFLINE | {"HOME": str(folder)})
    assert len(list(folder.glob("wandb/offline-run-*/*.wandb"))) == 1
    pairs = re.findall(r"^wandb: +(\S+) (-?\d\S*)$", output.partition("Run summary:")[2], re.MULTILINE)
    return {name: float(value) for name, value in pairs}


def test_a_launchers_log_reaches_it(tmp_path):
    flags = "--tensorboard --log-dir run --num-timesteps 512 --n-steps 32".split()
    summary, last = summary_of(tmp_path, LAUNCHER, *flags), helpers.rows(tmp_path / "run/progress.csv")[-1]
    assert summary["global_step"] == 512
    assert summary["ep_reward_mean"] == pytest.approx(float(last["ep_reward_mean"]), abs=1e-4)


def test_an_old_scripts_log_reaches_it(tmp_path):
    summary = summary_of(tmp_path, OLD_SCRIPT.replace("10_000", "256"))
    assert summary["global_step"] == 256 and summary["episode_reward"] >= 8
