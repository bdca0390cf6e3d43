import gym
import numpy as np
import pytest
from baselines import deepq, logger
from baselines.a2c import a2c
from baselines.common import models
from baselines.common.vec_env import DummyVecEnv, VecMonitor
from baselines.ppo2 import ppo2

from tests.helpers import rows
from tests.legacy.model_files.test_model_files import MODELS
from tests.legacy.recorded.cases import CHOICE, IMAGE, Scripted


def images():
    return DummyVecEnv([lambda: Scripted(IMAGE, CHOICE, 0)] * 2)


@pytest.fixture(autouse=True)
def _log_here(tmp_path):
    logger.configure(str(tmp_path), ["csv"])


@pytest.mark.parametrize("network", sorted(models.mapping))
def test_every_network_trains_saves_and_loads(network, tmp_path):
    options = {"value_network": "copy"} if network in ("mlp", "cnn") else {}
    model = ppo2.learn(network=network, env=images(), total_timesteps=8, nsteps=4, nminibatches=2, **options)
    model.save(tmp_path / "weights")
    loaded = a2c.learn(network, images(), total_timesteps=0, load_path=tmp_path / "weights", **options)
    observations, memory = images().reset(), {"S": model.initial_state, "M": np.zeros(2)}
    actions, values, state, _ = loaded.step(observations, **memory)
    np.testing.assert_array_equal(values, model.value(observations, **memory))
    assert actions.shape == (2,) and (state is not None) == ("lstm" in network)


def test_ppo2_logs_evaluates_and_keeps_checkpoints(tmp_path):
    def env():
        return VecMonitor(DummyVecEnv([lambda: gym.make("CartPole-v0")]))

    updates = []
    ppo2.learn(
        network="mlp", env=env(), eval_env=env(), total_timesteps=384, nsteps=128, log_interval=1, save_interval=2,
        lr=lambda left: left * 1e-3, update_fn=updates.append,
    )  # fmt: skip
    last = rows(tmp_path / "progress.csv")[-1]
    assert last["misc/total_timesteps"] == "384" and float(last["eval_eprewmean"]) > 8 and "loss/approxkl" in last
    assert updates == [1, 2, 3] and sorted(path.name for path in tmp_path.glob("checkpoints/*")) == ["00001", "00002"]
    with pytest.raises(NotImplementedError, match="mpi_rank_weight"):
        ppo2.learn(network="mlp", env=env(), total_timesteps=1, mpi_rank_weight=2)


@pytest.mark.parametrize("network", ["conv_only", "mlp", deepq.models.cnn_to_mlp([(4, 8, 4)], [8], dueling=True)])
def test_deepq_saves_in_both_ways(network, tmp_path):
    act = deepq.learn(Scripted(IMAGE, CHOICE, 0), network, total_timesteps=36, learning_starts=0)
    act.save_act()
    act.save(tmp_path / "weights")
    again = deepq.learn(Scripted(IMAGE, CHOICE, 0), network, total_timesteps=0, load_path=tmp_path / "weights")
    observations = np.array([IMAGE.sample() for _ in range(30)])
    for loaded in (again, deepq.load_act(tmp_path / "model.pkl")):
        np.testing.assert_array_equal(loaded.step(observations, stochastic=False)[0], act(observations, False))


def test_a_joblib_dump_of_variables_loads():
    """Written by the old stack's joblib: a one-layer network, whose value is the number of its 3 hidden units."""
    env, path = DummyVecEnv([lambda: gym.make("CartPole-v0")]), MODELS / "joblib_variables"
    model = ppo2.learn(network="mlp", num_layers=1, num_hidden=3, env=env, total_timesteps=0, load_path=path)
    assert model.value(np.full((1, 4), 9)) == pytest.approx(3)
    with pytest.raises(ValueError, match="not saved from this network"):
        ppo2.learn(network="mlp", env=env, total_timesteps=0, load_path=path)
