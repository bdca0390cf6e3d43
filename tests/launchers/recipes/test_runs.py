"""Runs from `--config`: what they learn from, their resumes, their ranks, their models and their sweeps."""

import contextlib
import json

import numpy as np
import pytest
import stable_baselines

from baselines_compat.algorithms.off_policy import OffPolicy
from baselines_compat.algorithms.td3 import TD3
from baselines_compat.experience.noise import NormalActionNoise
from baselines_compat.parallel.world import World
from baselines_compat.training.console import Console
from baselines_compat.training.signals import Signals
from launchers.job import flags, settings
from launchers.job.job import Job
from launchers.presets.gym import Gym
from launchers.sweep.checks.of_launcher import LauncherSweep
from tests.launchers.recipes.asking import write
from tests.launchers.test_algorithms import several, weights

SAC = "n_timesteps: 120; batch_size: 8; learning_starts: 20; train_freq: 10; policy_kwargs: dict(layers=[8])"
CASES = {
    "sac": f"{SAC}; learning_rate: lin_1e-3; normalize: true; noise_type: lin_normal; noise_std: 0.5",
    "a2c": "n_timesteps: 120; lr_schedule: middle_drop; policy: MlpLstmPolicy; policy_kwargs: dict(n_lstm=4)",
    "ppo": "n_timesteps: 120; n_steps: 12; learning_rate: lin_1e-3; normalize: true; frame_stack: 2; "
    "env_wrapper: utils.wrappers.TimeFeatureWrapper",
}
COMMON = "--env Pendulum-v0 --workers 0 --report-every 20"


def train(folder, algo, entry, more=""):
    words = f"{COMMON} --algo {algo} --config {write(folder / 'own.yml', entry, 'Pendulum-v0')} --log-dir {folder}/run"
    args = flags.parse(Gym(), [*words.split(), *more.split()], World())
    signals = Signals()
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(signals.release)
        Job(settings.from_arguments(Gym(), args), args, World(), Console(speaks=False), cleanup).train(signals)
    return folder / "run"


def test_a_resume_from_a_moved_file_is_exact_and_ranks_change_only_the_rounding(tmp_path):
    def command(algo, file, folder):
        path = write(tmp_path / f"{algo}-{file}.yml", CASES[algo], "Pendulum-v0")
        return f"run_gym {COMMON} --algo {algo} --num-envs 2 --config {path} --log-dir {tmp_path / algo / folder}"

    alone = several(
        [
            (text,)
            for algo in CASES
            for text in (
                command(algo, "first", "whole"),
                command(algo, "first", "parts") + " --stop-at 60",
                command(algo, "moved", "parts"),
            )
        ]
    )
    together = several([(command(algo, "first", "ranks"),) for algo in CASES], ranks=2)
    assert [status for _, status in alone + together] == [0] * 12, alone + together
    for algo in CASES:
        whole, parts, ranks = (weights(tmp_path / algo / folder) for folder in ("whole", "parts", "ranks"))
        for name in whole:
            np.testing.assert_array_equal(whole[name], parts[name])
            np.testing.assert_allclose(whole[name], ranks[name], rtol=1e-3, atol=1e-4)


def test_off_policy_rewards_are_stored_raw_and_scaled_as_they_are_sampled(tmp_path, monkeypatch):
    sample, seen = OffPolicy.sample, []

    def spy(self):
        batch = sample(self)
        (ring,) = self.rings()
        seen.append((batch.rewards.numpy().copy(), ring.take(np.arange(len(ring))).reward))
        return batch

    monkeypatch.setattr(OffPolicy, "sample", spy)
    train(tmp_path, "sac", f"{SAC}; gamma: 0.5; normalize: true")
    sampled, stored = seen[-1]
    returns = [sum(reward * 0.99**age for age, reward in enumerate(stored[step::-1])) for step in range(len(stored))]
    for reward in sampled:
        assert np.isclose(stored / np.std(returns), reward, rtol=2e-3).any()


def test_linear_noise_fades_from_the_first_step_that_has_any(tmp_path, monkeypatch):
    act, actions = TD3.act, []

    def spy(self, *arguments):
        decision = act(self, *arguments)
        actions.append(decision.actions.item())
        return decision

    monkeypatch.setattr(TD3, "act", spy)
    monkeypatch.setattr(TD3, "policy_actions", lambda *_: np.zeros((1, 1), np.float32))
    monkeypatch.setattr(NormalActionNoise, "__call__", lambda self: np.full(1, self._sigma))
    train(tmp_path, "td3", f"{SAC}; noise_type: lin_normal; noise_std: 0.5; noise_std_final: 0.2")
    assert actions[20:] == pytest.approx(0.5 - 0.3 * np.arange(100) / 120)


@pytest.mark.parametrize("envs", [1, 2])
def test_the_old_cadence_counts_the_steps_of_all_envs(envs, tmp_path, monkeypatch):
    is_due, answers = TD3.is_due, []
    monkeypatch.setattr(TD3, "is_due", lambda *arguments: answers.append(is_due(*arguments)) or answers[-1])
    entry = "n_timesteps: 26; batch_size: 8; learning_starts: 21; train_freq: 1; gradient_steps: 1"
    train(tmp_path, "td3", entry, f"--num-envs {envs}")
    assert answers == [True, False] * 3


def test_the_old_class_loads_the_entrys_settings(tmp_path):
    entry = f"{SAC}; learning_rate: lin_1e-3; noise_type: ornstein-uhlenbeck; noise_std: 0.5"
    model = stable_baselines.SAC.load(train(tmp_path, "sac", entry) / "model.zip")
    assert (model.learning_rate(0.5), model.action_noise._dt, model.batch_size) == (5e-4, 0.01, 8)


def test_a_sweep_takes_each_envs_entry(tmp_path):
    path = tmp_path / "own.yml"
    path.write_text("CartPole-v1: {policy: MlpPolicy, n_timesteps: 1}\nWalk-v0: {policy: MlpPolicy, n_timesteps: 2}\n")
    sweep = LauncherSweep(Gym(), ["--config", str(path)])
    tasks = sweep.tasks([{"env": "CartPole-v1"}, {"env": "tests.launchers.own_env:Walk-v0"}])
    assert [task.settings["num_timesteps"] for task in tasks] == [1, 2]
    assert str(path) not in json.dumps([task.settings for task in tasks])
    assert str(path) in sweep.loaded
