"""Recording an expert, and reading what was recorded."""

import os
from pathlib import Path

import gym
import numpy as np
import pytest
from baselines.gail.dataset.mujoco_dset import Mujoco_Dset
from stable_baselines import A2C, PPO2
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.vec_env import VecFrameStack
from stable_baselines.gail import ExpertDataset, generate_expert_traj

from baselines_compat.support.errors import UserError
from tests.helpers import ROOT, run

OLD = ROOT / "tests/legacy/experts/cartpole.npz"
ON_RANKS = f"""
from stable_baselines import GAIL
from stable_baselines.gail import ExpertDataset
from mpi4py import MPI

rank = MPI.COMM_WORLD.rank
model = GAIL("MlpPolicy", "CartPole-v1", ExpertDataset({str(OLD)!r}), timesteps_per_batch=32, seed=rank)
before = model.get_parameters()
after = model.learn(128).get_parameters()
trained = [name for name in after if "/q/" not in name and "oldpi" not in name]
sums = MPI.COMM_WORLD.allgather({{name: after[name].sum() for name in trained}})
assert sums[0] == sums[1]
assert all((after[name] != before[name]).any() for name in after if "adversary" in name)
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recorded(**changes):
    data = dict(np.load(OLD, allow_pickle=True)) | changes
    np.savez("changed", **{key: value for key, value in data.items() if value is not None})
    return "changed.npz"


def test_a_functions_episodes_are_recorded_as_they_were_played():
    env = gym.wrappers.TimeLimit(gym.make("CartPole-v1"), 5)
    data = generate_expert_traj(lambda obs: int(obs[2] > 0), "own", env, n_episodes=3)
    assert data["episode_starts"].tolist() == [True, False, False, False, False] * 3
    assert data["episode_returns"].tolist() == [5] * 3
    assert (data["actions"][:, 0] == (data["obs"][:, 2] > 0)).all()
    np.testing.assert_equal(dict(np.load("own.npz")), data)
    assert ExpertDataset("own.npz", traj_limitation=2).num_traj == 2


def test_images_come_back_as_the_model_saw_them():
    model = A2C("CnnPolicy", VecFrameStack(make_atari_env("BreakoutNoFrameskip-v4", 1, 0), 4), seed=0)
    seen, predict = [], model.predict
    model.predict = lambda obs, **kwargs: seen.append(obs[0].copy()) or predict(obs, **kwargs)
    data = generate_expert_traj(model, "frames", n_episodes=2)
    dataset = ExpertDataset("frames.npz", randomize=False, batch_size=len(seen))
    dataset.init_dataloader(len(seen))
    assert sorted(frame.tobytes() for frame in dataset.get_next_batch()[0]) == sorted(map(np.ndarray.tobytes, seen))
    model.pretrain(dataset, n_epochs=1)
    os.remove(data["obs"][1])
    with pytest.raises((UserError, FileNotFoundError), match=Path(data["obs"][1]).name):
        ExpertDataset("frames.npz")


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"actions": None}, "lacks 'actions'"),
        ({"actions": np.zeros((3, 1))}, "'actions'"),
        ({"obs": np.full((48, 4), np.nan)}, "'obs'.*NaN"),
    ],
)
def test_broken_data_is_refused_by_name(changes, complaint):
    with pytest.raises(UserError, match=complaint):
        ExpertDataset(recorded(**changes))


def test_data_of_another_env_is_refused():
    with pytest.raises(UserError, match="shape"):
        PPO2("MlpPolicy", "Acrobot-v1").pretrain(ExpertDataset(OLD), n_epochs=1)


def test_reading_runs_no_code():
    class Payload:
        def __reduce__(self):
            return os.mkdir, ("made",)

    with pytest.raises(UserError, match="'actions'"):
        ExpertDataset(recorded(actions=np.array([Payload()] * 48)))
    assert not Path("made").exists()


def test_baselines_episodes_are_dealt_as_on_the_old_stack():
    numbered = np.arange(20.0).reshape(4, 5, 1)
    np.savez("even", obs=numbered, acs=numbered, ep_rets=np.arange(4))
    data = Mujoco_Dset("even.npz", traj_limitation=3, randomize=False)
    assert (data.num_traj, data.num_transition, data.avg_ret) == (3, 15, 1)
    assert [data.get_next_batch(5)[0][0, 0] for _ in range(4)] == [0, 5, 0, 5]
    assert data.get_next_batch(-1, "val")[1].ravel().tolist() == [10, 11, 12, 13, 14]

    uneven = np.array([numbered[0], numbered[1, :2]], object)
    np.savez("uneven", obs=uneven, acs=uneven, ep_rets=np.arange(2))
    assert Mujoco_Dset("uneven.npz").obs.ravel().tolist() == list(range(7))
    np.savez("unequal", obs=uneven, acs=numbered[:2], ep_rets=np.arange(2))
    with pytest.raises(UserError, match="differ in length"):
        Mujoco_Dset("unequal.npz")


def test_ranks_share_gails_policy_and_discriminator(mpi):
    run("-c", ON_RANKS, ranks=2, mpi=mpi)
