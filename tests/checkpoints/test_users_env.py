"""A launcher's checkpoint of an env that keeps state from one episode to the next."""

import importlib
import shutil

import gym
import numpy as np
import pytest

from baselines_compat.checkpoints import users_env
from baselines_compat.envs.flatten import FlattenObservation
from baselines_compat.envs.replay import Replayable
from baselines_compat.envs.state import Resumable
from tests.checkpoints.test_objects import through_a_file
from tests.helpers import ROOT, logs, rows
from tests.launchers import curricula
from tests.launchers.test_algorithms import several

RESTORED = "Levels InHelper InClass InGlobal InGlobalCounter InArray InGenerator InClosure Offered Simulated".split()
JOB = "run_gym --num-envs 2 --n-steps 8 --nminibatches 1 --noptepochs 1 --no-anneal --env tests.launchers.curricula:"


def start(name, count):
    """As in a new process."""
    module = importlib.reload(curricula)
    envs = [Resumable(users_env.replayable(getattr(module, name)(), seed)) for seed in range(count)]
    for env in envs:
        env.reset()
    return envs


def play(envs, steps):
    results = []
    for env in envs * steps:
        observation, reward, done, _ = env.step(np.int64(1))
        results.append((observation.item(), reward, done and env.reset().item()))
    return results


def close(envs):
    for env in envs:
        env.close()


@pytest.mark.parametrize(("count", "share"), [(1, 1e-9), (2, 1e-9), (1, 1e9)], ids=["alone", "two", "many anchors"])
@pytest.mark.parametrize("name", RESTORED)
def test_envs_go_on_exactly_after_each_of_several_stops(name, count, share, monkeypatch):
    monkeypatch.setattr(users_env, "_ANCHOR_SHARE", share)
    stretches = [0, 3, 8, 5]
    envs = start(name, count)
    expected = play(envs, sum(stretches))
    close(envs)
    envs, played = start(name, count), []
    for steps in stretches:
        played += play(envs, steps)
        states = [through_a_file(env.state_dict()) for env in envs]
        close(envs)
        envs = start(name, count)
        assert all(env.load_state_dict(state) for env, state in zip(envs, states, strict=True))
        assert [loss.ends_episode for loss in envs[0].losses()] == [True] * (name == "Simulated")
    close(envs)
    assert played == expected


@pytest.mark.parametrize("name", ["Levels", "InClass", "InGlobal", "InGlobalCounter", "InArray", "InClosure"])
def test_envs_from_two_processes_can_share_one_unless_they_have_changed_globals(name):
    states = []
    for process in range(2):
        envs = start(name, 1)
        play(envs, 4)
        states.append(envs[0].state_dict())
        states[-1]["Replayable"]["process"] = process
        close(envs)
    envs = start(name, 2)
    for env, state in zip(envs, states, strict=True):
        env.load_state_dict(state)
    close(envs)
    assert bool(envs[1].losses()) == (name not in ("Levels", "InClosure"))


def test_a_built_in_env_is_not_walked():
    assert type(users_env.replayable(gym.make("CartPole-v1"), 0)) is Replayable


def test_an_installed_simulator_is_played_again():
    first, second = (
        Resumable(users_env.replayable(FlattenObservation(gym.make("dm_control/cartpole-balance-v0")), 0))
        for _ in range(2)
    )
    first.reset(), first.step(np.ones(1)), first.reset(), first.step(np.ones(1))
    assert second.load_state_dict(through_a_file(first.state_dict()))
    assert all(loss.ends_episode for loss in second.losses())
    np.testing.assert_equal(second.step(np.ones(1))[:3], first.step(np.ones(1))[:3])
    close([first, second])


def test_a_launcher_goes_on_with_other_ranks_and_refuses_what_it_has_lost(tmp_path):
    def job(name, steps, folder, flags=""):
        return (f"{JOB}{name}-v0 --num-timesteps {steps} --log-dir {tmp_path / folder} {flags}",)

    released = {
        version: shutil.copytree(ROOT / f"tests/released/{version}/levels", tmp_path / version) for version in "34"
    }
    whole, _, shared, first, refused, accepted, *earlier = several([
        job("InClass", 64, "whole"),
        job("InClass", 32, "moved"),
        job("InClass", 48, "moved", "--workers 0"),
        job("Hiding", 32, "hiding", "--workers 0"),
        job("Hiding", 64, "hiding", "--workers 0"),
        job("Hiding", 64, "hiding", "--workers 0 --accept-losses"),
        job("Levels", 64, "3", "--workers 0"),
        job("InHelper", 64, "4"),
    ])  # fmt: skip
    (moved,) = several([job("InClass", 64, "moved")], ranks=2)

    assert whole[1] == moved[1] == 0 and "could not be restored" not in moved[0]
    for name in ("0.monitor.csv", "1.monitor.csv"):
        assert logs(tmp_path / "moved")[name] == logs(tmp_path / "whole")[name]
    assert shared[1] == 2 and "now share one" in shared[0]
    assert first[1] == 0 and "cannot hold Tally.database" in first[0]
    assert refused[1] == 2 and "lacks Tally.database" in refused[0] and "Resuming" not in refused[0]
    assert accepted[1] == 0 and "Not restored: Tally.database" in accepted[0]
    for (output, status), folder in zip(earlier, released.values(), strict=True):
        assert status == 0 and "checkpoint at 32" in output and "restored" not in output
        # An episode has three steps, each of which gives the level and the action.
        returns = np.array([float(row["r"]) for row in rows(folder / "0.monitor.csv")])
        assert len(returns) == 10 and (np.diff(returns) >= 0).all() and returns[-1] >= 30
