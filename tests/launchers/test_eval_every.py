"""`--eval-every` scores a run as it goes, and changes nothing else."""

import os
import random

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from launchers.cli.arguments import MAX_SEED
from launchers.evaluate.player import Player
from launchers.evaluate.subject import open_subject
from launchers.job.evaluation.player import unnoticed
from tests.helpers import logs, rows, run
from tests.launchers.test_algorithms import several, weights

JOB = "run_gym --num-envs 2 --workers 0 --n-steps 16 --nminibatches 1 --noptepochs 1"
CARTPOLE = f"{JOB} --num-timesteps 160 --learning-rate 0.01"
EVALUATED = f"{CARTPOLE} --eval-every 64 --eval-episodes 3"
COUNTING = f"{JOB} --num-timesteps 64 --env tests.launchers.evaluated:Counting-v0"
ENDLESS = f"{JOB} --num-timesteps 32 --env tests.launchers.evaluated:Endless-v0"
ENDLESS += " --eval-every 32 --eval-episodes 1 --eval-horizon 200"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("evaluated")
    (root / "signal").write_text("SIGTERM")
    (root / "taken").mkdir()
    (root / "taken/best_model.zip").write_text("mine")
    commands = {
        "plain": CARTPOLE,
        "whole": f"{EVALUATED} --tensorboard",
        "parts 1": f"{EVALUATED} --stop-at 96",
        "parts 2": f"{EVALUATED} --eval-episodes 4",
        "parts 3": CARTPOLE,
        "parts 4": EVALUATED,
        "idle": f"{CARTPOLE} --eval-episodes 3",
        "taken": EVALUATED,
        "endless 1": ENDLESS,
        "endless 2": ENDLESS,
        "endless 3": ENDLESS,
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TESTS_PID", str(os.getpid()))
        patch.setenv("SIGNAL_FILE", str(root / "signal"))
        said = several([(f"{command} --log-dir {root / name.split()[0]}",) for name, command in commands.items()])
    return root, dict(zip(commands, said, strict=True))


def test_the_training_is_the_same(runs):
    plain, evaluated = runs[0] / "plain", runs[0] / "whole"
    np.testing.assert_equal(weights(plain), weights(evaluated))
    assert logs(plain).items() < logs(evaluated).items()


def test_a_users_env_shares_no_globals_with_the_training_and_gives_raw_rewards(tmp_path):
    flags = ["--num-envs", "1", "--eval-every", "32", "--eval-episodes", "1", "--log-dir", tmp_path]
    run("-m", *f"launchers.{COUNTING}".split(), *flags)
    assert [row["mean_return"] for row in rows(tmp_path / "evaluations.csv")] == ["300.0"] * 2
    assert set(np.diff([float(row["r"]) for row in rows(tmp_path / "0.monitor.csv")])) == {300}


def test_the_best_model_has_the_best_score_of_the_logs(runs):
    folder = runs[0] / "whole"
    scores = {int(row["total_timesteps"]): float(row["mean_return"]) for row in rows(folder / "evaluations.csv")}
    assert list(scores) == [64, 128, 160] and len(set(scores.values())) > 1
    player = Player(open_subject(folder / "best_model.zip"), seed=MAX_SEED + 1)
    assert np.mean([player.play("CartPole-v1", episode)["return"] for episode in range(3)]) == max(scores.values())
    events = EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("eval/mean_return")
    assert {event.step: event.value for event in events} == pytest.approx(scores)


def test_a_resume_gives_the_same_log_and_best_model(runs):
    for name in ("evaluations.csv", "best_model.zip"):
        assert (runs[0] / "parts" / name).read_bytes() == (runs[0] / "whole" / name).read_bytes()


def test_refusals(runs):
    root, said = runs
    assert "--eval-episodes was 3, and is now 4" in said["parts 2"][0]
    assert "--eval-every was 64, and is now not set" in said["parts 3"][0]
    assert "--eval-episodes does nothing without --eval-every" in said["idle"][0]
    assert said["taken"][1] == 2 and (root / "taken/best_model.zip").read_text() == "mine"


def test_a_signal_breaks_off_the_last_evaluation_and_the_next_job_makes_up_for_it(runs):
    root, said = runs
    assert said["endless 1"][1] == 143 and "saved at 32 steps" in said["endless 1"][0]
    assert "Evaluated" not in said["endless 1"][0] and "the horizon cut 1" in said["endless 2"][0]
    assert "already finished" in said["endless 3"][0]
    assert [row["mean_length"] for row in rows(root / "endless/evaluations.csv")] == ["200.0"]


def test_ranks_give_the_same_scores(runs, tmp_path):
    ((_, status),) = several([(f"{EVALUATED} --log-dir {tmp_path}",)], ranks=2)
    assert status == 0 and rows(tmp_path / "evaluations.csv") == rows(runs[0] / "whole/evaluations.csv")


def test_the_global_streams_are_left_alone():
    def draws(disturb):
        random.seed(0), np.random.seed(0), torch.manual_seed(0)
        with unnoticed(torch.device("cpu")):
            disturb()
        return random.random(), np.random.rand(), torch.rand(1).item()

    assert draws(lambda: (random.seed(1), np.random.seed(1), torch.manual_seed(1))) == draws(lambda: None)
