"""Reports that play the models of released run folders."""

import json
import shutil
from argparse import Namespace
from pathlib import Path

from launchers.evaluate.player import Player
from launchers.evaluate.subject import open_subject
from launchers.report import playing
from tests.helpers import ROOT, run
from tests.launchers.report.test_from_logs import old_run
from tests.launchers.sweep.commands import report


def test_scores_are_evaluates_on_any_ranks_and_are_played_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("atari", "gym"):
        shutil.copytree(ROOT / "tests/released/1" / name, Path("paper", name))
    Path("paper/old").mkdir()
    shutil.copy("paper/gym/0.monitor.csv", "paper/old")
    flags = ["paper", "--unfinished", "--horizon", 30, "--epsilon", 0.5, "--json", "table.json"]

    def scores():
        columns = json.loads(Path("table.json").read_text())["columns"]
        return {it["label"]: (it["scores_from"], *(cell["mean"] for cell in it["envs"].values())) for it in columns}

    output = run("-m", "launchers.report", *flags, "--episodes", 3, ranks=2)
    assert "differ in where their scores come from" in output and "The horizon cut 3 of" in output
    player = Player(open_subject(Path("paper/gym")), epsilon=0.5, horizon=30)
    returns = [player.play("Pendulum-v0", episode)["return"] for episode in range(4)]
    assert scores()["old"][0] == "training"
    assert (
        scores()["ppo (run_gym)"][0] == "evaluation" and abs(scores()["ppo (run_gym)"][1] - sum(returns[:3]) / 3) < 1e-9
    )

    played, play = [], Player.play
    monkeypatch.setattr(Player, "play", lambda self, *turn: played.append(turn[1]) or play(self, *turn))
    for episodes in (2, 4):
        report(*flags, "--episodes", episodes)
        assert abs(scores()["ppo (run_gym)"][1] - sum(returns[:episodes]) / episodes) < 1e-9
    assert played == [3, 3]
    report(*flags, "--episodes", 1, "--seed", 1)
    assert played == [3, 3, 0, 0]
    with open("paper/gym/model.zip", "ab") as model:
        model.write(b"\0")
    report(*flags, "--episodes", 1)
    assert played == [3, 3, 0, 0, 0]


def test_a_game_is_cut_where_the_humans_was_unless_the_horizon_asks_for_more(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(playing, "HUMAN_FRAMES", 120)
    shutil.copytree(ROOT / "tests/released/1/atari", "atari")

    def played(*flags):
        shutil.rmtree("atari/evaluations", ignore_errors=True)
        report("atari", "--unfinished", "--episodes", 1, "--json", "table.json", *flags)
        (kept,) = Path("atari/evaluations").iterdir()
        games = json.loads(Path("table.json").read_text())["games"]
        return json.loads(kept.read_text())["episodes"][0]["frames"], len(games)

    for flags in ([], ["--horizon", 30]):
        frames, games = played(*flags)
        assert 120 <= frames < 124 and games == 1
    frames, games = played("--horizon", 40)
    assert frames >= 160 and games == 0


def test_models_with_and_without_statistics_share_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = ROOT / "tests/legacy/models"
    for name in ("plain-seed0", "normalized-seed0", "normalized-seed1"):
        shutil.copy(models / "PPO2_Pendulum-v0_normalised.zip", old_run(f"old/{name}", "Pendulum-v0", 0) / "final.zip")
    shutil.copy(models / "vec_normalize.pickle", "old/normalized-seed0/statistics")
    flags = "old --model final.zip --episodes 1 --horizon 20 --json table.json".split()
    assert "normalized-seed1. It has no statistics" in report(*flags, "--vec-normalize", "statistics")
    normalized, plain = (it["envs"]["Pendulum-v0"] for it in json.loads(Path("table.json").read_text())["columns"])
    for cell, statistics in ((normalized, "old/normalized-seed0/statistics"), (plain, None)):
        subject = open_subject(
            Path("old/plain-seed0/final.zip"), Namespace(env="Pendulum-v0", vec_normalize=statistics)
        )
        assert cell["mean"] == Player(subject, horizon=20).play("Pendulum-v0", 0)["return"]
    assert normalized["mean"] != plain["mean"]
    assert "fits no file" in report(*flags, "--vec-normalize", "absent", status=2)
    assert "No model has a wrapper Mine" in report(*flags, "--without", "Mine", status=2)


def test_steps_of_evaluation_count_the_whole_episodes_that_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "tests/released/1/gym", "gym")
    player = Player(open_subject(Path("gym")), horizon=10)
    returns = [player.play("Pendulum-v0", episode)["return"] for episode in range(4)]
    flags = ["gym", "--unfinished", "--horizon", 10, "--episodes", 2, "--json", "table.json"]
    for steps, count in ((49, 4), (30, 3), (5, 2)):
        report(*flags, "--evaluation-steps", steps)
        (played,) = json.loads(Path("table.json").read_text())["columns"][0]["envs"]["Pendulum-v0"]["runs"]
        assert played["episodes"] == count and abs(played["score"] - sum(returns[:count]) / count) < 1e-9
    assert "--success needs is_success" in report(*flags, "--success", status=2)
