"""The table of published results on a real, throw-away SLURM."""

import re

RECIPE = "CartPole-v1: {n_timesteps: 64, policy: MlpPolicy, n_steps: 32, nminibatches: 1}\n"


def test_the_same_command_submits_a_cell_and_later_prints_its_row(cluster, tmp_path):
    (tmp_path / "a zoo/hyperparams").mkdir(parents=True)
    (tmp_path / "a zoo/hyperparams/ppo2.yml").write_text(RECIPE)
    script = r"""
        reproduce() { python -m reproduce ppo-CartPole --zoo 'a zoo' --log-dir out --sbatch '--ntasks 1' 2>&1; }
        reproduce
        drain
        reproduce
    """
    submitted, _, collected = cluster(script).partition("Not finished yet: ppo-CartPole.")
    assert "Submitted array" in submitted and "| ppo-CartPole" not in submitted
    assert re.search(r"\| ppo-CartPole \| 64 \| [\d.]+, [\d.]+, [\d.]+ \| [\d.]+ \| none \|", collected)
