"""Infos without what no learner reads."""

from typing import Any

from baselines_compat.envs.core import CUTS_RETURN, TRUNCATED, Step
from baselines_compat.envs.wrapper import Wrapper

_READ = frozenset(("episode", TRUNCATED, CUTS_RETURN))


class Terse(Wrapper):
    """Keeps what the collector reads. A worker takes longer to send a robot's other numbers than to simulate them."""

    def step(self, action: Any) -> Step:
        observation, reward, done, info = self.env.step(action)
        kept = {} if _READ.isdisjoint(info) else {key: info[key] for key in _READ if key in info}
        return observation, reward, done, kept
