"""Making an on-policy algorithm take the actions that the old stack took."""

import numpy as np

from baselines_compat.algorithms.acktr_episodes import EpisodicACKTR
from baselines_compat.algorithms.on_policy import OnPolicy
from baselines_compat.experience.segment import Decision

_decision = OnPolicy._decision


def take_actions(monkeypatch, actions):
    """`actions` has a batch for each step."""
    taken = iter(actions)

    def decision(self, drawn, extras):
        return _decision(self, np.array(next(taken), drawn.dtype), extras)

    def act(self, observations, starts, progress):
        given = np.array(next(taken), np.float32)
        return Decision(given, given, {})

    monkeypatch.setattr(OnPolicy, "_decision", decision)
    monkeypatch.setattr(EpisodicACKTR, "act", act)
