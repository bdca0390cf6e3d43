"""Runs are averaged only where they are known to be seeds of one experiment."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from launchers.report.aggregates import aggregates
from launchers.slurm.supervisor import Ending
from launchers.sweep.run import Run, Task
from tests.launchers.report.test_from_logs import BOXING, PONG, new_run, old_run, table
from tests.launchers.sweep.commands import report

CARTPOLE = "CartPole-v1"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scores(*words):
    columns, _ = table(*words)
    return {
        label: [run["score"] for cell in it["envs"].values() for run in cell["runs"]] for label, it in columns.items()
    }


def monitor(name, start, score, length=100, episodes=30):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{score},{length},{at + 1}\n" for at in range(episodes))
    Path(name).write_text(f"#{json.dumps({'t_start': start, 'env_id': CARTPOLE})}\nr,l,t\n{rows}")


def amend(folder, **changes):
    path = folder / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def swept_script(seed, settings=None, **defaults):
    settings = {"script": "/home/train.py", "--seed": seed} | (settings or {})
    run = Run(Path(f"paper/seed={seed}"), Task(None, {}, settings, [], ".", {f"--{k}": v for k, v in defaults.items()}))
    run.save()
    run.end(Ending(0, was_terminated=False))
    old_run(run.files, CARTPOLE, seed)
    return run


@pytest.mark.parametrize(
    ("names", "flags", "expected"),
    [
        ("ppo_0 ppo_1", "", {"ppo": [0, 1]}),
        ("x/dqn/1 x/dqn/2", "", {"dqn": [0, 1]}),
        ("mine-seed42 mine-seed7", "", {"mine": [1, 0]}),
        ("batch_32 batch_256", "", {"batch_32": [0], "batch_256": [1]}),
        ("batch/32 batch/256", "", {"batch/32": [0], "batch/256": [1]}),
        ("layers_1 layers_2", "", {"layers_1": [0], "layers_2": [1]}),
        ("ppo_1 ppo_2 ppo_4", "", {"ppo_1": [0], "ppo_2": [1], "ppo_4": [2]}),
        ("ppo_1_seed0 ppo_2_seed0", "", {"ppo_1": [0], "ppo_2": [1]}),
        ("ppo ppo_0 ppo_1", "", {"old/ppo": [0], "old/ppo_{seed}": [1, 2]}),
        ("ppo_0 ppo_1", "--seed-pattern none", {"ppo_0": [0], "ppo_1": [1]}),
        ("b_32_7 b_32_9 b_64_7", "--seed-pattern *_{seed}", {"b_32": [0, 1], "b_64": [2]}),
        ("mine/monday mine/friday", "--seed-pattern mine/{seed}", {"mine": [1, 0]}),
    ],
)
def test_old_runs_are_seeds_only_where_their_paths_or_the_user_say_so(names, flags, expected):
    for score, name in enumerate(names.split()):
        old_run(f"old/{name}", CARTPOLE, score)
    assert scores("old", *flags.split()) == expected
    assert scores(*sorted(Path("old").iterdir()), *flags.split()) == expected


def test_the_zoos_numbered_experiments_are_seeds_only_with_the_same_settings():
    for number in (1, 2):
        (old_run(f"ppo2/{CARTPOLE}_{number}", CARTPOLE, number) / CARTPOLE).mkdir()
        Path(f"ppo2/{CARTPOLE}_{number}/{CARTPOLE}/config.yml").write_text("gamma: 0.9")
    assert scores("ppo2") == {"ppo2": [1, 2]}
    Path(f"ppo2/{CARTPOLE}_2/{CARTPOLE}/config.yml").write_text("gamma: 0.99")
    assert scores("ppo2") == {"ppo2/1": [1], "ppo2/2": [2]}


def test_files_that_an_earlier_run_left_are_refused():
    for env in range(4):
        monitor(f"old/{env}.monitor.csv", *(1e6, 10) if env < 2 else (0, 500))
    for flags in ([], ["--continued"]):
        assert "are of different runs" in report("old", "--scores", "training", *flags, status=2)
    assert scores("old", "--monitors", "[01].*") == {"old": [10]}


def test_files_that_follow_each_other_are_one_run_only_if_the_user_says_so():
    monitor("old/1.monitor.csv", 0, 500)
    monitor("old/2.monitor.csv", 1e6, 10)
    assert "pass --continued" in report("old", "--scores", "training", status=2)
    assert scores("old", "--continued", "--window", 30) == {"old": [10]}


def test_an_env_that_was_given_one_of_trainings_names_is_not_averaged_in():
    for name in ("0", "1", "0.writer-002"):
        monitor(f"old/{name}.monitor.csv", 0, 10)
    assert "may be of different things" in report("old", "--scores", "training", status=2)


def test_the_score_of_a_run_that_appended_is_its_last_jobs():
    Path("old").mkdir()
    rows = [f"{score},1,{at}\r\n" for score, episodes in ((10, 60), (50, 10)) for at in range(episodes)]
    Path("old/monitor.csv").write_text('#{"t_start": 1}\nr,l,t\r\n' + "".join(rows), newline="")
    assert scores("old", "--window", 10) == {"old": [50]}


@pytest.mark.parametrize("swept", [10_000, 20_000])
def test_a_swept_run_has_the_steps_that_its_launcher_was_last_given(swept):
    new_run("0", PONG, 0, seed=0)
    folder = new_run("1", PONG, 1, seed=1, saved=20_000, num_timesteps=20_000)
    Run(folder, Task("run_atari", {}, {"num_timesteps": swept}, [], ".")).save()
    assert scores() == {"ppo (num_timesteps=10000)": [0], "ppo (num_timesteps=20000)": [1]}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("began_with", {"earlier": [{"num_timesteps": 5}]}),
        ("ale-py", {"versions": {"ale-py": "0.11", "mujoco": "3"}}),
    ],
)
def test_runs_that_were_extended_or_had_another_emulator_are_kept_apart(name, changes):
    for seed in range(3):
        amend(new_run(seed, PONG, seed, seed), versions={"ale-py": "0.10", "mujoco": str(seed)})
    amend(Path("paper/2"), **changes)
    assert sorted(scores().values()) == [[0, 1], [2]]
    assert scores("paper", "--ignore", name) == {"ppo": [0, 1, 2]}


def test_a_scripts_runs_with_other_defaults_are_kept_apart():
    for seed, rate in enumerate((1, 1, 2)):
        swept_script(seed, lr=rate)
    assert scores() == {"train (lr=1)": [0, 1], "train (lr=2)": [2]}
    assert scores("paper", "--ignore", "lr") == {"train": [0, 1, 2]}


def test_a_scripts_runs_of_other_or_unrecorded_code_are_kept_apart():
    for seed, loaded in enumerate(
        ({"train.py": "aaa"}, {"train.py": "aaa", "maze.py": "ccc"}, {"train.py": "bbb"}, {})
    ):
        lines = (json.dumps(pair) + "\n" for pair in loaded.items())
        (swept_script(seed).folder / "code.jsonl").write_text("".join(lines))
    assert scores() == {"train (train.py=aaa)": [0, 1], "train (train.py=bbb)": [2], "train (code=unrecorded)": [3]}
    assert scores("paper", "--ignore", "train.py", "--ignore", "code") == {"train": [0, 1, 2, 3]}


def test_an_env_flag_that_the_monitors_do_not_show_is_a_setting():
    for seed, env in enumerate(("cartpole", "heavy-pole")):
        swept_script(seed, {"--env": env})
    assert scores() == {"train": [0], "train (env=heavy-pole)": [1]}


def test_a_log_that_lacks_rows_of_its_checkpoint_gives_no_score():
    for seed in (0, 1):
        folder = new_run(seed, PONG, seed, seed)
        shutil.copy(folder / "0.monitor.csv", folder / "checkpoints/10000/0.monitor.csv.copy")
    rows = Path("paper/1/0.monitor.csv").read_text().splitlines(keepends=True)
    Path("paper/1/0.monitor.csv").write_text("".join(rows[:-1]))
    assert scores() == {"ppo": [0]} and "fewer episodes than its checkpoint" in table()[1]


def test_steps_that_differ_within_a_column_are_shown_as_a_range():
    for env, episodes in ((PONG, 200), (BOXING, 400)):
        old_run(f"old/{env}", env, 1, episodes)
    assert "10,000 to 20,000" in report("old", "--scores", "training")


@pytest.mark.parametrize(("length", "games"), [(27_000, [BOXING, PONG]), (27_001, [BOXING])])
def test_only_games_within_the_humans_time_are_normalised(length, games):
    for env in (PONG, BOXING):
        log = old_run(f"old/{env}", env, 1) / "0.monitor.csv"
        log.write_text(log.read_text() + f"1,{length},999\n" * (env == PONG))
    columns, warnings = table("old")
    assert json.loads(Path("table.json").read_text())["games"] == games
    assert (
        (columns["old"]["envs"][PONG]["human_normalized"] is None)
        == ("over 108,000" in warnings)
        == (PONG not in games)
    )


def test_no_aggregate_mixes_families_of_ids():
    for at, env in enumerate((PONG, "ALE/Pong-v5")):
        new_run(at, env, 1, seed=0)
    columns, warnings = table()
    assert not columns["ppo"]["aggregates"] and "Report them apart" in warnings


def test_a_game_with_fewer_runs_weighs_the_same_in_the_iqm():
    few, many = np.array([0.0, 1]), np.array([2.0, 3, 4, 9])
    assert aggregates([few, many])["iqm"].value == pytest.approx(np.mean([1, 1, 2, 3]))
