import json

import numpy as np

from baselines_compat.logs import curves
from launchers import plot
from tests.support import run


def write_run(folder, level, settings=None, games=("A-v0",)):
    folder.mkdir(parents=True)
    for index, game in enumerate(games):
        header = json.dumps({"t_start": 1.0, "env_id": game})
        rows = "".join(f"{level + n},10,{n}\n" for n in range(5))
        (folder / f"{index}.monitor.csv").write_text(f"#{header}\nr,l,t\n{rows}7.0,")
    if settings:
        (folder / "run.json").write_text(json.dumps({"settings": settings}))


def test_seeds_become_a_band_and_games_panels(tmp_path):
    for seed in (0, 1):
        write_run(tmp_path / f"old$_$_{seed}", 10 * seed)
        for rate in (1, 2):
            write_run(tmp_path / f"new-seed{seed}-job{rate}", rate, {"seed": seed, "rate": rate}, ("A-v0", "B-v0"))
    found = curves.find_curves([tmp_path])
    groups = curves.experiments(found)
    assert {label: len(group) for label, group in groups.items()} == {"new (rate 1)": 4, "new (rate 2)": 4, "old$_$": 2}
    steps, mean, deviation = curves.mean_and_band(groups["old$_$"], window=2)
    np.testing.assert_allclose([steps[-1], mean[0], mean[-1], deviation[-1]], [50, 5, 8.5, 5])
    assert [(axes.get_title(), len(axes.lines)) for axes in plot.draw(found, 2).axes] == [("A-v0", 3), ("B-v0", 2)]

    run("-m", "launchers.plot", tmp_path, "--output", tmp_path / "curve.png")
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "no monitor files" in run("-m", "launchers.plot", tmp_path / "absent", status=2)
