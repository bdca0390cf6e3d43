"""Envs that keep a level from one episode to the next, each in another place."""

import collections
import sqlite3

import gym
import numpy as np

LEVEL = 0
VISITS = collections.Counter()


class Levels(gym.Env):
    observation_space, action_space = gym.spaces.Box(-99, 99, (1,)), gym.spaces.Discrete(2)
    level = 0

    def advance(self):
        self.level += 1
        return self.level

    def reset(self):
        self.time = 0
        self.seen = self.advance()
        return np.zeros(1)

    def step(self, action):
        self.time += 1
        return np.full(1, self.seen + np.random.rand()), float(self.seen + action), self.time == 3, {}


class InHelper(Levels):
    def __init__(self):
        self.helper, self.stream = Levels(), np.random.RandomState(0)
        self.history = collections.deque(maxlen=3)

    def advance(self):
        self.history.append(self.helper.advance() + self.stream.rand())
        return sum(self.history)


class InClass(Levels):
    def advance(self):
        InClass.level += 1
        return InClass.level


class InGlobal(Levels):
    def advance(self):
        global LEVEL
        LEVEL += 1
        return LEVEL


class InGlobalCounter(Levels):
    def advance(self):
        VISITS["resets"] += 1
        return VISITS["resets"]


class InArray(Levels):
    levels = np.zeros(100_000)

    def advance(self):
        self.levels[-1] += 1
        return self.levels[-1]


class InGenerator(Levels):
    def __init__(self):
        self.levels = self.count()

    def count(self):
        level = 0
        while True:
            level += 1
            yield level

    def advance(self):
        return next(self.levels)


class InClosure(Levels):
    def __init__(self):
        level = 0

        def advance():
            nonlocal level
            level += 1
            return level

        self.advance = advance


class Tally:
    """It counts inside a C library, where no walk can see."""

    def __init__(self, level):
        self.database = sqlite3.connect(":memory:")
        self.database.execute("create table tally as select ? as level", [level])

    def __next__(self):
        self.database.execute("update tally set level = level + 1")
        return self.database.execute("select level from tally").fetchone()[0]


class Offered(Levels):
    def __init__(self):
        self.levels = Tally(0)

    def advance(self):
        self.level = next(self.levels)
        return self.level

    def state_dict(self):
        return {"level": self.level}

    def load_state_dict(self, state):
        self.levels = Tally(state["level"])


class Simulated(Levels):
    """Its episode lives where no walk can see it."""

    def reset(self):
        self.simulator = Tally(self.advance())
        return super().reset()

    def step(self, action):
        self.seen = next(self.simulator)
        return super().step(action)


class Hiding(gym.RewardWrapper):
    def __init__(self):
        super().__init__(Levels())
        self.bonuses = Tally(0)

    def reward(self, reward):
        return reward + next(self.bonuses)


for cls in (Levels, InHelper, InClass, InGlobal, InGlobalCounter, InClosure, Offered, Simulated, Hiding):
    gym.register(f"{cls.__name__}-v0", entry_point=cls)
