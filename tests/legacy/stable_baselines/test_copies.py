"""Train and eval modes, and copies of models and envs."""

import copy
import pickle

import gym
import numpy as np
import pytest
import torch
from stable_baselines import DQN, PPO2, SAC

from tests.legacy.policies.test_overrides import weights
from tests.legacy.stable_baselines.test_algorithms import QUICK, every_algorithm, make


@pytest.mark.parametrize(("algorithm", "env_id"), [(PPO2, "Pendulum-v0"), (DQN, "CartPole-v1"), (SAC, "Pendulum-v0")])
def test_a_users_layers_are_in_train_mode_only_for_gradient_steps(algorithm, env_id):
    modes = set()

    class Features(torch.nn.Sequential):
        def __init__(self, shape):
            super().__init__(torch.nn.Linear(shape[0], 8), torch.nn.Dropout(0.5), torch.nn.BatchNorm1d(8).eval())

        def forward(self, x):
            modes.add((len(x) > 2, self[1].training, self[2].training))
            return super().forward(x)

    settings = QUICK[algorithm] | ({"param_noise": False} if algorithm is DQN else {})
    model = algorithm("CnnPolicy", env_id, policy_kwargs={"cnn_extractor": Features}, seed=0, **settings).learn(64)
    assert (True, True, False) in modes and {mode for mode in modes if not mode[0]} == {(False, False, False)}
    assert not any(layer.training for layer in model.network.modules() if isinstance(layer, torch.nn.Dropout))


@every_algorithm
def test_a_copy_of_a_model_learns_as_the_original_does(algorithm):
    model = make(algorithm, seed=0).learn(64)
    twin, before = copy.deepcopy(model), weights(model)
    for each in (twin, model):
        assert (weights(each) == before).all()
        each.learn(64, seed=1)
    assert (weights(twin) != before).any()
    np.testing.assert_array_equal(weights(twin), weights(model))


@pytest.mark.parametrize("env_id", ["LunarLander-v2", "BipedalWalker-v3", "Ant-v2", "FetchPush-v1", "CartPole-v1"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_an_env_goes_on_as_the_original_does(env_id, duplicate):
    env = gym.make(env_id)
    env.seed(0)
    env.action_space.seed(0)
    for _ in range(2):
        env.reset()
        for _ in range(4):
            env.step(env.action_space.sample())
    action = env.action_space.sample()
    twin, original = ([each.step(action)[:2], each.reset(), each.step(action)[:2]] for each in (duplicate(env), env))
    np.testing.assert_equal(twin, original)
