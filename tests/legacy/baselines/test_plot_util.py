"""baselines' `plot_util` gives the old numbers, and names what it cannot read or draw."""

import json

import numpy as np
import pytest
from baselines.common import plot_util
from matplotlib import pyplot

from baselines_compat.support.errors import UserError
from tests.legacy.recorded import plot_cases

MONITOR = '#{"t_start": 1}\nr,l,t\n1.5,3,0.5\n2.5,4,1.5\n'


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_numbers_and_figures_are_the_old_ones():
    old, new = json.loads(plot_cases.RECORD.read_text()), plot_cases.results()
    assert list(new) == list(old)
    for name, value in old.items():
        assert new[name] == (value if isinstance(value, str) else pytest.approx(value, abs=1e-11, nan_ok=True)), name


def test_what_is_left_out_is_named(tmp_path, capsys):
    files = {
        "cut/monitor.csv": MONITOR + "3.5,1",
        "cut/progress.csv": "",
        "broken/monitor.csv": MONITOR + "x,y,z\n",
        "broken/progress.csv": "a;b\n1,5;2\n",
        "empty/monitor.csv": "",
        "named/Pong.monitor.csv": MONITOR,
        "job-proc1/monitor.csv": MONITOR,
    }
    write(tmp_path, files)
    broken, cut = plot_util.load_results(tmp_path)
    assert (broken.monitor, broken.progress.values.tolist()) == (None, [[1.5, 2]])
    assert (cut.monitor.r.tolist(), cut.progress) == ([1.5, 2.5], None)
    said = capsys.readouterr().err
    assert all(
        part in said for part in ["broken/monitor.csv cannot be read: line 5", "/empty are", "/named,", "/job-proc1,"]
    )
    assert len(plot_util.load_results(tmp_path / "job-proc1")) == 1


def test_progress_that_is_cut_off_or_damaged(tmp_path, capsys):
    files = {"cut/progress.json": '{"a": 1}\n\n{"a": 2', "bad/progress.json": '{"a": 1}\n{"a"\n{"a": 3}\n'}
    write(tmp_path, files | {"marks/progress.csv": 'a,b\n"2,048",1\n'})
    assert plot_util.load_results("cut")[0].progress.a.tolist() == [1]
    with pytest.raises(UserError, match=r"progress\.json cannot be read: line 2"):
        plot_util.load_results("bad")
    plot_util.load_results("marks")
    assert "read as text, since '2,048'" in capsys.readouterr().err


def test_a_table_can_be_left_unread(tmp_path):
    write(tmp_path, {"a/monitor.csv": MONITOR, "b/progress.csv": "a\n1\n"})
    assert [run.dirname for run in plot_util.load_results(["a", "b"], enable_progress=False)] == ["a"]
    assert [run.dirname for run in plot_util.load_results(["a", "b"], enable_monitor=False)] == ["b"]


def test_a_group_keeps_its_colour_in_every_panel():
    runs = [plot_util.Result(dirname=group, metadata=split) for split, group in ["1a", "1b", "2b", "3a", "4a"]]
    options = {"xy_fn": lambda _: ([1, 2], [3, 4]), "split_fn": lambda run: run.metadata, "tiling": "symmetric"}
    _, panels = plot_util.plot_results(runs, **options)
    colours = [[[line.get_color() for line in axes.lines] for axes in row] for row in panels]
    assert colours == [[["blue", "green"], ["green"]], [["blue"], ["blue"]]]


def test_a_window_of_one_point_changes_nothing():
    assert plot_util.smooth([1, 2, 4], 1, "causal").tolist() == [1, 2, 4]
    assert plot_util.smooth([1, 2, 4], 0, valid_only=True).tolist() == [1, 2, 4]


def averaged(*xs):
    runs = [plot_util.Result(dirname="run", metadata=x) for x in xs]
    plot_util.plot_results(runs, xy_fn=lambda run: (run.metadata, run.metadata), average_group=True)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: plot_util.load_results("missing"), "no folder missing"),
        (lambda: plot_util.smooth([1], 1, "twosided"), "not 'twosided'"),
        (lambda: plot_util.one_sided_ema([1, 3, 2], [1, 2, 3]), "must ascend"),
        (lambda: plot_util.one_sided_ema([1, np.nan, 2], [1, 2, 3]), "no NaN"),
        (lambda: plot_util.symmetric_ema([1, 2], [1, 2], low=0), "low=0"),
        (lambda: plot_util.symmetric_ema([1, 2], [1]), "2 x and 1 y"),
        (lambda: plot_util.plot_results([plot_util.Result(dirname="a")]), "a has no episodes"),
        (lambda: averaged([1, 2], [3, 4]), "no range of x in common"),
        (lambda: averaged([1, 2], []), "no range of x in common"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(UserError, match=cause):
        call()


def test_two_algorithms_are_not_averaged_by_default(tmp_path):
    write(tmp_path, {f"{algo}-Pong-0/monitor.csv": MONITOR for algo in ("a2c", "ppo")})
    with pytest.raises(UserError, match="have one seed"):
        plot_util.plot_results(plot_util.load_results(tmp_path), average_group=True)
