"""`--stop-at` ends a run early, on the schedules of the whole."""

import pytest

from launchers.presets.gym import Gym
from launchers.sweep import placing
from launchers.sweep.checks.of_launcher import LauncherSweep
from tests.helpers import run
from tests.launchers.test_algorithms import assert_same_run, several

JOB = "--num-envs 2 --num-timesteps 320 --workers 0 --report-every 50"
CASES = {
    "ppo": "--n-steps 16 --nminibatches 2 --noptepochs 1 --anneal",
    "dqn": "--algo dqn --learning-starts 40 --train-freq 8 --exploration-fraction 0.9",
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root, commands = tmp_path_factory.mktemp("stops"), {}
    for algo, flags in CASES.items():
        job = f"run_gym {JOB} {flags} --log-dir {root}/{algo}"
        commands[algo, "whole"] = f"{job}-whole"
        for step, stop in enumerate(["--stop-at 70", "--stop-at 170", "--stop-at 170", "--stop-at 70", ""]):
            commands[algo, step] = f"{job}-parts {stop}"
    commands["stopped"] = f"{job}-stopped --stop-at 170"
    commands["beyond"] = f"{job}-beyond --stop-at 321"
    return root, dict(zip(commands, several([(command,) for command in commands.values()]), strict=True))


@pytest.mark.parametrize("algo", CASES)
def test_a_run_goes_on_as_if_it_had_never_stopped(runs, algo):
    root, said = runs
    assert f"Finished at {96 if algo == 'ppo' else 70} steps" in said[algo, 0][0]
    assert "Raise --stop-at to go on" in said[algo, 2][0]
    assert [said[algo, step][1] for step in range(5)] == [0, 0, 0, 2, 0]
    assert "past --stop-at 70" in said[algo, 3][0]
    assert_same_run(root / f"{algo}-parts", root / f"{algo}-whole")
    assert (root / f"{algo}-parts/run.json").read_text() == (root / f"{algo}-whole/run.json").read_text()


def test_a_stop_beyond_the_total_is_refused(runs):
    assert "--stop-at 321 is beyond --num-timesteps 320" in runs[1]["beyond"][0]


def test_a_report_counts_the_run_at_its_stop(runs):
    said = run("-m", "launchers.report", runs[0] / "dqn-stopped")
    assert "170" in said.split() and "unfinished" not in said


def test_a_sweep_finishes_at_the_stop_and_may_move_it(runs, tmp_path):
    def placed(*flags, **over):
        sweep = LauncherSweep(Gym(), [*JOB.split(), *CASES["dqn"].split(), *flags])
        return placing.place(sweep.tasks([{"seed": "0"} | over]), tmp_path)[0]

    first = placed("--stop-at", "170")
    first.save()
    for name in ("model.zip", "checkpoints", "run.json"):
        (first.folder / name).symlink_to(runs[0] / "dqn-stopped" / name)
    assert first.is_finished()
    for longer in placed("--stop-at", "200"), placed():
        assert longer.folder == first.folder and not longer.is_finished()
    assert placed(**{"stop-at": "200"}).folder != first.folder
