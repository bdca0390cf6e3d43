"""Acting from a recording, and values that are worked out for a whole rollout at once."""

import numpy as np
import pytest
import torch

from baselines_compat.algorithms.ppo import PPO, PPOConfig
from baselines_compat.envs import Env, spaces
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.streams import Streams
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.kinds import build
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from baselines_compat.vec import DummyVecEnv

BOX = spaces.Box(-99, 99, (1,))


class Endless(Env):
    """Its observation counts its steps."""

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space

    def reset(self):
        self.count = 0
        return np.full(self.observation_space.shape, 0)

    def step(self, action):
        self.count += 1
        return np.full(self.observation_space.shape, self.count), 0.0, False, {}


def play(observation_space=BOX, action_space=BOX, limits=(3, 5), lstm=0):
    network = build(observation_space, action_space, Architecture(actor=(8,), critic=(8,), lstm=lstm))
    network.initialize(0)
    algorithm = PPO(network, PPOConfig(n_steps=16, gamma=0.5, lam=0.0), World())
    env = DummyVecEnv([lambda n=n: TimeLimit(Endless(observation_space, action_space), n) for n in limits])
    algorithm.attach(env, Streams(0, range(len(limits))))
    segment = Collector(env).collect(algorithm, Progress(99, len(limits)), lambda step: None)
    return network, algorithm.rollout(segment)


@pytest.mark.parametrize("lstm", [0, 4])
@pytest.mark.parametrize("actions", [BOX, spaces.Discrete(3), spaces.MultiDiscrete([2, 3]), spaces.MultiBinary(2)])
def test_a_recording_acts_as_the_network_does(monkeypatch, actions, lstm):
    _, taped = play(action_space=actions, lstm=lstm)
    monkeypatch.setattr(Network, "wiring", lambda self: None)
    _, plain = play(action_space=actions, lstm=lstm)
    for name in ("actions", "log_probs", "values", "advantages"):
        np.testing.assert_array_equal(getattr(taped, name), getattr(plain, name))


def test_a_late_value_outside_a_discrete_space_is_named():
    with pytest.raises(UserError, match="has the value 9, but its space has only 0 to 8"):
        play(spaces.Discrete(9), limits=[99])


@pytest.mark.parametrize("lstm", [0, 4])
def test_each_step_is_followed_by_the_value_of_its_own_next_observation(lstm):
    network, rollout = play(lstm=lstm)
    memory = network.initial_lstm_state(1)
    values = [network(torch.tensor([[float(count)]]), memory)[1].item() for count in range(6)]
    expected = [[0.5 * values[step % limit + 1] for limit in (3, 5)] for step in range(16)]
    np.testing.assert_allclose(rollout.returns.reshape(16, 2), expected, atol=1e-6)
