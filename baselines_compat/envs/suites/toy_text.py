"""The toy text envs. Those that gymnasium dropped are written out."""

import itertools
from typing import Any

import numpy as np

from baselines_compat.envs import seeding, spaces
from baselines_compat.envs.core import Env, Step
from baselines_compat.envs.suites.revived import Revived


class _Tabular(Revived):
    nS = property(lambda self: self.observation_space.n)
    nA = property(lambda self: self.action_space.n)
    isd = property(lambda self: self._bare.initial_state_distrib)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._bare.reset()  # These could be drawn and stepped before their first reset.

    def step(self, action: Any) -> Step:
        bare, action = self._bare, action if type(action) is int else np.asarray(action).item()
        if bare.render_mode != "human" and not getattr(bare, "fickle_passenger", False):
            state, reward, done, info = DiscreteEnv.step(bare, action)  # The successor's does no more, but slowly.
            return int(state), reward, bool(done), info
        state, reward, done, info = super().step(action)
        return state, reward, done, {"prob": info["prob"]}


class FrozenLakeEnv(_Tabular):
    today, positional = "FrozenLake-v1", ("desc", "map_name", "is_slippery")
    reward_range = (0, 1)

    def step(self, action: Any) -> Step:
        state, reward, done, info = super().step(action)
        return state, float(reward), done, info


class CliffWalkingEnv(_Tabular):
    today = "CliffWalking"


class TaxiEnv(_Tabular):
    today = "Taxi"


class BlackjackEnv(Revived):
    today, positional, settings = "Blackjack-v1", ("natural", "sab"), {"sab": False}


class _Seeded(Env):
    def seed(self, seed: int | None = None) -> list[int]:
        self.np_random, seed = seeding.np_random(seed)
        return [seed]


def categorical_sample(prob_n: Any, np_random: np.random.RandomState) -> int:
    draw = np_random.random()
    if type(prob_n) is list and len(prob_n) < 20:  # numpy would take longer to make its array.
        for index, total in enumerate(itertools.accumulate(prob_n)):
            if total > draw:
                return index
    return int((np.asarray(prob_n).cumsum() > draw).argmax())


class DiscreteEnv(_Seeded):
    """A base for tabular envs. `P[state][action]` lists `(probability, next state, reward, done)`."""

    def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
        self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
        self.observation_space, self.action_space = spaces.Discrete(nS), spaces.Discrete(nA)
        self.seed()
        DiscreteEnv.reset(self)

    def reset(self) -> int:
        self.s, self.lastaction = categorical_sample(self.isd, self.np_random), None
        return self.s

    def step(self, a: Any) -> Step:
        outcomes, self.lastaction = self.P[self.s][a], a
        chosen = categorical_sample([outcome[0] for outcome in outcomes], self.np_random)
        probability, self.s, reward, done = outcomes[chosen]
        return self.s, reward, done, {"prob": probability}


class NChainEnv(_Seeded):
    """Action 0 walks towards a `large` reward, and 1 goes back for a `small` one. They swap with chance `slip`."""

    def __init__(self, n: int = 5, slip: float = 0.2, small: float = 2, large: float = 10) -> None:
        self.n, self.slip, self.small, self.large, self.state = n, slip, small, large, 0
        self.observation_space, self.action_space = spaces.Discrete(n), spaces.Discrete(2)
        self.seed()

    def reset(self) -> int:
        self.state = 0
        return self.state

    def step(self, action: Any) -> Step:
        back, at_end = bool(action) != (self.np_random.rand() < self.slip), self.state == self.n - 1
        self.state = 0 if back else self.state + (not at_end)
        return self.state, self.small if back else self.large * at_end, False, {}
