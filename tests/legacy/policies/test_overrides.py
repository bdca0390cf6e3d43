"""What a script passes or replaces is used, or refused by name."""

import csv

import gym
import numpy as np
import pytest
import torch
from stable_baselines import A2C, DQN, PPO1, PPO2, SAC, TRPO, logger
from stable_baselines.common import make_vec_env
from stable_baselines.common.callbacks import EvalCallback
from stable_baselines.common.policies import MlpLstmPolicy, MlpPolicy
from stable_baselines.common.vec_env import VecCheckNan, VecEnvWrapper, VecFrameStack, VecNormalize
from stable_baselines.deepq.policies import MlpPolicy as QPolicy

from baselines_compat.envs import atari_ids, old_ids
from baselines_compat.support.errors import UserError
from tests.legacy.stable_baselines.test_algorithms import QUICK


def weights(model):
    return np.concatenate([array.ravel() for array in model.get_parameters().values()])


@pytest.mark.parametrize(
    ("algorithm", "base"), [(PPO2, MlpPolicy), (A2C, MlpLstmPolicy), (PPO1, MlpPolicy), (TRPO, MlpPolicy)]
)
def test_a_policys_own_step_acts_in_training_and_after_it(algorithm, base):
    class AlwaysRight(base):
        def step(self, obs, state=None, mask=None, deterministic=False):
            actions, *rest = super().step(obs, state, mask, deterministic)
            return (actions * 0 + 1, *rest)

        def proba_step(self, obs, state=None, mask=None):
            return super().proba_step(obs, state, mask) * 0 + [0, 1]

    taken = set()
    model = algorithm(AlwaysRight, "CartPole-v1", seed=0, **QUICK[algorithm])
    before = weights(model)
    name = "actions" if model.MANY_ENVS else "action"
    model.learn(64, lambda names, _: taken.update(names[name].tolist()))
    assert taken == {1} == {int(model.predict(np.zeros(4))[0]) for _ in range(20)}
    assert model.action_probability(np.zeros(4)).tolist() == [0, 1]
    assert np.isfinite(weights(model)).all() and (weights(model) != before).any()


@pytest.mark.parametrize(
    ("space", "described", "action", "probability"),
    [
        (gym.spaces.Discrete(2), [[0.2, 0.8]], [1], 0.8),
        (gym.spaces.MultiDiscrete([2, 3]), [[[0.2, 0.8]], [[0.5, 0.4, 0.1]]], [[0, 2]], 0.02),
        (gym.spaces.MultiBinary(2), [[0.2, 0.7]], [[1, 0]], 0.06),
        (gym.spaces.Box(-1, 1, (2,)), [[[0, 0]], [[1, 2]]], [[1, 0]], np.exp(-0.5) / (4 * np.pi)),
    ],
)
def test_an_actions_probability_comes_from_the_scripts_own_proba_step(space, described, action, probability):
    env = gym.Wrapper(gym.make("CartPole-v1"))
    env.action_space = space
    model = A2C("MlpPolicy", env)
    model.proba_step = lambda obs, state, mask: described
    assert model.action_probability(np.zeros((1, 4)), actions=action).item() == pytest.approx(probability, rel=1e-5)


def test_one_action_of_a_box_is_scored_for_every_observation():
    model, observations = A2C("MlpPolicy", "Pendulum-v0"), np.eye(3)
    each = model.action_probability(observations, actions=[[0.2]] * 3)
    assert each.shape == (3, 1) and (model.action_probability(observations, actions=0.2) == each).all()


def test_a_policys_own_step_gives_the_update_its_values_and_probabilities():
    class Greedy(MlpPolicy):
        def step(self, obs, state=None, mask=None, deterministic=False):
            actions, values, state, _ = super().step(obs, state, mask, deterministic=True)
            return actions, values * 0 + 3, state, values * 0 + 0.25

    model = PPO2(Greedy, "Pendulum-v0", n_steps=8, seed=0).learn(8)
    rollouts, learn = [], model.learner.learn
    model.learner.learn = lambda rollout, *rest: rollouts.append(rollout) or learn(rollout, *rest)
    model.learn(8)
    assert set(rollouts[0].values) == {3} and set(rollouts[0].log_probs.tolist()) == {-0.25}


def test_a_model_acts_without_its_policys_step_only_if_asked(tmp_path):
    class Boilerplate(MlpPolicy):
        def step(self, obs, state=None, mask=None, deterministic=False):
            return self.sess.run([self.action, self.value_flat, self.neglogp], {self.obs_ph: obs})

    model = PPO2(Boilerplate, "CartPole-v1")
    with pytest.raises(NotImplementedError, match="Boilerplate.*TensorFlow"):
        model.predict(np.zeros(4))
    model.save(tmp_path / "model")
    assert PPO2.load(tmp_path / "model", policy=MlpPolicy).predict(np.zeros(4))[0] in (0, 1)
    PPO2.load(tmp_path / "model").save(path := tmp_path / "again")
    with pytest.raises(UserError, match=r"own Boilerplate\.step"):
        PPO2.load(path).predict(np.zeros(4))
    assert PPO2.load(path, policy_methods=[]).predict(np.zeros(4))[0] in (0, 1)


def test_methods_that_nothing_would_call_are_refused():
    with pytest.raises(UserError, match=r"Masked\.step would never be called"):
        DQN(type("Masked", (QPolicy,), {"step": None}), "CartPole-v1")
    with pytest.raises(UserError, match=r"Own\._train_step would never be called"):
        type("Own", (PPO2,), {"_train_step": None})("MlpPolicy", "CartPole-v1")


class PaysSeven(VecEnvWrapper):
    def step_wait(self):
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards * 0 + 7, dones, infos


def test_replay_has_what_the_outermost_wrapper_gives():
    def stored(wrap):
        env = wrap(VecNormalize(make_vec_env("Pendulum-v0", seed=0)))
        return SAC("MlpPolicy", env, learning_starts=15, batch_size=4).learn(20).replay_buffer.sample(20)

    assert set(stored(PaysSeven)[2]) == {7}
    assert stored(lambda env: VecFrameStack(env, 2))[0].shape == (20, 6)
    # A wrapper that changes nothing leaves the raw values, in which a sine and a cosine come first.
    np.testing.assert_allclose(np.hypot(*stored(VecCheckNan)[0].T[:2]), 1, atol=1e-6)


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "MKL_NUM_THREADS"])
def test_a_limit_on_threads_is_kept(monkeypatch, variable):
    seen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    model = PPO2("MlpLstmPolicy", "CartPole-v1", n_steps=2, nminibatches=1, noptepochs=1, n_cpu_tf_sess=3)
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    for limit in ("", "1"):
        monkeypatch.setenv(variable, limit)
        model.learn(2, lambda *_: seen.append(torch.get_num_threads()) or False)
    assert seen == [3, 1]


def test_no_cartridge_takes_an_old_id():
    shared = {row["id"] for row in old_ids.rows()} & {row["id"] for row in atari_ids.rows()}
    assert shared == {"Blackjack-v0"} and len(gym.make("Blackjack-v0").reset()) == 3


@pytest.mark.parametrize(("algorithm", "env_id"), [(SAC, "Pendulum-v0"), (DQN, "MountainCar-v0")])
def test_the_log_counts_the_episodes_that_have_ended(tmp_path, algorithm, env_id):
    logger.configure(tmp_path, ["csv"])
    env = gym.wrappers.TimeLimit(gym.make(env_id), 5)
    algorithm("MlpPolicy", env, verbose=1, learning_starts=999).learn(45, log_interval=4)
    with open(tmp_path / "progress.csv") as file:
        logged = [(row["episodes"], row.get("steps") or row["total timesteps"]) for row in csv.DictReader(file)]
    assert logged == [("4", "20"), ("8", "40")]


def test_only_the_first_rank_of_a_model_keeps_the_best(tmp_path):
    model = A2C("MlpPolicy", "CartPole-v1").learn(5)
    for rank in (1, 0):
        evaluation = EvalCallback(gym.make("CartPole-v1"), None, 1, 1, tmp_path, tmp_path, verbose=0)
        evaluation.init_callback(model)
        model.learner.world.rank = rank
        evaluation.on_step()
        assert len(list(tmp_path.iterdir())) == (0 if rank else 2)
