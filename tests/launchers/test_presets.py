import numpy as np
import pytest

from baselines_compat.support import archive
from tests.helpers import logs, rows, run
from tests.launchers.test_algorithms import in_turn, several
from tests.launchers.test_run_atari import spy

SMALL = ("--num-envs", 4, "--n-steps", 32, "--nminibatches", 2, "--noptepochs", 2, "--no-anneal")
OWN = ("run_gym", "--env", "tests.launchers.own_env:Guess-v0")


@pytest.mark.parametrize("command", [("run_mujoco", "--env", "Hopper-v2"), OWN])
def test_the_rank_count_does_not_change_the_experiment(tmp_path, command):
    ((alone,), (alone_later,)), (first, later) = (
        spy(tmp_path / str(n), *command, *SMALL, "--num-timesteps", 256, ranks=n) for n in (1, 2)
    )
    for name in ("observations", "actions", "rewards"):
        np.testing.assert_allclose(np.concatenate([rank[name] for rank in first], 1), alone[name], atol=1e-4)
    np.testing.assert_allclose(first[0]["weights"], alone["weights"], atol=1e-5)
    np.testing.assert_allclose(later[0]["weights"], alone_later["weights"], atol=1e-3)
    np.testing.assert_array_equal(later[0]["weights"], later[1]["weights"])


@pytest.mark.parametrize("command", [("run_mujoco", "--env", "Hopper-v2"), ("run_robotics",), OWN])
def test_resume_is_exact(tmp_path, command):
    jobs = (("whole", 512), ("parts", 128), ("parts", 512))
    results = in_turn(
        *((*command, *SMALL, "--num-timesteps", steps, "--log-dir", tmp_path / name) for name, steps in jobs)
    )
    assert [status for _, status in results] == [0, 0, 0]
    assert "Resuming" in results[-1][0] and "could not be restored" not in results[-1][0]
    assert logs(tmp_path / "parts") == logs(tmp_path / "whole")
    assert (tmp_path / "parts/model.zip").read_bytes() == (tmp_path / "whole/model.zip").read_bytes()
    assert ("success_rate" in rows(tmp_path / "whole/progress.csv")[-1]) == (command == ("run_robotics",))


def test_play_uses_the_statistics_saved_with_the_model(tmp_path):
    output = run("-m", "launchers.run_mujoco", *SMALL, "--num-timesteps", 128, "--play", "--log-dir", tmp_path, ranks=2)
    assert output.count("in 50 steps") == 5 and output.count("today's MuJoCo") == 1
    assert archive.read(tmp_path / "model.zip", "model", 1)["weights"]["encoder.normalizer.count"] == 128.01


def test_an_unfit_env_gets_one_message(tmp_path):
    causes = {
        "run_robotics --env CartPole-v1": "not a goal env",
        "run_gym --env absent:Env-v0": "needs the module absent",
        "run_atari --env CartPole-v1": "not an Atari game",
    }
    results = several([(command,) for command in causes], ranks=2, cwd=tmp_path)
    for (output, status), cause in zip(results, causes.values(), strict=True):
        assert status == 2 and output.count(cause) == 1 and "Traceback" not in output
