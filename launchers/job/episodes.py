"""The recent episodes of a run, for its progress rows."""

import math
import statistics
from collections import deque
from collections.abc import Iterable
from typing import Any

RECENT = 100


def _mean(episodes: Iterable[dict[str, Any]], key: str) -> float:
    return statistics.fmean([float(episode[key]) for episode in episodes] or [math.nan])


class RecentEpisodes:
    """The last `RECENT` of each env id."""

    def __init__(self, env_ids: list[str], stored: dict[str, list]) -> None:
        self._by_id = {env_id: deque(stored.get(env_id, []), RECENT) for env_id in env_ids}

    def add(self, env_id: str, episode: dict[str, Any]) -> None:
        self._by_id[env_id].append(episode)

    def returns_by_id(self) -> dict[str, float]:
        """Empty where there is only one."""
        return {key: _mean(own, "r") for key, own in self._by_id.items() if len(self._by_id) > 1}

    def columns(self, averaged: dict[str, str]) -> dict[str, float]:
        every = [episode for own in self._by_id.values() for episode in own]
        keys = {"ep_reward_mean": "r", "ep_len_mean": "l"} | averaged
        by_id = {f"ep_reward_mean/{key}": mean for key, mean in self.returns_by_id().items()}
        return {column: _mean(every, key) for column, key in keys.items()} | by_id

    def state_dict(self) -> dict[str, list]:
        return {env_id: list(own) for env_id, own in self._by_id.items()}
