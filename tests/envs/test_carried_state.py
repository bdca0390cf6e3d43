"""A launcher's checkpoint of an env that keeps state from one episode to the next."""

import gym
import numpy as np
import pytest

from baselines_compat.envs.replay import Replayable
from baselines_compat.envs.state import Resumable
from baselines_compat.support import notices
from tests.checkpoints.test_objects import through_a_file


class Levels(gym.Env):
    observation_space, action_space = gym.spaces.Box(-99, 99, (1,)), gym.spaces.Discrete(2)

    def __init__(self):
        self.level = 0

    def reset(self):
        self.level = (self.level + 1) % 3
        self.time = 0
        return np.zeros(1)

    def step(self, action):
        self.time += 1
        return np.full(1, self.level + np.random.rand()), 0.0, self.time == 3, {}


class Forgets(Levels):
    def __init__(self):
        super().__init__()
        self.history = []

    def step(self, action):
        self.history.append(1)
        observation, _, done, info = super().step(action)
        return observation, len(self.history), done, info


class Offers(Forgets):
    def state_dict(self):
        return {"history": self.history, "level": self.level, "time": self.time}

    def load_state_dict(self, state):
        vars(self).update(state)


def play(env, steps):
    results = []
    for _ in range(steps):
        observation, reward, done, _ = env.step(0)
        results.append((observation.item(), reward, done and env.reset().item()))
    return results


@pytest.mark.parametrize("steps", [0, 1, 3, 7, 10])
@pytest.mark.parametrize("cls", [Levels, Offers, Forgets])
def test_it_is_restored_or_named(cls, steps, capsys, monkeypatch):
    monkeypatch.setattr(notices, "_said", set())
    first, second = (Resumable(Replayable(cls(), seed=0)) for _ in range(2))
    first.reset()
    second.reset()
    play(first, steps)
    assert second.load_state_dict(through_a_file(first.state_dict()))
    is_lost = cls is Forgets and steps >= 3
    assert (play(second, 5) != play(first, 5)) == is_lost
    assert ("Forgets.history could not be restored" in capsys.readouterr().err) == is_lost
