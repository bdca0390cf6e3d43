"""Published scores stand only beside runs that are like theirs. The figures here were read from the sources."""

import csv
import json
from pathlib import Path

import pytest

from launchers.report.__main__ import make_parser
from launchers.report.published.matching import compare
from launchers.report.published.sources import SOURCES, all_series
from launchers.report.reading.result import Result
from tests.launchers.report.test_from_logs import PONG, new_run, old_run
from tests.launchers.sweep.commands import report

STOPPED = {"saved": 200_000, "num_timesteps": 10**7, "stop_at": 200_000}
BREAKOUT = "BreakoutNoFrameskip-v4"
DOPAMINE = {"algo": "dqn", "protocol": "dopamine", "num_timesteps": 500_000, "exploration_fraction": 0.5}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cell_and_warnings(env_id, *flags):
    report("paper", "--published", "--scores", "training", "--json", "t.json", *flags)
    found = json.loads(Path("t.json").read_text())
    return found["columns"][0]["envs"][env_id], "\n".join(found["warnings"])


def gym_run(env_id, steps, rows, columns="r,l,t", **settings):
    folder = new_run("run", env_id, 0, seed=0, saved=steps)
    settings = {"launcher": "run_gym", "env": env_id, "seed": 0, "num_timesteps": steps, "algo": "ppo"} | settings
    (folder / "run.json").write_text(json.dumps({"settings": settings}))
    (folder / "0.monitor.csv").write_text("\n".join([f'#{{"t_start": 1, "env_id": "{env_id}"}}', columns, *rows, ""]))


def test_every_format_has_the_published_score_with_its_spread_seeds_and_source():
    for seed in (0, 1):
        new_run(f"breakout{seed}", BREAKOUT, 6 + seed, seed, **STOPPED)
    new_run("boxing", "BoxingNoFrameskip-v4", 1, 0, **STOPPED)
    flags = "--markdown t.md --latex t.tex --csv t.csv --json t.json".split()
    printed = report("paper", "--published", "--scores", "training", *flags)
    for text in (printed, Path("t.md").read_text(), Path("t.tex").read_text().replace(r"$\pm$", "±")):
        assert "6.50 ± 0.71 (2)" in text and "6.65 ± 0.74 (6)" in text and "openai/baselines" in text
        assert "ppo has no published score on BoxingNoFrameskip-v4." in text
    assert "{lrr}" in Path("t.tex").read_text()
    (row,) = (row for row in csv.DictReader(Path("t.csv").read_text().splitlines()) if row["kind"] == "published")
    assert [float(row[name]) for name in ("value", "low", "high", "runs")] == pytest.approx([6.65, 5.91, 7.39, 6])
    assert (row["env"], row["scores_from"]) == (BREAKOUT, "OpenAI baselines")
    stored = json.loads(Path("t.json").read_text())
    boxing, breakout = stored["columns"][0]["envs"].values()
    assert stored["format"] == 1 and boxing["published"] is None
    assert breakout["published"].items() >= {"score": 6.65, "spread": 0.74, "seeds": 6}.items()
    assert "published" not in report("paper", "--scores", "training").replace(str(Path.cwd()), "")


@pytest.mark.parametrize(
    "changes, flags, reason",
    [
        ({"num_timesteps": 200_000, "stop_at": None}, [], "OpenAI baselines trained with --num-timesteps 10000000"),
        ({"stop_at": 150_000, "saved": 150_000}, [], "has scores at each 100,000 steps up to 10,000,000"),
        ({"saved": 100_000}, ["--unfinished"], "OpenAI baselines counts no unfinished run"),
        ({"sticky": 0.25}, [], "plays under the protocol deepmind, with sticky=0.0"),
        ({"env_arg": ["mode=1"]}, [], "gave the env no arguments"),
        ({"wrapper": ["mine:Easier"]}, [], "had no wrapper that could change the episodes"),
        ({"load_digest": "0f"}, [], "trained afresh"),
        ({"max_steps": 4500}, [], "with max_steps=0"),
        ({}, ["--window", "10"], "needs --scores training --window 100"),
        ({}, ["--window-steps", "100"], "rl-baselines-zoo has only a final score, and needs --scores evaluation"),
        ({"algo": "dqn", "exploration_fraction": 0.1}, ["--window", "10"], "lowers its exploration over 250,000"),
    ],
)
def test_a_near_miss_gets_a_reason_and_no_score(changes, flags, reason):
    new_run("run", PONG, 1, 0, **STOPPED | changes)
    cell, warnings = cell_and_warnings(PONG, *flags)
    assert cell["published"] is None and reason in warnings


def test_an_old_run_is_not_matched_by_the_name_of_its_folder():
    old_run("paper/ppo", "Hopper-v2", 1, episodes=20_000)
    cell, warnings = cell_and_warnings("Hopper-v2")
    assert cell["published"] is None and "Only a launcher's run records its algorithm" in warnings


def test_dopamine_is_compared_by_the_last_steps_on_an_id_that_its_protocol_makes_sticky():
    new_run("run", BREAKOUT, 1, 0, saved=500_000, **DOPAMINE)
    cell, _ = cell_and_warnings(BREAKOUT, "--window-steps", "250000")
    assert (cell["published"]["score"], cell["published"]["spread"]) == (3.06, 0.17)
    assert cell["runs"][0]["episodes"] == 5000 and cell["mean"] == pytest.approx((100 - 99 * 4900) / 5000)


def test_her_is_compared_by_its_success_rate_and_its_physics_is_named():
    rows = [f"-9,50,{n},{n >= 385}" for n in range(400)]
    gym_run("FetchReach-v1", 20_000, rows, "r,l,t,is_success", algo="sac", her=True)
    cell, warnings = cell_and_warnings("FetchReach-v1", "--success", "--window", "20")
    assert (cell["mean"], cell["published"]["score"]) == (0.75, 1)
    assert "The physics differs on FetchReach-v1" in warnings


def test_success_is_refused_where_no_monitor_has_it():
    new_run("run", PONG, 1, 0)
    assert "has no column is_success" in report("paper", "--scores", "training", "--success", status=2)


@pytest.mark.parametrize(
    "algo, env_id, steps, flags, expected",
    [
        ("ppo", "Acrobot-v1", 10**6, [], -85.137),
        ("ppo", "Acrobot-v1", 10**6, ["--deterministic"], "was played without --deterministic"),
        ("dqn", "Acrobot-v1", 10**5, ["--deterministic"], -88.103),
        ("dqn", "Acrobot-v1", 10**5, ["--epsilon", "0.05"], "was played without --epsilon"),
        ("sac", "Pendulum-v0", 60_000, [], -159.669),
        ("sac", "Pendulum-v1", 60_000, [], "is for Pendulum-v0"),
        ("sac", "Pendulum-v0", 50_000, [], "trained with --num-timesteps 60000"),
    ],
)
def test_the_zoo_is_compared_with_models_that_are_played_as_its_own(algo, env_id, steps, flags, expected):
    settings = {"launcher": "run_gym", "num_timesteps": steps}
    run = Result(Path(), env_id, algo, settings, "0", steps, is_finished=True, model=Path("model.zip"))
    found = compare([run], steps, make_parser().parse_args([".", *flags]))
    if isinstance(expected, str):
        assert found.score is None and found.misses == [f"That of rl-baselines-zoo {expected}"]
    else:
        assert found.score.score == expected


def test_no_cell_can_have_two_published_scores():
    keys = [(series.source.measure, series.algo, series.env) for series in all_series()]
    assert len(set(keys)) == len(keys) and len({source.measure for source in SOURCES}) == len(SOURCES)
