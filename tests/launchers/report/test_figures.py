"""What the figures say, how large they are, and the published curves in them."""

from pathlib import Path

import pytest
from matplotlib import image
from matplotlib.figure import Figure
from matplotlib.text import Text

from launchers import plot
from tests.launchers.report.test_from_logs import BOXING, new_run
from tests.launchers.report.test_published import BREAKOUT, STOPPED
from tests.launchers.sweep.commands import _output, report


@pytest.fixture(autouse=True)
def _runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for env_id, seed in ((BREAKOUT, 0), (BREAKOUT, 1), (BREAKOUT, 2), (BOXING, 0), (BOXING, 1)):
        new_run(f"{env_id}-{seed}", env_id, seed, seed, **STOPPED)


@pytest.fixture
def drawn(monkeypatch):
    """The figures that are saved, each once. They are not laid out, which is slow."""
    figures = {}
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.setdefault(figure))
    return figures


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def test_each_figure_has_the_users_words_and_size_and_says_what_its_band_is(drawn):
    flags = ["--title", "Cost $1", "--xlabel", "Steps", "--ylabel", "Points", "--label", "ppo", "_Ours"]
    printed = report("paper", "--scores", "training", "--figures", "figures", "--figure-size", 5, 3, *flags)
    curves, aggregates, profile = map(words, drawn)
    assert "_Ours" in printed and "Points" in curves and "Environment steps" not in curves
    assert "one sample standard deviation" in curves and "published" not in curves
    assert all("95% stratified bootstrap" in text for text in (aggregates, profile))
    for figure in drawn:
        assert "Cost $1" in words(figure) and "_Ours (2 to 3 seeds)" in words(figure)
        assert list(figure.get_size_inches()) == [5, 3]


def test_plot_takes_them_too():
    printed = _output(plot, ["paper", "--figure-size", 4, 2.5, "--label", "ppo", "PPO", "--title", "Atari"], 0)
    assert "PPO: 5 runs" in printed and image.imread(Path("curve.png")).shape[:2] == (500, 800)


@pytest.mark.parametrize("flags, points", [([], [(200_000, 6.65)]), (["--window", 10], [])])
def test_the_published_curve_lies_behind_ours_as_far_as_ours_goes(drawn, flags, points):
    report("paper", "--published", "--scores", "training", "--figures", "figures", *flags)
    curves = next(iter(drawn))
    boxing, (ours, *published) = (axes.lines for axes in curves.axes)
    assert len(boxing) == 1 and [tuple(line.get_xydata()[-1]) for line in published] == points
    assert all(line.zorder < ours.zorder for line in published)
    assert ("ppo of OpenAI baselines (6 seeds)" in words(curves)) == bool(points)


def test_labels_that_cannot_be_honoured_are_refused():
    new_run("other", BOXING, 1, 0, algo="a2c")
    for flags, reason in (
        ("--label PPO Ours", "names no column. They are: a2c ppo."),
        ("--label ppo a2c", "no two columns the same"),
        ("--label ppo one --label ppo two", "each column one name"),
        ("--figure-size 3 2", "--figure-size does nothing without --figures"),
    ):
        assert reason in report("paper", "--scores", "training", *flags.split(), status=2)
