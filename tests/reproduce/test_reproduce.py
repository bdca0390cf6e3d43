"""The command that reruns the manual's table of published results."""

import re
import shlex

import pytest

from baselines_compat.parallel.world import World
from launchers.job import flags, settings
from launchers.presets.table import PRESETS
from reproduce import table
from reproduce.cells import CELLS
from tests.helpers import ROOT, run


def report(scores, published):
    runs = [{"seed": str(seed), "score": score} for seed, score in reversed(list(enumerate(scores)))]
    found = {"runs": runs, "mean": sum(scores) / len(scores), "published": published}
    return {"columns": [{"steps": 100_000, "envs": {"Env-v0": found}}]}


@pytest.mark.parametrize(("score", "standing"), [(-60, "within"), (-70, "above"), (-50, "**below**")])
def test_a_row_has_every_seed_and_says_where_their_mean_stands(score, standing):
    row = table.row(CELLS["ppo-Acrobot"], report([-100.4, -20, -59.6], {"score": score, "spread": 5, "source": "zoo"}))
    assert row == f"| ppo-Acrobot | 100,000 | −100, −20.0, −59.6 | −60.0 | −{-score}.0 ± 5.00 | zoo | {standing} |"


@pytest.mark.parametrize("name", [name for name, cell in CELLS.items() if "{zoo}" not in cell.training])
def test_a_launcher_takes_the_flags_of_a_cell(name):
    launcher, *words = (word.format(here=ROOT / "reproduce", expert="x") for word in shlex.split(CELLS[name].training))
    preset = PRESETS[launcher]()
    chosen = settings.from_arguments(preset, flags.parse(preset, words, World()))
    chosen.config.check()
    assert name.startswith(f"{chosen.algo}-") and name.split("-")[1] in chosen.env


def test_the_manual_accounts_for_every_cell():
    named = re.findall(r"\b[a-z23]+-[A-Z]\w+(?:-\d+k)?", (ROOT / "docs/published.md").read_text())
    assert set(named) == set(CELLS)


@pytest.mark.parametrize(
    ("arguments", "cause"), [("ppo-Pole", "there is no cell ppo-Pole"), ("gail-CartPole", "--zoo must name a clone")]
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, arguments, cause):
    assert cause in run("-m", "reproduce", arguments, "--log-dir", "out", cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())
