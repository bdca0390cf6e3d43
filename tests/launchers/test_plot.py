from pathlib import Path

import pytest
from matplotlib.axes import Axes

from launchers import plot
from tests.launchers.report.test_from_logs import BOXING, PONG, new_run, old_run
from tests.launchers.sweep.commands import _output, report


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_plot_draws_the_reports_curves_and_bands(monkeypatch):
    for seed in (0, 1):
        old_run(f"paper/$_$/dqn_{seed}", PONG, 10 * seed)
        new_run(f"boxing{seed}", BOXING, 2 + 2 * seed, seed)
    for size in (32, 256):
        old_run(f"paper/$batch$_{size}", PONG, size)
    bands = []
    monkeypatch.setattr(Axes, "fill_between", lambda _, x, low, high, **style: bands.append((x[-1], low[-1], high[-1])))
    printed = _output(plot, ["paper", "--output", "curve.svg"], 0)
    root = 2**0.5
    expected = [
        (10_000, 3 - root, 3 + root),
        (10_000, 256, 256),
        (10_000, 32, 32),
        (10_000, 5 - 5 * root, 5 + 5 * root),
    ]
    assert bands == list(map(pytest.approx, expected))
    assert "dqn: 2 runs" in printed and "--seed-pattern '*_{seed}'" in printed
    assert "$batch$_256" in Path("curve.svg").read_text()
    report("paper", "--scores", "training", "--figures", "figures")
    assert bands[4:8] == bands[:4]


def test_a_run_under_way_is_drawn_and_one_without_episodes_is_named():
    new_run("begun", PONG, 1, seed=0, saved=100)
    old_run("paper/idle", PONG, 1, episodes=0)
    printed = _output(plot, ["paper"], 0)
    assert "ppo: 1 run" in printed and "Left out: paper/idle" in printed
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    assert "nothing to draw" in _output(plot, ["paper/idle"], 2)
    assert "no runs or monitor files" in _output(plot, ["absent"], 2)
