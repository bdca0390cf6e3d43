import json
import os
import pty
import zipfile

import numpy as np
import pytest

from tests.helpers import Mpi, find_mpi, finish, logs, rows, run, start
from tests.launchers.test_algorithms import several

RUN = ("-m", "launchers.run_atari")
TINY = ("--num-envs", 2, "--n-steps", 4, "--num-timesteps", 16)
COLUMNS = """total_timesteps n_updates ep_reward_mean ep_len_mean policy_loss value_loss policy_entropy approxkl
clipfrac explained_variance fps time_elapsed"""


def spy(folder, launcher, *args, ranks):
    """What each rank saw in each of the first two updates."""
    folder.mkdir()
    run("-m", "tests.launchers.spy", launcher, *args, "--log-dir", folder, ranks=ranks, env={"SPY": str(folder)})
    return [[np.load(folder / f"{update}-{rank}.npz") for rank in range(ranks)] for update in range(2)]


def test_the_rank_count_does_not_change_the_experiment(tmp_path):
    runs = {n: spy(tmp_path / str(n), "run_atari", "--n-steps", 16, "--num-timesteps", 256, ranks=n) for n in (1, 2, 8)}
    (alone,), (later,) = runs[1]
    assert np.abs(later["weights"] - alone["weights"]).max() > 1e-4
    for first, second in runs.values():
        for name in ("observations", "actions", "rewards"):
            np.testing.assert_array_equal(np.concatenate([rank[name] for rank in first], axis=1), alone[name])
        np.testing.assert_allclose(first[0]["weights"], alone["weights"], atol=2e-5)
        assert (
            len({rank["weights"].tobytes() for rank in first})
            == len({rank["weights"].tobytes() for rank in second})
            == 1
        )


def test_two_runs_agree_and_get_a_folder_each(tmp_path, mpi):
    outputs = [run(*RUN, *TINY, "--workers", n, ranks=2, mpi=mpi, cwd=tmp_path) for n in (1, 0)]
    first, second = sorted((tmp_path / "runs").iterdir())
    assert logs(first) == logs(second)
    assert (first / "model.zip").read_bytes() == (second / "model.zip").read_bytes()
    assert outputs[0].count("ranks 2, envs 2") == 1
    assert "\r" not in outputs[0] and "100% 16 steps" in outputs[0]


def test_one_rank_needs_no_mpi_and_fills_the_folder(tmp_path):
    folder = tmp_path / "a 'run', here"
    run(*RUN, *TINY, "--seed", 3, "--log-dir", folder, env={"MPI4PY_LIBMPI": "/absent.so"})
    assert sorted(logs(folder)) == ["0.monitor.csv", "1.monitor.csv", "progress.csv"]
    assert (folder / "progress.csv").read_text().splitlines()[0].split(",") == COLUMNS.split()
    assert [row["total_timesteps"] for row in rows(folder / "progress.csv")] == ["8", "16"]
    description = json.loads((folder / "run.json").read_text())
    assert description["settings"]["seed"] == 3 and "torch" in description["versions"]
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(folder / "model.zip").namelist()} == {"json", "npy"}


def test_default_envs_are_rounded_up_aloud_with_a_bar_on_a_terminal(tmp_path):
    screen, terminal = pty.openpty()
    finish(start(*RUN, "--n-steps", 4, "--num-timesteps", 1, ranks=3, cwd=tmp_path, stdout=terminal))
    shown = os.read(screen, 10_000).decode()
    assert "Using 9 envs, not 8" in shown and "100%|" in shown and "\r" in shown


BAD_INPUT = {
    "--env BreakoutNoFramskip-v4": "Did you mean BreakoutNoFrameskip-v4?",
    "--env Breakout-v4": "skips frames itself",
    "--num-envs 3": "3 envs cannot be split over 2 ranks. Use --num-envs 2 or 4.",
    "--num-envs 1000000000": "--num-envs: 1000000000 is not between",
    "--num-timesteps=-5": "--num-timesteps -5 is not between",
    "--learning-rate nan": "--learning-rate: nan is not between",
    "--n-steps 1000000 --num-envs 10000": "GiB on this node",
    "--n-steps 6": "no multiple of --nminibatches",
    "--log-dir /proc/run": "cannot write to the folder /proc/run",
    "--device cuda:99": "cuda:99 is missing",
}


def test_bad_input_gets_one_message(tmp_path):
    results = several([(f"run_atari {flags}",) for flags in BAD_INPUT], ranks=2, cwd=tmp_path)
    for (output, status), cause in zip(results, BAD_INPUT.values(), strict=True):
        assert status == 2 and output.count(cause) == 1 and "Traceback" not in output


@pytest.mark.parametrize(("launcher", "library"), [("openmpi", "mpich"), ("mpich", "openmpi")])
def test_a_launcher_that_does_not_match_the_library_is_refused(tmp_path, launcher, library):
    mismatched = Mpi(find_mpi(launcher).mpirun, find_mpi(library).env)
    output = run(*RUN, ranks=2, mpi=mismatched, cwd=tmp_path, status=2)
    assert output.count("started 2 processes") == 1 and "Traceback" not in output
    assert not list(tmp_path.iterdir())


def test_an_exception_on_one_rank_aborts_all(tmp_path, mpi):
    (tmp_path / "trigger").symlink_to("fault")
    args = ("-m", "tests.launchers.faulty", *TINY)
    output = run(*args, ranks=2, mpi=mpi, cwd=tmp_path, env={"TRIGGER": str(tmp_path / "trigger")}, status=None)
    assert "rank 1" in output and "float(os.readlink(" in output and "ValueError" in output
